"""Checking the very labeller that audits use, filter included, for one attribute."""

import re
from collections.abc import Sequence

from ...attributes import ATTRIBUTES, age, presentation
from ...attributes.base import Attribute
from ...core.phrases import count
from ...core.pictures import PictureId
from ...core.result import Collector, Job
from ...core.schema import Note, State
from ...errors import DepictedError
from ...inputs import labels
from ...inputs.sets import Entry
from ...labelling.labeller import Labeller, LabellingPlan
from ...labelling.reader import need_reader
from ...labelling.request import Labelling
from ...models import faces
from ...models.readings import ImageReading, PictureReading
from ...models.runner import Runner
from ...models.tasks import Files
from ...shared import copies, sources
from .known_labels import MatchedRows
from .quantities import OLDEST, amount
from .request import Check
from .schema import CheckItem, CheckResult, CheckSettings
from .summary import SCHEMA
from .words import quoted


def built_in() -> list[str]:
    return [one.name for one in ATTRIBUTES if one is presentation.ATTRIBUTE or not one.has_own_fields]


def _plan(request: Check, runner: Runner) -> tuple[LabellingPlan, Attribute]:
    if sum(map(bool, (request.attribute, request.has, request.axis))) > 1:
        raise DepictedError("A check tests one reading; give only one of --attribute, --has and --axis.")
    if request.template or request.linear_probe or request.other_encoder or request.top_k > 1:
        raise DepictedError(
            "The audits' labeller has its own prompts and one encoder; leave out the template, the vote, the linear probe and the second encoder."
        )
    name = re.sub(r"[ -]", "_", (request.attribute or "").strip().casefold())
    if name and name not in built_in():
        raise DepictedError(f"There is no attribute “{name[:60]}”; choose from {', '.join(built_in())}.")
    reading = request.model_dump(
        include={"encoder", "reader", "whole_picture", "has", "axis", "keep_unclear"}
    )
    plan = LabellingPlan(Labelling.of(**reading), runner, only=[name])
    if name and name != presentation.ATTRIBUTE.name:
        need_reader(plan.choice, f"“{name}”")
        faces.need(f"“{name}”")
    return plan, next(one for one in plan.attributes if one.name == name or one.asked)


def _age_bands(label: str) -> set[str]:
    """The bands that an age, or a range such as 20-29 or 70+, lies in."""
    found = re.fullmatch(r"(\d+(?:\.\d+)?)(?:-(\d+)|(\+))?", labels.meaning(label))
    if not found or float(found[1]) > OLDEST:
        return set()
    return {age.band_of(float(found[1])), age.band_of(OLDEST if found[3] else float(found[2] or found[1]))}


def _as_categories(truths: set[str], attribute: Attribute, column: str) -> dict[str, set[str]]:
    """The categories that each known label may mean."""
    spelt = {labels.meaning(category): category for category in attribute.categories}
    # Small numbers alone are codes of bands, and not years.
    are_years = attribute is age.ATTRIBUTE and any(_age_bands(truth) - {"child"} for truth in truths)
    found = {truth: _age_bands(truth) if are_years else set() for truth in truths}
    for truth in truths:
        if category := spelt.get(labels.meaning(truth)):
            found[truth] = {category}
    if unknown := sorted(truth for truth in truths if not found[truth]):
        raise DepictedError(
            f"“{column}” holds {quoted(unknown)}, and this reading gives {', '.join(attribute.categories)}; say with --code which is which, such as “{unknown[0][:60]}={attribute.categories[0]}”, or “{unknown[0][:60]}=NA” to leave it out."
        )
    return found


def _answered(
    row: CheckItem, entry: Entry, reading: ImageReading, labeller: Labeller, attribute: Attribute
) -> CheckItem:
    read = labeller.item(entry, reading)
    answer = read.band if attribute.has_own_fields else read.attributes.get(attribute.name)
    if attribute.asked and isinstance(reading, PictureReading):
        # An audit withholds this answer until the question is taught. Here the known labels measure it.
        answer = attribute.read(labeller.seen(reading)).category
    known = {field: getattr(read, field) for field in ("excluded", "detail", "grid", "blank", "digest")}
    if read.excluded or not answer:
        why = "a drawing" if read.drawing else "no clear face"
        return row.changed(**known | ({} if read.excluded else {"excluded": "unclear", "detail": why}))
    return row.changed(**known, predicted=answer, years=read.years)


def against_audits(request: Check, settings: CheckSettings, pictured: MatchedRows, runner: Runner) -> Job:
    plan, attribute = _plan(request, runner)
    meant = _as_categories({item.truth for item in pictured.items}, attribute, request.truth)
    years = {truth: amount(truth, "years") for truth in meant} if attribute is age.ATTRIBUTE else {}
    if None in years.values():
        years = {}
    rows = [
        (item.changed(truth=min(meant[item.truth]), known_years=years.get(item.truth)), entry)
        for item, entry in zip(pictured.items, pictured.entries, strict=True)
        if len(meant[item.truth]) == 1
    ]
    notices: Sequence[Note] = settings.notices
    if astride := sorted(truth for truth in meant if len(meant[truth]) > 1):
        text = f"Left out {count(len(pictured.items) - len(rows), 'row')} whose ages span two of our bands ({quoted(astride)})."
        notices = (*notices, Note(code="ages_astride", text=text))
    if not rows:
        raise DepictedError("Every range of ages spans two of our bands; give ages in years.")
    answering = plan.scorers if attribute is presentation.ATTRIBUTE else plan.measure.encoders[-1:]
    settings = settings.changed(
        encoders=(plan.encoder,),
        reader=plan.reader.info if plan.reader else None,
        no_reader=not plan.reader,
        whole_picture=plan.whole_picture,
        methods=(
            f"{' and '.join(model.name for model in answering)}, {'untaught' if attribute.asked else 'as in audits'}",
        ),
        attribute=attribute.name,
        asked=attribute.asked,
        categories=attribute.categories,
        keep_unclear=request.keep_unclear,
        both_models=plan.both_models,
        face_finder=plan.finder.info if plan.finder else None,
        notices=notices,
    )
    prints: list[copies.Likeness | None] = []

    def result(items: list[CheckItem], state: State) -> CheckResult:
        items = copies.counted_once(items, lambda item: item.truth)
        marked = items if state == "live" else copies.mark_lookalikes(items, prints)
        return SCHEMA.build(settings.changed(state=state), marked)

    collector = Collector(len(rows), result)
    files = Files(tuple(entry for _, entry in rows), plan.measure)
    with runner.read([*plan.tasks, files]) as readings:
        labeller = plan.labeller(readings)
        for (row, entry), reading in zip(rows, readings.stream(files), strict=True):
            prints.append(copies.likeness_of(entry, reading))
            pictures = sources.thumbnails({PictureId(len(collector.items)): reading})
            yield collector.add(_answered(row, entry, reading, labeller, attribute), pictures)
