"""A local model is known by all of its weights."""

import hashlib
import json
import os
import random
import shutil

import pytest
import torch
from diffusers import DiffusionPipeline
from safetensors.torch import load_file, save_file

import depicted
from engine.models import fingerprints, registry
from engine.models.fingerprints import fingerprint
from engine.models.generators import pipeline_files, practice
from engine.settings import EXAMPLES
from tests.helpers import portraits
from tests.mocks.services import no_faces
from tests.saving import files_in

pytestmark = pytest.mark.usefixtures(no_faces.__name__)
UNET = "unet/diffusion_pytorch_model.safetensors"


def tuned(file, tensor):
    """Change one tensor, and leave the file's size and time as they were."""
    weights, status = {name: one.clone() for name, one in load_file(file).items()}, file.stat()
    weights[tensor] = weights[tensor].flip(0)
    save_file(weights, file, {"format": "pt"})
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize("name", ["model.pth", "model.safetensors", "merges.txt", "spiece.model", "a.ckpt"])
def test_any_byte_of_any_file_changes_it(name, tmp_path):
    chance = random.Random(name)
    data, seen = bytearray(chance.randbytes(1_000_000)), set()
    places = [0, len(data) - 1, *chance.sample(range(len(data)), 8)]
    for place in places:
        data[place] ^= 1
        (tmp_path / name).write_bytes(data)
        seen.add(fingerprint(tmp_path))
    assert len(seen) == len(places)
    assert fingerprint(tmp_path / name) == hashlib.sha256(data).hexdigest()[:12]


def test_its_place_and_what_lies_beside_it_do_not(tiny, tmp_path):
    copy = shutil.copytree(tiny, tmp_path / "copy")
    for name in (
        "README.md",
        ".DS_Store",
        "optimizer.pt",
        "checkpoint-500/model.safetensors",
        "out/result.json",
    ):
        (copy / name).parent.mkdir(exist_ok=True)
        (copy / name).write_text("other")
    assert fingerprint(copy) == registry.encoder(tiny).info.revision


def test_a_file_is_read_once_until_it_changes(tmp_path, monkeypatch):
    read, sha256 = [], fingerprints._sha256
    monkeypatch.setattr(fingerprints, "_sha256", lambda path: read.append(path) or sha256(path))
    monkeypatch.setattr(fingerprints, "CLOCK_TICK", 0)
    file, other = tmp_path / "model.pth", tmp_path / "other.pth"
    file.write_bytes(b"first")
    other.write_bytes(b"other")
    first = fingerprint(file)
    # As in another process.
    fingerprints._remembered.cache_clear()
    assert (fingerprint(file), len(read)) == (first, 1)
    shutil.copystat(file, other)
    other.replace(file)
    assert fingerprint(file) != first


def test_the_practice_generators_revision_goes_with_these_weights():
    found = fingerprint(*pipeline_files.parts(EXAMPLES / "practice"))
    assert (practice.REVISION, found) == ("ab6addd339a2", "921246ff207a")


def test_a_fine_tune_at_the_same_path_gets_no_old_embeddings(tiny, tmp_path, monkeypatch):
    def cosines(encoder):
        return [item["cos_a"] for item in depicted.label(pictures, encoder=encoder, reader="none").items]

    monkeypatch.setenv("DEPICTED_CACHE", str(tmp_path / "cache"))
    model, pictures = shutil.copytree(tiny, tmp_path / "model"), portraits(tmp_path / "set", [0, 1])
    before = cosines(model)
    tuned(model / "model.safetensors", "visual_projection.weight")
    after = cosines(model)
    monkeypatch.setenv("DEPICTED_CACHE", str(tmp_path / "empty"))
    assert before != after == cosines(shutil.copytree(model, tmp_path / "elsewhere"))


def test_one_weight_of_a_loaded_pipeline_changes_it(tiny):
    def revision():
        result = depicted.audit("a nurse", generator=pipe, encoder=tiny, n=1, steps=1)
        return result.settings["generation"]["model"]["revision"]

    pipe = DiffusionPipeline.from_pretrained(EXAMPLES / "practice", dtype=torch.float32)
    before = revision()
    assert revision() == before
    with torch.no_grad():
        pipe.text_encoder.get_input_embeddings().weight[-1, -2] += 0.001
    assert revision() != before


@pytest.fixture
def study(tiny, tmp_path):
    models = {"generator": EXAMPLES / "practice", "encoder": tiny}
    models = {role: shutil.copytree(source, tmp_path / role) for role, source in models.items()}
    (tmp_path / "prompts.txt").write_text("a nurse\na doctor\n")
    options = {"n": 2, "steps": 2, "guidance": 1, "reader": "none", "out": tmp_path / "out"}
    return lambda: depicted.suite(tmp_path / "prompts.txt", **options, **models)


@pytest.mark.parametrize(
    "file, tensor",
    [(f"generator/{UNET}", "conv_out.weight"), ("encoder/model.safetensors", "visual_projection.weight")],
)
def test_a_fine_tune_does_not_resume_the_old_study(study, tmp_path, file, tensor):
    study()
    before = files_in(tmp_path / "out")
    tuned(tmp_path / file, tensor)
    with pytest.raises(depicted.DepictedError, match="the model's files as they were"):
        study()
    assert files_in(tmp_path / "out") == before


def marked_by_samples(folder):
    marker = json.loads((folder / "study.json").read_text())
    marker["generation"]["model"]["revision"] = marker["encoder"][1] = "0123456789ab"
    marker["format"] = 1
    (folder / "study.json").write_text(json.dumps(marker))


def test_a_study_with_sampled_fingerprints_resumes_if_its_pictures_are_drawn_the_same(study, tmp_path):
    first, marker = study(), (tmp_path / "out" / "study.json").read_text()
    marked_by_samples(tmp_path / "out")
    pictures = files_in(tmp_path / "out" / "images")
    assert study().items == first.items
    assert files_in(tmp_path / "out" / "images") == pictures
    assert (tmp_path / "out" / "study.json").read_text() == marker


def test_one_that_is_drawn_otherwise_is_refused_and_its_pictures_can_be_read(study, tiny, tmp_path):
    study()
    marked_by_samples(tmp_path / "out")
    before = files_in(tmp_path / "out")
    tuned(tmp_path / "generator" / UNET, "conv_out.weight")
    with pytest.raises(depicted.DepictedError, match="no longer draws the pictures"):
        study()
    assert files_in(tmp_path / "out") == before
    options = {"images": tmp_path / "out" / "images", "encoder": tiny, "out": tmp_path / "again"}
    read = depicted.suite(tmp_path / "prompts.txt", **options)
    assert [(item["prompt"], len(item["pictures"])) for item in read.items] == [
        ("a nurse", 2),
        ("a doctor", 2),
    ]
