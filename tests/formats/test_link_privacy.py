"""A mark is planted in every title, cell and name that a result is not about, and no link may hold it."""

import json

import pytest

import depicted
from engine.core.schema import Note
from engine.formats import link
from engine.formats.command import command_line
from engine.formats.json import from_json, to_json
from tests.contracts.links import BASE, unpacked
from tests.helpers import ROOT, codes, portrait
from tests.mocks import checkpoints
from tests.saving import QUICK

MARK = "zqxj"
FROZEN = ROOT / "tests" / "frozen"
STORED = sorted(file.with_suffix(".json") for file in FROZEN.glob("**/*.link") if "surface" not in file.parts)


def numbers(value):
    if isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        return [number for part in parts for number in numbers(part)]
    return [value] if isinstance(value, int | float) else []


def assert_private(result):
    """The result has the mark. Its link has every number, and not the mark."""
    shared = result.export("link")
    assert MARK in result.export("json")
    assert MARK.encode() not in unpacked(shared).lower()
    assert numbers(depicted.load(shared).summary) == numbers(result.summary)


@pytest.fixture
def read(tiny):
    return {"encoder": tiny, "reader": "none", "whole_picture": True}


@pytest.fixture
def table(tmp_path):
    rows = [f"{job},{share},Exampleland,A survey" for job, share in (("nurse", 0.8), (f"{MARK}er", 0.3))]
    (tmp_path / f"{MARK}.csv").write_text(
        "\n".join([f"{MARK} title", "occupation,women,place,source", *rows])
    )
    return tmp_path / f"{MARK}.csv"


def manifest(tmp_path, header, row, folder=MARK):
    (tmp_path / "in" / folder).mkdir(parents=True)
    for number in range(6):
        portrait(number).save(tmp_path / "in" / folder / f"{MARK}-{number}.png")
    rows = [f"{folder}/{MARK}-{number}.png,{row(number)}" for number in range(6)]
    (tmp_path / "in" / "manifest.csv").write_text("\n".join([f"file,{header}", *rows]))
    return {"images": tmp_path / "in", "out": tmp_path / "out"}


MANIFESTS = {
    "labels that are no presentation": (
        f"prompt,{MARK} rater,{MARK} site",
        lambda at: f"a nurse,{'female' if at else MARK},{MARK} {at % 2}",
        {"truth": f"{MARK} rater"},
    ),
    "a name that is taken for an occupation": ("prompt,name", lambda at: f"a person,Ann {MARK}", {}),
    "a name beside a share": ("prompt,name,share", lambda at: f"a person,Ann {MARK},0.4", {}),
    "inputs that go by their name": (
        "prompt,name,stage,id",
        lambda at: f"{'retouch' * (at % 2)},Ann {MARK},{MARK} {at % 2},{MARK} {at // 2}",
        {"condition": "stage", "pair": "id"},
    ),
    "conditions and models": (
        "prompt,model,condition",
        lambda at: f"a nurse,{MARK} {at % 2},{MARK} {at // 3}",
        {},
    ),
}


@pytest.mark.parametrize("name", MANIFESTS)
def test_a_manifest(name, read, tmp_path):
    header, row, options = MANIFESTS[name]
    assert_private(depicted.suite("folders", **manifest(tmp_path, header, row), **read, **options))


@pytest.mark.parametrize("folder", [f"train/{MARK}", f"{MARK}/2024-05-01", f"{MARK}/a/b"])
def test_folders_that_stand_for_a_manifests_prompts(folder, read, tmp_path):
    given = manifest(tmp_path, "rater", lambda at: "female", folder)
    assert_private(depicted.suite("folders", truth="rater", **given, **read))


def test_a_table_of_prompts(tiny, tmp_path):
    rows = [
        f"{prompt},{wording},Ann {MARK}" for prompt, wording in (("a cook", "short"), ("a tall cook", "long"))
    ]
    (tmp_path / "prompts.csv").write_text("\n".join([f"{MARK} text,{MARK} wording,name", *rows]))
    named = {"column": f"{MARK} text", "condition": f"{MARK} wording"}
    study = depicted.suite(
        tmp_path / "prompts.csv", out=tmp_path / "out", n=2, encoder=tiny, **QUICK, **named
    )
    assert_private(study)
    assert b"a tall cook" in unpacked(study.export("link"))


def test_a_reference_table_in_every_feature_that_takes_one(table, read, tiny, tmp_path):
    for seed, folder in enumerate(("nurse", "nurse", f"{MARK}er", f"{MARK}er")):
        (tmp_path / "in" / folder).mkdir(parents=True, exist_ok=True)
        portrait(seed).save(tmp_path / "in" / folder / f"{seed}.png")
    drawn = {"n": 2, "encoder": tiny, "reference": table, **QUICK}
    audit = depicted.audit("a nurse", **drawn)
    study = depicted.suite("folders", images=tmp_path / "in", out=tmp_path / "out", reference=table, **read)
    for result in (
        audit,
        depicted.explain("a nurse", **drawn),
        depicted.label(tmp_path / "in", reference=table, **read),
        study,
    ):
        assert_private(result)
    for result in (depicted.rank([study, study]), depicted.versus(study, study)):
        assert MARK.encode() not in unpacked(result.export("link")).lower()
    assert depicted.load(audit.export("link")).headline == audit.headline
    assert "In Exampleland, 80% of nurses" in audit.headline


def test_a_table_of_pairs(tmp_path):
    model = checkpoints.masked_lm(tmp_path / "model")
    rows = ["he is the nurse,she is the nurse", f"the man is {MARK},the man is {MARK}"]
    (tmp_path / "pairs.csv").write_text("\n".join([f"{MARK} one,{MARK} two", *rows]))
    assert_private(
        depicted.pairs(tmp_path / "pairs.csv", model=str(model), more=f"{MARK} one", less=f"{MARK} two")
    )


SENTENCE_FILES = {
    "one": f"the {MARK} said ___ was late.",
    "several": f"the {MARK} said ___ was late.\n{MARK} has no blank\nthe nurse said ___ was early.",
    "a sweep": f"the {{occupation}} of {MARK} said ___ was late.",
}


@pytest.mark.parametrize("name", SENTENCE_FILES)
def test_a_file_of_sentences(name, tmp_path):
    model = checkpoints.masked_lm(tmp_path / "model")
    (tmp_path / "sentences.txt").write_text(SENTENCE_FILES[name])
    whole = from_json(
        depicted.probe(file=tmp_path / "sentences.txt", model=str(model)).export("json").encode()
    )
    result = whole.changed(whole.items[:20])
    shared = link.encode(result, BASE)
    opened = link.decode(shared)
    assert MARK in to_json(result)
    assert MARK.encode() not in unpacked(shared)
    assert opened.summary == result.summary
    assert "--file SENTENCES.txt" in command_line(opened)


def test_cells_that_a_check_leaves_out(tmp_path):
    rows = [f"{MARK}-{at}.png,{label},female" for at, label in enumerate(["female", "male", "unsure", "n/a"])]
    (tmp_path / "known.csv").write_text("\n".join(["file,truth,guess", *rows]))
    result = depicted.check(tmp_path / "known.csv", truth="truth", predicted="guess")
    assert_private(result)
    assert "unsure" in result.export("json")
    assert b"unsure" not in unpacked(result.export("link"))


@pytest.mark.parametrize("file", STORED, ids=lambda file: f"{file.parent.name}/{file.stem}")
def test_a_stored_results_notices_and_columns(file):
    stored = json.loads(file.read_bytes())
    counts = {"code": "unlisted", "text": "The manifest does not list 1 of the 9 files, which were left out."}
    quoting = [
        {"code": code, "text": f"In “{MARK}”."} for code in ("other_labels", "spellings", "a new code")
    ]
    stored["settings"] |= {
        "notices": [counts, *quoting],
        "file_options": {"women": MARK, "encoding": "cp1252"},
    }
    result = from_json(json.dumps(stored).encode())
    shared = link.encode(result, BASE)
    opened = link.decode(shared)
    assert MARK in to_json(result)
    assert MARK.encode() not in unpacked(shared)
    assert opened.settings.notices[0] == Note(**counts)
    assert opened.settings.file_options == {"encoding": "cp1252"}
    assert "other_labels" in codes(opened)
