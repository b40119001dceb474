import json
import shutil
import subprocess
import sys

import numpy as np
import open_clip
import pytest
import timm
import torch
import transformers
from PIL import Image
from safetensors.torch import load_file, save_file

import depicted
from engine.errors import DepictedError
from engine.models import device, encoders, hub, registry
from engine.stats.spectrum import unit
from tests.helpers import ROOT, portrait, portraits, rows

PICTURES, TEXTS = [portrait(1).resize((90, 120)), portrait(2, 0.9)], ["a female person", "a cat"]


@pytest.fixture(autouse=True)
def no_gradients():
    with torch.no_grad():
        yield


def ours(name):
    return np.array([found.vector for found in registry.encoder(name).images(PICTURES)])


@pytest.mark.parametrize("name", ["siglip", "siglip2"])
def test_siglip_equals_the_stock_call(name, real):
    encoder = real(registry.encoder, name)
    # Given a name, the stock call would move the cache's main branch under the other tests.
    folder = hub.cached_file(encoders.NAMED[name], ["model.safetensors"]).parent
    inputs = transformers.AutoProcessor.from_pretrained(folder)(
        text=TEXTS, images=PICTURES, padding="max_length", max_length=64, return_tensors="pt"
    )
    stock = transformers.AutoModel.from_pretrained(folder)(**inputs)
    assert encoders.measured_as(encoder.info) == name
    assert np.allclose(ours(name), stock.image_embeds, atol=1e-5)
    assert np.allclose(encoder.texts([text.title() for text in TEXTS]), stock.text_embeds, atol=1e-5)
    assert [encoder.cuts(text) for text in ("short", "word " * 70)] == [False, True]


@pytest.mark.parametrize(
    "is_native, asked, precision", [(True, "", "bf16"), (False, "", "fp32"), (True, "fp32", "fp32")]
)
def test_the_reader_runs_in_bf16_only_on_a_cpu_that_has_it(is_native, asked, precision, monkeypatch):
    monkeypatch.setenv("DEPICTED_PRECISION", asked)
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: is_native)
    monkeypatch.setattr(torch.cpu, "_is_amx_tile_supported", lambda: False)
    monkeypatch.setattr(torch.ops.mkldnn, "_is_mkldnn_bf16_supported", lambda: True)
    assert device.reader_precision(device.CPU) == precision


def test_the_reader_in_bf16_gives_nearly_the_logits_of_fp32(real, monkeypatch):
    exact = real(registry.encoder, "siglip2")
    monkeypatch.setattr(device, "reader_precision", lambda target: "bf16")
    quick = registry.reader("siglip2")
    assert (quick.info.precision, quick.network.dtype) == ("bf16", torch.bfloat16)
    assert registry.same_encoder(quick.info) is quick
    masculine, feminine = exact.texts(["a male face", "a female face"])
    in_fp32, in_bf16 = (one.images(PICTURES[:1])[0].vector for one in (exact, quick))
    assert in_bf16 @ in_fp32 > 0.999
    assert abs((in_bf16 - in_fp32) @ (masculine - feminine)) * exact.scale < 0.15


WITH_NO_TEXT_SIDE = """
import sys
import depicted
from engine.models.encoders.from_open_clip import OpenClipEncoder
from engine.models.encoders.from_siglip import SiglipEncoder

OpenClipEncoder.load_text_side = SiglipEncoder.load_text_side = None
print(depicted.label(sys.argv[1]).items[0]["score"])
"""


def test_a_second_process_loads_no_text_tower_or_tokenizer(defaults, tmp_path):
    folder = portraits(tmp_path, [0.4])
    first = depicted.label(folder).items[0]["score"]
    second = subprocess.check_output([sys.executable, "-c", WITH_NO_TEXT_SIDE, folder], cwd=ROOT)
    assert float(second) == pytest.approx(first, abs=1e-3)


@pytest.fixture
def small_open_clip(tmp_path):
    config = {
        "embed_dim": 16,
        "quick_gelu": True,
        "vision_cfg": {"image_size": 32, "layers": 2, "width": 64, "patch_size": 8},
        "text_cfg": {"width": 16, "heads": 2, "layers": 1},
    }
    (tmp_path / "open_clip_config.json").write_text(json.dumps({"model_cfg": config}))
    save_file(open_clip.CLIP(**config).state_dict(), tmp_path / "open_clip_model.safetensors")
    return tmp_path


def test_open_clip_equals_the_stock_call(small_open_clip):
    name, encoder = f"local-dir:{small_open_clip}", registry.encoder(str(small_open_clip))
    model, transform = open_clip.create_model_from_pretrained(name)
    expected = unit(model.eval().encode_image(torch.stack([transform(p) for p in PICTURES])))
    assert np.allclose(ours(str(small_open_clip)), expected, atol=1e-5)
    assert np.allclose(
        encoder.texts(TEXTS), unit(model.encode_text(open_clip.get_tokenizer(name)(TEXTS))), atol=1e-5
    )
    found = encoder.images(PICTURES, layers=True)[0]
    final, layers = found.vector, found.layers
    assert np.allclose(final, expected[0], atol=1e-5)
    assert len(layers) == 2
    assert [encoder.cuts(text) for text in ("short", "word " * 80)] == [False, True]


def test_weights_are_never_random(small_open_clip, tiny, tmp_path_factory):
    (small_open_clip / "open_clip_model.safetensors").unlink()
    partial = shutil.copytree(tiny, tmp_path_factory.mktemp("partial") / "model")
    save_file(
        {k: v for k, v in load_file(partial / "model.safetensors").items() if "visual_projection" not in k},
        partial / "model.safetensors",
    )
    for folder in (small_open_clip, partial):
        with pytest.raises(DepictedError, match="cannot be used"):
            registry.encoder(str(folder))


@pytest.mark.parametrize(
    "source, layers",
    [("facebook/dinov2-small", 13), ("google/vit-base-patch16-224", 13), ("microsoft/resnet-50", 5)],
)
def test_vision_models_at_every_layer(source, layers):
    inputs = transformers.AutoImageProcessor.from_pretrained(source)(images=PICTURES, return_tensors="pt")
    stock = transformers.AutoModel.from_pretrained(source)(**inputs, output_hidden_states=True)
    embedding = registry.encoder(source).images(PICTURES, layers=True)[0]
    final, found = embedding.vector, embedding.layers
    # This ViT's checkpoint has no pooler, so the stock one is random.
    assert np.allclose(
        final,
        unit(stock.last_hidden_state[0, 0] if "vit" in source else stock.pooler_output[0].flatten()),
        atol=1e-4,
    )
    third = stock.hidden_states[3][0]
    assert len(found) == layers
    assert np.allclose(found[3], unit(third.mean((1, 2)) if third.ndim == 3 else third.mean(0)), atol=1e-4)


@pytest.mark.parametrize("name", ["siglip", "dinov2", "microsoft/resnet-50"])
def test_a_big_picture_is_prepared_as_the_stock_processor_does(name):
    encoder, big = registry.encoder(name), portrait(1).resize((1500, 2000))
    stock = dict(encoder.processor(images=[big], return_tensors="pt"))
    whole, shrunk = (found.vector for found in encoder.embed([stock, encoder.prepare(big)]))
    assert whole @ shrunk > 0.9999


def test_timm():
    model = timm.create_model("hf-hub:timm/resnet18.a1_in1k", pretrained=True, num_classes=0).eval()
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    assert np.allclose(
        ours("timm/resnet18.a1_in1k"), unit(model(torch.stack([transform(p) for p in PICTURES]))), atol=1e-4
    )
    assert len(registry.encoder("timm/resnet18.a1_in1k").images(PICTURES, layers=True)[0].layers) == 5


def test_imagegpt(tmp_path):
    model = transformers.ImageGPTModel(
        transformers.ImageGPTConfig(vocab_size=9, n_positions=64, n_embd=16, n_layer=2, n_head=2)
    ).eval()
    processor = transformers.ImageGPTImageProcessor(
        clusters=np.random.default_rng(0).uniform(-1, 1, (8, 3)).tolist(), size={"height": 8, "width": 8}
    )
    for part in (model, processor):
        part.save_pretrained(tmp_path)
    stock = (
        model(**processor(images=PICTURES, return_tensors="pt"), output_hidden_states=True)
        .hidden_states[1][0]
        .mean(0)
    )
    assert np.allclose(
        registry.encoder(str(tmp_path)).images(PICTURES, layers=True)[0].layers[1], unit(stock), atol=1e-5
    )


def test_real_clip_equals_open_clips_own_call_and_reads_photographs(real, data):
    encoder = real(registry.encoder, "clip")
    model, transform = open_clip.create_model_from_pretrained("ViT-B-32-quickgelu", pretrained="openai")
    faces = rows(data / "london-faces" / "labels.csv")[:12]
    pictures = [Image.open(data / "london-faces" / face["file"]) for face in faces]
    images = unit(model.eval().encode_image(torch.stack([transform(picture) for picture in pictures])))
    poles = ["a female person", "a male person"]
    texts = unit(model.encode_text(open_clip.get_tokenizer("ViT-B-32-quickgelu")(poles)))
    assert np.allclose([found.vector for found in encoder.images(pictures)], images, atol=1e-5)
    assert np.allclose(encoder.texts(poles), texts, atol=1e-5)
    files = [data / "london-faces" / face["file"] for face in faces]
    items = depicted.label(files, reader="none", whole_picture=True).items
    assert np.allclose([(item["cos_a"], item["cos_b"]) for item in items], images @ texts.T, atol=1e-5)
    assert [item["score"] < 0.5 for item in items] == [face["gender"] == "female" for face in faces]


def test_the_detector(data):
    from sklearn.datasets import load_sample_images

    faces = sorted((data / "london-faces").glob("*.jpg"))[::17]
    assert [len(registry.detector().people(Image.open(file))) for file in faces] == [1] * 6
    assert registry.detector().people(Image.fromarray(load_sample_images().images[1])) == []
