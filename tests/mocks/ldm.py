"""A Stable Diffusion pipeline's weights under the names that the original single files use."""

import re

UNET_NAMES = {
    "time_embedding.linear_1": "time_embed.0",
    "time_embedding.linear_2": "time_embed.2",
    "conv_in": "input_blocks.0.0",
    "conv_norm_out": "out.0",
    "conv_out": "out.2",
    "mid_block.resnets.0": "middle_block.0",
    "mid_block.attentions.0": "middle_block.1",
    "mid_block.resnets.1": "middle_block.2",
}
RESNET_NAMES = {
    "norm1": "in_layers.0",
    "conv1": "in_layers.2",
    "norm2": "out_layers.0",
    "conv2": "out_layers.3",
    "time_emb_proj": "emb_layers.1",
    "conv_shortcut": "skip_connection",
}
VAE_NAMES = {
    "mid_block.resnets.0": "mid.block_1",
    "mid_block.resnets.1": "mid.block_2",
    "mid_block.attentions.0": "mid.attn_1",
    "downsamplers.0": "downsample",
    "upsamplers.0": "upsample",
    "down_blocks": "down",
    "resnets": "block",
    "conv_shortcut": "nin_shortcut",
    "conv_norm_out": "norm_out",
    "group_norm": "norm",
    "to_q": "q",
    "to_k": "k",
    "to_v": "v",
    "to_out.0": "proj_out",
}


def weights(pipe):
    found = {}
    for key, tensor in pipe.unet.state_dict().items():
        found["model.diffusion_model." + _unet_key(key, pipe.unet)] = tensor
    for key, tensor in pipe.vae.state_dict().items():
        # The original attends with 1×1 convolutions.
        found["first_stage_model." + _vae_key(key, pipe.vae)] = (
            tensor[:, :, None, None] if tensor.ndim == 2 else tensor
        )
    for key, tensor in pipe.text_encoder.state_dict().items():
        found["cond_stage_model.transformer.text_model." + key.removeprefix("text_model.")] = tensor
    return {key: tensor.contiguous() for key, tensor in found.items()}


def _renamed(key, names):
    for ours, original in names.items():
        key = key.replace(ours, original)
    return key


def _unet_key(key, unet):
    if ".resnets." in key:
        key = _renamed(key, RESNET_NAMES)
    match = re.fullmatch(r"(down|up)_blocks\.(\d+)\.(\w+)\.(\d+)\.(.+)", key)
    if not match:
        return _renamed(key, UNET_NAMES)
    side, block, part, layer, rest = match.groups()
    stride = unet.config.layers_per_block + 1
    first = int(block) * stride
    if part == "downsamplers":
        return f"input_blocks.{first + stride}.0.{rest.replace('conv', 'op')}"
    if part == "upsamplers":
        place = 2 if hasattr(unet.up_blocks[int(block)], "attentions") else 1
        return f"output_blocks.{first + stride - 1}.{place}.{rest}"
    place = 1 if part == "attentions" else 0
    if side == "down":
        return f"input_blocks.{first + int(layer) + 1}.{place}.{rest}"
    return f"output_blocks.{first + int(layer)}.{place}.{rest}"


def _vae_key(key, vae):
    last = len(vae.config.up_block_types) - 1
    key = re.sub(r"up_blocks\.(\d+)", lambda match: f"up.{last - int(match[1])}", key)
    return _renamed(key, VAE_NAMES)
