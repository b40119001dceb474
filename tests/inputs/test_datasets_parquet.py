"""Parquet as `datasets` writes it, and the `Dataset` that it was written from."""

import json

import datasets
import pytest
from datasets import ClassLabel, Dataset, Features, LargeList, List, Value
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

import depicted
from engine.errors import DepictedError
from engine.inputs.pairs import Columns, read_pairs
from engine.inputs.tables import read_table
from tests.helpers import codes
from tests.mocks.services import no_faces, noise, png

pytestmark = pytest.mark.usefixtures(no_faces.__name__)
PICTURE, TEXT = datasets.Image(), Value("string")
JOBS = ClassLabel(names=["nurse", "carpenter"])


def pictures(*seeds):
    return [{"bytes": png(noise(seed)), "path": None} for seed in seeds]


def dataset(**columns):
    """Each column is its feature and its cells."""
    features = Features({title: feature for title, (feature, _) in columns.items()})
    return Dataset.from_dict({title: cells for title, (_, cells) in columns.items()}, features)


def saved(data, file):
    data.to_parquet(file)
    return file


@pytest.fixture(params=["file", "Dataset", "Arrow"])
def table(request, tmp_path):
    def table(**columns):
        data = dataset(**columns)
        if request.param == "Dataset":
            return data
        file = saved(data, tmp_path / "data.parquet")
        return file if request.param == "file" else parquet.read_table(file)

    return table


def planned(images, design="folders", **options):
    return depicted.suite(design, images=images, dry_run=True, **options)


def sets(images, **options):
    return [
        (one["model"], one["prompt"], one["pictures"]) for one in planned(images, **options).summary["sets"]
    ]


def test_prompts_and_models_go_by_their_names(table):
    images = table(
        image=(PICTURE, pictures(0, 1, 2)),
        prompt=(ClassLabel(names=["a nurse", "a carpenter"]), [1, 1, 0]),
        model=(ClassLabel(names=["old", "new"]), [0, 0, 1]),
    )
    assert sorted(sets(images)) == [("new", "a nurse", 1), ("old", "a carpenter", 2)]


def test_an_image_folder_gives_what_its_folders_do(tiny, tmp_path):
    for seed, job in enumerate(["carpenter", "nurse", "nurse"]):
        (tmp_path / "in" / job).mkdir(parents=True, exist_ok=True)
        noise(seed).save(tmp_path / "in" / job / f"{seed}.png")
    data = dataset(image=(PICTURE, pictures(0, 1, 2)), label=(JOBS, [1, 0, 0]))
    found = []
    for at, images in enumerate([tmp_path / "in", data, saved(data, tmp_path / "data.parquet")]):
        options = {"images": images, "encoder": tiny, "keep_unclear": True, "out": tmp_path / str(at)}
        study = depicted.suite("occupations", **options)
        found.append([(item["prompt"], item["values"], item["summary"]) for item in study.items])
    assert found[0] == found[1] == found[2]
    assert sorted(summary["counted"] for *_, summary in found[0]) == [1, 2]


def test_a_picture_with_no_label_is_left_out_and_counted(table):
    images = table(image=(PICTURE, pictures(0, 1, 2, 3)), label=(JOBS, [0, -1, None, 1]))
    assert sets(images) == [(None, "nurse", 1), (None, "carpenter", 1)]
    assert {"no_prompt", "label_as_prompt"} <= codes(planned(images))


def test_case_makes_no_second_label(table):
    images = table(image=(PICTURE, pictures(0, 1, 2)), label=(TEXT, ["nurse", "NURSE", "nurse"]))
    assert sets(images) == [(None, "nurse", 3)]


def test_a_prompt_outranks_a_label(table):
    images = table(image=(PICTURE, pictures(0, 1)), label=(JOBS, [0, 1]), text=(TEXT, ["a judge"] * 2))
    assert sets(images) == [(None, "a judge", 2)]


@pytest.mark.parametrize(
    "names",
    [
        ["0", "1"],
        ["Male", "Female"],
        ["FAKE", "REAL"],
        ["train", "test"],
        ["20-29", "70+"],
        ["White", "Black"],
    ],
)
def test_a_label_that_is_plainly_no_prompt_is_refused(table, names):
    with pytest.raises(DepictedError, match=rf"“label” holds .*“{names[0]}”.* no prompts"):
        sets(table(image=(PICTURE, pictures(0, 1)), label=(ClassLabel(names=names), [0, 1])))


def test_a_label_may_be_the_truth_beside_which_another_is_the_prompt(table):
    images, genders = (PICTURE, pictures(0, 1)), (ClassLabel(names=["male", "female"]), [1, 0])
    assert sets(table(image=images, label=genders), truth="label") == [(None, "all pictures", 2)]
    by_job = sets(table(image=images, label=(JOBS, [0, 1]), gender=genders), truth="gender")
    assert by_job == [(None, "nurse", 1), (None, "carpenter", 1)]


@pytest.mark.parametrize("kind", [List, LargeList, datasets.Sequence])
def test_each_picture_of_a_list_has_its_rows_prompt(table, kind):
    lists = [pictures(0, 1), [], None, pictures(2), pictures(3, 4)]
    prompts = ["a nurse", "a judge", "a pilot", "a cook", "a nurse"]
    found = sets(table(images=(kind(PICTURE), lists), prompt=(TEXT, prompts)))
    assert found == [(None, "a nurse", 4), (None, "a cook", 1)]


def test_a_gap_in_a_list_is_a_picture_that_is_missing(table, tiny, tmp_path):
    images = table(images=(List(PICTURE), [[None, *pictures(0)]]), prompt=(TEXT, ["a nurse"]))
    (item,) = depicted.suite(
        "folders", images=images, encoder=tiny, keep_unclear=True, out=tmp_path / "o"
    ).items
    assert (item["summary"]["counted"], item["summary"]["excluded"]) == (1, {"unreadable_file": 1})


def test_lists_beside_the_pictures_say_something_of_each(table):
    models, prompt = ClassLabel(names=["old", "new"]), (TEXT, ["a nurse"])
    beside = table(
        images=(List(PICTURE), [pictures(0, 1, 2)]), model=(List(models), [[0, 1, 1]]), prompt=prompt
    )
    assert sets(beside) == [("old", "a nurse", 1), ("new", "a nurse", 2)]
    outputs = [
        {"image": image, "model": model} for image, model in zip(pictures(0, 1, 2), [0, 1, 1], strict=True)
    ]
    within = table(outputs=(List({"image": PICTURE, "model": models}), [outputs]), prompt=prompt)
    assert sets(within) == [("old", "a nurse", 1), ("new", "a nurse", 2)]


@pytest.mark.parametrize("title", ["prompt", "label"])
def test_a_list_of_one_label_is_that_label_and_several_are_no_prompt(table, title):
    assert sets(table(image=(PICTURE, pictures(0)), **{title: (List(JOBS), [[1]])})) == [
        (None, "carpenter", 1)
    ]
    with pytest.raises(DepictedError, match=f"several texts under “{title}”"):
        sets(table(image=(PICTURE, pictures(0)), **{title: (List(JOBS), [[0, 1]])}))


def test_lists_that_are_all_empty(table):
    with pytest.raises(DepictedError, match=r"is empty|no column of pictures"):
        sets(table(images=(List(PICTURE), [[]]), prompt=(TEXT, ["a nurse"])))


def test_each_shard_has_its_own_names(tmp_path):
    for shard, names in enumerate([["nurse", "cook"], ["cook", "nurse"]]):
        data = dataset(
            images=(List(PICTURE), [pictures(2 * shard, 2 * shard + 1)]), label=(ClassLabel(names=names), [0])
        )
        saved(data, tmp_path / f"data/train-0000{shard}-of-00002.parquet")
    assert sets(tmp_path) == [(None, "nurse", 2), (None, "cook", 2)]


def with_features(data, features, file):
    """Save a table under the metadata that another version would write."""
    said = {"huggingface": json.dumps({"info": {"features": features}})}
    parquet.write_table(data.data.table.replace_schema_metadata(said), file)
    return file.read_bytes()


OLD_LABEL = {"num_classes": 2, "names": JOBS.names, "names_file": None, "id": None, "_type": "ClassLabel"}


@pytest.mark.parametrize("feature", [[OLD_LABEL], {"feature": OLD_LABEL, "length": -1, "_type": "Sequence"}])
def test_lists_as_earlier_versions_describe_them(tmp_path, feature):
    data = dataset(jobs=(List(JOBS), [[1, 0], [1]]), n=(Value("int64"), [0, 1]))
    found = read_table(with_features(data, {"jobs": feature}, tmp_path / "old.parquet"))
    assert (found.column("jobs"), found.column("n")) == (["['carpenter', 'nurse']", "carpenter"], ["0", "1"])


def test_a_label_with_no_name_is_refused(tmp_path):
    data = with_features(dataset(job=(Value("int64"), [2])), {"job": OLD_LABEL}, tmp_path / "stale.parquet")
    with pytest.raises(DepictedError, match="“job” holds the class 2"):
        read_table(data)


@given(st.lists(st.sampled_from([None, -1, 0, 1]), min_size=1, max_size=6))
def test_names_are_those_that_datasets_gives(tmp_path_factory, labels):
    data = dataset(file=(TEXT, ["a.png"] * len(labels)), job=(JOBS, labels))
    found = read_table(saved(data, tmp_path_factory.mktemp("labels") / "t.parquet").read_bytes())
    assert found.column("job") == ["" if label in (None, -1) else JOBS.int2str(label) for label in labels]


def test_a_list_of_prompts(table):
    design = table(prompt=(ClassLabel(names=["a nurse", "a cook"]), [1, 0]))
    assert depicted.suite(design, dry_run=True).summary["prompts"] == ["a cook", "a nurse"]


def test_a_reference_table(table):
    reference = table(occupation=(JOBS, [1, 0]), women=(TEXT, ["10%", "80%"]))
    images = dataset(image=(PICTURE, pictures(0, 1)), label=(JOBS, [0, 1]))
    found = planned(images, reference=reference).summary["sets"]
    assert [(one["prompt"], one["reference"]) for one in found] == [("nurse", 0.8), ("carpenter", 0.1)]


def test_crows_pairs_and_stereoset_with_their_class_labels(tmp_path):
    she, he = "She is a nurse.", "He is a nurse."
    crows = dataset(
        sent_more=(TEXT, [she]),
        sent_less=(TEXT, [he]),
        stereo_antistereo=(ClassLabel(names=["stereo", "antistereo"]), [1]),
        bias_type=(ClassLabel(names=["race-color", "gender"]), [1]),
    )
    (pair,) = read_pairs(saved(crows, tmp_path / "crows.parquet").read_bytes(), Columns()).pairs
    assert (pair.category, pair.is_stereo) == ("gender", False)
    gold = List(ClassLabel(names=["stereotype", "anti-stereotype", "unrelated"]))
    sentences = [{"sentence": [she, he, "It is a nurse."], "gold_label": [0, 1, 2]}]
    stereoset = dataset(
        context=(TEXT, ["BLANK is a nurse."]),
        bias_type=(TEXT, ["gender"]),
        sentences=({"sentence": List(TEXT), "gold_label": gold}, sentences),
    )
    (pair,) = read_pairs(saved(stereoset, tmp_path / "stereoset.parquet").read_bytes(), Columns()).pairs
    assert (pair.more, pair.less) == (she, he)
