"""Saving a result into a folder, opening one from wherever it is, and exporting it."""

from collections.abc import Callable
from pathlib import Path

from ..core.feature import Opened
from ..core.files import atomic_write
from ..core.pictures import Thumbnails
from ..core.result import AnyResult, Outcome
from ..errors import DepictedError, explain
from ..features import feature_of
from ..inputs.text import read_bytes
from ..models.cache import open_store
from ..settings import NO_LIMITS, EngineSettings, expanded
from . import link
from .csv import items_csv, prompts_csv
from .html import pictures_in, report
from .json import from_json, to_json
from .latex import latex, latex_table
from .markdown import card, markdown
from .store import stored_pictures

RESULT_FILE, REPORT_FILE = "result.json", "report.html"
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
FIGURE_FORMS = ("svg", "pdf")
FORMS = (*EXPORTS, *FIGURE_FORMS)


def export(
    outcome: Outcome, form: str, *, figure: str | None = None, table: str | None = None
) -> str | bytes:
    """The result in one of `FORMS`. Only a PDF is bytes."""
    if form not in FORMS:
        raise DepictedError(f"There is no export as “{form}”; choose from {', '.join(FORMS)}.")
    if figure and form not in FIGURE_FORMS:
        raise DepictedError("A figure is exported as svg or pdf; choose one of those, or name no figure.")
    if table and form != "latex":
        raise DepictedError("One table is exported as latex; choose that, or name no table.")
    if form in FIGURE_FORMS:
        # Importing matplotlib takes half a second.
        from .figures import drawn

        data = drawn(outcome.result, form, figure)
        return data.decode() if form == "svg" else data
    return latex_table(outcome.result, table) if table else EXPORTS[form](outcome)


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
    """Of uploads, only the report has kept anything."""
    gallery, report_file = feature_of(result).gallery, path.with_name(REPORT_FILE)
    if not gallery:
        return {}
    has_report = path.name == RESULT_FILE and report_file.is_file()
    in_report = pictures_in(report_file.read_bytes(), result) if has_report else {}
    return {**in_report, **gallery.saved(result, path.parent)}


def _is_link(source: str) -> bool:
    is_file = len(source) < 255 and expanded(source).exists()
    return not is_file and (link.is_link(source) or source.startswith(("http://", "https://")))


def load(source: str | Path, *, with_pictures: bool = True) -> Outcome:
    """A link, a result.json, or a folder that holds one."""
    try:
        if isinstance(source, str) and _is_link(source):
            result = link.decode(source)
            return Outcome(result, stored_pictures(result, open_store()))
        given = expanded(source)
        path = given / RESULT_FILE if given.is_dir() else given
        result = from_json(read_bytes(path, NO_LIMITS))
        if not with_pictures:
            return Outcome(result)
        pictures = stored_pictures(result, open_store()) or _saved_pictures(result, path)
        return Outcome(result, pictures, path.parent)
    except OSError as error:
        raise DepictedError(explain(error)) from error


def opened(source: str | Path) -> Opened:
    """A result without its pictures, under the name of its folder or file."""
    result = load(source, with_pictures=False).result
    if isinstance(source, str) and _is_link(source):
        return Opened(result)
    path = expanded(source).resolve()
    if path.is_dir():
        return Opened(result, path.name)
    return Opened(result, path.parent.name if path.name == RESULT_FILE else path.stem)
