"""The prompt, model and seed that generators write into their pictures."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any

from PIL import ExifTags
from sd_parsers.exceptions import ParserError
from sd_parsers.parsers import FooocusParser, InvokeAIParser, NovelAIParser

from . import comfy_graph
from .decode import Unusable, inspect
from .sets import Entry, Opener
from .text import tidy

EmbeddedTexts = Mapping[str, str]
SETTING = re.compile(r'(?:^|, )(\w[\w /-]{0,40}): ("(?:\\.|[^\\"])*"|[^,]*)')
SETTINGS_LINE = re.compile(r"(?m)^Steps: \d+,.*")
GROUPED = re.compile(r"(?!\d+\.000$)[1-9]\d{0,2}([,. '])\d{3}(\1\d{3})*")
"""A whole number as a spreadsheet shows it, with a mark between its thousands."""
MALFORMED = (
    Unusable,
    ParserError,
    OSError,
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    RecursionError,
)
"""Another program's text under a name that we know is no reason to lose a sound picture."""


@dataclass(frozen=True)
class PictureOrigin:
    """What is known of how a picture was made."""

    prompt: str | None = None
    model: str | None = None
    seed: int | None = None


def read_seed(text: str) -> int | None:
    """Read a seed, or give None for -1, which means any, and for one too large for a result to keep."""
    if GROUPED.fullmatch(text):
        text = re.sub(r"\D", "", text)
    # "5.000" could be five or five thousand.
    whole = re.fullmatch(r"(?!\d{1,3}\.000$)(\d{1,16})(?:[.,]0+)?", text)
    return int(whole[1]) if whole and int(whole[1]) < 2**53 else None


def _user_comment(comment: bytes | str) -> str:
    if isinstance(comment, str):
        return comment
    prefix, text = comment[:8], comment[8:]
    if prefix == b"UNICODE\0":
        # EXIF does not fix the byte order. The zero bytes of Latin letters show it.
        return text.decode("utf-16-be" if text[::2].count(0) >= text[1::2].count(0) else "utf-16-le")
    return (text if b"\0" in prefix else comment).decode()


def embedded_texts(stream: IO[bytes], megapixels: int) -> EmbeddedTexts:
    """A picture's texts, from its chunks or its EXIF, under the names that they have in a PNG."""
    image = inspect(stream, megapixels)
    if image.format == "PNG":
        # Text after the pixels is only seen once they are decoded, which is too slow to do for every picture.
        if re.search(b"tEXt|iTXt|zTXt", stream.read()):
            image.load()
        return {str(name): text for name, text in image.info.items() if isinstance(text, str)}
    exif, texts = image.getexif(), {}
    comment = _user_comment(exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.UserComment, "")).strip("\0")
    # A camera's or a phone's comment is no prompt.
    if SETTINGS_LINE.search(comment) or comment.startswith("{"):
        texts["parameters"] = comment
    if (graph := str(exif.get(ExifTags.Base.Model, ""))).startswith("prompt:"):
        texts["prompt"] = graph.removeprefix("prompt:")
    return texts | {"Description": str(exif.get(ExifTags.Base.ImageDescription, ""))}


def from_parameters(text: str) -> PictureOrigin:
    """Read AUTOMATIC1111's lines: the prompt, perhaps a negative prompt, then the settings.

    sd-parsers cuts a model's name at a comma, and reads nothing where the settings name no sampler.
    """
    prompt = re.split(r"(?m)^(?:Negative prompt:|Steps: \d+,)", text)[0]
    line = SETTINGS_LINE.search(text)
    settings = {name: value.strip().strip('"') for name, value in SETTING.findall(line[0] if line else "")}
    model = settings.get("Model") or settings.get("Model hash")
    return PictureOrigin(tidy(prompt) or None, model, read_seed(settings.get("Seed", "")))


def from_record(record: Mapping[str, Any]) -> PictureOrigin:
    """Read a picture's entry in a JSON file. DiffusionDB shortens the names to "p" and "se"."""
    prompt, model = record.get("prompt", record.get("p")), record.get("model")
    return PictureOrigin(
        prompt=tidy(prompt) or None if isinstance(prompt, str) else None,
        model=model if isinstance(model, str) else None,
        seed=read_seed(str(record.get("seed", record.get("se")))),
    )


def _web_ui(texts: EmbeddedTexts) -> PictureOrigin:
    is_json = re.match(r'\s*\{\s*"', texts["parameters"])
    return PictureOrigin() if is_json else from_parameters(texts["parameters"])


def _swarm(texts: EmbeddedTexts) -> PictureOrigin:
    return from_record(json.loads(texts["parameters"])["sui_image_params"])


def _comfy(texts: EmbeddedTexts) -> PictureOrigin:
    """A graph with several prompts or seeds does not say which is this picture's.

    sd-parsers needs the editor's `workflow` too, which a picture made through the server's API lacks.
    """
    graph = json.loads(texts["prompt"])
    ends = comfy_graph.named_like(graph, "Save") or comfy_graph.named_like(graph, "Sampler")
    nodes = list(comfy_graph.upstream(graph, ends))
    worded = comfy_graph.inputs_named(nodes, comfy_graph.TEXT_INPUTS, "TextEncode")
    prompts = {comfy_graph.text_of(own[title], graph) for own, title in worded} - {""}
    seeds = {
        read_seed(str(own[title])) for own, title in comfy_graph.inputs_named(nodes, comfy_graph.SEED_INPUTS)
    }
    return PictureOrigin(
        prompt=prompts.pop() if len(prompts) == 1 else None,
        model=comfy_graph.model_name(nodes),
        seed=seeds.pop() if len(seeds) == 1 else None,
    )


def _midjourney(texts: EmbeddedTexts) -> PictureOrigin:
    typed, marker, _ = texts["Description"].partition("Job ID:")
    if not marker:
        return PictureOrigin()
    prompt, *flags = (part.strip() for part in re.split(r"(?:^|\s)--(?=[a-z])", typed))
    values = {flag.partition(" ")[0]: flag.partition(" ")[2] for flag in flags}
    version = f"Niji {values['niji']}" if "niji" in values else values.get("v", values.get("version", ""))
    return PictureOrigin(
        tidy(prompt) or None, tidy(f"Midjourney {version}"), read_seed(values.get("seed", ""))
    )


def _by_sd_parsers(texts: EmbeddedTexts) -> PictureOrigin:
    """Read what Fooocus, InvokeAI and NovelAI write."""
    for parser in (FooocusParser, InvokeAIParser, NovelAIParser):
        with suppress(ParserError):
            info = parser().parse(dict(texts))
            model = next((one.name for one in info.models), None)
            if parser is NovelAIParser:
                # Its models differ only in the hash that ends this.
                model = texts["Source"]
            elif "invokeai_metadata" in texts:
                # The library knows the model's name only where InvokeAI 3 put it.
                model = model or json.loads(texts["invokeai_metadata"]).get("model", {}).get("name")
            seed = read_seed(str(info.samplers[0].parameters.get("seed")))
            return PictureOrigin(
                tidy(", ".join(prompt.value for prompt in info.prompts)) or None, model, seed
            )
    return PictureOrigin()


def origin_of(entry: Entry, opener: Opener, megapixels: int) -> PictureOrigin:
    """Read what a picture says of how it was made."""
    texts: EmbeddedTexts = {}
    if not entry.excluded:
        with suppress(*MALFORMED), opener.open(entry) as stream:
            texts = embedded_texts(stream, megapixels)
    origins = []
    for read in (_comfy, _swarm, _midjourney, _by_sd_parsers, _web_ui) if texts else ():
        with suppress(*MALFORMED):
            origins.append(read(texts))
    known = [origin for origin in origins if origin.prompt] or [origin for origin in origins if origin.model]
    return known[0] if known else PictureOrigin()
