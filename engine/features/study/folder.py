"""A study's folder: its settings, its images, and a reading of each image."""

import functools
import json
import re
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import get_args

from ...core.feature import Record
from ...core.files import STUDY_MARKER, atomic_write
from ...core.pictures import PictureId, Thumbnails
from ...core.schema import FINGERPRINT_LENGTH
from ...errors import DepictedError
from ...inputs.sets import Entry, gather, is_litter, thumbnail_of
from ...models.cache import Cache, DiskCache, PackedCache
from ...models.generators.catalogue import NAMED
from ...models.picture_folder import PictureFolder
from ...settings import EXAMPLES, EngineSettings, Precision
from .design import slug
from .schema import StudyItem

FORMAT = 2
PACKED_IMAGES, PACKED_READINGS = "images.zip", "readings.zip"
FINGERPRINT = re.compile(f'"[0-9a-f]{{{FINGERPRINT_LENGTH}}}"')
Migrate = Callable[[Record, Record], Record]
"""Takes the stored marker and the run's settings, and gives the marker in today's format."""


def _way_back(found: Record, wanted: Record) -> str:
    """Say which settings a refused run would need."""
    begun = {name: found.get(name) for name in wanted}
    first, second = (FINGERPRINT.sub("", json.dumps(one, sort_keys=True)) for one in (begun, wanted))
    if first == second:
        return "the model's files as they were"
    drawn, asked = found.get("generation"), wanted.get("generation")
    if not (isinstance(drawn, dict) and asked):
        return ""
    ways = [
        f"{name} {value}"
        for name, value in drawn.items()
        if asked.get(name) != value and (isinstance(value, int | float) or name == "provider")
    ]
    source, precision = (drawn.get("model", {}).get(field) for field in ("id", "precision"))
    if source and source != asked["model"]["id"] and "provider" not in drawn:
        name = next((name for name, spec in NAMED.items() if spec.source == source), source)
        ways.insert(0, f"generator {name}")
    elif precision and precision != asked["model"]["precision"]:
        # Full files in the cache are always preferred to half-precision ones.
        rounded = "half-precision files, which an empty HF_HUB_CACHE gets"
        ways.append(f"DEPICTED_PRECISION={precision}" if precision in get_args(Precision) else rounded)
    return ", ".join(ways)


class StudyFolder:
    def __init__(self, path: Path, migrate: Migrate = lambda stored, wanted: stored) -> None:
        self.path, self._migrate = path, migrate
        self.readings: Cache = DiskCache(path / "readings")

    def marker(self, wanted: Record) -> Record:
        """Read the settings of the study that is here, if there is one. `wanted` holds those of this run."""
        file = self.path / STUDY_MARKER
        if not file.exists():
            return {}
        try:
            stored = json.loads(file.read_bytes())
            if stored["format"] > FORMAT:
                raise DepictedError(
                    f"The study in {self.path} comes from a newer version of Depicted; update this copy to resume it."
                )
            return self._migrate(stored, wanted)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise DepictedError(f"{file} is damaged; restore it, or choose another folder.") from error

    def claim(
        self, settings: Record, draws_the_same: Callable[[], bool] = lambda: True, **records: object
    ) -> Record:
        """Start a study here, or make sure that the one here is the same, and give its marker.

        Args:
            settings: what must match.
            draws_the_same: says whether the generator still draws the pictures that are here. It is asked if the
                marker is "unverified", and so cannot vouch for the generator's weights.
            records: are saved if the marker lacks them, and need not match.
        """
        wanted, file = json.loads(json.dumps({"format": FORMAT, **settings})), self.path / STUDY_MARKER
        # Listed first, since another process of the same study may be claiming the folder too.
        others = [other for other in self.path.glob("*") if not is_litter(other.name)]
        if not file.exists():
            if others:
                raise DepictedError(f"{self.path} holds other files and no study; choose an empty folder.")
            self._mark(wanted | records, replace=False)
        found = self.marker(wanted)
        if changed := [name for name in wanted if found.get(name) != wanted[name]]:
            values = _way_back(found, wanted)
            way_out = f"use the same ones ({values})" if values else "use the same ones"
            raise DepictedError(
                f"{self.path} holds a study with other settings ({', '.join(changed)}); {way_out}, or another folder."
            )
        if found.pop("unverified", False) and not draws_the_same():
            raise DepictedError(
                f"The generator no longer draws the pictures of the study in {self.path}, so its weights or this machine differ; choose another folder, and to read those pictures give --images {self.path / 'images'}."
            )
        marker = wanted | records | found
        if marker != json.loads(file.read_bytes()):
            self._mark(marker, replace=True)
        return marker

    def _mark(self, marker: Record, replace: bool) -> None:
        text = json.dumps(marker, indent=1, ensure_ascii=False)
        atomic_write(self.path / STUDY_MARKER, text.encode(), replace=replace)

    def pictures(self, name: str) -> PictureFolder:
        return PictureFolder(self.path / "images" / name)

    def count_pictures(self) -> int:
        """Count the pictures that need not be drawn again."""
        total = 0
        for file in self.path.glob("images/*/seed-*"):
            if seed := re.fullmatch(r"seed-([0-9]+)\.\w+", file.name):
                total += PictureFolder(file.parent).has(int(seed[1]))
        return total

    def entry(self, name: str, seed: int) -> Entry:
        return self.pictures(name).entry(seed)

    def images(self, item: StudyItem) -> list[Entry]:
        """The images of one of a finished study's prompts, if they are in this folder."""
        made = item.settings.generation
        seeds = range(made.seed, made.seed + made.n) if made else range(0)
        return [self.entry(slug(item.folder), seed) for seed in seeds]

    def thumbnail(self, item: StudyItem, index: int) -> bytes:
        """It is empty where the picture is not here."""
        made = item.settings.generation
        entry = self.entry(slug(item.folder), made.seed + index) if made else None
        return thumbnail_of(entry) if entry and not entry.excluded else b""

    def thumbnails(self, item: StudyItem) -> Thumbnails:
        places = range(len(item.pictures))
        return {PictureId(index): data for index in places if (data := self.thumbnail(item, index))}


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
