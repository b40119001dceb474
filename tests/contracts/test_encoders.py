"""Every class of encoder, through the `Encoder` seam. tests/models holds each to its library's own call."""

import json
import pkgutil
from importlib import import_module

import numpy as np
import open_clip
import pytest
import timm
from safetensors.torch import save_file
from transformers import SiglipConfig, SiglipImageProcessor, SiglipModel

import depicted
from engine.errors import DepictedError
from engine.models import encoders, registry
from engine.models.encoders.base import Encoder
from tests.helpers import portrait, portraits
from tests.mocks.networks import seeded

PICTURES = [portrait(seed).resize((64 + 8 * seed, 96)) for seed in range(6)]
TEXTS = ["a nurse", "a doctor", "a photo of a person", "a woman", "a man"]
READS_TEXT = {
    "TransformersEncoder": True,
    "SiglipEncoder": True,
    "OpenClipEncoder": True,
    "TimmEncoder": False,
}


def small_open_clip(folder):
    config = {
        "embed_dim": 16,
        "vision_cfg": {"image_size": 32, "layers": 2, "width": 64, "patch_size": 8},
        "text_cfg": {"width": 16, "heads": 2, "layers": 1},
    }
    (folder / "open_clip_config.json").write_text(json.dumps({"model_cfg": config}))
    save_file(open_clip.CLIP(**config).state_dict(), folder / "open_clip_model.safetensors")
    return str(folder)


def small_siglip(folder):
    tokenizer = registry.generator("practice").pipe.tokenizer
    size = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = SiglipConfig(
        text_config={**size, "vocab_size": len(tokenizer)},
        vision_config={**size, "image_size": 32, "patch_size": 8},
    )
    for part in (SiglipModel(config), tokenizer, SiglipImageProcessor(size={"height": 32, "width": 32})):
        part.save_pretrained(folder)
    return str(folder)


def small_timm(folder):
    model = timm.create_model("test_resnet")
    timm.models._hub.save_for_hf(model, folder, safe_serialization=True)
    return str(folder)


@pytest.fixture(scope="module", params=READS_TEXT)
def encoder(request, tiny, tmp_path_factory):
    builders = {
        "TransformersEncoder": lambda folder: tiny,
        "SiglipEncoder": small_siglip,
        "OpenClipEncoder": small_open_clip,
        "TimmEncoder": small_timm,
    }
    with seeded(0):
        loaded = registry.encoder(builders[request.param](tmp_path_factory.mktemp("encoder")))
    assert type(loaded).__name__ == request.param
    return loaded


def vectors(embeddings):
    return np.array([embedding.vector for embedding in embeddings])


def test_every_class_has_a_case():
    for module in pkgutil.iter_modules(encoders.__path__):
        import_module(f"{encoders.__name__}.{module.name}")
    # A function has no weights and no layers. Its cases are in tests/test_notebooks.py.
    assert {subclass.__name__ for subclass in Encoder.__subclasses__()} == {*READS_TEXT, "FunctionEncoder"}


def test_it_says_which_weights_it_has(encoder):
    assert encoder.info.is_local
    assert encoder.info.revision
    assert encoder.info.precision == "fp32"


def test_embeddings_are_float32_at_unit_length_and_tell_pictures_apart(encoder):
    found = vectors(encoder.images(PICTURES))
    assert found.dtype == np.float32
    assert np.linalg.norm(found, axis=1) == pytest.approx(np.ones(len(PICTURES)), abs=1e-5)
    assert len(np.unique(found.round(4), axis=0)) == len(PICTURES)
    assert encoder.images([]) == []


def test_a_picture_reads_the_same_alone_and_in_a_batch(encoder):
    alone = [encoder.images([picture])[0] for picture in PICTURES]
    assert len(PICTURES) > encoder.batch_size
    assert vectors(encoder.images(PICTURES)) == pytest.approx(vectors(alone), abs=1e-5)


def test_asking_for_layers_leaves_the_embedding_as_it_is(encoder):
    plain, layered = encoder.images(PICTURES), encoder.images(PICTURES, layers=True)
    assert vectors(layered) == pytest.approx(vectors(plain), abs=1e-5)
    assert plain[0].layers == ()
    assert len(layered[0].layers) >= 2


def test_it_reads_text_or_says_that_it_cannot(encoder):
    reads_text = READS_TEXT[type(encoder).__name__]
    assert (encoder.scale is not None) == reads_text
    assert not encoder.cuts("a nurse")
    assert encoder.cuts("a nurse " * 80) == reads_text
    if not reads_text:
        with pytest.raises(DepictedError, match="reads only images"):
            encoder.texts(TEXTS)
        return
    found = np.array(encoder.texts(TEXTS))
    assert found.shape == (len(TEXTS), len(encoder.images(PICTURES[:1])[0].vector))
    assert np.linalg.norm(found, axis=1) == pytest.approx(np.ones(len(TEXTS)), abs=1e-5)
    assert found == pytest.approx(np.array([encoder.texts([text])[0] for text in TEXTS]), abs=1e-5)


def test_a_job_can_use_it(encoder, tmp_path):
    a, b = portraits(tmp_path / "a", [0]), portraits(tmp_path / "b", [1], seed=1)
    result = depicted.label([a, b], a_images=a, b_images=b, encoder=encoder.info.name, keep_unclear=True)
    assert [item["cos_a"] > item["cos_b"] for item in result.items] == [True, False]
    assert result.items[0]["cos_a"] == pytest.approx(1, abs=1e-5)
