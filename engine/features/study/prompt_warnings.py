"""Each prompt's warnings, carried up to its study, and from there to a comparison of studies."""

from collections.abc import Iterable, Iterator, Sequence

from ...core import marks
from ...core.phrases import count, short
from ...core.schema import Note
from ...errors import DepictedError
from ...models import faces, generators
from ...references.phrases import WHY_NOT
from .schema import StudyItem, StudyResult, by_model

MAX_NAMED = 3
BESIDE_THE_SHARE = ("questions", "each_person")
"""The settings of reading that leave a feminine share as it is."""
CONCERNS = {
    "every picture was set aside": ("all_excluded",),
    "pictures set aside could change the answer": ("could_overturn", "gate_moves_share"),
    "some people were not counted": ("groups", "people_missed"),
    "labels were corrected by eye": ("reviewed", "reviewed_attributes", "reviewed_people", "reviewed_before"),
    "a check by eye is unfinished": ("unfinished_sheet",),
    "less was read than usual": ("no_reader", "face_finder"),
    "two models read the pictures differently": ("second_opinion",),
    "there is no figure to compare with": (*WHY_NOT, "elsewhere", "reference_unused"),
    "the reference may not fit": ("elsewhere_chosen", "reference_read"),
    "a text was not used as written": ("prompt_syntax", "prompt_cut", "text_cut", "revised_prompt"),
    "a setting may not suit the generator": ("setting_ignored", "distilled"),
    "the generator does not know the subject": ("unknown_subject",),
    "the service refused some pictures": ("refused",),
    "the service failed to draw some pictures": ("failed",),
    "the service changed its model": ("snapshot",),
    "one model both steered and read": ("steers_and_reads",),
    "some pictures are much alike": ("duplicates",),
    "some pictures may be grids": ("grid",),
    "it came in a link": ("from_link",),
    "it was stopped early": ("stopped",),
    "balancing rules steered its pictures": ("balanced",),
}
"""What warnings are about, with their codes, for places that have no room for their sentences."""


def in_a_few_words(codes: Iterable[str]) -> str:
    about = {code: words for words, own in CONCERNS.items() for code in own}
    return "; ".join(dict.fromkeys(about.get(code, "another warning") for code in codes))


def warnings_of(item: StudyItem) -> list[Note]:
    """A prompt with no picture left drops out of the figures, which in a study is a warning too."""
    notes = [note for note in item.notes if note.warning or note.code == "all_excluded"]
    # The correction for the number of prompts may have left no verdict to overturn.
    return [note for note in notes if note.code != "could_overturn" or item.summary.verdict != "unclear"]


def _listed(names: Sequence[str]) -> str:
    shown = ", ".join(names[:MAX_NAMED])
    return f"{shown} and {len(names) - MAX_NAMED} more" if len(names) > MAX_NAMED else shown


def _names(prompts: Sequence[StudyItem]) -> list[str]:
    has_models = len(by_model(prompts)) > 1
    return [
        f"“{short(item.subject or item.prompt, 50)}”"
        + (f" by {short(item.model)}" if has_models and item.model else "")
        + (f" under “{short(item.condition)}”" if item.condition else "")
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
        needs_names = 0 < len(names) < len(prompts) and note.code != "refused"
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


def warning_codes(study: StudyResult, prompts: Sequence[StudyItem]) -> tuple[str, ...]:
    codes = [note.code for item in prompts for note in warnings_of(item)]
    codes += ["from_link"] if study.settings.from_link else []
    codes += ["stopped"] if study.settings.state != "done" else []
    codes += ["balanced"] if any(item.settings.fix for item in prompts) else []
    return tuple(dict.fromkeys(codes))


def generators_remarks(prompts: Sequence[StudyItem]) -> tuple[str, ...]:
    return tuple(note.text for note in generators.remarks(prompts[0].settings.generation).notes)


def refuse_unlike_readings(studies: Sequence[Sequence[StudyItem]]) -> None:
    """A difference between studies that were not read alike may be the readings' own."""
    first, *others = (prompts[0].settings for prompts in studies)
    if any(other.reading_method != first.reading_method for other in others):
        raise DepictedError(
            "One of these studies was read by another method, so they cannot be compared; run the older one again in its folder, which draws no new pictures."
        )
    found = {title for other in others for title in marks.differences(first, other, "reading", "counting")}
    if all(one.face_finder and one.face_finder.name == faces.NAME for one in (first, *others)):
        # YuNet comes as a package or as a file, whichever the machine has.
        found.discard("face finder")
    if not (differences := found.difference(BESIDE_THE_SHARE)):
        return
    if "encoder" in differences:
        raise DepictedError(
            "Different encoders read these studies, so they cannot be compared; run one's suite again in a new folder with the other's encoder, and give its pictures as --images so that none is drawn again."
        )
    named = ", ".join(sorted(differences)).replace("_", " ")
    raise DepictedError(
        f"These studies were not read in the same way ({named}), so they cannot be compared; run each again in its folder with the same settings of reading, which draws no new pictures."
    )


def about_studies(studies: Iterable[tuple[str, Sequence[str], Sequence[str]]]) -> Iterator[Note]:
    """Pass on each study's warnings and its generator's remarks, under its name."""
    named = [(short(name), codes, remarks) for name, codes, remarks in studies]
    alike: dict[str, list[str]] = {}
    for name, codes, _ in named:
        if codes:
            alike.setdefault(in_a_few_words(codes), []).append(name)
    if warned := [f"{', '.join(names)} ({words})" for words, names in alike.items()]:
        text = f"See the warnings in the studies of {'; '.join(warned)}."
        yield Note(code="study_warnings", text=text[:4000], warning=True)
    for remark in dict.fromkeys(remark for _, _, remarks in named for remark in remarks):
        whose = ", ".join(name for name, _, remarks in named if remark in remarks)
        yield Note(code="generator", text=f"For {whose}: {remark}"[:4000], warning=True)


def about_folders_by_subject(folders: int) -> Iterator[Note]:
    if folders:
        text = f"Paired {count(folders, 'folder')} by subject alone, since a folder's name does not give its prompt's wording."
        yield Note(code="paired_by_subject", text=text)
