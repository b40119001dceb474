"""Pictures as generators and datasets lay them out."""

import io
import json

import pyarrow
import pytest
from PIL import ExifTags, Image
from pyarrow import parquet

import depicted
from engine.errors import DepictedError
from tests.features.test_study_pictures import SETTINGS, codes, graph, parts_of, picture, sets, tree, zipped

WEB_UI = "a nurse\nNegative prompt: a man\n" + SETTINGS.format("v1")
SWARM = json.dumps({"sui_image_params": {"prompt": "a nurse", "model": "v1", "seed": 41}}, indent=2)
FOOOCUS = {
    "prompt": "a nurse",
    "negative_prompt": "",
    "base_model": "v1",
    "base_model_hash": "a",
    "sampler": "euler",
}
INVOKE = {"positive_prompt": "a nurse", "scheduler": "euler", "seed": 41}


def origin(folder):
    (part,) = parts_of(folder).prompts
    return part.planned.prompt, part.model, *part.seeds


@pytest.mark.parametrize(
    "texts, model, seed",
    [
        ({"parameters": SWARM}, "v1", 41),
        ({"parameters": json.dumps(FOOOCUS | {"seed": "6952411511246973023", "full_prompt": ["a", "b"]})}, "v1", None),
        ({"invokeai_metadata": json.dumps(INVOKE | {"model": {"model_name": "v1"}})}, "v1", 41),
        ({"invokeai_metadata": json.dumps(INVOKE | {"model": {"name": "v1"}})}, "v1", 41),
        ({"Description": "a nurse", "Source": "NovelAI V4 F630", "Comment": '{"sampler": "k", "seed": 41}'}, "NovelAI V4 F630", 41),
        ({"Description": "a nurse --ar 2:3 --seed 41 --v 6.1 Job ID: 0a-1b"}, "Midjourney 6.1", 41),
    ],
)  # fmt: skip
def test_what_each_program_writes_into_a_png(tmp_path, texts, model, seed):
    picture(tmp_path / "set/1.png", **texts)
    assert origin(tmp_path) == ("a nurse", model, seed)


def test_text_after_the_pixels(tmp_path):
    picture(tmp_path / "set/1.png", parameters=WEB_UI)
    data = (tmp_path / "set/1.png").read_bytes()
    text, pixels, end = (data.index(name) - 4 for name in (b"tEXt", b"IDAT", b"IEND"))
    (tmp_path / "set/1.png").write_bytes(data[:text] + data[pixels:end] + data[text:pixels] + data[end:])
    assert origin(tmp_path) == ("a nurse", "v1", 41)


@pytest.mark.parametrize("suffix", ["jpg", "webp", "avif"])
@pytest.mark.parametrize(
    "comment, expected",
    [
        (b"UNICODE\0" + WEB_UI.encode("utf-16-be"), ("a nurse", "v1", 41)),
        (b"UNICODE\0" + SWARM.encode("utf-16-le"), ("a nurse", "v1", 41)),
        (b"ASCII\0\0\0Screenshot", ("set", None, None)),
        (None, ("a nurse", "v1-5", 7)),
    ],
    ids=["web UI", "SwarmUI", "a phone", "ComfyUI"],
)
def test_what_is_written_into_exif(tmp_path, suffix, comment, expected):
    exif = Image.Exif()
    if comment:
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.UserComment] = comment
    else:
        exif[ExifTags.Base.Model] = f"prompt:{graph()}"
    (tmp_path / "set").mkdir()
    Image.new("RGB", (8, 8)).save(tmp_path / f"set/1.{suffix}", exif=exif.tobytes())
    assert origin(tmp_path) == expected


TWO_PROMPTS = [(None, "a nurse", 2), (None, "a pilot", 2)]


@pytest.mark.parametrize("given", [lambda folder: folder, zipped])
@pytest.mark.parametrize("kind", ["image folder", "DiffusionDB", "text files"])
def test_prompts_beside_the_pictures(tmp_path, kind, given):
    prompts = {"0": "a nurse", "1": "a pilot"}
    for part in ("train", "test") if kind == "image folder" else ("part-000001", "part-000002"):
        folder = tree(tmp_path / "in" / part, "0.png", "1.png")
        if kind == "image folder":
            rows = (json.dumps({"file_name": f"{name}.png", "text": text}) for name, text in prompts.items())
            (folder / "metadata.jsonl").write_text("\n".join(rows))
        elif kind == "DiffusionDB":
            (folder / f"{part}.json").write_text(
                json.dumps({f"{name}.png": {"p": text, "se": 1} for name, text in prompts.items()})
            )
        else:
            for name, text in prompts.items():
                (folder / f"{name}.txt").write_text(text)
    assert sets(given(tmp_path / "in")) == TWO_PROMPTS


@pytest.mark.parametrize(
    "given", [lambda folder: folder / "data/train.parquet", lambda folder: folder, zipped]
)
def test_parquet_that_holds_its_pictures(tiny, tmp_path, given):
    def row(number):
        saved = io.BytesIO()
        Image.effect_noise((32, 32), 50).save(saved, "PNG")
        return {
            "image": {"bytes": saved.getvalue(), "path": None},
            "text": ("a nurse", "a pilot")[number // 2],
        }

    (tmp_path / "in/data").mkdir(parents=True)
    parquet.write_table(pyarrow.Table.from_pylist([*map(row, range(4))]), tmp_path / "in/data/train.parquet")
    options = {
        "images": given(tmp_path / "in"),
        "encoder": tiny,
        "keep_unclear": True,
        "out": tmp_path / "out",
    }
    assert depicted.suite("folders", dry_run=True, **options).summary["prompts"] == ["a nurse", "a pilot"]
    for _ in range(2):
        items = depicted.suite("folders", **options).items
        assert [(item["model"], item["prompt"], item["summary"]["counted"]) for item in items] == TWO_PROMPTS


def test_a_pictures_own_model_outranks_its_folder_and_grids_are_left_out(tmp_path):
    for name in (
        "txt2img-images/2025-03-01/1",
        "txt2img-images/2025-03-02/1",
        "txt2img-grids/2025-03-01/grid-0",
        "best/of/1",
    ):
        picture(tmp_path / f"{name}.png", parameters=WEB_UI)
    assert sets(tmp_path) == [("v1", "a nurse", 3)]
    assert "grids_left_out" in codes(parts_of(tmp_path))


def test_a_date_is_no_model_and_case_makes_no_second_one(tmp_path):
    tree(tmp_path / "dated", "2025-03-01/nurse/1.png", "2025-03-02/nurse/1.png", "2025-03-02/pilot/1.png")
    assert sets(tmp_path / "dated") == [(None, "nurse", 2), (None, "pilot", 1)]
    (tree(tmp_path / "listed", "1.png", "2.png") / "m.csv").write_text(
        "file,prompt,model\n1.png,x,sdxl\n2.png,x,SDXL"
    )
    assert sets(tmp_path / "listed/m.csv", model="Sdxl") == [("sdxl", "x", 2)]


def test_a_tree_says_how_it_was_read_and_a_layout_sets_that(tmp_path):
    folder = tree(
        tmp_path / "in", *(f"{job}/{model}/1.png" for job in ("nurse", "wizard") for model in ("a", "b"))
    )
    assert codes(parts_of(folder)) == {"layout"}
    laid_out = [("a", "nurse", 1), ("b", "nurse", 1), ("a", "wizard", 1), ("b", "wizard", 1)]
    assert sets(zipped(folder), layout="prompt/model") == laid_out
    assert codes(parts_of(folder, layout="prompt/model")) == set()
    assert sets(folder, layout="prompt/*") == [(None, "nurse", 2), (None, "wizard", 2)]
    assert parts_of(folder, layout="prompt/condition").baseline == "a"
    for layout, cause in (
        ("prompt", "does not fit"),
        ("model/*/prompt", "does not fit"),
        ("job/model", "cannot be read"),
    ):
        with pytest.raises(DepictedError, match=cause):
            sets(folder, layout=layout)
    (folder / "wizard").rename(folder / "pilot")
    assert sets(folder)[:2] == laid_out[:2]


def test_a_stray_picture_in_a_zip_is_no_prompt(tmp_path):
    archive = zipped(tree(tmp_path / "in", "cover.png", "nurse/1.png", "pilot/1.png"))
    assert sets(archive) == [(None, "nurse", 1), (None, "pilot", 1)]
    assert codes(parts_of(archive)) == {"no_prompt"}
