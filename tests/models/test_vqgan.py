"""VQGAN+CLIP, from either kind of checkpoint.

tests/mocks/samples/vqgan-original.npz is the output of CompVis/taming-transformers at 3ba01b2. Its `Decoder`
(ch 32, ch_mult 1 1 2, one residual block, resolution 16, attention at 4, 8 z channels), its `VectorQuantizer2`
(64 codes of 6) and a 1×1 convolution between them were joined as its `VQModel` joins them. Their state's names
and shapes are vqgan-shapes.json. With `vqgan.weights()` loaded, `pixels` is what they made of
`vqgan.numbers("latent", …)`, and `gradient` that of the sum of pixels times `vqgan.numbers("direction", …)`.
"""

import argparse
import threading
import types

import diffusers
import huggingface_hub
import numpy as np
import pytest
import torch
from PIL import Image

import depicted
from engine.errors import DepictedError, Stopped
from engine.models import encoders, progress, registry
from engine.models.generators.vqgan_crops import Cropper
from engine.models.generators.vqgan_drawing import Critic
from engine.models.image_request import ImageRequest
from tabs.live.runs import Run
from tests.helpers import codes, drawn, planned, portrait
from tests.mocks import checkpoints, vqgan
from tests.mocks.hub import MockHub
from tests.models.test_hub import point_at

ORIGINAL = np.load(vqgan.SAMPLES / "vqgan-original.npz")
PROMPT = "a nurse"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return vqgan.vq_model(tmp_path_factory.mktemp("vqgan") / "model")


@pytest.fixture(scope="module")
def small(folder, tiny):
    return {"generator": f"vqgan:{folder}", "steering_encoder": tiny, "steps": 2, "size": 32, "crops": 2}


@pytest.fixture(scope="module")
def open_clip(tmp_path_factory):
    return str(checkpoints.open_clip(tmp_path_factory.mktemp("clip")))


def assert_decodes_as_the_original(source):
    latent = vqgan.numbers("latent", (6, 4, 4)).requires_grad_()
    pixels = 2 * registry.generator(f"vqgan:{source}").decode(latent) - 1
    (pixels * vqgan.numbers("direction", pixels.shape)).sum().backward()
    assert pixels.detach().numpy() == pytest.approx(ORIGINAL["pixels"], abs=1e-4)
    assert latent.grad.numpy() == pytest.approx(ORIGINAL["gradient"], abs=1e-3)


@pytest.mark.parametrize("zipped", [True, False])
def test_the_original_checkpoint_decodes_as_the_original_code_does(tmp_path, zipped):
    assert_decodes_as_the_original(vqgan.original(tmp_path / "last.ckpt", zipped=zipped))


@pytest.mark.parametrize("named", ["", "checkpoints/last.ckpt", "checkpoints/last.yaml"])
def test_with_its_yaml_it_is_named_by_either_file_or_its_folder(tmp_path, named):
    file = vqgan.original(tmp_path / "checkpoints" / "last.ckpt")
    file.with_suffix(".yaml").write_text("model:\n  target: taming.models.vqgan.VQModel\n")
    assert_decodes_as_the_original(tmp_path / named)


def test_the_vqgan_inside_a_transformers_checkpoint(tmp_path):
    tensors = {f"first_stage_model.{name}": tensor for name, tensor in vqgan.weights().items()}
    tensors["cond_stage_model.quantize.embedding.weight"] = torch.zeros(4, 4)
    assert_decodes_as_the_original(vqgan.original(tmp_path / "last.ckpt", tensors))


def test_a_gumbel_vqgans_codebook_has_another_name(tmp_path):
    tensors = vqgan.weights() | {"quantize.proj.bias": torch.zeros(64)}
    tensors["quantize.embed.weight"] = tensors.pop("quantize.embedding.weight")
    assert_decodes_as_the_original(vqgan.original(tmp_path / "last.ckpt", tensors))


class Announces:
    def __reduce__(self):
        return print, ("the pickle's code ran",)


def test_nothing_that_the_pickle_names_is_run(tmp_path, capsys):
    settings = {"hyper_parameters": argparse.Namespace(rate=np.float64(0.1)), "other": Announces()}
    assert_decodes_as_the_original(vqgan.original(tmp_path / "new.ckpt", **settings))
    with pytest.raises(DepictedError, match="without running its code"):
        planned(f"vqgan:{vqgan.original(tmp_path / 'old.ckpt', zipped=False, other=Announces())}")
    assert "ran" not in capsys.readouterr().out


@pytest.mark.parametrize(
    "lacking, why",
    [
        ("quantize.embedding.weight", "not a VQGAN"),
        ("decoder.up.1.upsample.conv.weight", "no weights for decoder.up_blocks.1.upsamplers"),
    ],
)
def test_a_checkpoint_with_a_gap_is_refused(tmp_path, lacking, why):
    tensors = {name: tensor for name, tensor in vqgan.weights().items() if name != lacking}
    with pytest.raises(DepictedError, match=why):
        planned(f"vqgan:{vqgan.original(tmp_path / 'last.ckpt', tensors)}")


@pytest.mark.parametrize(
    "source, why",
    [
        ("cut.ckpt", "cut off"),
        ("page.ckpt", "is no checkpoint"),
        ("absent.ckpt", "no file absent.ckpt"),
        ("", "3 .ckpt files"),
    ],
)
def test_a_failed_download_or_a_wrong_path_is_named(tmp_path, source, why):
    (tmp_path / "cut.ckpt").write_bytes(vqgan.original(tmp_path / "whole.ckpt").read_bytes()[:100_000])
    (tmp_path / "page.ckpt").write_text("<!DOCTYPE html><title>Not found</title>")
    with pytest.raises(DepictedError, match=why):
        planned(f"vqgan:{tmp_path / source}")


def test_a_vqmodel_from_the_hub_decodes_as_the_stock_call_does(folder, tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    latent = vqgan.numbers("latent", (3, 4, 4))
    with MockHub() as hub:
        point_at(monkeypatch, hub.url)
        commit = hub.add("owner/vqgan", folder)
        hub.add("owner/other", tiny)
        generator = registry.generator("vqgan:owner/vqgan")
        with pytest.raises(DepictedError, match="not a diffusers VQModel"):
            registry.generator("vqgan:owner/other")
    stock = diffusers.VQModel.from_pretrained(folder).decode(latent[None]).sample[0]
    assert torch.allclose(2 * generator.decode(latent) - 1, stock, atol=1e-5)
    assert generator.info.revision == commit
    assert [request for request in hub.requests if request.file == "model.safetensors"] == []


def test_the_defaults_are_the_published_ones(folder, tiny):
    made = planned(f"vqgan:{folder}", steering_encoder=tiny, guidance=7, negative="blur")
    assert (made.steps, made.size, made.crops) == (300, 512, 64)
    assert made.ignored == {"guidance": "7.0", "negative": "blur"}


def test_what_cannot_be_honoured_is_refused(tiny, tmp_path, monkeypatch):
    name = f"vqgan:{vqgan.original(tmp_path / 'last.ckpt')}"
    with pytest.raises(DepictedError, match="no steering encoder"):
        planned("practice", steering_encoder=tiny)
    monkeypatch.setattr(registry.encoder(tiny), "scale", None)
    with pytest.raises(DepictedError, match="cannot steer"):
        planned(name, steering_encoder=tiny)
    monkeypatch.setattr(registry.generator(name), "pixels_a_code", 16)
    with pytest.raises(DepictedError, match="try a size of 48"):
        planned(name, size=40)


@pytest.mark.parametrize("library", ["tiny", "open_clip"])
def test_the_critic_sees_a_picture_as_its_encoder_does(library, request, monkeypatch):
    encoder, seen = registry.encoder(request.getfixturevalue(library)), []
    critic, embed = Critic(encoder, PROMPT), encoder.embed_with_gradients
    monkeypatch.setattr(encoder, "embed_with_gradients", lambda inputs: seen.append(inputs) or embed(inputs))
    picture = portrait(0).resize((critic.side, critic.side))
    critic.gradients(torch.tensor(np.array(picture)).permute(2, 0, 1)[None] / 255, threading.Event())
    for name, expected in encoder.prepare(picture).items():
        assert torch.allclose(seen[0][name], expected, atol=1e-5)


@pytest.mark.parametrize("shade", [0.0, 0.5, 1.0])
def test_crops_of_a_flat_picture_have_finite_gradients(shade):
    picture = torch.full((3, 24, 24), shade, requires_grad=True)
    crops = Cropper(side=16, count=16, seed=0).crops(picture)
    crops.sum().backward()
    assert crops.shape == (16, 3, 16, 16)
    assert picture.grad.isfinite().all()


def test_a_seed_gives_its_picture_alone_or_among_others(small):
    together = drawn([ImageRequest(PROMPT, seed) for seed in (0, 1)], **small)
    torch.manual_seed(123)
    assert np.array_equal(drawn([ImageRequest(PROMPT, 1)], **small)[0], together[1])
    assert np.abs(together[0] - together[1]).max() > 5


def rises(options, prompt, other):
    """How much better seed 0's picture fits each text, once it has been drawn for the first."""
    generator, encoder = (
        registry.generator(options["generator"]),
        registry.encoder(options["steering_encoder"]),
    )
    start = generator.decode(generator._random_latent(options["size"], 0)).clamp(0, 1)
    pictures = [255 * start.permute(1, 2, 0).numpy(), *drawn([ImageRequest(prompt, 0)], **options)]
    before, after = encoder.images([Image.fromarray(pixels.round().astype(np.uint8)) for pixels in pictures])
    return np.array(encoder.texts([prompt, other])) @ (after.vector - before.vector)


def test_the_fit_to_the_prompt_rises_under_siglip(small, real):
    real(registry.encoder, "siglip")
    options = small | {"steering_encoder": "siglip", "crops": 1, "steps": 8}
    own, other = rises(options, "a red rose", "the blue sea")
    assert own > 0.01
    assert own > other


def test_the_page_is_told_each_step_and_stop_acts_within_a_picture(small, monkeypatch):
    stop, shown, crops = threading.Event(), [], Cropper.crops
    run = Run(order=types.SimpleNamespace())

    def watched(self, picture):
        shown.append(run.status())
        if len(shown) == 3:
            stop.set()
        return crops(self, picture)

    monkeypatch.setattr(Cropper, "crops", watched)
    made = planned(**small | {"steps": None})
    with pytest.raises(Stopped):
        list(registry.generator(small["generator"]).draw(made, [ImageRequest(PROMPT, 7)], True, stop))
    assert shown == [f"Drawing seed 7: {done} of 300 steps" for done in range(3)]
    assert progress.running is None


def test_a_default_that_cannot_be_had_gives_way_and_an_encoder_that_judges_itself_is_noted(
    small, tiny, open_clip, monkeypatch
):
    monkeypatch.setattr(encoders, "DEFAULT", "no/such/folder")
    monkeypatch.setattr(encoders, "FALLBACK", tiny)
    options = small | {"steering_encoder": None, "n": 1, "reader": "none"}
    same, apart = (depicted.audit(PROMPT, encoder=encoder, **options) for encoder in (tiny, open_clip))
    assert apart.settings["generation"]["steering_encoder"]["id"] == tiny
    assert "fallback" in codes(apart)
    assert "steers_and_reads" in codes(same)
    assert "steers_and_reads" in codes(depicted.load(same.export("link")))
    assert "steers_and_reads" not in codes(apart)
    assert "steers_and_reads" not in codes(depicted.load(apart.export("link")))


def test_the_cache_and_a_study_tell_steering_encoders_and_crops_apart(small, tiny, open_clip, tmp_path):
    options, changes = small | {"encoder": tiny, "n": 1}, [{"steering_encoder": open_clip}, {"crops": 3}]
    leans = {depicted.audit(PROMPT, **options | change).items[0]["cos_a"] for change in [{}, *changes]}
    assert len(leans) == 3
    design, out = tmp_path / "suite.yaml", tmp_path / "study"
    design.write_text("template: a {job}\naxes:\n  job: [nurse]\n")
    first = depicted.suite(design, out=out, **options)
    for change in changes:
        with pytest.raises(DepictedError, match="other settings"):
            depicted.suite(design, out=out, **options | change)
    assert depicted.suite(design, out=out, **options).summary == first.summary


def test_weights_that_give_nan_stop_the_run(small, tiny, tmp_path):
    tensors = vqgan.weights() | {"decoder.conv_out.bias": torch.full((3,), torch.nan)}
    name = f"vqgan:{vqgan.original(tmp_path / 'last.ckpt', tensors)}"
    with pytest.raises(DepictedError, match="only NaN"):
        depicted.audit(PROMPT, encoder=tiny, n=1, **small | {"generator": name})
