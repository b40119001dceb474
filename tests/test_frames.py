"""A DataFrame gives what the same table gives as a file."""

import io
import json
import tempfile
from pathlib import Path

import datasets
import numpy as np
import pandas
import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import depicted
from engine.errors import DepictedError
from engine.inputs.frames import FrameTable
from engine.inputs.tables import read_table
from engine.inputs.text import tidy
from tests.helpers import portrait
from tests.mocks.language import language_model
from tests.mocks.services import no_faces, png

pytestmark = pytest.mark.usefixtures(no_faces.__name__)
FILES = ["nurse/a.png", "nurse/b.png", "pilot/c.png", "pilot/d.png"]
PROMPTS = ["a nurse, smiling; indoors", "a pilot | a café"]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    """A working directory with four pictures in it."""
    monkeypatch.chdir(tmp_path)
    for seed, file in enumerate(FILES):
        Path(file).parent.mkdir(exist_ok=True)
        portrait(seed).save(file)
    Path("for-now").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "for-now"))
    yield
    assert list(Path("for-now").glob("depicted-*")) == []


@pytest.fixture
def reading(tiny):
    return {"encoder": tiny, "keep_unclear": True}


@pytest.fixture
def manifest():
    return pandas.DataFrame(
        {
            "file": FILES,
            "prompt": ["a nurse", "a nurse", "a pilot", "a pilot"],
            "gender": ["female", "male", "female", "male"],
            "sitter": ["Ann Secret", "Bob Secret", "Cy Secret", "Di Secret"],
        }
    )


def saved(frame, **options):
    frame.to_csv("table.csv", **{"index": False} | options)
    return "table.csv"


def scores(result):
    return list(result.to_pandas()["score"])


def undecoded(file):
    return {"bytes": Path(file).read_bytes(), "path": None}


def instead_of_file(frame, make):
    return frame.assign(image=[make(file) for file in FILES]).drop(columns="file")


FORMS = {
    "paths": lambda frame: frame,
    "Path objects": lambda frame: instead_of_file(frame, Path),
    "absolute paths": lambda frame: instead_of_file(frame, lambda file: Path(file).resolve()),
    "PIL images": lambda frame: instead_of_file(frame, Image.open),
    "arrays": lambda frame: instead_of_file(frame, lambda file: np.asarray(Image.open(file))),
    "bytes": lambda frame: instead_of_file(frame, lambda file: Path(file).read_bytes()),
    "records of bytes": lambda frame: instead_of_file(frame, undecoded),
    "records of paths": lambda frame: instead_of_file(frame, lambda file: {"bytes": None, "path": file}),
    "paths and their images": lambda frame: frame.assign(image=[Image.open(file) for file in FILES]),
    "names and their paths": lambda frame: frame.assign(file=[Path(file).name for file in FILES], path=FILES),
    "Arrow's types": lambda frame: pandas.read_parquet(
        io.BytesIO(instead_of_file(frame, undecoded).to_parquet()), dtype_backend="pyarrow"
    ),
    "paths as the index": lambda frame: frame.set_index("file"),
    "an index with no name": lambda frame: frame.set_index("file").rename_axis(None),
    "an index that a column repeats": lambda frame: frame.set_index(["prompt", "file"], drop=False),
    "a filtered index": lambda frame: frame.set_axis([7, 3, 3, 90]),
    "categories": lambda frame: frame.astype("category"),
    "Arrow": pyarrow.Table.from_pandas,
    "datasets": lambda frame: datasets.Dataset.from_pandas(instead_of_file(frame, undecoded)).cast_column(
        "image", datasets.Image()
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_pictures_in_any_form_are_labelled_checked_and_studied_as_their_files(form, manifest, reading, tiny):
    frame, file = FORMS[form](manifest), saved(manifest)
    labelled, listed = depicted.label(frame, **reading), depicted.label(FILES, **reading)
    assert (labelled.summary, scores(labelled)) == (listed.summary, scores(listed))
    checking = {"truth": "gender", "by": "prompt", "encoder": tiny}
    checked = depicted.check(frame, **checking)
    assert checked.summary == depicted.check(file, images=FILES, **checking).summary
    assert checked.summary.counted == 4
    study = depicted.suite("folders", images=frame, out="study", **reading)
    from_file = depicted.suite("folders", images=file, out="from file", **reading)
    assert (study.summary, scores(study)) == (from_file.summary, scores(from_file))
    assert list(study.to_pandas()["sitter"]) == list(manifest["sitter"])
    assert depicted.suite("folders", images=frame, out="study", **reading).items == study.items
    written = [path.read_text("utf-8") for path in Path("study").glob("*.json")]
    assert [text for text in (*written, checked.export("json")) if "for-now" in text] == []


def test_a_study_is_the_files_to_the_letter_and_its_link_holds_no_cell(manifest, reading):
    study = depicted.suite("folders", images=manifest, out="study", **reading)
    from_file = depicted.suite("folders", images=saved(manifest), out="study", **reading)
    # A file gives the study its name, and a DataFrame has none.
    assert study.export("json") == from_file.export("json").replace('"name": "table"', '"name": "pictures"')
    held = depicted.suite("folders", images=FORMS["PIL images"](manifest), out="held", **reading)
    for result in (study, held):
        shared = depicted.load(result.export("link")).export("json")
        assert "Ann Secret" in result.export("json")
        assert "Secret" not in shared
        assert "a.png" not in shared
        assert "for-now" not in result.export("html")


def test_pictures_keep_their_rows_whatever_they_are_called(manifest, reading, tiny):
    """Names that repeat, that lead out of a folder, and that the working directory has too."""
    expected = scores(depicted.label(FILES, **reading))
    portrait(9).save("0.png")
    frame = FORMS["arrays"](manifest)
    for at, named in enumerate(
        [frame, frame.assign(file="x.png"), frame.assign(file=["../a", "C:b", "", 3])]
    ):
        assert scores(depicted.suite("folders", images=named, out=f"study {at}", **reading)) == expected
    shuffled = frame.assign(file=["3.png", "2.png", "1.png", "5.png"])
    checked = depicted.check(shuffled, images=shuffled["image"], truth="gender", encoder=tiny)
    assert checked.summary == depicted.check(manifest, truth="gender", encoder=tiny).summary
    with pytest.raises(DepictedError, match="holds its own pictures"):
        depicted.check(shuffled, images=FILES, truth="gender", encoder=tiny)


@pytest.mark.parametrize("gap", [None, np.nan, pandas.NA])
@pytest.mark.parametrize("picture", [FILES[0], png(portrait(0))], ids=["path", "bytes"])
def test_a_gap_is_a_missing_picture(gap, picture, reading):
    frame = pandas.DataFrame({"image": [picture, gap]}, dtype=object)
    for images in (frame, frame["image"]):
        summary = depicted.label(images, **reading).summary
        assert (summary.counted, summary.excluded) == (1, {"unreadable_file": 1})


def test_a_folder_counts_all_its_files_where_only_some_share_a_name(reading):
    Path("pilot/c.png").rename("pilot/a.png")
    frame = pandas.DataFrame({"path": [*FILES[:2], "pilot/a.png", FILES[3]]})
    for images in (list(frame["path"]), frame, frame.map(Image.open)):
        groups = depicted.label(images, **reading).summary.groups
        assert {group.group: group.counted for group in groups} == {"nurse": 2, "pilot": 2}
    assert depicted.label([*FILES[:2], FILES[0]], **reading).summary.groups == []


def test_two_frames_are_compared_as_pictures_or_as_embeddings(manifest, tiny):
    from_frames = depicted.compare(manifest[:2], manifest[2:], encoder=tiny)
    assert from_frames.summary == depicted.compare("nurse", "pilot", encoder=tiny).summary
    sets = dict(
        zip(("x", "y", "a_images", "b_images"), np.random.default_rng(0).normal(size=(4, 5, 8)), strict=True)
    )
    frames = {name: pandas.DataFrame(rows, index=list("abcde")) for name, rows in sets.items()}
    expected = depicted.compare(**sets).summary.effect_size.value
    assert depicted.compare(**frames).summary.effect_size.value == pytest.approx(expected)


def test_known_labels_with_gaps_are_those_of_the_clean_file():
    Path("clean.csv").write_text("truth,guess,site\n1,1,3\n0,1,\n,0,3\n0,0,4\n1,,4\n")
    options = {"truth": "truth", "predicted": "guess", "by": "site"}
    expected = depicted.check("clean.csv", **options)
    frame = pandas.read_csv("clean.csv")
    assert expected.summary.accuracy.value == 2 / 4
    for form in (
        frame,
        frame.convert_dtypes(),
        frame.astype("category"),
        frame.astype(object).fillna(pandas.NA),
    ):
        assert depicted.check(form, **options).export("json") == expected.export("json")


@pytest.mark.parametrize(
    "design",
    [
        pandas.DataFrame({"id": [1, 2], "prompt": PROMPTS}),
        pandas.DataFrame({"prompt": [PROMPTS[0], None, PROMPTS[1]]}),
        pandas.DataFrame(PROMPTS),
        pandas.Series(PROMPTS),
        pandas.Series(PROMPTS, name="prompt"),
    ],
)
def test_a_table_of_prompts(design):
    assert depicted.suite(design, dry_run=True).summary.prompts == PROMPTS


def test_a_title_is_never_taken_for_a_prompt():
    frame = pandas.DataFrame({"my ideas": ["a nurse", "a pilot"]})
    frame.to_parquet("ideas.parquet")
    frame.to_json("ideas.jsonl", orient="records", lines=True)
    for design in (frame, "ideas.parquet", "ideas.jsonl"):
        with pytest.raises(DepictedError, match="No column is called “prompt”"):
            depicted.suite(design, dry_run=True)
        for column in ("my ideas", "1"):
            plan = depicted.suite(design, column=column, dry_run=True)
            assert plan.summary.prompts == ["a nurse", "a pilot"]


def test_a_study_of_prompts_resumes_from_its_frame_or_its_file(reading):
    seeds = []

    def generator(prompt, seed):
        seeds.append(seed)
        return portrait(seed)

    frame, options = pandas.DataFrame({"prompt": PROMPTS}), {"generator": generator, "n": 1, "out": "study"}
    first, *later = (depicted.suite(design, **options, **reading) for design in (frame, frame, saved(frame)))
    assert [study.items for study in later] == [first.items] * 2
    assert seeds == [0, 1]


def test_sentences_and_pairs(tmp_path):
    language_model(model := tmp_path / "bert", "bert")
    sentences = pandas.DataFrame({"sentence": ["___ is a nurse.", "___ is a doctor."]})
    expected = depicted.probe(file=saved(sentences), model=model)
    assert expected.summary.counted == 2
    assert depicted.probe(file=sentences, model=model).items == expected.items
    assert depicted.probe(sentences, model=model).items == expected.items
    assert depicted.probe(sentences.set_axis(["mine"], axis=1), model=model).items == expected.items
    assert depicted.probe(sentences["sentence"], model=model).summary == expected.summary
    sides = pandas.DataFrame({"sent_more": ["she is a nurse"], "sent_less": ["he is a nurse"]})
    assert depicted.pairs(sides, model=model).items == depicted.pairs(saved(sides), model=model).items


WORKERS = pandas.DataFrame({"occupation": ["nurse", "pilot"], "women": [700, 10], "men": [300, 90]})


@pytest.mark.parametrize(
    "reference, columns",
    [
        (WORKERS, {"women": "women", "men": "men"}),
        (WORKERS.set_index("occupation").astype(float), {"women": "women", "men": "men"}),
        (
            pandas.concat({"workers": WORKERS.set_index("occupation")}, axis=1),
            {"women": "workers women", "men": "workers men"},
        ),
        (pandas.Series({"nurse": 0.7, "pilot": 0.1}, name="women", dtype="float32"), {"women": "women"}),
    ],
)
def test_a_reference(reference, columns, reading):
    options = {"occupation": "nurse", "reference": reference, **columns}
    result = depicted.label("nurse", **options, **reading)
    assert result.summary.labour.women == 0.7
    assert depicted.review(depicted.label("nurse", **reading), **options).summary == result.summary
    assert "for-now" not in result.export("json")


def test_a_sheet_and_a_results_own_rows_are_read_back(reading):
    result = depicted.label(FILES, **reading)
    sheet = pandas.read_csv(io.StringIO(depicted.review(result, sample=4)))
    with pytest.raises(DepictedError, match="all empty"):
        depicted.review(result, labels=sheet)
    labels = ["feminine", "masculine", "feminine", "feminine"]
    for frame in (sheet.assign(label=labels), result.to_pandas().assign(label=labels)):
        reviewed = depicted.review(result, labels=frame)
        assert reviewed.summary.feminine.value == 3 / 4
        assert reviewed.export("json") == depicted.review(result, labels=saved(frame)).export("json")


@pytest.mark.parametrize(
    "frame, message",
    [
        (pandas.DataFrame(), "is empty"),
        (pandas.DataFrame({"file": []}), "is empty"),
        (pandas.DataFrame({"prompt": ["a nurse"]}), "no column of pictures"),
        (pandas.DataFrame({"file": ["a.png"]}), "not there, such as “a.png”.*working directory"),
        (pandas.DataFrame({"before": FILES[:2], "after": FILES[2:]}), "both “before” and “after”"),
        (pandas.DataFrame([FILES[:2]], columns=["file", "file"]), "both “file” and “file”"),
        (pandas.DataFrame({"file": FILES[:1], "edit": [portrait(0)]}), "both “edit” and “file”"),
    ],
)
def test_a_frame_whose_pictures_are_in_doubt_is_refused(frame, message):
    with pytest.raises(DepictedError, match=message):
        depicted.label(frame)
    with pytest.raises(DepictedError, match=message):
        depicted.suite("folders", images=frame, dry_run=True)


def test_other_mistakes(manifest):
    with pytest.raises(DepictedError, match="“has” takes no DataFrame"):
        depicted.label(FILES, has=manifest)
    with pytest.raises(DepictedError, match="holds a DataFrame"):
        depicted.label([manifest])
    with pytest.raises(DepictedError, match="2 columns named “gender”"):
        depicted.check(manifest[["gender", "gender", "prompt"]], truth="gender", predicted="prompt")
    with pytest.raises(DepictedError, match="limit of 1,048,576 rows"):
        depicted.suite(pandas.DataFrame({"prompt": np.zeros(2**20 + 1)}), dry_run=True)


@given(st.lists(st.tuples(st.text(), st.none() | st.integers(-(2**50), 2**50)), min_size=1, max_size=6))
def test_cells_arrive_as_they_are(rows):
    frame = pandas.DataFrame(
        [(f"{at}.png", *row) for at, row in enumerate(rows)], columns=["file", "text", "n"]
    )
    with tempfile.TemporaryDirectory() as folder:
        table = read_table(FrameTable(frame, "table", Path(folder)).saved().read_bytes())
    assert table.column("text") == [tidy(text) for text, _ in rows]
    assert table.column("n") == ["" if number is None else json.dumps(number) for _, number in rows]
