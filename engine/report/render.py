"""A result as the document that the page draws, and as one HTML file that works offline."""

import base64
import functools
import json
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2

from engine.report import check, comparison, methods, probe, repeat, spectrum, study
from engine.report.blocks import Block, View
from engine.results.result import Result
from engine.results.wording import band_names, sentences

ASSETS = Path(__file__).with_name("assets")
VIEWS = {
    "spectrum": spectrum.view,
    "slider": spectrum.slider,
    "comparison": comparison.view,
    "probe": probe.view,
    "check": check.view,
    "suite": study.view,
    "versus": study.versus,
}
# Notes that change how the headline should be read. The rest are set in smaller type.
WARNINGS = {
    "unknown_subject",
    "could_overturn",
    "wording",
    "duplicates",
    "grid",
    "bad_row",
    "missing",
    "from_link",
    "prompt_cut",
    "text_cut",
    "reviewed",
    "balanced",
}


@functools.cache
def _templates() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )


def _parts() -> Any:
    return _templates().get_template("parts.html").module


@functools.cache
def plotly_js() -> str:
    return files("plotly").joinpath("package_data", "plotly.min.js").read_text(encoding="utf-8")


def view(result: Result) -> View:
    return VIEWS[result.kind](result)


def data_uri(picture: bytes) -> str:
    return "data:image/jpeg;base64," + base64.b64encode(picture).decode()


def laid_out(shown: View) -> dict[str, Any]:
    parts = _parts()
    return {
        "order": [block.id for block in shown.blocks],
        "blocks": {
            block.id: {
                "heading": str(parts.heading(block)),
                "table": str(parts.table(block.table, block.title)) if block.table else "",
                **{name: getattr(block, name) for name in ("figure", "alt", "section", "wide", "slider")},
                "pictures": list(block.pictures),
            }
            for block in shown.blocks
        },
        "captions": shown.captions,
    }


def document(result: Result) -> dict[str, Any]:
    """Users' text is escaped here, or else is set as plain text by result.js."""
    parts, shown, (headline, *lines) = _parts(), view(result), sentences(result)
    if result.settings.state != "live":
        cite = "Methods, for citing"
        shown.blocks += [
            Block("methods", "Methods", methods.paragraph(result), section=cite, wide=True),
            Block("limits", "Limits", " ".join(methods.limits(result)), section=cite, wide=True),
            Block("command", "Repeat this run", repeat.command(result), section=cite, wide=True),
        ]
    generation = getattr(result.settings, "generation", None)
    asked = f"“{generation.prompt}”" if generation else result.settings.credit
    notes = [note for note in result.notes if note.code != "credit" or generation]
    return {
        "head": str(parts.head(asked, headline, lines)),
        "notes": str(parts.notes([note for note in notes if note.code not in WARNINGS])),
        "warnings": str(parts.notes([note for note in notes if note.code in WARNINGS])),
        **laid_out(shown),
        "bands": band_names(result.settings) if result.kind == "spectrum" else None,
    }


def report(result: Result, pictures: Mapping[str, bytes]) -> str:
    doc = document(result)
    return (
        _templates()
        .get_template("report.html")
        .render(
            title=sentences(result)[0],
            doc=doc,
            pictures={
                key: data_uri(data) for key, data in pictures.items() if key in doc["captions"] and data
            },
            settings=json.dumps(result.settings.model_dump(mode="json"), indent=1, ensure_ascii=False),
            plotly=plotly_js(),
            script=(ASSETS / "result.js").read_text(encoding="utf-8"),
            style=(ASSETS / "result.css").read_text(encoding="utf-8"),
        )
    )
