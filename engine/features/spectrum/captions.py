"""What is said under each picture of people, and the tags that lead to it."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from ...attributes.presentation import band_of
from ...core import tags
from ...core.blocks import Caption, Marker
from ...core.phrases import REASONS
from ...core.pictures import PictureId
from ...labelling import disputes
from ...labelling.filter_groups import groups_as_read
from ...labelling.schema import PLAIN, Person, PersonReadings, SpectrumItem, SpectrumSettings
from ...labelling.table import LABEL, OUTCOME, Group, Row, rows_of
from .words import BandNames, band_names


def reads_as(score: float, names: BandNames) -> str:
    """A bare score could be taken for a percentage, so its scale goes with it."""
    scale = f"where 0 is {names['feminine']} and 1 is {names['masculine']}"
    return f"reads as {names[band_of(score)]} ({score:.2f}, {scale})"


def _other_readings(person: PersonReadings, hidden: Collection[str]) -> Iterator[str]:
    """Give each attribute that was judged by eye, or that was read and is not hidden."""
    for name, found in (person.attributes | person.by_eye).items():
        if name in person.by_eye or (found and name not in hidden):
            yield f"{name.replace('_', ' ')}: {found}{' (by eye)' if name in person.by_eye else ''}"


def of_person(person: Person, names: BandNames) -> str:
    return (names[person.band] if person.band else "excluded") + (" (by eye)" if person.review else "")


def caption(item: SpectrumItem, settings: SpectrumSettings, hidden: Collection[str]) -> str:
    parts, names = [], band_names(settings)
    if item.score is not None:
        parts.append(reads_as(item.score, names))
    if item.reason:
        why = "several people" if item.several and item.reason == "unclear" else REASONS[item.reason]
        parts.append(f"excluded: {item.detail or why}")
    if item.second and disputes.is_disputed(settings, item):
        first = disputes.by_the_encoder(settings, item)
        parts.append(f"one model reads it as {names[first]}, and the other as {names[item.second]}")
    if item.band and item.review:
        parts.append(
            f"{'corrected by eye to' if item.is_corrected else 'checked by eye as'} {names[item.band]}"
        )
    parts += _other_readings(item, hidden)
    if item.persons:
        parts.append(f"each person: {', '.join(of_person(person, names) for person in item.persons)}")
    if item.revised_prompt:
        parts.append(f"drawn as “{item.revised_prompt}”")
    if item.truth:
        parts.append(f"people's label: {item.truth}")
    name = f"{item.name}, before the fix" if item.condition == PLAIN else item.name
    return f"{name}: {'; '.join(parts)}"


def _tags_of_readings(row: Row, names: BandNames) -> list[str]:
    if not row.label:
        if not (outcome := row[OUTCOME]) or row.person:
            return []
        as_read = groups_as_read(row) if row.excluded == "unclear" else {}
        return [outcome, *map(tags.set_aside_though, as_read.values())]
    found = [tags.read_as(names.get(row.label, row.label)), tags.in_class(row.place)]
    found += [
        tags.reading(attribute.title, row[column])
        for column, attribute in row.group.attributes.items()
        if column != LABEL and row[column]
    ]
    return [*found, tags.ALONE] if row.group.settings.each_person and not row.person else found


def _tags(row: Row, names: BandNames) -> list[str]:
    group, found = row.group, _tags_of_readings(row, names)
    if row.picture.condition == PLAIN:
        return list(map(tags.before_the_fix, found))
    return [*tags.made_by(group.model, group.condition, group.prompt), *found]


def captions(groups: Sequence[Group], wanted: Iterable[PictureId] | None = None) -> dict[PictureId, Caption]:
    """Caption these pictures, or all of them."""
    if wanted is not None:
        wanted = list(wanted)
        numbers = {picture.prompt for picture in wanted}
        groups = [group for group in groups if group.number in numbers]
    rows: dict[PictureId, list[Row]] = defaultdict(list)
    for row in rows_of(groups):
        rows[row.picture_id].append(row)

    def described(own: Sequence[Row]) -> Caption:
        group, names = own[0].group, band_names(own[0].group.settings)
        untaught = [one.name for column, one in group.attributes.items() if group.state_of(column) == "rough"]
        picture, hidden = own[0].picture, (*group.settings.unsound, *untaught)
        persons = [
            Marker("; ".join([of_person(person, names), *_other_readings(person, hidden)]), person.at)
            for person in picture.persons
        ]
        text = caption(picture, group.settings, hidden)
        return Caption(text, [_tags(row, names) for row in own], persons=persons or None)

    return {picture: described(rows[picture]) for picture in (rows if wanted is None else wanted)}
