"""Which reference figure a spectrum is held against."""

from collections.abc import Iterable, Mapping

from ..attributes.presentation import FEMININE, MASCULINE
from ..core.phrases import percent
from ..errors import DepictedError
from ..references import Ages, Occupation, Reference, us_labour
from ..references.words import plain
from ..settings import Limits
from .request import Labelling
from .schema import Labour, Offered, SpectrumSettings

ONLY_GENDERED = "Labour figures apply only to the feminine and masculine poles; use those poles."


def reference_of(request: Labelling, limits: Limits) -> Reference:
    given = request.reference
    # The page spells the usual poles out.
    is_usual = (request.a, request.b) == (FEMININE.texts, MASCULINE.texts)
    if given is not None and request.has_own_poles and not is_usual:
        raise DepictedError(ONLY_GENDERED)
    return request.load_reference(limits)


def is_own_table(reference: Reference) -> bool:
    return reference.by_name is not us_labour().by_name and reference.share is None


def chosen(occupation: str | None, reference: Reference) -> Labour | None:
    """The figure that needs no prompt: that of a named occupation, or a bare share."""
    if occupation is None:
        return None if reference.share is None else Labour.of(reference.named(""), reference)
    if occupation.strip().casefold() in ("", "none"):
        return None
    return Labour.of(reference.named(occupation), reference)


def for_prompt(
    settings: SpectrumSettings, reference: Reference, prompt: str, occupation: str | None
) -> SpectrumSettings:
    match = reference.figure_for(prompt, occupation)
    return settings.changed(
        labour=Labour.of(match.occupation, reference),
        no_labour=match.why_not,
        named_occupation=None if match.occupation else occupation,
        elsewhere=match.elsewhere,
        offers=tuple(
            Offered(**dict(figure), relation=offer.relation)
            for offer in match.offers
            if (figure := chosen(offer.name, reference))
        ),
    )


def for_folders(settings: SpectrumSettings, reference: Reference, folders: Iterable[str]) -> SpectrumSettings:
    """A bare share is the whole set's, and so every folder's already."""
    names = dict.fromkeys(folders) if reference.share is None else {}
    matches = {folder: reference.match(folder.rpartition("/")[2]) for folder in names}
    figures = {
        folder: figure
        for folder, match in matches.items()
        if (figure := Labour.of(match.occupation, reference))
    }
    fitting = {
        folder: figure
        for folder, figure in figures.items()
        if reference.applies_everywhere or not reference.is_elsewhere(folder)
    }
    return settings.changed(group_labour=fitting, no_labour=None if fitting == figures else "elsewhere")


def kept_table(*spectra: SpectrumSettings, also_called: Mapping[str, Labour] | None = None) -> Reference:
    """What a result keeps of the user's table: the rows in use, and those on offer.

    A study has a spectrum for each prompt. A row's other names are not kept, so `also_called` may give some.
    """
    figures = [one for settings in spectra for one in (settings.labour, *settings.offers) if one]
    named = {one.occupation: one for one in figures} | dict(also_called or {})
    rows = {
        plain(name): Occupation(one.occupation, one.occupation, one.row, one.women, working=one.working)
        for name, one in named.items()
    }
    place, year, source = (
        (figures[0].place, figures[0].year, figures[0].source) if figures else ("", None, "")
    )
    return Reference(place, year, source, rows, file_options=spectra[0].file_options)


def ages_of(figure: Labour | None) -> Ages | None:
    """Find the ages of an occupation's workers. Only the US survey has them."""
    survey = us_labour()
    job = survey.by_name.get(plain(figure.row)) if figure and figure.source == survey.source else None
    return job.ages if job else None


def ages_in_words(ages: Ages) -> str:
    return ", ".join(f"{percent(share)} {band}" for band, share in ages.shares.items())
