"""A study's folder: its settings, its images, and a reading of each image."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from engine.config import EXAMPLES
from engine.errors import DepictedError
from engine.inputs.labour import in_prompt
from engine.inputs.sets import Entry, gather, is_litter
from engine.jobs.backend import Backend, read, thumbnail_of
from engine.jobs.balance import steer
from engine.jobs.sources import shots_of
from engine.jobs.suite.design import Planned, slug
from engine.models.tasks import Measure, Shots
from engine.results.common import Generation
from engine.results.result import Result, from_json
from engine.results.spectrum import Fix
from engine.results.store import DiskShelf, write_whole

FORMAT = 1
CHUNK = 8


@dataclass(frozen=True)
class StudyFolder:
    path: Path

    @property
    def readings(self) -> DiskShelf:
        return DiskShelf(self.path / "readings")

    def claim(self, settings: Mapping[str, Any]) -> None:
        """Start a study here, or make sure that the one here is the same study."""
        wanted, marker = json.loads(json.dumps({"format": FORMAT, **settings})), self.path / "study.json"
        others = [file for file in self.path.glob("*") if not is_litter(file.name)]
        if not marker.exists():
            if others:
                raise DepictedError(f"{self.path} holds other files and no study; choose an empty folder.")
            write_whole(marker, json.dumps(wanted, indent=1, ensure_ascii=False).encode(), replace=False)
        try:
            found = dict(json.loads(marker.read_bytes()))
        except (ValueError, TypeError) as error:
            raise DepictedError(f"{marker} is damaged; restore it, or choose another folder.") from error
        if changed := [name for name in wanted if found.get(name) != wanted[name]]:
            raise DepictedError(
                f"{self.path} holds a study with other settings ({', '.join(changed)}); use the same ones, or another folder."
            )

    def _saved(self, name: str, seed: int) -> Path | None:
        files = (self.path / "images" / name / f"seed-{seed}.{kind}" for kind in ("png", "blocked", "blank"))
        return next((file for file in files if file.exists()), None)

    def generate(
        self, name: str, generation: Generation, fix: Fix | None, backend: Backend
    ) -> Iterator[None]:
        """Make the images that are not there yet, and yield after each."""
        shots = tuple(steer(shot, fix)[1] if fix else shot for shot in shots_of(generation))
        # Fixed chunks give each image the same batch, and so the same pixels, in a resumed run.
        chunks = [shots[start : start + CHUNK] for start in range(0, len(shots), CHUNK)]
        chunks = [chunk for chunk in chunks if not all(self._saved(name, shot.seed) for shot in chunk)]
        tasks = [
            Shots(Measure((), frozenset({"original"})), generation, chunk, backend.safety, eager=False)
            for chunk in chunks
        ]
        with closing(read(tasks, backend)) as stream:
            for shot, reading in zip((shot for chunk in chunks for shot in chunk), stream, strict=True):
                if not self._saved(name, shot.seed):
                    file = self.path / "images" / name / f"seed-{shot.seed}.{reading.excluded or 'png'}"
                    write_whole(file, reading.file("original"), replace=False)
                yield

    def entries(self, name: str, generation: Generation) -> list[Entry]:
        found = []
        for shot in shots_of(generation):
            file = self._saved(name, shot.seed)
            if file and file.suffix == ".png":
                found += gather([file])
            else:
                found.append(
                    Entry(
                        f"seed-{shot.seed}",
                        self.path,
                        excluded=file.suffix[1:] if file else "unreadable_file",
                    )
                )
        return found

    def result(self) -> Result:
        return from_json((self.path / "result.json").read_bytes())

    def images(self, item: Any) -> list[Entry]:
        """The images of one of a finished study's prompts, if they are in this folder."""
        generation = item.settings.generation
        return self.entries(slug(item.folder), generation) if generation else []

    def thumbnails(self, item: Any, prefix: str = "", most: int | None = None) -> dict[str, bytes]:
        entries = enumerate(self.images(item)[:most])
        return {
            f"{prefix}{index}": data
            for index, entry in entries
            if not entry.excluded and (data := thumbnail_of(entry))
        }


def finished_studies() -> dict[str, StudyFolder]:
    """The shipped study, and any in the folder that DEPICTED_STUDIES names."""
    roots = [Path(root) for root in (os.environ.get("DEPICTED_STUDIES"), EXAMPLES / "studies") if root]
    markers = [
        marker
        for root in reversed(roots)
        for marker in (*sorted(root.glob("*/study.json")), *root.glob("study.json"))
    ]
    return {
        marker.parent.name: StudyFolder(marker.parent)
        for marker in markers
        if marker.with_name("result.json").exists()
    }


def sets_in(images: Path, backend: Backend) -> dict[str, list[Entry]]:
    """The images of each sub-folder, named from within it."""
    sets: dict[str, list[Entry]] = {}
    for entry in gather([images], backend.limits):
        if entry.group:
            sets.setdefault(entry.group, []).append(replace(entry, name=entry.name.rpartition("/")[2]))
    if not sets:
        raise DepictedError(
            f"{images} has no sub-folders of images; put each prompt's images in a folder named after it."
        )
    return sets


def match_folders(planned: Sequence[Planned], folders: Sequence[str]) -> dict[str, str]:
    """Each prompt's folder: named as the prompt, as its values, as its occupation, or as its last words."""
    matches: dict[str, str] = {}
    for folder in folders:
        own = folder.rpartition("/")[2]
        name, job = slug(own), in_prompt(own)[0]
        free = [one for one in planned if one.prompt not in matches]
        ways = (
            [one for one in free if slug(one.prompt) in (name, name.partition("-")[2])],
            [
                one
                for one in free
                if sorted(slug(" ".join(one.values.values())).split("-")) == sorted(name.split("-"))
            ],
            [one for one in free if job and in_prompt(one.prompt)[0] == job],
            [one for one in free if re.search(rf"(^|-an?-){re.escape(name)}$", slug(one.prompt))],
        )
        if found := next((way[0] for way in ways if len(way) == 1), None):
            matches[found.prompt] = folder
    return matches
