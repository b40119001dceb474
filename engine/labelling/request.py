"""The options that say how pictures are read and balanced."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, InstanceOf

from ..core import marks
from ..core.max_gap import MaxGap
from ..core.request import Many, Name, Option, Request
from ..references import COLUMN_OPTIONS, US_EVERYWHERE, ColumnNames, Reference, given_reference, us_labour
from ..settings import Limits
from ..shared.options import DecodingText, KeepUnclear, ReadingPeople, TwoPoles
from .schema import Fix, SpectrumSettings

REFERENCE_TABLE = "REFERENCE_TABLE"
"""Stands for the user's table in the options that repeat a run."""


def _rule(rule: Any) -> Any:
    if not isinstance(rule, str):
        return rule
    concept, _, share = rule.rpartition("=")
    try:
        return concept, float(share.rstrip("% ")) / (100 if share.strip().endswith("%") else 1)
    except ValueError:
        raise ValueError("write it as CONCEPT=SHARE, such as feminine=0.5") from None


def _rules(rules: Any) -> Any:
    if isinstance(rules, dict):
        return list(rules.items())
    return [_rule(rule) for rule in rules] if isinstance(rules, list | tuple) else rules


def _axes(axes: Any) -> Any:
    if not isinstance(axes, dict):
        return axes
    if any(isinstance(classes, str) or "," in "".join(map(str, classes)) for classes in axes.values()):
        raise ValueError("give each name a list of classes with no commas in them")
    return [f"{name}={','.join(map(str, classes))}" for name, classes in axes.items()]


OccupationOption = Annotated[
    str | None,
    Option(
        "Occupation that they show",
        "the occupation whose share of women is the reference, or “none”",
        visitor=True,
        metavar="NAME",
    ),
]


def _column(label: str, about: str) -> Option:
    return Option(label, about, visitor=True, reads_files=True, metavar="COLUMN")


def _sex(label: str, whom: str, alone: str = "") -> Option:
    return _column(label, f"the reference table's column of {whom}, or their value in --sex-column{alone}")


class OwnReference(DecodingText):
    """The options that put the user's own share or table in place of the US figures."""

    reference: Annotated[
        Name | float | InstanceOf[Reference] | None,
        Option(
            "Your own reference",
            "a share of women (0.3 or 30%), or a table of occupations and shares, in place of the US figures; “US” uses those for any country or era",
            holds="path",
            metavar="SHARE_OR_TABLE",
        ),
    ] = None
    occupation_column: Annotated[
        str | None,
        _column("Column of occupations", "the reference table's column that names the occupations"),
    ] = None
    sex_column: Annotated[
        str | None,
        _column("Column of sex", "in a reference table with a row for each sex, the column that says which"),
    ] = None
    value_column: Annotated[
        str | None, _column("Column of figures", "with --sex-column, the column that counts the workers")
    ] = None
    women: Annotated[str | None, _sex("Column of women", "women", "; alone, it holds their share")] = None
    men: Annotated[str | None, _sex("Column of men", "men")] = None
    total: Annotated[str | None, _sex("Column of everyone", "everyone")] = None

    def load_reference(self, limits: Limits) -> Reference:
        if isinstance(self.reference, Reference):
            return self.reference
        columns = ColumnNames(**{name: getattr(self, name) for name in COLUMN_OPTIONS})
        return given_reference(self.reference, limits, columns, self.encoding)


class Questions(Request):
    has: Annotated[
        Many[str],
        Option(
            "Things to look for",
            "rank the pictures by this, such as “a hijab”, and count them once it is taught; repeat for more",
            visitor=True,
            metavar="TEXT",
        ),
    ] = ()
    axis: Annotated[
        Many[str],
        BeforeValidator(_axes),
        Option(
            "Classes to sort into",
            "sort the pictures into these classes once it is taught; repeat for more",
            visitor=True,
            metavar="NAME=A,B,C",
            in_python='Give "NAME=A,B,C", or {"setting": ["an office", "a ward"]}',
        ),
    ] = ()


class ReadingOptions(OwnReference, Questions, ReadingPeople):
    """What audits, labelled sets and studies alike can be asked to read."""

    keep_unclear: KeepUnclear = False
    each_person: Annotated[
        bool, Option("Read each person in a scene", "read everyone in a picture of several", visitor=True)
    ] = False


class Labelling(ReadingOptions, TwoPoles):
    occupation: OccupationOption = None
    max_gap: MaxGap = None


class Balancing(Request):
    balance: Annotated[
        bool,
        Option("Balance", "steer each picture by the rules (half feminine, half masculine)", visitor=True),
    ] = False
    rewrite: Annotated[
        bool,
        Option(
            "Rewrite the prompt",
            "balance by rewriting the prompt, in place of semantic guidance",
            visitor=True,
        ),
    ] = False
    rules: Annotated[
        tuple[tuple[str, float], ...] | None,
        BeforeValidator(_rules),
        Field(max_length=20),
        Option(
            "Rules",
            "a rule for balancing; repeat for more",
            visitor=True,
            flags=("--rule",),
            metavar="CONCEPT=SHARE",
            in_python='Give them as {"feminine": 0.5, "masculine": 0.5}',
        ),
    ] = None

    @property
    def balances(self) -> bool:
        return self.balance or self.rewrite or self.rules is not None


def balancing_options(fix: Fix | None) -> dict[str, Any]:
    if fix is None:
        return {}
    rules = [f"{rule.concept}={rule.share}" for rule in fix.rules]
    return {"balance": True, "rewrite": fix.method == "rewrite", "rules": rules}


def uses_us_elsewhere(settings: SpectrumSettings) -> bool:
    """Say whether a prompt or a folder of another country or era is held against the US figures."""
    of_folders = any(map(us_labour().is_elsewhere, settings.group_labour))
    return not settings.own_table and bool((settings.labour and settings.elsewhere) or of_folders)


def _reference(settings: SpectrumSettings) -> str | float | None:
    if settings.labour and not settings.labour.row:
        return settings.labour.women
    if uses_us_elsewhere(settings):
        return US_EVERYWHERE
    return REFERENCE_TABLE if settings.own_table else None


def reading_options(settings: SpectrumSettings) -> dict[str, Any]:
    """The encoder, and the options of `ReadingOptions`, that read the pictures in the same way."""
    asked = settings.attributes
    return {
        "encoder": settings.encoder_option,
        "reference": _reference(settings),
        "reader": "none" if settings.no_reader else settings.reader and settings.reader.name,
        **marks.as_given(settings, SpectrumSettings),
        "whole_picture": settings.whole_picture and settings.gendered and not settings.both_models,
        "has": [one.name for one in asked if one.asked == "has"],
        "axis": [f"{one.name}={','.join(one.categories)}" for one in asked if one.asked == "axis"],
    }
