"""Pictures that the user brings, each with the prompt and the model that came with it."""

import itertools
import json
import re
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from ...core.schema import Note
from ...errors import DepictedError
from ...inputs.frames import start_of_paths
from ...inputs.lists import TABLES
from ...inputs.picture_metadata import PictureOrigin, from_parameters, from_record, origin_of
from ...inputs.sets import Entry, Opener, check_count, clean_name, every_file, gather, read_beside
from ...inputs.tables import key
from ...inputs.text import decode_text, read_bytes, with_encoding
from ...settings import Limits
from ...shared import notes
from .manifest import (
    Manifest,
    ManifestColumns,
    ManifestRow,
    is_manifest,
    lists_pictures,
    manifest_table,
    read_manifest,
)
from .planned_prompts import PlannedPrompt


@dataclass(frozen=True)
class ImportedImage:
    entry: Entry
    folder: tuple[str, ...]
    """Where it lies, or where its manifest does."""
    planned: PlannedPrompt | None
    """None where only its folder's name tells what it shows."""
    seed: int | None = None
    model: str | None = None
    is_model_stated: bool = False
    """Whether a manifest settled its model, which nothing else then overrules."""
    row: ManifestRow | None = None
    is_captioned: bool = False
    """Whether its prompt is from a file beside it, which may be only a description."""


@dataclass
class ImageImporter:
    """Reads one source, and keeps the notes on what it could not use."""

    opener: Opener
    limits: Limits
    columns: ManifestColumns
    encoding: str | None = None
    notes: list[Note] = field(default_factory=list)

    def pictures(self, source: Path) -> list[ImportedImage]:
        if source.is_file() and source.suffix.casefold() in (*TABLES, ".txt"):
            return self._of_named_manifest(source)
        entries, files = gather([source], self.limits), every_file(source, self.opener, self.limits)
        tables = []
        for folder, manifest in self._manifests(files):
            inside = [entry for entry in entries if _folder(entry)[: len(folder)] == folder]
            own = [replace(entry, name="/".join(entry.name.split("/")[len(folder) :])) for entry in inside]
            tables.append(self._listed(manifest, manifest.among(own), folder))
        if tables:
            self._note_unlisted(entries, tables)
            return list(itertools.chain(*tables))
        if names := self.columns.names:
            raise DepictedError(
                f"No table with these pictures has the columns “file” and “{names[0][:40]}”; add a manifest that does."
            )
        typed = {_folder(file): self._typed(file) for file in files if _file_name(file) == "prompt.txt"}
        beside = self._sidecars(files, entries)
        return [
            self._unlisted(
                entry, typed.get(_folder(entry), PictureOrigin()), beside.get(entry.name, PictureOrigin())
            )
            for entry in entries
        ]

    def _sidecars(self, files: Sequence[Entry], entries: Sequence[Entry]) -> dict[str, PictureOrigin]:
        """By picture, what a text file of its name says, or a JSON file that lists its folder, as DiffusionDB's do."""
        pictures = {
            name: entry.name for entry in entries for name in (entry.name, entry.name.rpartition(".")[0])
        }
        origins = {}
        for file in files:
            stem, _, suffix = file.name.rpartition(".")
            if suffix.casefold() == "txt" and stem in pictures:
                origins[pictures[stem]] = self._typed(file)
            elif suffix.casefold() == "json":
                with suppress(DepictedError, ValueError, AttributeError, RecursionError):
                    records = json.loads(decode_text(self._read(file)).text)
                    if stem in pictures:
                        origins.setdefault(pictures[stem], from_record(records))
                        continue
                    for name, record in records.items():
                        if picture := pictures.get("/".join((*_folder(file), name))):
                            origins[picture] = from_record(record)
        return origins

    def _of_named_manifest(self, path: Path) -> list[ImportedImage]:
        table = manifest_table(read_bytes(path, self.limits, self.encoding), self.columns)
        manifest = read_manifest(table, self.columns)
        check_count(len(manifest.rows), self.limits)
        entries = manifest.on_disk(start_of_paths(path))
        if not any(entries):
            # The table may name its pictures without their folder, or by their place on another machine.
            entries = manifest.among(every_file(path.parent, self.opener, self.limits))
        examined = {entry: gather([entry], self.limits) for entry in entries if entry}
        found = [next(iter(examined[entry]), None) if entry else None for entry in entries]
        return self._listed(manifest, found, ())

    def _manifests(self, files: Sequence[Entry]) -> Iterator[tuple[tuple[str, ...], Manifest]]:
        for file in filter(_may_be_a_manifest, files):
            name = PurePosixPath(_file_name(file))
            data = b""
            try:
                data = self._read(file)
                table = manifest_table(data, self.columns)
            except DepictedError as error:
                # Passing over a manifest would give its pictures their folders' names as prompts.
                if name.stem == "manifest":
                    raise
                if _looks_like_a_manifest(name, data):
                    raise DepictedError(f"{file.name[-80:]} cannot be read. {error}") from error
                continue
            if name.stem == "manifest" or is_manifest(table, self.columns, name.stem):
                yield _folder(file), read_manifest(table, self.columns)

    def _listed(
        self, manifest: Manifest, entries: Sequence[Entry | None], folder: tuple[str, ...]
    ) -> list[ImportedImage]:
        self.notes += manifest.notes
        lost = [row for row, entry in zip(manifest.rows, entries, strict=True) if not entry]
        if len(lost) == len(entries):
            raise DepictedError(
                f"None of the manifest's pictures is there, such as “{lost[0].file[:80]}” in row {lost[0].number}; give each one's path from the manifest's own folder."
            )
        if lost:
            text = f"No picture was found for {len(lost):,} of the manifest's {len(entries):,} rows, starting with row {lost[0].number}."
            self.notes.append(Note(code="not_found", text=text))
        first_rows: dict[Hashable, ManifestRow] = {}
        found = []
        for row, entry in zip(manifest.rows, entries, strict=True):
            if not entry:
                continue
            # Several editors may be given the same inputs.
            arm = (row.model, row.planned.condition) if row.pair else None
            first = first_rows.setdefault((entry.path, entry.member, arm), row)
            if (first.planned, first.model, first.raters) != (row.planned, row.model, row.raters):
                raise DepictedError(
                    f"Rows {first.number} and {row.number} of the manifest say different things of “{row.file[:80]}”; give each picture one row, with its folder."
                )
            if first is row and manifest.is_image_folder:
                found.append(self._labelled(entry, row))
            elif first is row:
                is_stated = bool(row.model or row.pair or not manifest.has_prompts)
                model = row.model if is_stated else self._written(entry).model
                place = folder if manifest.has_prompts else tuple(row.planned.prompt.split("/"))
                found.append(ImportedImage(entry, place, row.planned, row.seed, model, is_stated, row))
        return found

    def _labelled(self, entry: Entry, row: ManifestRow) -> ImportedImage:
        """Read a picture as if it lay in a folder that is named after its label."""
        written, label = self._written(entry), row.planned.prompt
        has_only_a_label = row.planned == PlannedPrompt(label, {})
        prompt = written.prompt or (None if has_only_a_label else label)
        return ImportedImage(
            entry,
            tuple(filter(None, clean_name(label).split("/"))),
            replace(row.planned, prompt=prompt) if prompt else None,
            seed=written.seed if row.seed is None else row.seed,
            model=row.model or written.model,
            is_model_stated=True,
            row=row,
        )

    def _note_unlisted(self, entries: Sequence[Entry], tables: Sequence[Sequence[ImportedImage]]) -> None:
        listed = [{(picture.entry.path, picture.entry.member) for picture in table} for table in tables]
        in_any = set().union(*listed)
        if len(in_any) < sum(map(len, listed)):
            raise DepictedError("Two tables list the same pictures; keep only the one that is the manifest.")
        if unlisted := len(entries) - len(in_any):
            text = (
                f"The manifest does not list {unlisted:,} of the {len(entries):,} files, which were left out."
            )
            self.notes.append(Note(code="unlisted", text=text))

    def _unlisted(self, entry: Entry, typed: PictureOrigin, beside: PictureOrigin) -> ImportedImage:
        written = self._written(entry)
        prompt = typed.prompt or written.prompt or beside.prompt
        return ImportedImage(
            entry,
            _folder(entry),
            PlannedPrompt(prompt, {}) if prompt else None,
            seed=beside.seed if written.seed is None else written.seed,
            model=written.model or beside.model or typed.model,
            is_captioned=bool(beside.prompt) and not (typed.prompt or written.prompt),
        )

    def _typed(self, file: Entry) -> PictureOrigin:
        decoded = decode_text(self._read(file))
        self.notes += notes.guessed_encoding(decoded.guessed)
        return from_parameters(decoded.text)

    def _written(self, entry: Entry) -> PictureOrigin:
        return origin_of(entry, self.opener, self.limits.megapixels)

    def _read(self, file: Entry) -> bytes:
        return with_encoding(read_beside(file, self.opener, self.limits), self.encoding)


def _folder(entry: Entry) -> tuple[str, ...]:
    return tuple(entry.name.split("/")[:-1])


def _file_name(entry: Entry) -> str:
    return entry.name.rpartition("/")[2].casefold()


def _may_be_a_manifest(file: Entry) -> bool:
    name = PurePosixPath(_file_name(file))
    # Some programs save a JSON file beside every picture.
    if name.suffix == ".json":
        return name.stem in ("manifest", "metadata", "prompts")
    return name.suffix in TABLES


def _looks_like_a_manifest(name: PurePosixPath, data: bytes) -> bool:
    """Judge a table that could not be read by its name, or by a column of prompts above a picture's name."""
    if name.suffix == ".json":
        return False
    top = data[:10_000].replace(b"\0", b"").lower()
    has_prompts = re.search(rb'(?:^|[\r\n\t,;|"]) ?prompts?[\r\n\t,;|"]', top)
    return name.stem == "metadata" or bool(has_prompts and re.search(rb"\.(png|jpe?g|webp)\b", top))


def of_model(pictures: Sequence[ImportedImage], model: str) -> list[ImportedImage]:
    if own := [picture for picture in pictures if key(picture.model or "") == key(model)]:
        return own
    models = list(dict.fromkeys(picture.model for picture in pictures if picture.model))
    way_out = (
        f"choose from {', '.join(models[:20])}" if models else "none names its model, so leave out --model"
    )
    raise DepictedError(f"No picture is by the model “{model[:80]}”; {way_out}.")


def manifest_columns(files: Sequence[Entry], limits: Limits) -> dict[str, list[str]]:
    """The cells of each column of the tables, among these files, that list pictures."""
    columns: dict[str, list[str]] = {}
    with Opener() as opener:
        for file in filter(_may_be_a_manifest, files):
            with suppress(DepictedError):
                table = manifest_table(read_beside(file, opener, limits), ManifestColumns())
                for at, title in enumerate(table.header if lists_pictures(table) else ()):
                    columns.setdefault(title, []).extend(cells[at] for _, cells in table.rows)
    return columns
