"""The folder that `--out` names, for the length of one job. Nothing in it is ever lost to a later run.

A job works in the folder itself only if that holds nothing of ours, and otherwise in a sub-folder. When it has finished,
the result that is in its way goes into a dated sub-folder, unless the new one supersedes it. So do the user's own
files, where it needs their place. Its inputs stay where they are, so a job that needs their place is refused.
"""

import functools
import itertools
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from ..core.files import atomic_write
from ..core.result import AnyResult, Outcome, Update
from ..errors import DepictedError
from ..features import feature_of
from .folder import save
from .json import to_json
from .saved_files import (
    PICTURE_FOLDERS,
    REPORT,
    RESULT,
    VOCABULARY,
    holds_our,
    is_in_both,
    pictures_in,
    result_in,
)
from .stakes import has_same_subjects, is_drawn, labels_of, supersedes
from .switch import AT_WORK, Switch, remove, settle

UNFINISHED = "unfinished"
CHECKPOINT_SHARE = 0.02
"""Of a run's time, the most that goes to saving it as far as it has come."""
Announce = Callable[[str], None]


def _unused(folder: Path, name: str) -> Path:
    names = itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
    return next(folder / name for name in names if not (folder / name).exists())


def holds_a_study(folder: Path) -> DepictedError:
    return DepictedError(f"{folder} holds a study, which is left as it is; choose another folder.")


def _is_an_input(file: Path) -> DepictedError:
    return DepictedError(
        f"This run reads {file}, and would take its place; choose another folder to save into."
    )


def _options_but_size(result: AnyResult) -> dict[str, object]:
    options = feature_of(result).repeat(result).options
    return {name: value for name, value in options.items() if name not in ("n", "until_clear")}


class Destination:
    def __init__(self, folder: Path, announce: Announce) -> None:
        settle(folder)
        self.folder, self._announce = folder, announce
        self.held = result_in(folder)
        self._is_continued = False
        self._is_grown = False
        """Whether the job goes on from an unfinished run that had itself gone on from the held result."""
        self._inputs: set[Path] = set()
        ours = {RESULT: self.held, REPORT: holds_our(REPORT, folder)}
        self._holds_own_files = any((folder / name).exists() and not ours[name] for name in ours)
        """Whether the user has a file of their own under the name of a result or a report."""

    def continue_from(self, earlier: Outcome) -> None:
        """Hears of the result that the job goes on from."""
        self._is_continued = has_same_subjects(earlier.result, self.held)

    def spare(self, inputs: Iterable[Path]) -> None:
        """Hears of the other files and folders that the job reads."""
        self._inputs = {path.resolve() for path in inputs}
        if (self.folder / RESULT).resolve() in self._inputs:
            raise _is_an_input(self.folder / RESULT)

    def _supersedes_what_is_held(self, result: AnyResult) -> bool:
        is_made_from_it = self._is_continued or self._is_grown
        return bool(self.held and supersedes(result, self.held, is_made_from_it=is_made_from_it))

    def _may_take_its_place_unfinished(self, result: AnyResult) -> bool:
        """Only as a further try at a run that had not finished either."""
        is_retry = self.held and self.held.settings.state != "done" and not self._is_continued
        return bool(is_retry and self._supersedes_what_is_held(result))

    def _dated(self) -> Path:
        return Path(_unused(self.folder, datetime.now().astimezone().strftime("%Y-%m-%d-%H%M%S")).name)

    def _switch(self, switch: Switch) -> None:
        switch.make(self.folder)
        if switch.dated:
            stay = " The files that this run read have also stayed where they were." if switch.copied else ""
            self._announce(f"What was in {self.folder} has been moved to {self.folder / switch.dated}.{stay}")


class StudyDestination(Destination):
    """The study itself keeps its pictures, and refuses other settings. Its labels by eye pass to each new result."""

    def continue_from(self, earlier: Outcome) -> None:
        super().continue_from(earlier)
        if not self._is_continued:
            raise holds_a_study(self.folder)

    def take(self, update: Update) -> None:
        """A study saves its own pictures."""

    def finish(self, outcome: Outcome, is_cut_short: bool) -> Outcome:
        result, editor = outcome.result, feature_of(outcome.result).editor
        if self.held and editor and not self._is_continued:
            result = editor.corrected(result, labels_of(self.held))
        outcome = replace(outcome, result=result)
        if is_cut_short and self.held and not self._may_take_its_place_unfinished(result):
            self._announce(f"The run did not finish, so the result in {self.folder} is as it was.")
            return outcome
        if not self._holds_own_files and (not self.held or self._supersedes_what_is_held(result)):
            save(outcome, self.folder)
        else:
            work = Path("._new")
            save(outcome, self.folder / work)
            self._switch(Switch(work=work, dated=self._dated()))
        return replace(outcome, folder=self.folder)


class RunDestination(Destination):
    def __init__(self, folder: Path, announce: Announce) -> None:
        super().__init__(folder, announce)
        is_taken = any((folder / name).exists() for name in (RESULT, REPORT, VOCABULARY, *PICTURE_FOLDERS))
        self._work = _unused(folder, UNFINISHED) if is_taken else folder
        self._pictures = pictures_in(folder)
        self._holds_a_drawn_run = (
            is_drawn(self.held) if self.held else (folder / REPORT).exists() or (folder / AT_WORK).exists()
        )
        self._inherited: list[tuple[Path, Path]] = []
        self._places: set[str] = set()
        """The files and sub-folders that this run saves into."""
        self._next_checkpoint = 0.0

    def continue_from(self, earlier: Outcome) -> None:
        super().continue_from(earlier)
        if self.held and earlier.result.settings.state != "done":
            self._is_grown = _options_but_size(earlier.result) == _options_but_size(self.held)
        source = self.folder if self._is_continued else earlier.folder
        # A result in Python may outlive what its folder held.
        if source and is_drawn(earlier.result) and has_same_subjects(earlier.result, result_in(source)):
            self._inherited = [(source / name, name) for name in pictures_in(source)]

    @functools.cached_property
    def _read(self) -> set[Path]:
        """The inputs, and what the links among them lead to."""
        inside = (path for given in self._inputs for path in given.rglob("*"))
        return self._inputs | {path.resolve() for path in inside if path.is_symlink()}

    def _is_input(self, file: Path) -> bool:
        return not self._read.isdisjoint([file.resolve(), *file.resolve().parents])

    def _in_place(self, place: str) -> list[Path]:
        """What the folder holds under the names that a run saves there."""
        if (self.folder / place).is_file():
            return [Path(place)]
        return [name for name in self._pictures if name.parts[0] == place]

    def _claim(self, name: Path) -> None:
        """Refuse a place that holds the job's inputs, before anything is saved for it."""
        if (place := name.parts[0]) in self._places:
            return
        for held in self._in_place(place):
            if self._is_input(self.folder / held) and not self._is_continued:
                raise _is_an_input(self.folder / held)
        self._places.add(place)
        self._mark_as_ours()

    def _mark_as_ours(self) -> None:
        self._work.mkdir(exist_ok=True)
        (self._work / AT_WORK).touch()

    def take(self, update: Update) -> None:
        while self._inherited:
            source, name = self._inherited.pop()
            self._claim(name)
            atomic_write(self._work / name, source.read_bytes())
        for file, data in update.files.items():
            self._claim(Path(file))
            atomic_write(self._work / file, data)
        started = time.monotonic()
        if update.files and update.done < update.total and started >= self._next_checkpoint:
            # Live, since the groups of a stopped result take long to find.
            so_far = update.result("live").changed(state="stopped")
            atomic_write(self._work / RESULT, to_json(so_far).encode())
            self._next_checkpoint = started + (time.monotonic() - started) / CHECKPOINT_SHARE

    def finish(self, outcome: Outcome, is_cut_short: bool) -> Outcome:
        result = outcome.result
        self._mark_as_ours()
        save(outcome, self._work)
        if self._work != self.folder:
            switch = self._planned(result)
            if is_cut_short and (switch.dated or not self._may_take_its_place_unfinished(result)):
                return replace(outcome, folder=self._leave_unfinished(result))
            self._switch(switch)
        (self.folder / AT_WORK).unlink(missing_ok=True)
        self._drop_earlier_tries(result, self.folder)
        return replace(outcome, folder=self.folder)

    def _planned(self, result: AnyResult) -> Switch:
        incoming = _files_of_a_run(self._work)
        # Two runs' pictures are never mixed.
        places = self._places | set(PICTURE_FOLDERS if self._holds_a_drawn_run else ())
        old = [name for name in self._pictures if name.parts[0] in places]
        old += [VOCABULARY] if holds_our(VOCABULARY, self.folder) else []
        wanted = {path for name in incoming for path in (name, *name.parents[:-1])}
        old += sorted(name for name in wanted - set(old) if (self.folder / name).is_file())
        work = Path(self._work.name)
        loses_a_result = self._holds_own_files or (self.held and not self._supersedes_what_is_held(result))
        if not loses_a_result and all(is_in_both(name, self.folder, self._work) for name in old):
            return Switch(work=work, added=sorted(set(incoming) - set(old)), spare=old)
        copied = [name for name in old if self._is_input(self.folder / name)]
        moved = sorted(set(old) - set(copied))
        return Switch(work=work, added=incoming, dated=self._dated(), moved=moved, copied=copied)

    def _leave_unfinished(self, result: AnyResult) -> Path:
        (self._work / AT_WORK).unlink()
        self._drop_earlier_tries(result, self._work)
        first = self.folder / UNFINISHED
        left = self._work if first.exists() else self._work.rename(first)
        self._announce(
            f"The run did not finish, so it is in {left}, and the rest of {self.folder} is as it was."
        )
        return left

    def _drop_earlier_tries(self, result: AnyResult, saved_in: Path) -> None:
        for folder in set(self.folder.glob(f"{UNFINISHED}*/")) - {saved_in}:
            files = _files_of_a_run(folder)
            are_spare = all(
                is_in_both(name, folder, saved_in) and not self._is_input(folder / name) for name in files
            )
            if are_spare and _is_a_try_at(result, folder, has_files=bool(files)):
                remove([*files, REPORT, RESULT, AT_WORK], folder)


def _files_of_a_run(folder: Path) -> list[Path]:
    """Besides its result and report."""
    return pictures_in(folder) + ([VOCABULARY] if (folder / VOCABULARY).exists() else [])


def _is_a_try_at(result: AnyResult, folder: Path, has_files: bool) -> bool:
    """Whether the folder holds a run that did not end, and no picture or label that this result lacks."""
    was_killed = (folder / AT_WORK).exists() or not any(folder.iterdir())
    if not (tried := result_in(folder)):
        return was_killed and not (folder / RESULT).exists()
    # Having the very same pictures shows that it is the same run, even if it asked for another number of them.
    return (was_killed or tried.settings.state != "done") and supersedes(
        result, tried, is_made_from_it=has_files
    )
