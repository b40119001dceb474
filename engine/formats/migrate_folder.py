"""Turns the study.json of a folder of format 1 into format 2. The study saves it only once it may resume."""

import json
import re

from ..core.feature import Record
from ..inputs.lists import LIKELY_NAMES, SURE_NAMES, unquoted
from ..inputs.tables import key

FINGERPRINT = re.compile(r'"[0-9a-f]{12}"')
COMMIT = re.compile(r"[0-9a-f]{40}")


def marker(stored: Record, wanted: Record) -> Record:
    """Spell the stored settings as this run does, wherever they mean the same.

    `wanted` holds the run's settings, as far as they are known yet.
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
