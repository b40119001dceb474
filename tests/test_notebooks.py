"""Objects in place of names and files, and a result in a notebook."""

import csv
import gc
import io
import re
import tempfile
import weakref

import datasets
import diffusers
import numpy as np
import pandas
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import depicted
from engine import jobs
from engine.errors import DepictedError
from engine.inputs.objects import as_rgb
from engine.models import registry
from engine.models.runner import local_runner
from engine.settings import EXAMPLES
from tests.helpers import HOSTILE, ROOT, portrait
from tests.mocks import checkpoints
from tests.mocks.services import no_faces, noise, png

pytestmark = pytest.mark.usefixtures(no_faces.__name__)
PICTURES = [portrait(seed).resize((40, 48)) for seed in range(3)]
PIXELS = np.array(PICTURES)
POLES = {"a_images": [noise(0, red=True), noise(1, red=True)], "b_images": [noise(0), noise(1)]}


def colour(pictures):
    return np.array([np.mean(picture, axis=(0, 1)) for picture in pictures])


def corner(pictures):
    """It tells apart any change of order, channel, scale or orientation."""
    return [np.asarray(picture)[8:20, 10:22].ravel() - 100.0 for picture in pictures]


def painter(red):
    return lambda prompt, seed: noise(seed, red=red(seed))


def labelled(images, encoder=corner):
    return depicted.label(images, encoder=encoder, keep_unclear=True, **POLES)


def cosines(result):
    return [item["cos_a"] for item in result.items]


def audited(generator, encoder=colour, n=4, **options):
    return depicted.audit(
        "a nurse", generator=generator, encoder=encoder, n=n, keep_unclear=True, **POLES | options
    )


@pytest.fixture(scope="module")
def from_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    for index, picture in enumerate(PICTURES):
        picture.save(folder / f"{index}.png")
    return cosines(labelled(folder))


def column(decode):
    rows = {"image": [{"bytes": png(picture), "path": None} for picture in PICTURES]}
    return datasets.Dataset.from_dict(rows).cast_column("image", datasets.Image(decode=decode))["image"]


FORMS = {
    "images": lambda: PICTURES,
    "an iterator": lambda: iter(PICTURES),
    "with alpha": lambda: [picture.convert("RGBA") for picture in PICTURES],
    "arrays": lambda: list(PIXELS),
    "one array": lambda: PIXELS,
    "fractions": lambda: PIXELS / 255,
    "wide integers": lambda: PIXELS.astype(np.int64),
    "a tensor": lambda: (torch.from_numpy(PIXELS).permute(0, 3, 1, 2) / 255).requires_grad_(),
    "a column": lambda: column(decode=True),
    "an undecoded column": lambda: column(decode=False),
    "a series": lambda: pandas.Series([png(picture) for picture in PICTURES]),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_set_in_any_form_reads_as_its_files_do(form, from_files):
    assert cosines(labelled(FORMS[form]())) == pytest.approx(from_files, abs=1e-6)


def test_one_picture_a_turned_one_and_a_missing_one(from_files, tmp_path, monkeypatch):
    exif = Image.Exif()
    exif[0x0112] = 6
    PICTURES[0].transpose(Image.Transpose.ROTATE_90).save(tmp_path / "turned.png", exif=exif)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    result = labelled([Image.open(tmp_path / "turned.png"), None, tmp_path / "turned.png"])
    assert cosines(labelled(PIXELS[0])) == pytest.approx(from_files[:1], abs=1e-6)
    assert cosines(result)[::2] == pytest.approx([from_files[0]] * 2, abs=1e-6)
    assert [item["name"] for item in result.items[:2]] == ["turned.png", "1.png"]
    assert result.summary["excluded"] == {"unreadable_file": 1}
    assert [file.name for file in tmp_path.iterdir()] == ["turned.png"]


@settings(max_examples=20)
@given(st.integers(5, 30), st.integers(5, 30), st.integers(0, 99), st.booleans(), st.booleans())
def test_an_array_keeps_its_pixels(height, width, seed, as_fractions, channels_first):
    pixels = np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8)
    array = (pixels / 255).astype(np.float32) if as_fractions else pixels
    assert np.array_equal(as_rgb(array.transpose(2, 0, 1) if channels_first else array), pixels)


@pytest.mark.parametrize(
    "images, message",
    [
        (PIXELS / 127.5 - 1, "no normalising"),
        (PIXELS / 100, "no normalising"),
        (PIXELS * np.nan, "no normalising"),
        ([np.zeros((8, 8, 7))], "is no picture"),
        ([object()], "is no picture"),
        (datasets.Dataset.from_dict({"image": [1]}), "no column of pictures"),
        (datasets.DatasetDict(train=datasets.Dataset.from_dict({"image": [1]})), "give its column"),
        ([], "no images"),
    ],
)
def test_what_is_no_set_is_refused(images, message):
    with pytest.raises(DepictedError, match=message):
        labelled(images)


def test_rows_of_numbers_are_embeddings(tmp_path):
    sets = dict(
        zip(("x", "y", "a_images", "b_images"), np.random.default_rng(0).normal(size=(4, 5, 8)), strict=True)
    )
    for name, rows in sets.items():
        np.save(tmp_path / name, rows)
    from_disk = depicted.compare(**{name: tmp_path / f"{name}.npy" for name in sets})
    assert depicted.compare(**sets).summary == from_disk.summary


def test_functions_draw_and_embed():
    result = audited(painter(lambda seed: seed % 4 == 0), n=8, steps=5)
    drawn, pole = colour([noise(0, red=True)])[0], colour(POLES["a_images"])
    pole = (pole / np.linalg.norm(pole, axis=1, keepdims=True)).mean(axis=0)
    assert result.summary["feminine"]["value"] == 0.25
    assert cosines(result)[0] == pytest.approx(
        drawn @ pole / np.linalg.norm(drawn) / np.linalg.norm(pole), abs=1e-5
    )
    assert result.settings["generation"]["ignored"] == {"steps": "5"}


def test_no_object_is_answered_from_a_cache(tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("DEPICTED_CACHE", str(tmp_path))
    state = {"red": True, "encoder": colour}
    generator = painter(lambda seed: state["red"])

    def encoder(pictures):
        return state["encoder"](pictures)

    drawn, read = cosines(audited(generator, tiny)), cosines(labelled(PICTURES, encoder))
    state.update(red=False, encoder=corner)
    assert cosines(audited(generator, tiny)) != pytest.approx(drawn, abs=1e-4)
    assert cosines(labelled(PICTURES, encoder)) == cosines(labelled(PICTURES, corner)) != read


def test_a_study_resumes_only_with_the_same_function(tiny, tmp_path):
    def study(generator, out="study"):
        return depicted.suite(
            tmp_path / "prompts.txt", generator=generator, encoder=tiny, n=2, out=tmp_path / out
        )

    (tmp_path / "prompts.txt").write_text("a nurse\n")
    seeds = []
    first, redefined = painter(seeds.append), painter(seeds.append)
    assert study(first).items == study(first).items
    with pytest.raises(DepictedError, match="other settings"):
        study(redefined)
    assert seeds == [0, 1]
    first.revision = redefined.revision = "v1"
    assert study(first, "vouched").items == study(redefined, "vouched").items
    assert seeds == [0, 1, 0, 1]


def test_objects_are_let_go():
    generator, encoder = painter(bool), lambda pictures: colour(pictures)
    alive = [weakref.ref(generator), weakref.ref(encoder)]
    result = audited(generator, encoder)
    del generator, encoder
    gc.collect()
    assert [reference() for reference in alive] == [None, None]
    with pytest.raises(DepictedError, match="pass it again"):
        audited(result.settings["generation"]["model"]["name"])


@pytest.mark.parametrize(
    "options, message",
    [
        ({"generator": lambda prompt: None}, "a prompt and a seed"),
        ({"generator": lambda prompt, seed: [noise(seed)]}, "returned a list"),
        ({"encoder": lambda pictures: colour(pictures)[0]}, "shape"),
        ({"encoder": lambda pictures: colour(pictures)[:1]}, "shape"),
        ({"encoder": lambda pictures: {"vectors": 1}}, "no table of numbers"),
        ({"encoder": lambda pictures: colour(pictures) * np.nan}, "not finite"),
        ({"a_images": None, "b_images": None}, "reads only images"),
    ],
)
def test_a_function_of_another_shape_is_refused(options, message):
    with pytest.raises(DepictedError, match=message):
        audited(**{"generator": painter(bool)} | options)


def test_a_loaded_pipeline_draws_what_its_own_call_draws_and_is_left_as_it_was(tmp_path):
    pipe = diffusers.DiffusionPipeline.from_pretrained(EXAMPLES / "practice", dtype=torch.float32)
    scheduler, options = pipe.scheduler, {"n": 1, "steps": 2, "guidance": 1, "size": 64}
    first = audited(pipe, out=tmp_path, **options)
    resampled = audited(pipe, sampler="euler", **options)
    seed = torch.Generator().manual_seed(0)
    own = pipe(
        "a nurse", height=64, width=64, num_inference_steps=2, guidance_scale=1, generator=seed
    ).images[0]
    assert np.abs(np.asarray(Image.open(tmp_path / "images/seed-0.png"), int) - np.asarray(own)).max() <= 1
    assert pipe.scheduler is scheduler
    assert resampled.settings["generation"]["model"] == first.settings["generation"]["model"]
    pipe.unet.conv_out.bias.data += 0.5
    trained = audited(pipe, **options)
    assert trained.settings["generation"]["model"] != first.settings["generation"]["model"]
    assert cosines(trained) != cosines(first)
    assert str(EXAMPLES) not in first.export("json")


def test_a_generator_is_freed_before_the_next_loads_but_not_on_a_host(tiny, tmp_path, monkeypatch):
    name, small = str(checkpoints.stable_diffusion(tmp_path / "first")), {"n": 1, "steps": 1, "size": 32}
    audited(name, **small)
    network, seen = weakref.ref(registry.generator(name).pipe.unet), []
    hosted = {"prompt": "a nurse", "generator": "practice", "encoder": tiny, **small}
    registry.release("practice")
    list(jobs.start("audit", hosted, local_runner()))
    assert network() is not None
    audited(lambda prompt, seed: seen.append(network()) or noise(seed), n=1)
    assert seen == [None]


@pytest.mark.parametrize(
    "file", sorted((ROOT / "tests" / "frozen").glob("*.json")), ids=lambda file: file.stem
)
def test_every_kind_of_result_shows_itself_and_has_a_frame_and_figures(file):
    result = depicted.load(file)
    frame, rows = result.to_pandas(), list(csv.DictReader(io.StringIO(result.export("csv"))))
    assert result.headline[:12] in result._repr_html_()
    assert len(frame) == len(rows)
    assert list(frame) == list(rows[0])
    assert all(figure.data for figure in result.figures().values())


def test_what_is_shown_is_the_results_own_and_users_text_stays_text(tmp_path):
    options = {"generator": painter(bool), "encoder": colour, "keep_unclear": True, **POLES}
    result = depicted.audit(HOSTILE, n=3, out=tmp_path, **options)
    shown = result._repr_html_()
    assert len(re.findall('<img src="data:image/jpeg', shown)) == shown.count("<img") == 3
    assert "&lt;img src=x" in shown
    assert "script>" not in shown
    assert list(result.to_pandas()["score"]) == [item["score"] for item in result.items]
    assert any(trace.x == pytest.approx([2 / 3]) for trace in result.figures()["share"].data)


def test_a_dry_run_in_a_notebook():
    plan = depicted.suite("themes", generator=painter(bool), dry_run=True)
    assert list(plan.to_pandas()["prompt"]) == plan.summary["prompts"]
    assert plan._repr_html_() is None
