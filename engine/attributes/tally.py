"""What a result keeps of an attribute, and the shares of its categories."""

from typing import Literal, Self

from pydantic import Field

from ..core.schema import Data, Estimate
from ..core.sharing import fields
from .base import Asked, Attribute
from .measured import Reader


class AttributeInfo(Data):
    """What a result keeps of an attribute, so that it opens without the attribute's code."""

    name: str
    title: str
    categories: tuple[str, ...] = Field(max_length=50)
    checked_against: str | None = None
    """As it was claimed when the result was made. What is shown comes from the reader's record."""
    asked: Asked | None = None
    cut: float | None = None
    """If it has one, the lead past which an untaught question's answer is yes. Such answers are in no row or share."""

    shareable = fields("name", "title", "categories", "asked", "cut")

    @classmethod
    def of(cls, attribute: Attribute, reader: Reader | None = None) -> Self:
        claim = reader.claims.get(attribute.name) if reader else None
        info = cls.model_validate(attribute, from_attributes=True)
        return info.changed(checked_against=claim.against if claim else None)


class Tally(Data):
    counted: int
    shares: dict[str, Estimate | None]
    """Empty for a question that has not been taught."""
    checked: bool = False
    mean: Estimate | None = None
    """Of the number behind the categories, where there is one."""
    teaching: Literal["rough", "taught", "unseen"] | None = None
    """For a user's question: too few answers to set its cut, a cut set by them, or answers that fit no cut."""
    sampled: int = 0
    corrected: Estimate | None = None
    """The first category's share by a random sample that was checked by eye, with the labeller's error."""
    corrected_shares: dict[str, Estimate] = {}
    """For skin tone and age, every category's share by that sample. They sum to 1."""

    shareable = fields("counted", "shares", "checked", "teaching")

    @property
    def is_untaught(self) -> bool:
        return self.teaching == "rough"

    def count(self, category: str) -> int:
        share = self.shares[category]
        return round(share.value * self.counted) if share else 0
