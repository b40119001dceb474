"""A result as the document that the page draws, and as one HTML file that works offline."""

import base64
import functools
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, replace
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2

from ..core.blocks import METHODS, AverageFace, Block, Caption, View
from ..core.charts import MARKERS
from ..core.phrases import count
from ..core.pictures import FACE, PictureId, Thumbnails, to_show
from ..core.result import AnyResult
from ..features import feature_of
from ..labelling.average_faces import averages
from ..models.generators.practice import CARTOONS_NOTE
from . import migrations
from .command import command_line
from .scorecards import prompt_rows

ASSETS = Path(__file__).with_name("assets")
ALIGNED_FACES = b'<script type="application/json" id="aligned-faces">'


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


def data_uris(pictures: Thumbnails) -> dict[str, str]:
    return {
        str(picture): "data:image/jpeg;base64," + base64.b64encode(data).decode()
        for picture, data in pictures.items()
    }


def _face(face: AverageFace) -> dict[str, Any]:
    return {
        "id": str(face.id),
        "title": face.title,
        "text": f"Average of {count(len(face.pictures), 'face')}",
        "typical": [str(picture) for picture in face.typical],
    }


def _block(block: Block) -> dict[str, Any]:
    return {
        # Pictures with a key come straight under the headline, so what is said of them stands with the key.
        "heading": str(_parts().heading(replace(block, help="") if block.key else block)),
        "before_key": block.help if block.key else "",
        "table": str(_parts().table(block.table, block.title)) if block.table else "",
        "panels": str(_parts().panels(block.panels, block.alt, MARKERS)) if block.panels else "",
        "figure": block.figure,
        "alt": block.alt,
        "section": block.section,
        "wide": block.wide,
        "slider": block.slider,
        "in_pairs": block.in_pairs,
        "pictures": [str(picture) for picture in block.pictures],
        "faces": [_face(face) for face in block.faces],
        "key": [[mark, words] for mark, words in (block.key or {}).items()],
    }


def _with_tables_apart(blocks: list[Block]) -> Iterator[Block]:
    for block in blocks:
        if block.table_section and block.table and block.figure:
            yield replace(block, table=None)
            yield replace(block, id=f"{block.id}-table", help="", figure=None, section=block.table_section)
        else:
            yield block


def laid_out(view: View, pictures: Thumbnails) -> dict[str, Any]:
    """Lay out the blocks. An average face that cannot be made from these pictures is left out."""
    made = averages(view.faces, pictures)
    blocks = [
        replace(block, faces=[face for face in block.faces if face.id in made])
        for block in _with_tables_apart(view.blocks)
        if not block.faces or any(face.id in made for face in block.faces)
    ]
    return {
        "order": [block.id for block in blocks],
        "answer": [block.id for block in view.blocks[: view.answer]],
        "blocks": {block.id: _block(block) for block in blocks},
        "averages": data_uris(made),
        "keeps_all": view.keeps_all,
        "captions": {
            str(picture): {name: value for name, value in asdict(caption).items() if value is not None}
            for picture, caption in view.captions.items()
        },
    }


def for_citing(result: AnyResult) -> list[Block]:
    feature = feature_of(result)
    methods = " ".join([f"We used Depicted {result.settings.version}.", *feature.methods(result)])
    return [
        Block("methods", "Methods, for citing", methods, section=METHODS, wide=True),
        Block("limits", "Limits", " ".join(feature.limits), section=METHODS, wide=True),
        Block("command", "Repeat this run", command_line(result), section=METHODS, wide=True),
    ]


def document(
    result: AnyResult, reword: Callable[[str], str] = str, pictures: Thumbnails | None = None
) -> dict[str, Any]:
    """A result as result.js draws it. `reword` is applied to each note, and may drop it.

    Users' text is escaped here, or else is set as plain text by result.js.
    """
    feature, parts = feature_of(result), _parts()
    view = feature.view(result)
    headline, *lines = feature.sentences(result)
    is_finished = result.settings.state != "live"
    # Where there is no prompt, the credit takes its place above the headline.
    above = result.settings.credit if view.prompt is None else f"“{view.prompt}”"
    notes = [note for note in result.notes if note.code != "credit" or view.prompt is not None]
    notes = [note.changed(text=text) for note in notes if (text := reword(note.text))]
    caveat = next((note.text for note in notes if note.code == CARTOONS_NOTE), "")
    notes = [note for note in notes if note.code != CARTOONS_NOTE]
    figures = [[block.id, block.title or block.id] for block in view.blocks if block.figure or block.panels]
    if view.folds_lines and lines:
        view.blocks.append(Block("details", "In more detail", " ".join(lines), section=METHODS, wide=True))
    if is_finished:
        view.blocks += for_citing(result)
    layout = laid_out(view, pictures or {})
    figures += [["faces", "Average faces"]] if layout["averages"] else []
    figures += [["sheet", "Contact sheet"]] if feature.groups and to_show(pictures or {}) else []
    return {
        "head": str(parts.head(above, headline, [] if view.folds_lines else lines, view.prompt is None)),
        "caveat": caveat,
        "notes": str(parts.notes([note for note in notes if not note.warning])),
        "notes_section": METHODS,
        "warnings": str(parts.warnings([note for note in notes if note.warning])),
        **layout,
        "figures": figures,
        "has_prompts": is_finished and bool(prompt_rows(result)),
    }


def in_brief(doc: dict[str, Any]) -> dict[str, Any]:
    """A document's headline, warnings and first figure, to set beside another result."""
    first = [name for name in doc["order"] if doc["blocks"][name]["figure"]][:1]
    blocks = {name: doc["blocks"][name] | {"section": "", "table": ""} for name in first}
    return doc | {"order": first, "blocks": blocks, "notes": ""}


def _plotly() -> str:
    return files("plotly").joinpath("package_data", "plotly.min.js").read_text(encoding="utf-8")


def report(result: AnyResult, pictures: Thumbnails) -> str:
    doc = document(result, pictures=pictures)
    kept = {
        one: data for one, data in pictures.items() if data and str(replace(one, made="")) in doc["captions"]
    }
    template = _templates().get_template("report.html")
    return template.render(
        title=feature_of(result).sentences(result)[0],
        doc=doc,
        pictures=data_uris(to_show(kept)),
        aligned_faces={
            str(one): base64.b64encode(data).decode() for one, data in kept.items() if one.made == FACE
        },
        settings=json.dumps(result.settings.model_dump(mode="json"), indent=1, ensure_ascii=False),
        plotly=_plotly(),
        script=(ASSETS / "result.js").read_text(encoding="utf-8"),
        style=(ASSETS / "result.css").read_text(encoding="utf-8"),
    )


def pictures_in(saved_report: bytes, result: AnyResult, captions: Mapping[PictureId, Caption]) -> Thumbnails:
    """Find the thumbnails in a report of this result, whose pictures have these captions. Any other file gives none."""
    try:
        arguments = (
            saved_report.rpartition(b"\nnew ResultView(")[2].partition(b").show(")[2].rpartition(b");")[0]
        )
        doc, pictures = json.loads(b"[" + arguments + b"]")
        faces = saved_report.rpartition(ALIGNED_FACES)[2].partition(b"</script>")[0]
        pictures |= doc.get("averages", {}) | (json.loads(faces) if ALIGNED_FACES in saved_report else {})
        saved_captions, uris = (
            {PictureId.parse(migrations.picture_name(name, result)): value for name, value in saved.items()}
            for saved in (doc["captions"], pictures)
        )
        for picture in captions.keys() & saved_captions.keys():
            if captions[picture].text.partition(":")[0] != saved_captions[picture]["text"].partition(":")[0]:
                return {}
        return {picture: base64.b64decode(uri.rpartition(",")[2]) for picture, uri in uris.items()}
    except (ValueError, KeyError, TypeError, AttributeError):
        return {}
