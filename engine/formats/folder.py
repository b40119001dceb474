"""Saving a result into a folder, opening one from wherever it is, and exporting it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from ..core.feature import Opened
from ..core.files import atomic_write
from ..core.pictures import MAX_THUMBNAILS, Thumbnails
from ..core.result import AnyResult, Outcome
from ..errors import DepictedError, explain
from ..features import feature_of
from ..inputs.text import read_bytes
from ..labelling.selection import AnyWhere, parsed
from ..models.cache import open_store
from ..settings import NO_LIMITS, EngineSettings, expanded
from . import link
from .csv import items_csv, prompts_csv
from .html import pictures_in, report
from .json import from_json, to_json
from .latex import latex, latex_table
from .markdown import card, markdown
from .store import stored_pictures, unpack_pictures

RESULT_FILE, REPORT_FILE = "result.json", "report.html"
PACKED_SUFFIX = ".pictures"
EXPORTS: dict[str, Callable[[Outcome], str]] = {
    "json": lambda outcome: to_json(outcome.result),
    "csv": lambda outcome: items_csv(outcome.result),
    "html": lambda outcome: report(outcome.result, outcome.pictures),
    "link": lambda outcome: link.encode(outcome.result, EngineSettings.read().base_url()),
    "markdown": lambda outcome: markdown(outcome.result),
    "card": lambda outcome: card(outcome.result),
    "latex": lambda outcome: latex(outcome.result),
    "prompts": lambda outcome: prompts_csv(outcome.result),
}
FIGURE_FORMS = ("svg", "pdf", "png")
FORMS = (*EXPORTS, *FIGURE_FORMS, "memo")


def export(
    outcome: Outcome,
    form: str,
    *,
    figure: str | None = None,
    table: str | None = None,
    where: AnyWhere = None,
) -> str | bytes:
    """The result in one of `FORMS`. A PDF, a PNG and a memo are bytes."""
    if form not in FORMS:
        raise DepictedError(f"There is no export as “{form}”; choose from {', '.join(FORMS)}.")
    if figure and form not in FIGURE_FORMS:
        raise DepictedError(
            "A figure is exported as png, svg or pdf; choose one of those, or name no figure."
        )
    if table and form != "latex":
        raise DepictedError("One table is exported as latex; choose that, or name no table.")
    if where and figure not in ("sheet", "faces"):
        raise DepictedError(
            "Only the figures “sheet” and “faces” can be of some of the pictures; name one with --figure."
        )
    if form in EXPORTS:
        return latex_table(outcome.result, table) if table else EXPORTS[form](outcome)
    # Importing matplotlib takes half a second.
    from .figures import drawn
    from .memo import memo

    data = memo(outcome) if form == "memo" else drawn(outcome, form, figure, parsed(where))
    return data.decode() if form == "svg" else data


def save(outcome: Outcome, folder: Path) -> None:
    """A full disk changes nothing. A kill can leave a result with no report, and never with another's."""
    drafts = {name: folder / f"._{name}" for name in (RESULT_FILE, REPORT_FILE)}
    try:
        for draft, form in zip(drafts.values(), ("json", "html"), strict=True):
            atomic_write(draft, EXPORTS[form](outcome).encode())
        (folder / REPORT_FILE).unlink(missing_ok=True)
        for name, draft in drafts.items():
            draft.replace(folder / name)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def _saved_pictures(result: AnyResult, path: Path) -> Thumbnails:
    """Take what the report has, and make thumbnails of the saved pictures that it lacks."""
    feature, report_file = feature_of(result), path.with_name(REPORT_FILE)
    has_report = path.name == RESULT_FILE and report_file.is_file()
    if not feature.gallery or not (has_report or any(path.parent.glob("images*"))):
        return {}
    captions = feature.view(result).captions
    in_report = pictures_in(report_file.read_bytes(), result, captions) if has_report else {}
    wanted = {picture for picture in list(captions)[:MAX_THUMBNAILS] if picture not in in_report}
    return {**in_report, **feature.gallery.saved(result, path.parent, wanted)}


def _packed_pictures(result: AnyResult, path: Path) -> Thumbnails:
    """A shipped example has no report, and keeps its thumbnails and average faces in a file beside it."""
    packed = path.with_suffix(PACKED_SUFFIX)
    return unpack_pictures(packed.read_bytes(), result) if packed.is_file() else {}


def _pictures(result: AnyResult, path: Path | None) -> Thumbnails:
    try:
        stored = stored_pictures(result, open_store())
        if stored or not path:
            return stored
        return {**_saved_pictures(result, path), **_packed_pictures(result, path)}
    except OSError as error:
        raise DepictedError(explain(error)) from error


def _is_link(source: str) -> bool:
    is_file = len(source) < 255 and expanded(source).exists()
    return not is_file and (link.is_link(source) or source.startswith(("http://", "https://")))


def _read(source: str | Path) -> tuple[AnyResult, Path | None]:
    """Open a link, a result.json, or a folder that holds one. Give the result, and its file if it has one."""
    try:
        if isinstance(source, str) and _is_link(source):
            return link.decode(source), None
        given = expanded(source)
        if given.is_dir() and not (given / RESULT_FILE).exists():
            raise DepictedError(
                f"{given} holds no {RESULT_FILE}; give a folder that a run was saved into with --out. To read a folder of pictures, use “label” or “suite” first."
            )
        path = given / RESULT_FILE if given.is_dir() else given
        return from_json(read_bytes(path, NO_LIMITS)), path
    except OSError as error:
        raise DepictedError(explain(error)) from error


def load(source: str | Path, *, with_pictures: bool = True) -> Outcome:
    result, path = _read(source)
    return (
        Outcome(result, _pictures(result, path), path and path.parent) if with_pictures else Outcome(result)
    )


def opened(source: str | Path) -> Opened:
    """Open a result under the name of its folder or file. Its pictures are opened when they are asked for."""
    result, path = _read(source)
    place = path and path.resolve()
    title = "" if not place else place.parent.name if place.name == RESULT_FILE else place.stem
    return Opened(result, title, partial(_pictures, result, path))
