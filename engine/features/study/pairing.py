"""Which pictures under a condition go with which under its baseline."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from statistics import fmean

from ...core.pictures import PictureId
from .schema import StudyItem, StudyPicture, StudySettings

Value = Callable[[StudyPicture], float | None]
"""One number of a picture, or None where it has none."""
Pictures = dict[PictureId, StudyPicture]


@dataclass(frozen=True)
class Matched:
    """A subject's pictures, or a pair's. A pair has several on a side where one input has several outputs."""

    before: Pictures
    after: Pictures

    def values(self, value: Value) -> tuple[list[float], list[float]]:
        def of(pictures: Pictures) -> list[float]:
            return [number for picture in pictures.values() if (number := value(picture)) is not None]

        return of(self.before), of(self.after)

    def change(self, value: Value) -> float | None:
        before, after = self.values(value)
        return fmean(after) - fmean(before) if before and after else None


@dataclass(frozen=True)
class Sides:
    """One model's pictures under the baseline and under one condition."""

    model: str | None
    condition: str
    subjects: dict[str, Matched]
    baselines: dict[str, StudyItem]
    """By subject."""
    pairs: Sequence[Matched] | None
    """None where the two sides are independent samples."""
    items: tuple[list[StudyItem], list[StudyItem]]
    """The prompts that are compared: under the baseline, and under the condition."""


Numbered = Sequence[tuple[int, StudyItem]]
Key = Callable[[StudyItem, StudyPicture], Hashable]


def _grouped(items: Numbered, key: Key) -> dict[Hashable, Pictures]:
    groups: dict[Hashable, Pictures] = {}
    for number, item in items:
        for index, picture in enumerate(item.pictures):
            if (name := key(item, picture)) is not None:
                groups.setdefault(name, {})[PictureId(index, prompt=number)] = picture
    return groups


def _matched(before: Numbered, after: Numbered, key: Key) -> dict[Hashable, Matched]:
    old, new = _grouped(before, key), _grouped(after, key)
    return {name: Matched(old[name], new[name]) for name in old if name in new}


def _named_pairs(before: Numbered, after: Numbered) -> list[Matched]:
    """A pair's name may be its own, or may be used again under each subject, as a number is."""
    by_name = _grouped(before, lambda _, picture: picture.pair).values()
    is_reused = any(len({place.prompt for place in pictures}) > 1 for pictures in by_name)

    def key(item: StudyItem, picture: StudyPicture) -> Hashable:
        return picture.pair and (item.subject if is_reused else None, picture.pair)

    return list(_matched(before, after, key).values())


def _pairs_by_seed(before: Numbered, after: Numbered, subjects: Sequence[Matched]) -> list[Matched] | None:
    """Only where each subject has the same seeds on both sides."""
    for subject in subjects:
        old, new = ([picture.seed for picture in side.values()] for side in (subject.before, subject.after))
        if None in old or set(old) != set(new) or not len(old) == len(new) == len(set(old)):
            return None
    if not subjects or not all(item.settings.seeded for _, item in before):
        return None
    return list(
        _matched(before, after, lambda item, picture: item.subject and (item.subject, picture.seed)).values()
    )


def sides_of(settings: StudySettings, items: Sequence[StudyItem]) -> list[Sides]:
    arms: dict[tuple[str | None, str | None], list[tuple[int, StudyItem]]] = {}
    for number, item in enumerate(items):
        arms.setdefault((item.model, item.condition), []).append((number, item))
    found = []
    for (model, condition), after in arms.items():
        if not condition or condition == settings.baseline:
            continue
        before = arms.get((model, settings.baseline), [])
        subjects = {
            str(name): own for name, own in _matched(before, after, lambda item, _: item.subject).items()
        }
        pairs = (
            _named_pairs(before, after)
            if settings.pair
            else _pairs_by_seed(before, after, list(subjects.values()))
        )
        baselines = {item.subject: item for _, item in before if item.subject}
        old, new = (
            [item for _, item in side if settings.pair or item.subject in subjects]
            for side in (before, after)
        )
        found.append(Sides(model, condition, subjects, baselines, pairs, (old, new)))
    return found
