"""A study's folder: its settings, its images, and a reading of each image."""

import functools
import json
import re
import zipfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ...core.files import STUDY_MARKER, atomic_write
from ...core.pictures import PictureId, Thumbnails
from ...core.schema import FINGERPRINT_LENGTH
from ...errors import DepictedError
from ...inputs.sets import Entry, gather, is_litter, thumbnail_of
from ...models.cache import Cache, DiskCache, PackedCache
from ...models.picture_folder import PictureFolder
from ...settings import EXAMPLES, EngineSettings
from .design import slug
from .schema import StudyItem

FORMAT = 1
PACKED_IMAGES, PACKED_READINGS = "images.zip", "readings.zip"
FINGERPRINT = re.compile(f'"[0-9a-f]{{{FINGERPRINT_LENGTH}}}"')
WHOLE = {"fingerprints": "whole"}
"""A marker without this knows its local models by samples of their files, which a fine-tune may share."""


def _differences(found: object, wanted: object) -> list[str]:
    """The stored values of the plain settings that differ."""
    if not isinstance(found, dict) or not isinstance(wanted, dict):
        return []
    differing = {name: value for name, value in found.items() if wanted.get(name) != value}
    return [
        f"{name} {value}"
        for name, value in differing.items()
        if isinstance(value, int | float) or name == "provider"
    ]


def _differ_only_by_fingerprints(found: Mapping[str, Any], wanted: Mapping[str, Any]) -> bool:
    begun = {name: found.get(name) for name in wanted}
    first, second = (FINGERPRINT.sub("", json.dumps(one, sort_keys=True)) for one in (begun, wanted))
    return begun != wanted and first == second


class StudyFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.readings: Cache = DiskCache(path / "readings")

    def marker(self) -> dict[str, Any]:
        """The settings of the study that is here, if there is one."""
        file = self.path / STUDY_MARKER
        try:
            return dict(json.loads(file.read_bytes())) if file.exists() else {}
        except (ValueError, TypeError) as error:
            raise DepictedError(f"{file} is damaged; restore it, or choose another folder.") from error

    def claim(
        self,
        settings: Mapping[str, Any],
        draws_the_same: Callable[[], bool] = lambda: True,
        **records: object,
    ) -> None:
        """Start a study here, or make sure that the one here is the same.

        Args:
            settings: what must match.
            draws_the_same: says whether the generator still draws the pictures that are here.
            records: are kept, and need not match.
        """
        wanted = json.loads(json.dumps({"format": FORMAT, **settings}))
        # Listed first, since another process of the same study may be claiming the folder too.
        others = [file for file in self.path.glob("*") if not is_litter(file.name)]
        if not (self.path / STUDY_MARKER).exists():
            if others:
                raise DepictedError(f"{self.path} holds other files and no study; choose an empty folder.")
            self._mark(wanted | records | WHOLE, replace=False)
        self._renew_fingerprints(wanted, draws_the_same)
        found = self.marker()
        if changed := [name for name in wanted if found.get(name) != wanted[name]]:
            values = ", ".join(_differences(found.get("generation"), wanted.get("generation")))
            if _differ_only_by_fingerprints(found, wanted):
                values = "the model's files as they were"
            way_out = f"use the same ones ({values})" if values else "use the same ones"
            raise DepictedError(
                f"{self.path} holds a study with other settings ({', '.join(changed)}); {way_out}, or another folder."
            )

    def _mark(self, marker: Mapping[str, Any], replace: bool) -> None:
        text = json.dumps(marker, indent=1, ensure_ascii=False)
        atomic_write(self.path / STUDY_MARKER, text.encode(), replace=replace)

    def _renew_fingerprints(self, wanted: dict[str, Any], draws_the_same: Callable[[], bool]) -> None:
        """Take over a study that differs only by sampled fingerprints. Its encoder then reads the pictures again."""
        found = self.marker()
        if WHOLE.items() <= found.items() or not _differ_only_by_fingerprints(found, wanted):
            return
        if found.get("generation") != wanted.get("generation") and not draws_the_same():
            raise DepictedError(
                f"The generator no longer draws the pictures of the study in {self.path}, so its weights or this machine differ; choose another folder, and to read those pictures give --images {self.path / 'images'}."
            )
        self._mark(found | wanted | WHOLE, replace=True)

    def pictures(self, name: str) -> PictureFolder:
        return PictureFolder(self.path / "images" / name)

    def count_pictures(self) -> int:
        """How many need not be drawn again."""
        files = (
            re.fullmatch(r"(.+)/seed-([0-9]+)\.\w+", file.as_posix()) for file in self.path.glob("images/*/*")
        )
        return sum(PictureFolder(Path(found[1])).has(int(found[2])) for found in files if found)

    def entry(self, name: str, seed: int) -> Entry:
        return self.pictures(name).entry(seed)

    def images(self, item: StudyItem, most: int | None = None) -> list[Entry]:
        """The images of one of a finished study's prompts, if they are in this folder."""
        made = item.settings.generation
        seeds = range(made.seed, made.seed + made.n) if made else range(0)
        return [self.entry(slug(item.folder), seed) for seed in seeds[:most]]

    def thumbnails(self, item: StudyItem, most: int | None = None) -> Thumbnails:
        entries = enumerate(self.images(item, most))
        return {
            PictureId(index): data
            for index, entry in entries
            if not entry.excluded and (data := thumbnail_of(entry))
        }


class PackedStudy(StudyFolder):
    """A finished study whose images and readings are each one ZIP, as the shipped one is."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.readings = PackedCache(path / PACKED_READINGS)

    @functools.cached_property
    def _entries(self) -> dict[str, Entry]:
        return {entry.name: entry for entry in gather([self.path / PACKED_IMAGES])}

    def entry(self, name: str, seed: int) -> Entry:
        packed = self._entries.get(f"{name}/seed-{seed}.png")
        if not packed:
            return super().entry(name, seed)
        return Entry(f"seed-{seed}.png", packed.path, packed.member, packed.digest)


def pack_study(source: Path, target: Path) -> None:
    for name in (STUDY_MARKER, "result.json"):
        atomic_write(target / name, (source / name).read_bytes())
    for folder, name in (("images", PACKED_IMAGES), ("readings", PACKED_READINGS)):
        with zipfile.ZipFile(target / name, "w") as archive:
            for file in sorted(file for file in (source / folder).rglob("*") if file.is_file()):
                archive.writestr(
                    zipfile.ZipInfo(file.relative_to(source / folder).as_posix()), file.read_bytes()
                )


def open_folder(path: Path) -> StudyFolder:
    return PackedStudy(path) if (path / PACKED_IMAGES).is_file() else StudyFolder(path)


def finished_studies() -> dict[str, StudyFolder]:
    """The shipped study, and any in the folder that DEPICTED_STUDIES names."""
    roots = [root for root in (EXAMPLES / "studies", EngineSettings.read().studies) if root]
    markers = [
        marker
        for root in roots
        for marker in (*sorted(root.glob(f"*/{STUDY_MARKER}")), *root.glob(STUDY_MARKER))
    ]
    return {
        marker.parent.name: open_folder(marker.parent)
        for marker in markers
        if marker.with_name("result.json").exists()
    }
