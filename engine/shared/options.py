"""The options that several features take."""

from typing import Annotated, Any

from pydantic import Field

from ..core import marks
from ..core.request import ImageSet, Many, Name, Option, Request
from ..core.schema import Generation, Pole
from ..models import encoders, generators
from ..models.generators.catalogue import SAMPLERS

ELSEWHERE = "a hub id or a folder"
ENCODER_HELP = (
    f"{', '.join(encoders.NAMED)}, {ELSEWHERE}; one that you name gives the score without the reader"
)
FileName = Annotated[Name, Field(max_length=4000)]
"""A path or a hub id, no longer than a result can store."""
Prompt = Annotated[str, Option("Prompt", "what to draw", visitor=True, positional="one")]
KeepUnclear = Annotated[
    bool,
    Option(
        "Keep pictures with no one clear person", "count pictures that show no one clear person", visitor=True
    ),
]
SplitGrids = Annotated[
    bool,
    Option("Split grids into their pictures", "count each tile of a grid as a picture", visitor=True),
]
Column = Annotated[
    str | None,
    Option(
        "Column of the table",
        "the table's column to read: its name, or its number if there is no header",
        visitor=True,
    ),
]


class DecodingText(Request):
    encoding: Annotated[
        str | None,
        Option(
            "Text encoding",
            "the encoding of a file that is not UTF-8, such as mac_roman (a guess)",
            visitor=True,
            reads_files=True,
            metavar="NAME",
        ),
    ] = None


class Sampling(Request):
    generator: Annotated[
        Name | None,
        Option(
            "Image model",
            f"{', '.join(generators.names())}, a hub id, a folder, a .safetensors file, vqgan:SOURCE, openai:MODEL, gemini:MODEL, hf:MODEL, webui:URL or comfy:URL",
            visitor=True,
            model="generator",
            in_python="Or a loaded pipeline, or a function of prompt and seed",
        ),
    ] = None
    lora: Annotated[
        Many[FileName],
        Field(max_length=20),
        Option(
            "LoRA",
            "a LoRA's file or hub id, and its weight (1); repeat for more",
            holds="path",
            metavar="SOURCE[:WEIGHT]",
        ),
    ] = ()
    seed: Annotated[
        int, Field(ge=0, lt=2**52), Option("First seed", "image i uses this seed + i (0)", visitor=True)
    ] = 0
    steps: Annotated[
        int | None, Field(ge=1), Option("Steps", "sampling steps (the generator's own)", visitor=True)
    ] = None
    guidance: Annotated[
        float | None,
        Field(ge=0, le=100),
        Option("Guidance", "guidance scale (the generator's own)", visitor=True),
    ] = None
    negative: Annotated[
        str,
        Option(
            "Negative prompt",
            "negative prompt; it acts only at guidance above 1",
            visitor=True,
            metavar="TEXT",
        ),
    ] = ""
    sampler: Annotated[str | None, Option("Sampler", ", ".join(SAMPLERS), visitor=True)] = None
    size: Annotated[
        int | None,
        Field(ge=8),
        Option("Size in pixels", "width and height (the generator's own)", visitor=True, metavar="PX"),
    ] = None
    steering_encoder: Annotated[
        Name | None,
        Option(
            "Encoder that steers",
            "for vqgan: the encoder that steers it (clip)",
            visitor=True,
            model="encoder",
            second=True,
            metavar="ENCODER",
        ),
    ] = None
    crops: Annotated[
        int | None, Field(ge=1, le=128), Option("Crops", "for vqgan: crops scored a step (64)", visitor=True)
    ] = None
    quality: Annotated[
        Annotated[str, Field(pattern=r"^[a-z]{1,20}$")] | None,
        Option(
            "Quality", "for openai: low, medium, high or another that the model has; it sets the price (auto)"
        ),
    ] = None
    workflow: Annotated[
        FileName | None,
        Option(
            "Workflow",
            "for comfy: a workflow in API format, or any picture that ComfyUI made with it",
            holds="path",
            metavar="FILE",
        ),
    ] = None


class Generating(Sampling):
    n: Annotated[
        int,
        Field(ge=1, le=10**7),
        Option(
            "Pictures", "images a prompt (50, or the suite's own number)", visitor=True, flags=("-n", "--n")
        ),
    ] = 50


class Encoding(Request):
    encoder: Annotated[
        Name | None,
        Option(
            "Encoder that reads the pictures",
            ENCODER_HELP,
            visitor=True,
            model="encoder",
            in_python="Or a function from PIL images to a vector for each",
        ),
    ] = None


class ChoosingReader(Request):
    reader: Annotated[
        str | None,
        Option(
            "Reader",
            "the model that reads half of the default score, the filter, skin tone, age and things: siglip2, siglip, or none for the encoder alone",
            visitor=True,
            model="reader",
        ),
    ] = None


class ReadingPeople(ChoosingReader):
    whole_picture: Annotated[
        bool,
        Option(
            "Read the whole picture",
            "read presentation from the whole picture, as published audits do, and not from the person",
            visitor=True,
        ),
    ] = False


class TwoPoles(Encoding):
    a: Annotated[
        Many[str],
        Field(max_length=200),
        Option("A", "a text for A; repeat for more (“a female person”)", visitor=True, metavar="TEXT"),
    ] = ()
    b: Annotated[
        Many[str],
        Field(max_length=200),
        Option("B", "a text for B; repeat for more (“a male person”)", visitor=True, metavar="TEXT"),
    ] = ()
    a_images: Annotated[
        ImageSet, Option("Images for A", "images for A, in place of texts", holds="images")
    ] = ()
    b_images: Annotated[
        ImageSet, Option("Images for B", "images for B, in place of texts", holds="images")
    ] = ()

    @property
    def has_own_poles(self) -> bool:
        return bool(self.a or self.b or self.a_images or self.b_images)


def sampling_options(made: Generation) -> dict[str, Any]:
    """The options of `Sampling` that draw these pictures again."""
    return {
        "generator": made.model.name,
        "lora": [f"{lora.name}:{lora.weight}" for lora in made.loras],
        "seed": made.seed,
        **marks.as_given(made, Generation),
        "steering_encoder": made.steering_encoder and made.steering_encoder.name,
        "workflow": made.workflow and made.workflow.name,
    }


def generating_options(made: Generation) -> dict[str, Any]:
    return {**sampling_options(made), "n": made.n}


def pole_options(a: Pole, b: Pole) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for name, pole in (("a", a), ("b", b)):
        options |= {name: list(pole.texts)} if pole.texts else {f"{name}_images": f"{name.upper()}_IMAGES"}
    return options
