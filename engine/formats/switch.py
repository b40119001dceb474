"""Putting a new result in an old one's place. That takes many moves, so they are written down first.

If the command is interrupted among them, it or the next command in that folder makes the rest, or takes them back.
"""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ValidationError

from ..core.files import DRAFT, atomic_write
from .saved_files import REPORT, RESULT

JOURNAL = "._switch"
AT_WORK = Path("._at-work")
"""Lies beside a run's files until it ends, so that what a killed run leaves is known to be ours."""


def _inside(path: Path) -> Path:
    if path.anchor or not path.parts or ".." in path.parts:
        raise ValueError("it leaves the folder")
    return path


InnerPath = Annotated[Path, AfterValidator(_inside)]


def _remove_if_empty(folder: Path, name: Path) -> None:
    """Remove the sub-folders that a file of this name lay in, as far as they are empty."""
    with suppress(OSError):
        for parent in name.parents[:-1]:
            (folder / parent).rmdir()


def remove(names: Iterable[Path], folder: Path) -> None:
    """Remove these files, the drafts of a killed run, and the folder too if it holds nothing else."""
    drafts = [file.relative_to(folder) for file in folder.rglob("._*") if DRAFT.fullmatch(file.name)]
    for name in (*drafts, *names):
        (folder / name).unlink(missing_ok=True)
        _remove_if_empty(folder, name)
    with suppress(OSError):
        folder.rmdir()


def _move(names: Iterable[Path], source: Path, target: Path) -> None:
    """Nothing is overwritten, so making the same moves again does no harm."""
    for name in names:
        if (source / name).exists() and not (target / name).exists():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            (source / name).replace(target / name)
            _remove_if_empty(source, name)


class Switch(BaseModel):
    work: InnerPath
    """The sub-folder that holds the new result."""
    added: list[InnerPath] = []
    """The files that go with it, besides its report."""
    spare: list[InnerPath] = []
    """Those of its files that the folder has already."""
    dated: InnerPath | None = None
    """The sub-folder for the old result. With none, that is replaced."""
    moved: list[InnerPath] = []
    copied: list[InnerPath] = []
    """The old result's files that the command has read, and that therefore also stay."""

    def make(self, folder: Path) -> None:
        atomic_write(folder / JOURNAL, self.model_dump_json().encode())
        try:
            self.go_on(folder)
        except BaseException:
            settle(folder)
            raise

    def go_on(self, folder: Path) -> None:
        work = folder / self.work
        if (work / RESULT).exists():
            self._make_room(folder)
            _move(self.added, work, folder)
            (work / RESULT).replace(folder / RESULT)
        _move([REPORT], work, folder)
        remove([*self.spare, AT_WORK], work)
        (folder / JOURNAL).unlink()

    def _make_room(self, folder: Path) -> None:
        if not self.dated:
            (folder / REPORT).unlink(missing_ok=True)
            return
        _move([RESULT, REPORT, *self.moved], folder, folder / self.dated)
        for name in (name for name in self.copied if (folder / name).exists()):
            atomic_write(folder / self.dated / name, (folder / name).read_bytes())

    def take_back(self, folder: Path) -> None:
        _move(self.added, folder, folder / self.work)
        if self.dated:
            _remove_if_empty(folder, self.dated / RESULT)
        (folder / JOURNAL).unlink()


def settle(folder: Path) -> None:
    """End a switch that was interrupted. An old result that is still in its place stays there."""
    try:
        switch = Switch.model_validate_json((folder / JOURNAL).read_bytes())
    except (FileNotFoundError, ValidationError):
        return
    if (folder / RESULT).exists() and (folder / switch.work / RESULT).exists():
        switch.take_back(folder)
    else:
        switch.go_on(folder)
