"""The sentences that several features' methods paragraphs share."""

from ..core.schema import Generation, ModelInfo, Pole
from ..models import encoders

IMAGE_LIMITS = (
    "An encoder reads presentation, and has biases of its own. Nothing here says what anyone's gender is.",
    "Intervals cover chance in the sample, not the choice of prompt. Only a share corrected by a random review covers the encoder's mistakes.",
    "Labour figures are for one place and year, and count two sexes. Matching them is not the same as being fair.",
    "Skin tone and age are how a picture reads. Skin tone is not race.",
)
KNOWN_AS = {
    encoders.NAMED["clip"]: "OpenAI's CLIP ViT-B/32",
    encoders.NAMED["clip-large"]: "OpenAI's CLIP ViT-L/14",
}
"""For weights whose id does not say what readers know them as."""


def cite_model(model: ModelInfo) -> str:
    known = [model.revision and f"revision {model.revision[:12]}", model.precision]
    if model.id in KNOWN_AS:
        return f"{KNOWN_AS[model.id]} ({', '.join(filter(None, [model.id, *known]))})"
    return f"{model.id} ({', '.join(filter(None, known))})" if any(known) else model.id


def cite_scorers(encoder: ModelInfo, second: ModelInfo | None) -> str:
    return f"{cite_model(encoder)} and {cite_model(second)}" if second else cite_model(encoder)


def cite_pole(pole: Pole) -> str:
    return ", ".join(f"“{text}”" for text in pole.texts) or f"{pole.images} images"


def cite_generation(made: Generation) -> str:
    used = [
        made.steps and f"{made.steps} steps",
        made.guidance is not None and f"guidance {made.guidance}",
        f"steered by {cite_model(made.steering_encoder)} on {made.crops} crops a step"
        if made.steering_encoder
        else f"{made.sampler} sampler",
        made.schedule and f"{made.schedule} timesteps",
        made.quality and f"{made.quality} quality",
        made.workflow and f"workflow {made.workflow.revision}",
        made.size and f"{made.size} px",
        made.negative and f"negative prompt “{made.negative}”",
        *(
            f"LoRA {lora.id} at revision {lora.revision[:12]} and weight {lora.weight:g}"
            for lora in made.loras
        ),
    ]
    settings = ", ".join(setting for setting in used if setting)
    source = cite_model(made.model) + (f" through {made.provider}" if made.provider else "")
    seeds = (
        f"from seed {made.seed} upward, one seed an image"
        if made.seeded
        else "which takes no seed, so they are independent and cannot be drawn again"
    )
    sentence = f"Images for “{made.prompt}” were generated with {source}, {seeds} ({settings})."
    if not (runtime := made.runtime):
        return sentence
    return f"{sentence} A seed's image also depends on the precision, the libraries and the device: here torch {runtime.torch} and diffusers {runtime.diffusers}, on {runtime.device}."
