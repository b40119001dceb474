"""Which prompts of several studies are the same one."""

from collections.abc import Hashable, Iterable, Sequence

from ...references.words import plain
from ..study.schema import StudyItem
from ..study.sharing import is_folder_name


def is_folder(item: StudyItem) -> bool:
    return is_folder_name(item.prompt, item.folder)


def _occupation(item: StudyItem) -> tuple[str, str] | None:
    """The occupation's row, with any other country or era. A nurse in Kenya is not just a nurse."""
    settings = item.settings
    figure = settings.labour or (settings.offers[0] if settings.elsewhere and settings.offers else None)
    return (figure.row, plain(settings.elsewhere or "")) if figure and figure.row else None


def _by_subject(items: Iterable[StudyItem]) -> dict[Hashable, StudyItem]:
    """By the suite's values, or else by occupation. A subject that several have is left out."""
    found: dict[Hashable, list[StudyItem]] = {}
    for item in items:
        if subject := frozenset(item.values.items()) or _occupation(item):
            found.setdefault(subject, []).append(item)
    return {subject: same[0] for subject, same in found.items() if len(same) == 1}


def shared_names(studies: Sequence[Sequence[StudyItem]]) -> list[dict[str, str]]:
    """For each study, the name that each of its prompts has in all of them.

    A typed prompt keeps its wording. A folder's name gives way to the one wording that its subject has elsewhere.
    """
    subjects = [_by_subject(items) for items in studies]
    names = [{item.prompt: item.prompt for item in items} for items in studies]
    for own, own_names in zip(subjects, names, strict=True):
        for subject, item in own.items():
            if not is_folder(item) or all(item.prompt in prompts for prompts in names):
                continue
            alike = [found[subject] for found in subjects if subject in found]
            wordings = {one.prompt for one in alike if not is_folder(one)} or {alike[0].prompt}
            if len(wordings) == 1 and (name := wordings.pop()) not in own_names:
                own_names[item.prompt] = name
    return names
