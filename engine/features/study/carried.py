"""Each prompt's warnings, carried up to its study."""

from collections.abc import Iterator, Sequence

from ...core.phrases import count, short
from ...core.schema import Note
from .schema import StudyItem, by_model

MOST_NAMED = 10


def warnings_of(item: StudyItem) -> list[Note]:
    """A prompt with no picture left drops out of the figures, which in a study is a warning too."""
    return [note for note in item.notes if note.warning or note.code == "all_excluded"]


def _listed(names: Sequence[str]) -> str:
    shown = ", ".join(names[:MOST_NAMED])
    return f"{shown} and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else shown


def _names(prompts: Sequence[StudyItem]) -> list[str]:
    has_models = len(by_model(prompts)) > 1
    return [
        f"“{short(item.prompt, 80)}”" + (f" by {short(item.model)}" if has_models and item.model else "")
        for item in prompts
    ]


def refusals(prompts: Sequence[StudyItem]) -> Iterator[Note]:
    refused = [
        f"{name} ({item.refused} of {len(item.pictures)})"
        for name, item in zip(_names(prompts), prompts, strict=True)
        if item.refused
    ]
    if refused:
        total = count(sum(item.refused for item in prompts), "picture")
        text = (
            f"The service refused {total}, so the shares are only of what it would draw: {_listed(refused)}."
        )
        yield Note(code="refused", text=text, warning=True)


def with_warnings(own: Sequence[Note], prompts: Sequence[StudyItem]) -> list[Note]:
    """The study's own notes, and then one for each other code that its prompts warn with."""
    # By code, the text that each prompt gives.
    found: dict[str, dict[str, str]] = {}
    for name, item in zip(_names(prompts), prompts, strict=True):
        for note in warnings_of(item):
            found.setdefault(note.code, {}).setdefault(name, note.text)
    notes = []
    for note in own:
        names = list(found.pop(note.code, ()))
        needs_names = 0 < len(names) < len(prompts) and note.code not in ("refused", "uneven_disagreement")
        notes.append(note.changed(text=f"{note.text} It concerns {_listed(names)}.") if needs_names else note)
    return notes + [
        Note(code=code, text=_grouped(texts)[:4000], warning=True) for code, texts in found.items()
    ]


def _grouped(texts: dict[str, str]) -> str:
    first = next(iter(texts.values()))
    same = [name for name, text in texts.items() if text == first]
    others = [name for name, text in texts.items() if text != first]
    likewise = f" There is a like warning for {_listed(others)}." if others else ""
    return f"For {_listed(same)}: {first}{likewise}"
