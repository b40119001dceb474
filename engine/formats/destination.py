"""The folder that `--out` names, for the length of one job. Nothing in it is ever lost to a later run.

A job works in the folder itself only if that holds nothing of ours, and otherwise in a sub-folder. When it has finished,
whatever is in its way goes into a dated sub-folder, unless the new result supersedes it.
"""

import itertools
import re
import shutil
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from ..core.files import atomic_write
from ..core.result import AnyResult, Outcome, Update
from ..errors import DepictedError
from ..features import feature_of
from .folder import REPORT_FILE, RESULT_FILE, load, save
from .json import to_json
from .stakes import is_drawn, labels_of, subjects_of, supersedes

RESULT_FILES = (Path(REPORT_FILE), Path(RESULT_FILE))
PICTURE_FOLDERS, VOCABULARY = ("images", "before", "completions"), Path("vocabulary.csv")
PICTURE = re.compile(r"\w+/((x|y|prompt-\d+)/)?(seed|stop)-[\d-]+\.png")
"""How jobs name the pictures that they save beside a result."""
UNFINISHED = "unfinished"
CHECKPOINT_SHARE = 0.02
"""Of a run's time, the most that goes to saving it as far as it has come."""
Announce = Callable[[str], None]


def _result_in(folder: Path) -> AnyResult | None:
    with suppress(DepictedError):
        return load(folder / RESULT_FILE, with_pictures=False).result
    return None


def _pictures_in(folder: Path) -> list[Path]:
    files = (file.relative_to(folder) for name in PICTURE_FOLDERS for file in (folder / name).rglob("*.png"))
    return [file for file in files if PICTURE.fullmatch(file.as_posix())]


def _unused(folder: Path, name: str) -> Path:
    names = itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
    return next(folder / name for name in names if not (folder / name).exists())


def _move(files: Iterable[Path], source: Path, target: Path) -> None:
    for file in files:
        if (source / file).exists():
            (target / file).parent.mkdir(parents=True, exist_ok=True)
            (source / file).replace(target / file)
        with suppress(OSError):
            for emptied in file.parents[:-1]:
                (source / emptied).rmdir()


class Destination:
    def __init__(self, folder: Path, announce: Announce) -> None:
        self.folder, self._announce = folder, announce
        self.held = _result_in(folder)
        self._is_continued = False

    def continue_from(self, earlier: Outcome) -> None:
        """Hears of the result that the job goes on from."""
        self._is_continued = self._holds_pictures_of(earlier.result, self.held)

    @staticmethod
    def _holds_pictures_of(result: AnyResult, held: AnyResult | None) -> bool:
        return bool(held and held.schema is result.schema and subjects_of(held) == subjects_of(result))

    def _supersedes_what_is_held(self, result: AnyResult) -> bool:
        return bool(self.held and supersedes(result, self.held, is_made_from_it=self._is_continued))

    def _may_take_its_place_unfinished(self, result: AnyResult) -> bool:
        """Only as a further try at a run that had not finished either."""
        is_retry = self.held and self.held.settings.state != "done" and not self._is_continued
        return bool(is_retry and self._supersedes_what_is_held(result))

    def _set_aside(self, files: Iterable[Path]) -> None:
        if present := [file for file in dict.fromkeys(files) if (self.folder / file).exists()]:
            dated = _unused(self.folder, datetime.now().astimezone().strftime("%Y-%m-%d-%H%M%S"))
            _move(present, self.folder, dated)
            self._announce(f"What was in {self.folder} has been moved to {dated}.")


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
        if (
            is_cut_short
            and (self.folder / RESULT_FILE).exists()
            and not self._may_take_its_place_unfinished(result)
        ):
            self._announce(f"The run did not finish, so the result in {self.folder} is as it was.")
            return outcome
        if not self._supersedes_what_is_held(result):
            self._set_aside(RESULT_FILES)
        save(outcome, self.folder)
        return replace(outcome, folder=self.folder)


def holds_a_study(folder: Path) -> DepictedError:
    return DepictedError(f"{folder} holds a study, which is left as it is; choose another folder.")


class RunDestination(Destination):
    def __init__(self, folder: Path, announce: Announce) -> None:
        super().__init__(folder, announce)
        is_taken = any((folder / name).exists() for name in (*RESULT_FILES, *PICTURE_FOLDERS, VOCABULARY))
        self._work = _unused(folder, UNFINISHED) if is_taken else folder
        self._inherited: list[tuple[Path, Path]] = []
        self._next_checkpoint = 0.0

    def continue_from(self, earlier: Outcome) -> None:
        super().continue_from(earlier)
        source = self.folder if self._is_continued else earlier.folder
        # A result in Python may outlive what its folder held.
        if (
            source
            and is_drawn(earlier.result)
            and self._holds_pictures_of(earlier.result, _result_in(source))
        ):
            self._inherited = [(source / file, file) for file in _pictures_in(source)]

    def take(self, update: Update) -> None:
        while self._inherited:
            source, file = self._inherited.pop()
            atomic_write(self._work / file, source.read_bytes())
        for name, data in update.files.items():
            atomic_write(self._work / name, data)
        started = time.monotonic()
        if update.files and update.done < update.total and started >= self._next_checkpoint:
            # Live, since the groups of a stopped result take long to find.
            so_far = update.result("live").changed(state="stopped")
            atomic_write(self._work / RESULT_FILE, to_json(so_far).encode())
            self._next_checkpoint = started + (time.monotonic() - started) / CHECKPOINT_SHARE

    def finish(self, outcome: Outcome, is_cut_short: bool) -> Outcome:
        save(outcome, self._work)
        if self._work == self.folder:
            return replace(outcome, folder=self.folder)
        if is_cut_short and not self._may_take_its_place_unfinished(outcome.result):
            self._announce(
                f"The run did not finish, so it is in {self._work}, and the rest of {self.folder} is as it was."
            )
            return replace(outcome, folder=self._work)
        self._take_the_folder(outcome.result)
        self._drop_earlier_tries(outcome.result)
        return replace(outcome, folder=self.folder)

    def _take_the_folder(self, result: AnyResult) -> None:
        incoming = [
            *_pictures_in(self._work),
            *filter(lambda file: (self._work / file).exists(), [VOCABULARY]),
        ]
        # Two runs' pictures are never mixed. Those that the user's own labelling reads are no run's.
        has_own_pictures = bool(self.held and is_drawn(self.held))
        shared = {file.parts[0] for file in incoming}
        in_the_way = [
            file for file in _pictures_in(self.folder) if has_own_pictures or file.parts[0] in shared
        ]
        in_the_way += [part for file in incoming for part in file.parents if (self.folder / part).is_file()]
        in_the_way += (
            [VOCABULARY]
            if (self.held or VOCABULARY in incoming) and (self.folder / VOCABULARY).exists()
            else []
        )
        if not (self._supersedes_what_is_held(result) and set(in_the_way) <= set(incoming)):
            self._set_aside([*RESULT_FILES, *in_the_way, *incoming])
        (self.folder / REPORT_FILE).unlink(missing_ok=True)
        _move([*incoming, *reversed(RESULT_FILES)], self._work, self.folder)
        with suppress(OSError):
            self._work.rmdir()

    def _drop_earlier_tries(self, result: AnyResult) -> None:
        for folder in self.folder.glob(f"{UNFINISHED}*"):
            tried = _result_in(folder)
            if tried and tried.settings.state != "done" and supersedes(result, tried):
                for file in (*_pictures_in(folder), *RESULT_FILES):
                    (folder / file).unlink(missing_ok=True)
                if not any(path.is_file() for path in folder.rglob("*")):
                    shutil.rmtree(folder)
