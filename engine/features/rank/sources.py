"""The results that are joined: each as a study, and where its pictures are."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from ...core.blocks import View
from ...core.feature import Opened
from ...core.phrases import short
from ...core.pictures import MAX_THUMBNAILS, PictureId, Thumbnails
from ...errors import DepictedError
from ...labelling import average_faces
from ...labelling.schema import PLAIN, SpectrumResult
from ...labelling.summary import SCHEMA as SPECTRUM
from ...labelling.table import Group, picture_rows_of, spectrum_groups
from ..spectrum.captions import captions
from ..study import evidence
from ..study.schema import StudyItem, StudyResult, StudySettings, prompt_items
from ..study.summary import SCHEMA as STUDY

NO_PROMPT = "all the pictures"
MAX_JOINED_THUMBNAILS = 2 * MAX_THUMBNAILS


def _as_study(result: SpectrumResult, groups: Sequence[Group]) -> StudyResult:
    """Make each of an audit's or a labelled set's groups a prompt. A fix's are two conditions."""
    settings = result.settings

    def item(group: Group) -> StudyItem:
        prompt = group.prompt or NO_PROMPT
        return StudyItem.model_validate(
            {
                "prompt": prompt,
                "folder": "" if settings.generation else prompt,
                "condition": group.condition,
                "subject": prompt,
                "settings": group.settings.changed(fix=None) if group.condition == PLAIN else group.settings,
                "pictures": [dict(picture) | {"condition": None} for picture in group.pictures.values()],
            }
        )

    whole = StudySettings(
        **settings.model_dump(include={"version", "state", "from_link", "credit", "encoder"}),
        name="pictures",
        baseline=PLAIN if settings.fix else None,
    )
    return STUDY.build(whole, list(map(item, groups)))


@dataclass(frozen=True, eq=False)
class Source:
    opened: Opened
    study: StudyResult
    places: Mapping[int, Sequence[PictureId]]
    """By the `id` of each of the study's items, what the opened result calls its pictures."""

    @classmethod
    def of(cls, opened: Opened, number: int) -> Self:
        result = opened.result
        which = f"“{short(opened.title)}”" if opened.title else f"Result {number}"
        if result.schema is SPECTRUM and result.items:
            if not result.settings.gendered:
                raise DepictedError(
                    f"{which} was read between poles of your own; read it again without them."
                )
            groups = spectrum_groups(result.settings, result.items)
            study = _as_study(result, groups)
            places = [list(map(PictureId, group.pictures)) for group in groups]
        elif result.schema is STUDY and (items := prompt_items(result.items)):
            study = result
            places = [
                [PictureId(at, prompt) for at in range(len(one.pictures))] for prompt, one in enumerate(items)
            ]
        else:
            raise DepictedError(
                f"{which} is not a study of prompts; give a result of “suite”, “audit” or “label”."
            )
        return cls(opened, study, dict(zip(map(id, prompt_items(study.items)), places, strict=True)))


def _first_pictures(groups: Sequence[Group]) -> list[range]:
    return evidence.first_pictures([len(group.pictures) for group in groups], MAX_JOINED_THUMBNAILS)


def with_captions(view: View, groups: Sequence[Group]) -> View:
    """Caption the pictures that a joined result keeps."""
    firsts = [PictureId(at, number) for number, own in enumerate(_first_pictures(groups)) for at in own]
    view.captions = captions(groups, [*firsts, *(one for face in view.faces for one in face.typical)])
    view.keeps_all = len(firsts) == sum(len(group.pictures) for group in groups)
    return view


def joined_pictures(
    groups: Sequence[Group], models: Mapping[str, tuple[Source, Sequence[StudyItem]]]
) -> Thumbnails:
    """Copy the thumbnails of joined groups from their sources, and make their average faces.

    `models` has each model's source, and the items of it that became its groups.
    """
    firsts = _first_pictures(groups)
    found: dict[PictureId, bytes] = {}
    for source in dict.fromkeys(source for source, _ in models.values()):
        kept = source.opened.pictures()
        for name, (_, items) in ((name, own) for name, own in models.items() if own[0] is source):
            own = [group for group in groups if group.model == name]
            was = {
                PictureId(index, group.number): place
                for group, item in zip(own, items, strict=True)
                for index, place in enumerate(source.places[id(item)])
            }
            rows = picture_rows_of(own)
            faces = [*average_faces.of_models(rows), *average_faces.of_prompts(rows)]
            for face in faces:
                found[face.id] = average_faces.average([was[one] for one in face.pictures], kept) or b""
            shown = [one for one in was if one.index in firsts[one.prompt or 0]]
            for picture in (*shown, *(one for face in faces for one in face.typical)):
                found[picture] = kept.get(was[picture], b"")
                found[picture.face] = kept.get(was[picture].face, b"")
    return {picture: data for picture, data in found.items() if data}
