"""The files that a run saves into its folder, and how they are told from the user's own."""

import re
from contextlib import suppress
from pathlib import Path

from ..core.files import STUDY_MARKER
from ..core.result import AnyResult
from ..errors import DepictedError
from ..features import feature_of
from .folder import REPORT_FILE, RESULT_FILE, load
from .stakes import has_same_subjects

RESULT, REPORT, VOCABULARY = Path(RESULT_FILE), Path(REPORT_FILE), Path("vocabulary.csv")
PICTURE_FOLDERS = ("images", "before", "completions")
PICTURE = re.compile(r"\w+/((x|y|prompt-\d+)/)?(seed|stop)-[\d-]+\.png")
"""How jobs name the pictures that they save beside a result."""
OPENINGS = {REPORT: b"<title>Depicted", VOCABULARY: b'"id","token","logit","probability"'}
"""What stands near the start of each, if it is ours."""


def result_in(folder: Path) -> AnyResult | None:
    with suppress(DepictedError):
        return load(folder / RESULT, with_pictures=False).result
    return None


def pictures_in(folder: Path) -> list[Path]:
    files = (file.relative_to(folder) for name in PICTURE_FOLDERS for file in (folder / name).rglob("*.png"))
    return [file for file in files if PICTURE.fullmatch(file.as_posix())]


def holds_our(name: Path, folder: Path) -> bool:
    """Whether the folder has a report, or a vocabulary, that Depicted wrote."""
    with suppress(OSError), (folder / name).open("rb") as file:
        return OPENINGS[name] in file.read(1000)
    return False


def is_in_both(name: Path, first: Path, second: Path) -> bool:
    """Whether two folders hold the very same file under this name."""
    with suppress(OSError):
        return (first / name).read_bytes() == (second / name).read_bytes()
    return False


def refuse_replaced_pictures(result: AnyResult, folder: Path) -> None:
    """A result that grows keeps its earlier scores, so they must still be those of the pictures beside it."""
    gallery = feature_of(result).gallery
    if not gallery or not has_same_subjects(result, result_in(folder)):
        return
    if file := next(iter(gallery.replaced(result, folder)), None):
        raise DepictedError(
            f"{file} is not the picture that was scored; put that one back or move this one away, or use “label” to read the pictures as they are now."
        )


def belongs_to_a_result(file: Path) -> bool:
    """Whether writing this file would change a saved result or a study."""
    if file.name.casefold() in (RESULT_FILE, STUDY_MARKER):
        return True
    file = file.resolve()
    for folder in file.parents:
        if (folder / RESULT).is_file() or (folder / STUDY_MARKER).is_file():
            name = Path(file.relative_to(folder).as_posix().casefold())
            is_kept = name == VOCABULARY or name.parts[0] in (*PICTURE_FOLDERS, "readings", ".depicted")
            if name in (RESULT, REPORT) or (is_kept and file.exists()):
                return True
    return False
