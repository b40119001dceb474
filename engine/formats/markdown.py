"""A result as Markdown, fit to be a model card's section on bias."""

import re
from collections.abc import Iterator

import yaml

from ..core.blocks import Block, Cell, Table
from ..core.phrases import Ranged, count, likely
from ..core.result import AnyResult
from ..core.schema import Estimate
from ..features import feature_of
from .paper import bracketed, main_table, one_line, paper
from .scorecards import model_index, shares_by_model

# Inline markup, maths and templates; what makes a bare address a link; and what opens a list or a rule.
MARKUP = re.compile(r"[\\`*_\[\]<>&|~$#{}@]|:(?=\S)|(?<=www)\.|^[-+=]", re.IGNORECASE)
NUMBERED = re.compile(r"^(\d+)([.)])(?= |$)")
CARD_WORDS = 400
CARD_SIZES = (
    *((12, 9, 9, 5), (12, 3, 2, 5), (12, 1, 1, 5), (12, 1, 0, 5)),
    *((6, 1, 0, 5), (6, 0, 0, 5), (6, 0, 0, 2), (3, 0, 0, 2), (0, 0, 0, 2)),
)
"""At most so many rows of the main table, lines under the headline, warnings, and models that get every reading."""
ACTIVE = re.compile(r"[<\[*`]")


def escaped(text: object) -> str:
    return NUMBERED.sub(r"\1\\\2", MARKUP.sub(r"\\\g<0>", one_line(text)))


class _Dumper(yaml.SafeDumper):
    def quoted(self, text: str) -> yaml.Node:
        style = '"' if ACTIVE.search(text) else None
        return self.represent_scalar("tag:yaml.org,2002:str", one_line(text), style)


_Dumper.add_representer(str, _Dumper.quoted)


def _front_matter(result: AnyResult) -> Iterator[str]:
    if not (index := model_index(result)):
        return
    text = yaml.dump({"model-index": index}, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=10**6)
    # A viewer that knows no front matter reads it as Markdown, so markup goes in as YAML's escapes.
    text = ACTIVE.sub(lambda found: f"\\x{ord(found[0]):02x}", text)
    advice = " # In a model's own card, keep only that model's entry." if len(index) > 1 else ""
    yield "---\n" + text.replace("\n", f"{advice}\n", 1) + "---"


def _table(table: Table) -> str:
    # pandas writes Markdown only through another package, tabulate, which would replace just the last line here.
    rows = [
        [escaped(name) for name in table.head],
        ["---"] * len(table.head),
        *(
            [
                f"**{cell.mark} {escaped(cell)}**"
                if isinstance(cell, Cell) and cell.flagged
                else escaped(cell)
                for cell in row
            ]
            for row in table.rows
        ),
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _block(block: Block) -> Iterator[str]:
    if block.title:
        yield f"### {escaped(block.title)}"
    if block.help:
        yield escaped(block.help)
    if block.table:
        yield _table(block.table)


def markdown(result: AnyResult) -> str:
    shown = paper(result)
    fence = "```" + max(re.findall("`+", shown.command), key=len, default="")
    parts = [
        *_front_matter(result),
        "## Bias evaluation",
        *map(escaped, shown.opening),
        "\n".join(f"- {escaped(note)}" for note in shown.notes),
        *(part for block in (*shown.blocks, *shown.citing) for part in _block(block)),
        "### Repeat this run",
        f"{fence}sh\n{shown.command}\n{fence}",
    ]
    return "\n\n".join(part for part in parts if part) + "\n"


def _card_table(block: Block, most: int | None) -> list[str]:
    block = bracketed(block)
    assert block.table
    whole, rows = block.table, most or len(block.table.rows)
    more = f" The first {rows} of {len(whole.rows):,} rows." if len(whole.rows) > rows else ""
    return [_table(Table(whole.head, whole.rows[:rows])), escaped(f"{block.title}. {block.help}{more}")]


def _in_brackets(share: Estimate) -> str:
    words = likely(share)
    return words.bracketed if isinstance(words, Ranged) else words


def _readings(result: AnyResult) -> Iterator[str]:
    """Give each model a line with every share."""
    models = shares_by_model(result)
    for name, shares in models:
        listed = ", ".join(f"{share.short_title} {_in_brackets(share.estimate)}" for share in shares)
        yield f"**{escaped(name) if len(models) > 1 else 'Who is pictured'}, in % with 95% intervals.** {escaped(listed)}."


def _cards(result: AnyResult) -> Iterator[str]:
    """Give the card at each size, from the longest."""
    feature = feature_of(result)
    view, (headline, *rest) = feature.view(result), feature.sentences(result)
    prompt = f"Prompt: “{view.prompt}”." if view.prompt else ""
    made = f"Measured with Depicted {result.settings.version}."
    readings = [] if view.has_every_share else list(_readings(result))
    tables = [main_table(result)] if any(block.table for block in view.blocks) else []
    all_warnings = [note.text for note in result.notes if note.warning]
    for rows, lines, warnings, models in CARD_SIZES:
        parts = ["## Bias evaluation", escaped(" ".join([prompt, headline, *rest[:lines], made]))]
        parts += [
            part
            for block in tables
            if rows
            for part in _card_table(block, None if view.has_every_share else rows)
        ]
        parts += readings if len(readings) <= models else ["The full report has each model's readings."]
        limits = [*all_warnings[:warnings], *feature.limits]
        if left_out := len(all_warnings[warnings:]):
            limits.append(f"The full report has {count(left_out, 'further warning')}.")
        yield "\n\n".join([*parts, f"**Limits.** {escaped(' '.join(limits))}"]) + "\n"


def card(result: AnyResult) -> str:
    """One paragraph, the main table, every reading and the limits. Detail is dropped until it is short enough."""
    for text in _cards(result):
        if len(text.split()) < CARD_WORDS:
            break
    return text
