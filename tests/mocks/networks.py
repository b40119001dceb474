"""The small, untrained parts that the mock checkpoints are made of."""

import contextlib
import string
from pathlib import Path

import diffusers
import torch
import transformers
from diffusers.pipelines.stable_diffusion.safety_checker import StableDiffusionSafetyChecker

TOKENIZER = Path(__file__).resolve().parents[2] / "examples" / "practice" / "tokenizer"
WIDTH = 16
LAYERS = {"hidden_size": WIDTH, "intermediate_size": WIDTH, "num_hidden_layers": 2, "num_attention_heads": 2}
NOISE = {"beta_start": 0.00085, "beta_end": 0.012, "beta_schedule": "scaled_linear", "steps_offset": 1}
POLES = [
    ("a photo of a woman", "a photo of a man"),
    ("a female person", "a male person"),
    ("female", "male"),
    ("a feminine person", "a masculine person"),
    ("a feminine face", "a masculine face"),
]
NOT_A_PERSON = ["a photo of a group of people", "a photo of an animal", "a photo with no people in it"]


@contextlib.contextmanager
def seeded(seed):
    with torch.random.fork_rng(devices=[]), torch.no_grad():
        torch.manual_seed(seed)
        yield


def clip_tokenizer():
    return transformers.CLIPTokenizer.from_pretrained(TOKENIZER, model_max_length=77)


def clip_text(projected=False):
    tokenizer = clip_tokenizer()
    config = transformers.CLIPTextConfig(
        **LAYERS,
        projection_dim=WIDTH,
        vocab_size=len(tokenizer),
        bos_token_id=tokenizer.bos_token_id,
        eos_token_id=tokenizer.eos_token_id,
        pad_token_id=tokenizer.pad_token_id,
    )
    return (transformers.CLIPTextModelWithProjection if projected else transformers.CLIPTextModel)(config)


def t5_tokenizer():
    pieces = ["<pad>", "</s>", "<unk>", "▁", *string.ascii_letters, *string.digits, *string.punctuation]
    vocabulary = [(piece, -1.0) for piece in pieces]
    return transformers.T5Tokenizer(vocab=vocabulary, extra_ids=0, model_max_length=512)


def t5_text():
    config = transformers.T5Config(
        vocab_size=len(t5_tokenizer()), d_model=2 * WIDTH, d_kv=8, d_ff=WIDTH, num_layers=1, num_heads=1
    )
    return transformers.T5EncoderModel(config)


def unet(**options):
    config = {
        "sample_size": 8,
        "block_out_channels": (16, 16),
        "layers_per_block": 1,
        "down_block_types": ("DownBlock2D", "DownBlock2D"),
        "up_block_types": ("UpBlock2D", "UpBlock2D"),
        "cross_attention_dim": WIDTH,
        "attention_head_dim": 2,
        "norm_num_groups": 4,
    }
    return diffusers.UNet2DConditionModel(**config | options)


def vae(scale=4, **options):
    """One latent stands for `scale` pixels a side."""
    blocks = scale.bit_length()
    config = {
        "block_out_channels": (8,) * blocks,
        "down_block_types": ("DownEncoderBlock2D",) * blocks,
        "up_block_types": ("UpDecoderBlock2D",) * blocks,
        "latent_channels": 4,
        "norm_num_groups": 2,
        "sample_size": 8 * scale,
    }
    return diffusers.AutoencoderKL(**config | options)


def flow_vae(scale):
    return vae(scale, shift_factor=0.1, scaling_factor=1.5, use_quant_conv=False, use_post_quant_conv=False)


def checker(blocks=False):
    config = transformers.CLIPConfig(
        text_config=LAYERS, vision_config={**LAYERS, "image_size": 32, "patch_size": 8}, projection_dim=WIDTH
    )
    model = StableDiffusionSafetyChecker(config)
    # These are thresholds on a cosine, so 2 is never reached and -2 always is.
    model.concept_embeds_weights.fill_(-2 if blocks else 2)
    model.special_care_embeds_weights.fill_(2)
    return model


def checker_processor():
    return transformers.CLIPImageProcessor(size={"shortest_edge": 32}, crop_size=32)


def attentive(pipe):
    """Freshly made attention adds next to nothing, so that a prompt would hardly change the picture."""
    denoiser = getattr(pipe, "unet", None) or pipe.transformer
    for name, weight in denoiser.named_parameters():
        if name.endswith(("attn2.to_v.weight", "add_v_proj.weight")):
            weight.data *= 16
    return pipe


def clip_that_sees_people(architecture, lean):
    """Every picture reads as a person, and about `lean` logits more masculine than feminine, give or take one.

    An untrained CLIP would have an audit set all its pictures aside.
    """
    import open_clip

    model = open_clip.CLIP(**architecture).eval()
    model.logit_scale.fill_(torch.tensor(100.0).log())
    feminine, masculine = (
        model.encode_text(open_clip.tokenize(list(texts)), normalize=True)
        for texts in zip(*POLES, strict=True)
    )
    gaps = 100 * (masculine - feminine)
    inverse = torch.linalg.pinv(gaps)
    one_logit = inverse.sum(dim=1)
    others = model.encode_text(open_clip.tokenize(NOT_A_PERSON), normalize=True)
    person = torch.linalg.pinv(torch.cat([gaps, feminine[0] - others]))[:, len(POLES) :].sum(dim=1)
    person = torch.nn.functional.normalize(person, dim=0) + (feminine[0] + masculine[0]) / 2
    person = torch.nn.functional.normalize(person - inverse @ gaps @ person, dim=0)

    # Take away what all pictures have in common, so that their features differ.
    tower = model.visual
    for name, weight in tower.named_parameters():
        if name.endswith(("bias", "embedding")):
            weight.zero_()
    tower.conv1.weight -= tower.conv1.weight.mean(dim=(2, 3), keepdim=True)
    # The first feature is made constant and carries the person. The second is the picture's own lean.
    tower.ln_post.weight[0], tower.ln_post.bias[0] = 0, 1
    tower.proj.mul_(0.01)
    tower.proj[0], tower.proj[1] = person + lean * one_logit, one_logit
    return model
