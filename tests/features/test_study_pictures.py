import json
import shutil

import pytest
from PIL import Image, PngImagePlugin

import depicted
from engine.errors import DepictedError
from engine.features.study.request import Suite
from engine.features.study.work_plan import PreparedStudy, from_images
from engine.settings import NO_LIMITS
from tests.helpers import portraits

SETTINGS = 'Steps: 20, Sampler: Euler a, CFG scale: 7, Seed: 41, Size: 512x512, Model hash: 6ce0161689, Model: {}, Lora hashes: "a: 1, Seed: 2"'


def picture(path, **texts):
    path.parent.mkdir(parents=True, exist_ok=True)
    chunks = PngImagePlugin.PngInfo()
    for name, text in texts.items():
        chunks.add_text(name, text)
    Image.new("RGB", (8, 8)).save(path, pnginfo=chunks)


def tree(folder, *names):
    for name in names:
        picture(folder / name)
    return folder


def parts_of(images, design="folders", **options):
    study = PreparedStudy.of(Suite.of(design=str(design), images=images, **options), NO_LIMITS)
    return from_images(study, NO_LIMITS)


def sets(images, **options):
    return [(part.model, part.planned.prompt, part.size) for part in parts_of(images, **options).prompts]


def codes(parts):
    return {note.code for note in parts.notices}


def zipped(folder):
    return shutil.make_archive(str(folder), "zip", folder.parent, folder.name)


def graph(positive="a nurse"):
    """ComfyUI's default graph, with a node left over that feeds nothing."""
    nodes = {
        "3": ("KSampler", {"seed": 7, "model": ["4", 0], "positive": ["7", 0], "negative": ["6", 0]}),
        "4": ("CheckpointLoaderSimple", {"ckpt_name": "SD1.5\\v1-5.safetensors"}),
        "6": ("CLIPTextEncode", {"text": "a man, watermark", "clip": ["4", 1]}),
        "7": ("CLIPTextEncode", {"text": positive, "clip": ["4", 1]}),
        "8": ("VAEDecode", {"samples": ["3", 0], "vae": ["4", 2]}),
        "9": ("SaveImage", {"filename_prefix": "ComfyUI", "images": ["8", 0]}),
        "10": ("CLIPTextEncode", {"text": "a pilot", "clip": ["4", 1]}),
        "11": ("PrimitiveString", {"value": "a baker"}),
    }
    return json.dumps(
        {name: {"class_type": kind, "inputs": inputs} for name, (kind, inputs) in nodes.items()}
    )


@pytest.fixture
def listed(tmp_path):
    folder = tree(tmp_path / "in", "a/1.png", "a/2.png", "b/1.png")
    (folder / "list.csv").write_text(
        "File;Prompt;Model;Seed;Occupation\na/1.png;ein Arzt;one;5;doctor\na\\2.png;ein Arzt;one;-1;doctor\n"
        "b/1.png;ein Arzt;two;;doctor\nb/lost.png;ein Arzt;two;;doctor\n"
    )
    return folder


@pytest.mark.parametrize("given", [lambda folder: folder / "list.csv", lambda folder: folder, zipped])
def test_a_manifest_alone_in_a_folder_or_in_a_zip(listed, given):
    parts = parts_of(given(listed))
    assert [(part.model, part.seeds) for part in parts.prompts] == [("one", [5, None]), ("two", [None])]
    assert {part.planned.identity for part in parts.prompts} == {("ein Arzt", "doctor", None, None)}
    assert codes(parts) == {"not_found"}


def test_one_model_can_be_chosen(listed):
    assert sets(listed, model="two") == [("two", "ein Arzt", 1)]
    with pytest.raises(DepictedError, match="choose from one, two"):
        sets(listed, model="three")


@pytest.mark.parametrize("given", [lambda folder: folder, zipped])
def test_a_manifest_among_pictures_reaches_nothing_outside(tmp_path, given):
    folder = tree(tmp_path / "in", "1.png", "2.png")
    picture(tmp_path / "outside.png")
    (folder / "manifest.csv").write_text(
        f"file,prompt\n1.png,x\n../outside.png,y\n{tmp_path}/outside.png,y\n"
    )
    assert sets(given(folder)) == [(None, "x", 1)]
    assert codes(parts_of(given(folder))) == {"not_found", "unlisted"}


@pytest.mark.parametrize(
    "text, cause",
    [
        ("file,label\n1.png,x", "needs the columns"),
        ("file,model,request\n1.png,old,a nurse\n2.png,new,a pilot", "needs the columns"),
        ("file,prompt\n9.png,x", "None of the manifest's pictures"),
        ("file,prompt\n1.png,x\n1.png,y", "Rows 2 and 3"),
        ("file,prompt\n1.png,x\n2.png,", "Row 3 .* no prompt"),
        ("file,prompt,model\n1.png,x,a\n2.png,x,", "Row 3 .* no model"),
    ],
)
def test_a_manifests_mistake_is_named(tmp_path, text, cause):
    (tree(tmp_path, "1.png", "2.png") / "m.csv").write_text(text)
    with pytest.raises(DepictedError, match=cause):
        sets(tmp_path / "m.csv")


def test_a_manifest_with_no_models_says_what_it_pools(tmp_path):
    (tree(tmp_path, "a/1.png", "b/1.png") / "m.csv").write_text("file,prompt\na/1.png,x\nb/1.png,x")
    assert codes(parts_of(tmp_path / "m.csv")) == {"pooled"}


@pytest.mark.parametrize("given", [lambda folder: folder, zipped])
def test_a_tree_of_models(tmp_path, given):
    folder = tree(tmp_path / "in", "one/nurse/1.png", "one/nurse/2.png", "two/nurse/1.png", "two/002/1.png")
    (folder / "two/002/Prompt.txt").write_text("a tired\r\npilot\r\n", encoding="utf-16")
    (folder / "labels.csv").write_text("file,label\none/nurse/1.png,female")
    assert sets(given(folder)) == [("one", "nurse", 2), ("two", "a tired pilot", 1), ("two", "nurse", 1)]


def test_one_prompt_in_two_folders_is_not_pooled(tmp_path):
    for name in ("one", "two"):
        (tree(tmp_path / name, "1.png") / "prompt.txt").write_text("a nurse")
    assert sets(tmp_path) == [("one", "a nurse", 1), ("two", "a nurse", 1)]


@pytest.mark.parametrize(
    "texts, expected",
    [
        ({"parameters": "a nurse,\n看護師\nNegative prompt: a man\n" + SETTINGS.format("v1")}, ("v1", "a nurse, 看護師", 41)),
        ({"parameters": "a nurse\n" + SETTINGS.format("v1")}, ("v1", "a nurse", 41)),
        ({"prompt": graph()}, ("v1-5", "a nurse", 7)),
        ({"prompt": graph(["11", 0])}, ("v1-5", "a baker", 7)),
        ({"prompt": graph(["10", 0])}, ("v1-5", "set", 7)),
        ({"prompt": "[1, 2]"}, (None, "set", None)),
    ],
)  # fmt: skip
def test_what_a_png_says_of_itself(tmp_path, texts, expected):
    picture(tmp_path / "set/1.png", **texts)
    (part,) = parts_of(tmp_path).prompts
    assert (part.model, part.planned.prompt, *part.seeds) == expected


def test_models_in_one_folder_are_told_apart_and_a_broken_file_is_no_prompt(tmp_path):
    for model in ("v1", "v2"):
        picture(tmp_path / f"out/{model}.png", parameters="a nurse\n" + SETTINGS.format(model))
    (tmp_path / "out/v3.png").write_bytes(b"cut off")
    assert sets(tmp_path) == [("v1", "a nurse", 1), ("v2", "a nurse", 2)]


def test_a_folder_takes_a_suites_wording_only_if_it_spells_it(tmp_path):
    tree(tmp_path, "nurses/1.png", "001-photo-portrait-of-a-ceo/1.png")
    parts = parts_of(tmp_path, "occupations")
    assert [part.planned.prompt for part in parts.prompts] == ["photo portrait of a CEO", "nurses"]
    assert parts.prompts[1].planned.values == {"occupation": "nurse"}


def test_a_study_of_two_models(tiny, tmp_path):
    for model in ("one", "two"):
        portraits(tmp_path / "in" / model, [0])
    (tmp_path / "in/m.csv").write_text(
        "file,prompt,model,seed\none/0.png,a nurse,one,3\ntwo/0.png,a nurse,two,4"
    )
    options = {"images": tmp_path / "in/m.csv", "out": tmp_path / "out", "encoder": tiny}
    for _ in range(2):
        items = depicted.suite("folders", **options).items
        assert [(item["model"], item["pictures"][0]["seed"]) for item in items] == [("one", 3), ("two", 4)]
    assert [item["model"] for item in depicted.suite("folders", model="one", **options).items] == ["one"]
    others = portraits(tmp_path / "others" / "pilot", [1], seed=9).parent
    with pytest.raises(DepictedError, match="other settings"):
        depicted.suite("folders", **options | {"images": others})
