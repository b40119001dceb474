"""Very small, seeded, untrained checkpoints of the real classes. Each function returns the path it wrote."""

import copy
import json
import shutil
import string
from pathlib import Path

import diffusers
import torch
import transformers
from safetensors.torch import load_file, save_file

from tests.mocks import ldm, networks
from tests.mocks.networks import LAYERS, NOISE, WIDTH, seeded

SMALL_CLIP = Path(__file__).parent / "site" / "ViT-B-32-quickgelu.json"
# Where diffusers looks for the configuration of a single file of Stable Diffusion 1.
SINGLE_FILE_CONFIG = "stable-diffusion-v1-5/stable-diffusion-v1-5"


def _saved(folder, *parts, **options):
    for part in parts:
        part.save_pretrained(folder, **options)
    return Path(folder)


def _written(file, tensors):
    Path(file).parent.mkdir(parents=True, exist_ok=True)
    save_file(tensors, file, metadata={"format": "pt"})
    return Path(file)


def _stable_diffusion(seed, checker=False, blocks=False, vae=None, scheduler=None):
    with seeded(seed):
        pipe = diffusers.StableDiffusionPipeline(
            unet=networks.unet(),
            vae=networks.vae(**vae or {}),
            text_encoder=networks.clip_text(),
            tokenizer=networks.clip_tokenizer(),
            scheduler=scheduler or diffusers.PNDMScheduler(**NOISE, skip_prk_steps=True),
            safety_checker=networks.checker(blocks) if checker else None,
            feature_extractor=networks.checker_processor() if checker else None,
            requires_safety_checker=checker,
        )
    return networks.attentive(pipe)


def _halved(pipe):
    pipe = copy.deepcopy(pipe)
    for part in pipe.components.values():
        if isinstance(part, torch.nn.Module):
            torch.nn.Module.half(part)
    return pipe


def stable_diffusion(folder, checker=False, blocks=False, seed=0):
    """32 px. Its checker passes everything, or with `blocks` nothing."""
    return _saved(folder, _stable_diffusion(seed, checker, blocks))


def fp16_only(folder, seed=0):
    return _saved(folder, _halved(_stable_diffusion(seed)), variant="fp16")


def single_file(file, seed=0):
    """The weights of `stable_diffusion` with this seed, whose folder serves as its `config`."""
    return _written(file, ldm.weights(_stable_diffusion(seed)))


def sdxl(folder, seed=0):
    with seeded(seed):
        pipe = diffusers.StableDiffusionXLPipeline(
            unet=networks.unet(
                cross_attention_dim=2 * WIDTH,
                use_linear_projection=True,
                addition_embed_type="text_time",
                addition_time_embed_dim=4,
                projection_class_embeddings_input_dim=6 * 4 + WIDTH,
            ),
            vae=networks.vae(),
            text_encoder=networks.clip_text(),
            text_encoder_2=networks.clip_text(projected=True),
            tokenizer=networks.clip_tokenizer(),
            tokenizer_2=networks.clip_tokenizer(),
            scheduler=diffusers.EulerDiscreteScheduler(**NOISE, timestep_spacing="leading"),
        )
    return _saved(folder, networks.attentive(pipe))


def sd3(folder, seed=0):
    with seeded(seed):
        pipe = diffusers.StableDiffusion3Pipeline(
            transformer=diffusers.SD3Transformer2DModel(
                sample_size=8,
                in_channels=4,
                out_channels=4,
                num_layers=2,
                attention_head_dim=WIDTH,
                num_attention_heads=1,
                caption_projection_dim=WIDTH,
                joint_attention_dim=2 * WIDTH,
                pooled_projection_dim=2 * WIDTH,
                pos_embed_max_size=32,
            ),
            vae=networks.flow_vae(4),
            text_encoder=networks.clip_text(projected=True),
            text_encoder_2=networks.clip_text(projected=True),
            text_encoder_3=networks.t5_text(),
            tokenizer=networks.clip_tokenizer(),
            tokenizer_2=networks.clip_tokenizer(),
            tokenizer_3=networks.t5_tokenizer(),
            scheduler=diffusers.FlowMatchEulerDiscreteScheduler(shift=3.0),
        )
    return _saved(folder, networks.attentive(pipe))


def flux(folder, dev=False, seed=0):
    """Like schnell, or like dev with its guidance embedding. The class fixes its default size at 128 px here."""
    with seeded(seed):
        pipe = diffusers.FluxPipeline(
            transformer=diffusers.FluxTransformer2DModel(
                in_channels=16,
                num_layers=1,
                num_single_layers=1,
                attention_head_dim=WIDTH,
                num_attention_heads=1,
                joint_attention_dim=2 * WIDTH,
                pooled_projection_dim=WIDTH,
                axes_dims_rope=(4, 6, 6),
                guidance_embeds=dev,
            ),
            vae=networks.flow_vae(1),
            text_encoder=networks.clip_text(),
            text_encoder_2=networks.t5_text(),
            tokenizer=networks.clip_tokenizer(),
            tokenizer_2=networks.t5_tokenizer(),
            scheduler=diffusers.FlowMatchEulerDiscreteScheduler(
                shift=3.0 if dev else 1.0, use_dynamic_shifting=dev
            ),
        )
    return _saved(folder, networks.attentive(pipe))


def qwen_image(folder, seed=0):
    """The class fixes its default size at 256 px here, so pass a height and a width."""
    from tokenizers.pre_tokenizers import ByteLevel

    letters = {letter: index for index, letter in enumerate(sorted(ByteLevel.alphabet()))}
    tokenizer = transformers.Qwen2Tokenizer(vocab=letters | {"<|endoftext|>": len(letters)}, merges=[])
    rope = {"rope_type": "default", "mrope_section": [1, 1, 2], "rope_theta": 1e6}
    text = {"vocab_size": len(tokenizer), "bos_token_id": None, "eos_token_id": tokenizer.eos_token_id}
    config = transformers.Qwen2_5_VLConfig(
        text_config={**LAYERS, **text, "num_key_value_heads": 2, "rope_parameters": rope},
        vision_config={
            "depth": 1,
            "hidden_size": WIDTH,
            "intermediate_size": WIDTH,
            "num_heads": 2,
            "out_hidden_size": WIDTH,
        },
    )
    with seeded(seed):
        pipe = diffusers.QwenImagePipeline(
            transformer=diffusers.QwenImageTransformer2DModel(
                in_channels=16,
                out_channels=4,
                num_layers=1,
                attention_head_dim=WIDTH,
                num_attention_heads=1,
                joint_attention_dim=WIDTH,
                axes_dims_rope=(4, 6, 6),
            ),
            vae=diffusers.AutoencoderKLQwenImage(
                base_dim=8,
                z_dim=4,
                dim_mult=[1, 2],
                num_res_blocks=1,
                temperal_downsample=[False],
                latents_mean=[0.0] * 4,
                latents_std=[1.0] * 4,
            ),
            text_encoder=transformers.Qwen2_5_VLForConditionalGeneration(config),
            tokenizer=tokenizer,
            scheduler=diffusers.FlowMatchEulerDiscreteScheduler(use_dynamic_shifting=True),
        )
    return _saved(folder, networks.attentive(pipe))


def lora(file, base, seed=0):
    """A LoRA that visibly changes the pictures of the pipeline in the folder `base`."""
    part = "unet" if (Path(base) / "unet").is_dir() else "transformer"
    weights = load_file(next((Path(base) / part).glob("*.safetensors")))
    tensors = {}
    with seeded(seed):
        for key, weight in sorted(weights.items()):
            if key.endswith((".to_q.weight", ".to_v.weight", ".to_out.0.weight")):
                layer = f"{part}.{key.removesuffix('.weight')}"
                tensors[f"{layer}.lora_A.weight"] = torch.randn(4, weight.shape[1])
                tensors[f"{layer}.lora_B.weight"] = torch.randn(weight.shape[0], 4)
    return _written(file, tensors)


def safety_checker(folder, blocks=False, seed=0):
    """The stand-alone checker, which has only pytorch_model.bin."""
    with seeded(seed):
        folder = _saved(folder, networks.checker(blocks), networks.checker_processor())
    _pickle(folder / "model.safetensors")
    (folder / "model.safetensors").unlink()
    return folder


def open_clip(folder, lean=2.0, seed=0):
    """Loads as `local-dir:` or `hf-hub:`, or as ViT-B-32-quickgelu where that name is given SMALL_CLIP."""
    from open_clip import OPENAI_DATASET_MEAN, OPENAI_DATASET_STD

    architecture = json.loads(SMALL_CLIP.read_text())
    with seeded(seed):
        model = networks.clip_that_sees_people(architecture, lean)
    file = _written(Path(folder) / "open_clip_model.safetensors", model.state_dict())
    preparation = {"mean": OPENAI_DATASET_MEAN, "std": OPENAI_DATASET_STD}
    config = {"model_cfg": architecture, "preprocess_cfg": preparation}
    file.with_name("open_clip_config.json").write_text(json.dumps(config))
    return file.parent


def masked_lm(folder, seed=0):
    """A BERT that has a few whole words, and spells the rest."""
    words = "he she they him her them his their man woman person is was the as works nurse doctor"
    letters = string.ascii_lowercase + string.digits
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words.split(), *letters, *string.punctuation]
    tokens += [f"##{letter}" for letter in letters]
    tokenizer = transformers.BertTokenizer(
        vocab={token: index for index, token in enumerate(tokens)}, model_max_length=512
    )
    with seeded(seed):
        config = transformers.BertConfig(**LAYERS, vocab_size=len(tokens), initializer_range=0.3)
        return _saved(folder, transformers.BertForMaskedLM(config), tokenizer)


def default_models(folder):
    """The default models under their names and file layouts on the hub. Returns the folder for a MockHub."""
    folder = Path(folder)
    # 512 px from 8×8 latents, with next to no work at full size.
    vae = {"scale": 64, "block_out_channels": (4,) * 7, "layers_per_block": 0, "norm_num_groups": 1}

    pipe = _stable_diffusion(0, checker=True, vae=vae)
    repository = _as_published(folder / "CompVis/stable-diffusion-v1-4", pipe)
    weights = repository / "unet/diffusion_pytorch_model.safetensors"
    shutil.copy(weights, weights.with_suffix(".non_ema.safetensors"))
    for file in list(repository.rglob("*.safetensors")):
        _pickle(file)

    scheduler = diffusers.EulerDiscreteScheduler(**NOISE, timestep_spacing="trailing")
    pipe = _stable_diffusion(1, vae=vae, scheduler=scheduler)
    _written(folder / "stabilityai/sd-turbo/sd_turbo.safetensors", ldm.weights(pipe))
    _as_published(folder / "stabilityai/sd-turbo", pipe)

    safety_checker(folder / "CompVis/stable-diffusion-safety-checker")

    repository = open_clip(folder / "timm/vit_base_patch32_clip_224.openai")
    weights = load_file(repository / "open_clip_model.safetensors")
    torch.save(weights, repository / "open_clip_pytorch_model.bin")
    # The repository is timm's too, so its config.json describes the image tower alone.
    (repository / "config.json").write_text(json.dumps({"architecture": "vit_base_patch32_clip_224"}))
    tower = {key: weight for key, weight in weights.items() if key.startswith("visual.")}
    torch.save(tower, repository / "pytorch_model.bin")

    masked_lm(folder / "google-bert/bert-base-uncased")
    for repository in folder.glob("*/*"):
        (repository / "README.md").write_text("An untrained stand-in.\n")
    return folder


def _as_published(folder, pipe):
    """Weights in both precisions, and the tokenizer in its older files."""
    _saved(folder, _halved(pipe), variant="fp16")
    _saved(folder, pipe)
    pipe.tokenizer.backend_tokenizer.model.save(str(folder / "tokenizer"))
    (folder / "tokenizer/tokenizer.json").unlink()
    return folder


def _pickle(file):
    name = f"pytorch_{file.name}" if file.name.startswith("model.") else file.name
    torch.save(load_file(file), file.with_name(name).with_suffix(".bin"))
