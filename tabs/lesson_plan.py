"""A teacher's plan for one lesson. Its figures, and the names of what to click, come from the saved examples."""

from collections.abc import Mapping
from pathlib import Path

import jinja2

from engine.core import phrases
from engine.core.result import AnyResult
from engine.features import feature_of
from engine.features.lesson import Examples
from engine.models.generators.practice import PLANTED

TEMPLATE = Path(__file__).with_suffix(".html")


def _headline(result: AnyResult) -> str:
    return feature_of(result).sentences(result)[0]


def _heading(result: AnyResult, block_id: str) -> str:
    return next(block.title for block in feature_of(result).view(result).blocks if block.id == block_id)


def as_html(examples: Examples, titles: Mapping[str, str]) -> str:
    """Fill in the plan. `titles` has each example's title in its tab's list, by the name of its file."""
    template = jinja2.Template(
        TEMPLATE.read_text(encoding="utf-8"), autoescape=True, undefined=jinja2.StrictUndefined
    )
    return template.render(
        vars(examples),
        titles=titles,
        planted=PLANTED,
        jobs={shares.group: shares for shares in examples.occupations.summary.groups},
        headline=_headline,
        heading=_heading,
        likely=phrases.likely,
        p_value=phrases.p_value,
        percent=phrases.percent,
        ranged=phrases.ranged,
    )
