"""A study as a visitor may ask for it: a built-in suite or the text of one, and perhaps pictures of their own."""

import re
import shutil
import tempfile
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

from engine.core.request import Options
from engine.errors import DepictedError
from engine.features.study.privacy import UNNAMED
from engine.features.study.request import Suite
from engine.features.study.work_plan import PreparedStudy
from engine.inputs.lists import TABLES
from engine.inputs.sets import Entry, Opener, is_caption
from engine.models import generators, time_estimates
from engine.shared.sources import check_sampling
from tabs.hosting.host import DEFAULT, check_uploaded, host

BUILT_IN = ("themes", "demographics", "occupations", "loaded-words")
FOLDERS = "folders"
MODELS = ("generator", "encoder")


@dataclass(frozen=True)
class Vetted:
    options: dict[str, Any]
    study: PreparedStudy

    def seconds(self) -> float | None:
        study, request = self.study, self.study.request
        generator, timed = host().likely_generator(self.options["generator"]), min(study.images, 10_000)
        seconds = time_estimates.audit_seconds(
            generator, timed, request.steps, request.size, scenes=study.design.reads_scenes
        )
        return seconds and seconds * study.images / timed

    def requests(self) -> str:
        """What it will ask of a service, if it uses one."""
        return generators.announcement(host().likely_generator(self.options["generator"]), self.study.images)

    def check(self) -> None:
        """Refuse a study that could not be drawn here. It loads no model."""
        study, most = self.study, host().limits.study_images
        if not study.prompts:
            raise DepictedError("The suite has no prompts; add some.")
        if study.images > most:
            sets = len(study.prompts) + (2 if study.design.mcas else 0)
            fewer = min(most // sets, host().limits.generated)
            way_out = f"set Pictures to {fewer}, or use" if fewer else "use"
            raise DepictedError(
                f"This study makes {study.images:,} pictures and the limit here is {most:,}; {way_out} “depicted suite” on your own machine."
            )
        check_sampling(study.request, study.request.n, host().limits)
        host().check_time(self.seconds())


def _vetted(options: Options, folder: Path) -> Vetted:
    given = {name: value for name, value in options.items() if value is not None}
    design, images = given.pop("design"), given.pop("images", None)
    check_uploaded("suite", given)
    if design not in BUILT_IN and not (images and design == FOLDERS):
        (folder / "suite").write_text(design, encoding="utf-8", errors="replace")
        design = str(folder / "suite")
    # A model left at its default gives way to the one that the suite's text names.
    given = {name: value for name, value in given.items() if name not in MODELS or value not in (DEFAULT, "")}
    given |= {"design": design, "out": folder / "study"}
    study = PreparedStudy.of(Suite.of(**given, images=folder if images else None), host().limits)
    asked = {name: getattr(study.request, name) or options.get(name) for name in MODELS}
    given = host().with_own_models("suite", given | asked)
    for name in MODELS:
        # With no name from us, the job would load whatever the text says.
        if given[name] is None and name in study.design.settings:
            raise DepictedError(f"The suite's {name} names no model; leave it out to get the default.")
    return Vetted(given, study)


def planned(options: Options) -> Vetted:
    """The study that these options would run, for its cost."""
    with tempfile.TemporaryDirectory() as folder:
        return _vetted(options, Path(folder))


def staged(options: Options, folder: Path) -> dict[str, Any]:
    """The job's options, with the suite's text and pictures put in this folder, and its models checked."""
    folder.mkdir()
    vetted = _vetted(options, folder)
    if images := options.get("images"):
        return vetted.options | {"images": _packed(images, folder / f"{_name_of(images)}.zip")}
    vetted.check()
    return vetted.options


def _name_of(entries: Sequence[Entry]) -> str:
    """Name an upload after the one folder or ZIP that holds its pictures, or else after its manifest."""
    pictures = [entry.name for entry in entries if not is_caption(entry.name)]
    tops = {name.partition("/")[0] if "/" in name else "" for name in pictures}
    loose = [PurePosixPath(entry.name) for entry in entries if not entry.group]
    names = [*tops] if len(tops) == 1 else []
    names += [table.stem for table in loose if table.suffix.casefold() in TABLES]
    # It becomes the name of a file on the server's disk.
    name = re.sub(r'[<>:"|?*\x00-\x1f]', "_", next(filter(None, names), UNNAMED))
    return name[:60]


def _packed(entries: Sequence[Entry], path: Path) -> Path:
    """A study takes one folder or ZIP, and uploads lie apart under random names."""
    with Opener() as opener, zipfile.ZipFile(path, "w") as archive:
        for entry in entries:
            # An unusable file stays empty, so that it is still counted as excluded.
            with archive.open(entry.name, "w") as member:
                if not entry.excluded:
                    with opener.open(entry) as picture:
                        shutil.copyfileobj(picture, member)
    return path
