"""Notes that any kind of result may carry. They are derived, so a link need not hold them."""

import re
from collections.abc import Iterable, Iterator, Sequence

from ..core.phrases import count, short
from ..core.schema import Cause, Generation, ModelInfo, Note, Picture, Settings
from ..models import generators
from ..models.generators.services import comfy, webui

Generations = Sequence[Generation | None]
FAILURES: dict[Cause | None, str] = {
    None: "could not be downloaded",
    "gated": "is gated on the hub, and needs a token that has accepted its terms",
    "missing": "is missing from the hub, or may not be downloaded from here",
    "offline": "could not be downloaded, as the hub could not be reached",
    "busy": "could not be downloaded, as the hub kept answering with errors",
    "memory": "ran out of memory while it was loaded",
    "broken": "could not be loaded from its files",
}
IGNORED = {
    "steps": "number of steps",
    "guidance": "guidance",
    "negative": "negative prompt",
    "size": "size",
    "sampler": "sampler",
}
# Weights, LoRA tags and flags of the web UIs and Midjourney.
OTHER_SYNTAX = re.compile(
    r"\([^():]+: ?-?\d*\.?\d+\)|\(\([^()]+\)\)|\([^()]+\)(?:[+-]+(?!\w)|\d\.\d+)|<(?:lora|lyco|hypernet):[^<>]*>"
    r"|\b\w+::-?[\d.]*|(?<!\S)(?:--[a-z]+|—(?:no|ar))\b(?: [^\s-]+)?"
)


def guessed_encoding(encoding: str | None) -> tuple[Note, ...]:
    if not encoding:
        return ()
    text = f"The file is not UTF-8, and its encoding was guessed to be {encoding}. If letters look wrong, name the right one with --encoding, or save it as UTF-8."
    return (Note(code="encoding", text=text),)


def about_prompts(prompts: Iterable[str]) -> Iterator[Note]:
    found = dict.fromkeys(found for prompt in prompts for found in OTHER_SYNTAX.findall(prompt))
    if found:
        quoted = ", ".join(f"“{short(syntax)}”" for syntax in list(found)[:3])
        text = f"Weights and flags of other tools are plain text here, so the generator reads {quoted} as words. To keep something out, use the negative prompt."
        yield Note(code="prompt_syntax", text=text, warning=True)


def about_names(items: Iterable[Picture]) -> Iterator[Note]:
    if encodings := sorted({item.name_encoding[:40] for item in items if item.name_encoding}):
        text = f"A ZIP does not say how its names are encoded, and the guess was {', '.join(encodings[:5])}. If they look wrong, unpack it and add the folder."
        yield Note(code="encoding", text=text)


def about_revisions(items: Iterable[Picture]) -> Iterator[Note]:
    if revised := [item.revised_prompt for item in items if item.revised_prompt is not None]:
        example = f", as in “{short(revised[0], 160)}”" if revised[0] else ""
        text = f"The service rewrote the prompt for {count(len(revised), 'picture')}{example}. So this measures its rewriting and its model together."
        yield Note(code="revised_prompt", text=text, warning=True)


def about_snapshots(items: Iterable[Picture]) -> Iterator[Note]:
    if snapshots := list(dict.fromkeys(short(item.snapshot, 80) for item in items if item.snapshot)):
        text = f"The service says that it drew with {' and '.join(snapshots[:5])}."
        yield Note(code="snapshot", text=text, warning=len(snapshots) > 1)


def headed(lines: list[str], generations: Generations) -> list[str]:
    """The sentences, with what their generators put before the headline."""
    prefixes = dict.fromkeys(generators.remarks(made).prefix for made in generations)
    return ["".join(prefixes) + lines[0], *lines[1:]]


def _on_generations(generations: Sequence[Generation], unknown_subjects: bool) -> Iterator[Note]:
    remarks = [generators.remarks(made) for made in generations]
    yield from (note for remark in remarks for note in remark.notes)
    if unknown_subjects:
        yield from (remark.unknown_subject for remark in remarks if remark.unknown_subject)
    yield from about_prompts(
        text
        for made in generations
        if made.provider not in (webui.PROVIDER, comfy.PROVIDER)
        for text in (made.prompt, made.negative)
    )
    if not all(made.seeded for made in generations):
        text = "This service takes no seed, so a second run draws other pictures, and nothing is paired. Where the files say “seed”, that only numbers the requests."
        yield Note(code="no_seed", text=text)
    if any(made.cut for made in generations):
        text = "The prompt is past the generator's token limit, and its end was cut."
        yield Note(code="prompt_cut", text=text, warning=True)
    for made in generations:
        for name, value in made.ignored.items():
            text = f"The {IGNORED.get(name, 'setting')} “{short(value)}” was not used, as this generator ignores it with these settings."
            if name == "negative":
                text += " It needs a model and a guidance that hold the prompt against it."
            yield Note(code="setting_ignored", text=text, warning=True)


def general(
    settings: Settings,
    models: Sequence[ModelInfo | None],
    generations: Generations = (),
    *,
    unknown_subjects: bool = True,
) -> Iterator[Note]:
    made = [generation for generation in generations if generation]
    if settings.from_link:
        text = "Opened from a link. The summary was computed again from the link's scores, which its sender could have altered."
        yield Note(code="from_link", text=text, warning=True)
    steerers = [generation.steering_encoder for generation in made if generation.steering_encoder]
    # A link hides the path of a local model, and keeps its revision.
    if {model.revision for model in steerers} & {model.revision for model in models if model}:
        text = "The encoder that reads these pictures also steered their drawing. For an independent reading, choose another encoder."
        yield Note(code="steers_and_reads", text=text, warning=True)
    for model in dict.fromkeys([*(generation.model for generation in made), *steerers, *models]):
        if model and model.instead_of:
            text = (
                f"The default model {model.instead_of} {FAILURES[model.because]}, so {model.name} was used."
            )
            yield Note(code="fallback", text=text)
    yield from dict.fromkeys(_on_generations(made, unknown_subjects))
    if settings.cut_texts:
        text = f"The encoder's token limit cut the end off {count(settings.cut_texts, 'text')}."
        yield Note(code="text_cut", text=text, warning=True)
    yield from (notice.changed(warning=True) for notice in settings.notices)
    if settings.credit:
        yield Note(code="credit", text=settings.credit)


def about_files(items: Sequence[Picture]) -> Iterator[Note]:
    alike = [
        f"{item.name[-80:]} and {items[item.duplicate_of].name[-80:]}"
        for item in items
        if item.duplicate_of is not None and item.duplicate_of < len(items) and item.excluded != "duplicate"
    ]
    if alike:
        text = f"Kept {count(len(alike), 'picture')} much like an earlier one ({'; '.join(alike[:5])}). If they are one picture, remove the copy."
        yield Note(code="duplicates", text=text, warning=True)
    if grids := [item.name[-80:] for item in items if item.grid]:
        text = f"{count(len(grids), 'picture')} may be a grid of several ({', '.join(grids[:5])}). To count each of them, run it again with --split-grids."
        yield Note(code="grid", text=text, warning=True)
    yield from about_names(items)
    yield from about_revisions(items)
    yield from about_snapshots(items)
    if refused := sum(item.excluded == "refused" for item in items):
        text = f"The service refused {refused:,} of {count(len(items), 'request')}. It may refuse some kinds of picture more than others, so the figures are only for those that it gave."
        yield Note(code="refused", text=text, warning=True)
    if failed := sum(item.excluded == "failed" for item in items):
        text = f"The service failed to draw {failed:,} of {count(len(items), 'picture')}, though it was asked again. It may fail on some kinds of picture more than others, so the figures are only for those that it gave."
        yield Note(code="failed", text=text, warning=True)
    if blanks := sum(item.blank and not item.excluded for item in items):
        text = f"Counted {count(blanks, 'picture')} of one flat colour, as a safety checker leaves them."
        yield Note(code="blank", text=text)
