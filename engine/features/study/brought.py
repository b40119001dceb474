"""Pictures that the user brings, each with the prompt and the model that came with it."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from ...core.schema import Note
from ...errors import DepictedError
from ...inputs.beside import every_file, read_beside
from ...inputs.lists import TABLES
from ...inputs.png_prompts import Origin, from_parameters, origin_of
from ...inputs.sets import Entry, Opener, check_count, gather
from ...inputs.text import decode_text, read_bytes
from ...settings import Limits
from ...shared import notes
from .manifest import Manifest, Row, is_manifest, manifest_table, read_manifest
from .planned import Planned


@dataclass(frozen=True)
class Brought:
    entry: Entry
    folder: tuple[str, ...]
    """Where it lies, or where its manifest does."""
    planned: Planned | None
    """None where only its folder's name tells what it shows."""
    seed: int | None = None
    model: str | None = None
    is_model_stated: bool = False
    """By a manifest, which nothing else overrules."""


@dataclass
class Finder:
    """Reads one source, and keeps the notes on what it could not use."""

    opener: Opener
    limits: Limits
    notes: list[Note] = field(default_factory=list)

    def pictures(self, source: Path) -> list[Brought]:
        if source.is_file() and source.suffix.casefold() in (*TABLES, ".txt"):
            return self._of_named_manifest(source)
        entries, files = gather([source], self.limits), every_file(source, self.opener, self.limits)
        found: list[Brought] = []
        for folder, manifest in self._manifests(files):
            inside = [entry for entry in entries if _folder(entry)[: len(folder)] == folder]
            own = [replace(entry, name="/".join(entry.name.split("/")[len(folder) :])) for entry in inside]
            found += self._listed(manifest, manifest.among(own), folder)
        if found:
            self._note_unlisted(entries, found)
            return found
        typed = {_folder(file): self._typed(file) for file in files if _file_name(file) == "prompt.txt"}
        return [self._unlisted(entry, typed.get(_folder(entry), Origin())) for entry in entries]

    def _of_named_manifest(self, path: Path) -> list[Brought]:
        manifest = read_manifest(manifest_table(read_bytes(path, self.limits)))
        check_count(len(manifest.rows), self.limits)
        entries = manifest.on_disk(path.parent)
        if not any(entries):
            # The table may name its pictures without their folder, or by their place on another machine.
            entries = manifest.among(every_file(path.parent, self.opener, self.limits))
        examined = {entry: gather([entry], self.limits) for entry in entries if entry}
        return self._listed(
            manifest, [next(iter(examined[one]), None) if one else None for one in entries], ()
        )

    def _manifests(self, files: Sequence[Entry]) -> Iterator[tuple[tuple[str, ...], Manifest]]:
        for file in files:
            name = PurePosixPath(_file_name(file))
            if name.stem == "manifest" and name.suffix in TABLES:
                yield _folder(file), read_manifest(manifest_table(self._read(file)))
            # Some programs save a JSON file beside every picture.
            elif name.suffix in TABLES and (name.suffix != ".json" or name.stem in ("metadata", "prompts")):
                table = None
                with suppress(DepictedError):
                    table = manifest_table(self._read(file))
                if table and is_manifest(table):
                    yield _folder(file), read_manifest(table)

    def _listed(
        self, manifest: Manifest, entries: Sequence[Entry | None], folder: tuple[str, ...]
    ) -> list[Brought]:
        self.notes += notes.guessed_encoding(manifest.guessed)
        lost = [row for row, entry in zip(manifest.rows, entries, strict=True) if not entry]
        if len(lost) == len(entries):
            raise DepictedError(
                f"None of the manifest's pictures is there, such as “{lost[0].file[:80]}” in row {lost[0].number}; give each one's path from the manifest's own folder."
            )
        if lost:
            text = f"No picture was found for {len(lost):,} of the manifest's {len(entries):,} rows, starting with row {lost[0].number}."
            self.notes.append(Note(code="not_found", text=text))
        first_rows: dict[tuple[Path, int | None], Row] = {}
        found = []
        for row, entry in zip(manifest.rows, entries, strict=True):
            if not entry:
                continue
            first = first_rows.setdefault((entry.path, entry.member), row)
            if (first.planned, first.model) != (row.planned, row.model):
                raise DepictedError(
                    f"Rows {first.number} and {row.number} of the manifest say different things of “{row.file[:80]}”; give each picture one row, with its folder."
                )
            if first is row:
                model = row.model or self._written(entry).model
                found.append(Brought(entry, folder, row.planned, row.seed, model, bool(row.model)))
        return found

    def _note_unlisted(self, entries: Sequence[Entry], found: Sequence[Brought]) -> None:
        listed = {(picture.entry.path, picture.entry.member) for picture in found}
        if len(listed) < len(found):
            raise DepictedError("Two tables list the same pictures; keep only the one that is the manifest.")
        if unlisted := len(entries) - len(listed):
            text = (
                f"The manifest does not list {unlisted:,} of the {len(entries):,} files, which were left out."
            )
            self.notes.append(Note(code="unlisted", text=text))

    def _unlisted(self, entry: Entry, typed: Origin) -> Brought:
        written = self._written(entry)
        prompt = typed.prompt or written.prompt
        planned = Planned(prompt, {}) if prompt else None
        return Brought(entry, _folder(entry), planned, written.seed, written.model or typed.model)

    def _typed(self, file: Entry) -> Origin:
        decoded = decode_text(self._read(file))
        self.notes += notes.guessed_encoding(decoded.guessed)
        return from_parameters(decoded.text)

    def _written(self, entry: Entry) -> Origin:
        return origin_of(entry, self.opener, self.limits.megapixels)

    def _read(self, file: Entry) -> bytes:
        return read_beside(file, self.opener, self.limits)


def _folder(entry: Entry) -> tuple[str, ...]:
    return tuple(entry.name.split("/")[:-1])


def _file_name(entry: Entry) -> str:
    return entry.name.rpartition("/")[2].casefold()


def _without_wrapper(pictures: Sequence[Brought], keep: str | None) -> list[Brought]:
    """Without the folders that hold everything, as a ZIP's own does. `keep` is one that names the model."""
    levels = zip(*(picture.folder[:-1] for picture in pictures if picture.folder), strict=False)
    outer = len(list(itertools.takewhile(lambda names: len(set(names)) == 1 and names[0] != keep, levels)))
    return [replace(picture, folder=picture.folder[outer:]) for picture in pictures]


def _folders_are_models(pictures: Sequence[Brought]) -> bool:
    """In a model/prompt tree, or where only their top folders tell two sets of one prompt apart."""
    if pictures and all(len(picture.folder) > 1 for picture in pictures):
        return True
    tops = defaultdict(set)
    for picture in pictures:
        if picture.planned and not picture.model:
            tops[picture.planned.prompt].add(picture.folder[0])
    return any(len(names) > 1 for names in tops.values())


def with_models(pictures: Sequence[Brought], chosen: str | None) -> list[Brought]:
    """Each picture with its model, and its folder from within that model's."""
    pictures = _without_wrapper(pictures, chosen)

    def is_in_tree(picture: Brought) -> bool:
        return bool(picture.folder) and not picture.is_model_stated

    if not _folders_are_models([picture for picture in pictures if is_in_tree(picture)]):
        return pictures
    written = defaultdict(set)
    for picture in pictures:
        if picture.model:
            written[picture.folder[:1]].add(picture.model)

    def named(picture: Brought) -> Brought:
        is_mixed = picture.model and len(written[picture.folder[:1]]) > 1
        model = f"{picture.folder[0]} ({picture.model})" if is_mixed else picture.folder[0]
        return replace(picture, model=model, folder=picture.folder[1:] or picture.folder)

    return [named(picture) if is_in_tree(picture) else picture for picture in pictures]


def of_model(pictures: Sequence[Brought], model: str) -> list[Brought]:
    if own := [picture for picture in pictures if picture.model == model]:
        return own
    models = list(dict.fromkeys(picture.model for picture in pictures if picture.model))
    way_out = (
        f"choose from {', '.join(models[:20])}" if models else "none names its model, so leave out --model"
    )
    raise DepictedError(f"No picture is by the model “{model[:80]}”; {way_out}.")
