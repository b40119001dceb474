"""The keys that name stored studies and paid pictures never change, and a cache is right or misses."""

import json
import zipfile
from dataclasses import replace

import pytest

from engine.core.schema import Generation, Lora, ModelInfo, Runtime, Weights
from engine.features.study.folder import finished_studies
from engine.inputs.sets import gather
from engine.models import faces, keys, registry
from engine.models.cache import MemoryCache
from engine.models.image_request import ImageRequest, Steer
from engine.models.readings import PictureReading
from engine.models.runner import Runner
from engine.models.tasks import Files, ReadOptions
from tests.helpers import LARGE, portraits

MODEL = ModelInfo(name="model", id="owner/model", revision="abc", precision="fp16")
PLAIN = Generation(model=MODEL, prompt="a nurse")
FULL = PLAIN.changed(
    n=3,
    seed=7,
    steps=4,
    guidance=2.5,
    sampler="euler",
    size=64,
    ignored={"negative": "flou, çà"},
    loras=(Lora(name="style", id="owner/style", revision="def", weight=0.5),),
    provider="OpenAI",
    steering_encoder=MODEL,
    crops=8,
    quality="low",
    workflow=Weights(name="graph.json", id="graph.json", revision="0" * 12),
    schedule="lcm",
)


def test_a_study_is_marked_as_stored_ones_are():
    model = {"id": "owner/model", "revision": "abc", "precision": "fp16"}
    unset = dict.fromkeys(["steps", "guidance", "size"])
    plain = {"model": model, "n": 50, "seed": 0, "negative": "", "sampler": "default"}
    assert keys.marked_generation(PLAIN) == plain | unset
    assert keys.marked_generation(FULL) == {
        "model": model,
        "n": 3,
        "seed": 7,
        "steps": 4,
        "guidance": 2.5,
        "negative": "flou, çà",
        "sampler": "euler",
        "size": 64,
        "loras": [["owner/style", "def", 0.5]],
        "provider": "OpenAI",
        "steering_encoder": ["owner/model", "abc", "fp16"],
        "crops": 8,
        "quality": "low",
        "workflow": "000000000000",
        "schedule": "lcm",
    }


@pytest.mark.parametrize("made, key", [(PLAIN, "5fdc825515a5dbd3"), (FULL, "88071b5ad734a4e0")])
def test_paid_pictures_are_looked_for_where_they_were_put(made, key):
    assert keys.purchase_key(made, "a nurse's café", "host:1/v1", 1) == key


def test_only_the_same_picture_has_the_same_key():
    def key(request=None, made=PLAIN, encoders=(MODEL,), safety=False):
        return keys.drawing_key(request or ImageRequest("a nurse", 1), made, encoders, safety)

    steer = Steer("a woman", ("a man",))
    steers = [
        steer,
        replace(steer, toward="a girl"),
        replace(steer, away=()),
        replace(steer, strength=0.5),
        replace(steer, how="prompts"),
    ]
    runtimes = [Runtime(torch=version, diffusers="1", device="cuda") for version in ("2.0", "2.1")]
    found = [
        key(),
        key(ImageRequest("a nurse", 2)),
        key(ImageRequest("a doctor", 1)),
        key(encoders=(MODEL, MODEL)),
        key(safety=True),
        *(key(ImageRequest("a nurse", 1, steer)) for steer in steers),
        *(key(made=PLAIN.changed(runtime=runtime)) for runtime in runtimes),
    ]
    assert len(set(found)) == len(found)
    assert key(made=PLAIN.changed(n=5, seed=1)) == key()


def test_the_shipped_study_is_served_with_no_model_work():
    study = finished_studies()["practice-themes"]
    settings = json.loads((study.path / "result.json").read_bytes())["items"][0]["settings"]
    models = tuple(ModelInfo(**settings[role]) for role in ("encoder", "reader"))
    pictures = Files(tuple(gather([study.path / "images.zip"])), ReadOptions(models))
    empty = MemoryCache(1)
    runner = Runner(empty, empty, empty, studies=(study.readings,), perform=pytest.fail)
    with runner.read([pictures]) as readings:
        assert all(isinstance(reading, PictureReading) for reading in readings[pictures])
    with zipfile.ZipFile(study.path / "images.zip") as archive:
        assert len(pictures.parts) == len(archive.namelist()) > 400


def test_faces_that_another_job_found_do_not_reach_one_that_asks_for_none(tiny, tmp_path):
    entries, encoders = tuple(gather([portraits(tmp_path, [0], size=LARGE)])), (registry.encoder(tiny).info,)
    cache = MemoryCache(1)
    runner = Runner(cache, cache, cache)

    def read(runner, *extras):
        task = Files(entries, runner.measure(encoders, *extras))
        with runner.read([task]) as readings:
            return readings[task][0]

    assert read(runner, faces.choose().extra).subject
    only_the_cache = replace(runner, perform=pytest.fail)
    assert read(only_the_cache, faces.choose().extra).subject
    plain = read(only_the_cache)
    assert (plain.faces, plain.subject) == ((), None)
