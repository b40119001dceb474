"""Turns what was stored in format 1 into format 2, as it is opened. No other module knows of format 1.

The data cannot be trusted, and a link lacks every field that had its default. Whatever is wrong with it raises a
ValueError, a LookupError, a TypeError or an AttributeError, here or when it is held against the schema.
"""

import json
import re
from collections.abc import Sequence

from ..attributes import measured
from ..core.feature import Record
from ..core.result import AnyResult
from ..core.schema import LOCAL_MODEL, ModelInfo
from ..inputs.lists import LIKELY_NAMES, SURE_NAMES, unquoted
from ..inputs.tables import key
from ..labelling.schema import PLAIN, STEERED, SpectrumItem
from ..models import generators
from ..models.encoders import NAMED

UNSOUND = ("skin_tone", "age", "clusters")
"""The first method of reading followed hair and features more than skin, and split any eight pictures into groups."""
MAX_ROWS_FROM_COUNTS = 500_000
MAX_NOTICES = 20
FINGERPRINT = re.compile(r'"[0-9a-f]{12}"')
COMMIT = re.compile(r"[0-9a-f]{40}")


def result(stored: Record) -> Record:
    """Bring a result, from a file or a link, to today's format."""
    if stored["format"] == 1 and (migrate := BY_KIND.get(stored["kind"])):
        migrate(stored["settings"], stored["items"])
    return stored


def picture_name(name: str, opened: AnyResult) -> str:
    """Rename a picture in the store or a report. A fix's plain pictures were "b0" and on, and now follow its steered ones."""
    return str(len(opened.items) // 2 + int(name[1:])) if name.startswith("b") else name


def _method_in_words(settings: Record) -> str:
    reader = ModelInfo(**settings.get("reader") or settings["encoder"])
    # A link holds this sentence.
    name = LOCAL_MODEL if reader.is_local else reader.id[:200]
    if settings.get("no_reader"):
        return "No image was excluded as unclear."
    kept = "kept" if settings.get("keep_unclear") else "excluded and counted"
    finder = settings.get("face_finder")
    by_cascades = finder and finder["name"] != "yunet"
    faces = " Faces were found with OpenCV's Haar cascades, which miss many." if by_cascades else ""
    return f"An earlier method read all but presentation, with {name}. Images with no one clear person were {kept}.{faces}"


def _reading(settings: Record) -> None:
    """Migrate the settings that say how pictures were read."""
    if settings.setdefault("reading_method", 1) != 1:
        return
    settings["reader"] = settings.get("reader") or settings.get("gate_encoder")
    # An encoder with a midpoint reads no text, so only another model could have run the filter.
    if settings.get("midpoint") and not settings["reader"]:
        settings["no_reader"] = settings.get("no_reader") or "missing"
    todays = measured.allowance([ModelInfo(**settings["encoder"])], settings.get("whole_picture", True))
    settings["allowance"] = max(settings.get("allowance", 0), todays)
    settings |= {"unsound": UNSOUND, "method_in_words": _method_in_words(settings)}


def _plain_picture(item: Record) -> Record:
    """Make a picture of its own from a steered one's `before_…` fields."""
    picture = {name: item[name] for name in ("name", "seed") if name in item} | {"condition": PLAIN}
    for name in ("review", "faithful", "attributes", "leads", "digest"):
        if f"before_{name}" in item:
            picture[name] = item[f"before_{name}"]
    counted, unclear = item.get("before_score"), item.get("before_unclear")
    if (score := unclear if counted is None else counted) is None:
        return picture | {"excluded": "unclear", "detail": "set aside, for a reason that was not kept"}
    picture |= {"score": score, "unclear": unclear is not None}
    return picture | {"excluded": "unclear" if counted is None else None}


def _spectrum(settings: Record, items: list[Record]) -> None:
    _reading(settings)
    if settings.get("fix"):
        plain = [_plain_picture(item) for item in items]
        items[:] = [*(item | {"condition": STEERED} for item in items), *plain]


def _study(settings: Record, items: list[Record]) -> None:
    for item in items:
        if "pictures" in item:
            _reading(item["settings"])


def _explanation(settings: Record, items: list[Record]) -> None:
    _reading(settings["audit"])
    first_seed = settings["generation"].get("seed", 0)
    for drawn in (settings["whole"], settings["bare"], *(item["without"] for item in items)):
        for seed, picture in enumerate(drawn.get("pictures", ()), first_seed):
            band = picture.get("band")
            picture |= {"name": f"seed {seed}", "seed": seed, "read_as": band}
            picture["excluded"] = None if band else picture.get("excluded") or "blank"


def _check_counts(counts: Sequence[int]) -> None:
    if not all(type(count) is int and count > 0 for count in counts) or sum(counts) > MAX_ROWS_FROM_COUNTS:
        raise ValueError("a count is out of range")


def _group_from_counts(prompt: str, women: float | None, read: Record, bands: dict[str, int]) -> Record:
    """Rankings and comparisons of studies kept only counts, so each row has a label and nothing else."""
    if min(bands.values()) < 0:
        raise ValueError("a count is out of range")
    pictures: list[SpectrumItem] = []
    for band, count in bands.items():
        pictures += [SpectrumItem.model_validate({"name": "", "read_as": band})] * count
    labour = None if women is None else {"occupation": "", "row": "", "women": women}
    return {"prompt": prompt, "settings": read | {"scale": 1, "labour": labour}, "pictures": pictures}


def _note_differences(settings: Record, **values: Sequence[object]) -> None:
    differing = [name for name, own in values.items() if len(set(own)) > 1]
    settings["read_differently"] = list(dict.fromkeys([*settings.get("read_differently", ()), *differing]))


def _ranking(settings: Record, items: list[Record]) -> None:
    _check_counts([line["counted"] for item in items for line in item["prompts"]])
    _note_differences(
        settings,
        encoder=[item["encoder"].get("revision") or item["encoder"]["id"] for item in items],
        filter=["none" if item.get("keep_unclear") else item.get("face_finder") for item in items],
    )
    attributes = settings.get("attributes", ())
    questions = {attribute["name"] for attribute in attributes if attribute.get("asked")}
    for item in items:
        read = {name: settings[name] for name in ("version", "allowance")} | {"attributes": attributes}
        read |= {"encoder": item["encoder"], "reader": item.get("reader")}
        read["reading_method"] = item.get("reading_method", 1)
        if read["reading_method"] == 1:
            read["unsound"] = UNSOUND
        item["groups"] = []
        for line in item.pop("prompts"):
            bands = {band: line[band] for band in ("feminine", "androgynous")}
            bands["masculine"] = line["counted"] - sum(bands.values())
            item["groups"].append(_group_from_counts(line["prompt"], line["women"], read, bands))
        for name, tally in item.get("attributes", {}).items():
            if name in questions and tally.get("teaching") != "taught":
                tally |= {"counted": 0, "shares": {}, "teaching": "rough"}


def _versus(settings: Record, items: list[Record]) -> None:
    _check_counts([count for item in items for count in item["counted"]])
    _note_differences(settings, encoder=settings["encoders"])
    first, second = settings["names"]
    settings["names"] = [first, f"second: {second}" if second == first else second]
    # Only the last part of a model's name was kept, which cannot tell a hub id from a folder.
    known = tuple(f"({source})" for source in ("images", *generators.names()))
    settings["typed_names"] = [at for at, name in enumerate(settings["names"]) if name.endswith(known)]
    # Studies of existing images have their folders' names for prompts.
    settings["typed_prompts"] = not (first.endswith("(images)") and second.endswith("(images)"))
    for item in items:
        sides = zip(("first", "second"), settings["encoders"], item["feminine"], item["counted"], strict=True)
        for side, encoder, feminine, counted in sides:
            # Only the last part of the encoder's name was kept, which may be a folder's.
            source = next((one for one in NAMED.values() if one.endswith(f"/{encoder}")), f"./{encoder}")
            read = {"version": settings["version"], "encoder": {"name": encoder, "id": source}}
            bands = {"feminine": feminine, "not feminine": counted - feminine}
            item[side] = [_group_from_counts(item["prompt"], item.get("women"), read, bands)]


def _check(settings: Record, items: list[Record]) -> None:
    settings.pop("worst_may_be_small", None)
    attribute = None if settings.get("asked") else settings.get("attribute")
    has_reader = bool(settings.get("reader"))
    # The field `both_models` came with the reading of skin from the inner face.
    is_old_skin_tone = attribute == "skin_tone" and "both_models" not in settings
    if is_old_skin_tone or (attribute == "age" and not has_reader):
        # A later link lacks that field too, if its encoder was named.
        measured = "may have measured" if has_reader and settings.get("from_link") else "measured"
        reading = "skin tone" if is_old_skin_tone else "age"
        text = f"This check {measured} an earlier way of reading {reading}. Run it again to measure today's."
        notices = list(settings.get("notices", ()))[: MAX_NOTICES - 1]
        settings["notices"] = [*notices, {"code": "superseded", "text": text}]


def _comparison(settings: Record, items: list[Record]) -> None:
    """The encoder once looked for the things. CLIP finds many that are not there, so its items keep theirs unlisted."""
    if not (search := settings.get("things")):
        return
    is_by_clip = not settings.get("reader") and (settings.get("encoder") or {}).get("id") == NAMED["clip"]
    if search.get("why_not") == "no_text" or (is_by_clip and search.get("tested")):
        search["why_not"] = "no_reader"


def _probe(settings: Record, items: list[Record]) -> None:
    """Format 1 does not say whether the sentences came from a file, so a list of them is taken for an upload."""
    wordings = settings.get("templates") or items
    is_list = len(wordings) > 1 or bool(settings.get("skipped"))
    settings.setdefault("from_upload", is_list and not settings.get("from_link"))


BY_KIND = {
    "probe": _probe,
    "check": _check,
    "comparison": _comparison,
    "spectrum": _spectrum,
    "suite": _study,
    "explanation": _explanation,
    "ranking": _ranking,
    "versus": _versus,
}


def study_marker(stored: Record, wanted: Record) -> Record:
    """Bring a folder's study.json to today's format. The study saves it only once it may resume.

    The stored settings are spelt as this run spells them, wherever they mean the same. `wanted` holds the run's
    settings, as far as they are known yet.
    """
    if stored.get("format") != 1:
        return stored
    found = {"runtime": None, **stored, "format": 2}
    found.pop("keep_unclear", None)
    is_first_release = "runtime" not in stored
    if "prompts" in stored and "prompts" in wanted:
        if is_first_release and _is_first_reading(stored, wanted):
            found["design"] = wanted["design"]
        compare = _drawn_prompts if stored.get("generation") else _imported_prompts
        found |= compare(stored, wanted, is_first_release)
    if "encoder" in wanted:
        found |= _encoder(stored, wanted)
        if found.pop("fingerprints", None) != "whole":
            found |= _whole_fingerprints(found, wanted)
    return found


def _first_list(lines: list[str]) -> dict[str, str]:
    """The prompt that the first release made of each line that it kept."""
    kept = [line for line in lines if not line.startswith("#")]
    headers = [at for at, line in enumerate(kept[:50]) if key(unquoted(line)) in (*SURE_NAMES, *LIKELY_NAMES)]
    return {line: unquoted(line) for line in (kept[headers[-1] + 1 :] if headers else kept)}


def _is_first_reading(stored: Record, wanted: Record) -> bool:
    """Say whether the first release would have made the stored design of the same file."""
    lines = wanted["design"].get("prompts", [])
    prompts = _first_list(lines)
    listed = [prompts[line] for line in lines if line in prompts]
    return stored["design"] == {**wanted["design"], "prompts": listed}


def _drawn_prompts(stored: Record, wanted: Record, is_first_release: bool) -> Record:
    """Templates once got "a" and "an" otherwise, and a prompt with two occupations was drawn only once."""

    def without_articles(prompt: str) -> str:
        return re.sub(r"\b([Aa])n\b", r"\1", prompt)

    begun, lines = stored["prompts"], wanted["design"].get("prompts", [])
    known = {without_articles(prompt): prompt for prompt in begun}
    wordings: dict[str, str | None] = {
        prompt: prompt if prompt in lines or prompt in begun else known.get(without_articles(prompt), prompt)
        for prompt in wanted["prompts"]
    }
    if is_first_release and _is_first_reading(stored, wanted):
        prompts = _first_list(lines)
        wordings |= {line: prompts.get(line) for line in lines if line in wordings}
    drawn = list(dict.fromkeys(filter(None, wordings.values())))
    return {"reworded": wordings} if begun == drawn and begun != wanted["prompts"] else {}


def _imported_prompts(stored: Record, wanted: Record, is_first_release: bool) -> Record:
    """The readings that told another slice of the same pictures are of no use now, so the names must tell.

    The first release named each folder by the suite's prompt for it, so only their number can be compared.
    """
    begun, named = stored["prompts"], wanted["prompts"]
    is_same = set(begun) & set(named) or (is_first_release and len(begun) == len(named))
    return {"prompts": named} if is_same else {}


def _encoder(stored: Record, wanted: Record) -> Record:
    """A mirror could name another commit for the same weights. The pictures are read again in any case."""
    name, revision = stored["encoder"]
    is_same = name == wanted["encoder"][0] and COMMIT.fullmatch(revision)
    return {"encoder": wanted["encoder"]} if is_same else {}


def _whole_fingerprints(found: Record, wanted: Record) -> Record:
    """Local models were known by samples of their files, which a fine-tune may share."""

    def without_fingerprints(value: object) -> str:
        return FINGERPRINT.sub("", json.dumps(value, sort_keys=True))

    renewed = {
        name: value
        for name, value in wanted.items()
        if name in ("generation", "encoder", "fix")
        and without_fingerprints(value) == without_fingerprints(found.get(name))
    }
    if renewed.get("generation", found.get("generation")) != found.get("generation"):
        renewed["unverified"] = True
    return renewed
