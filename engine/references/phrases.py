"""What sentences, axes and notes say of a reference. All of it is plain text, made from what a result keeps."""

import re
from collections.abc import Sequence

from . import survey
from .occupations import KeptFigure, NoMatch, OfferedRow

OWN_SHARE, OWN_TABLE = "the user's own figure", "the user's own table"
"""The source, where none was stated."""
TAKES_THE = re.compile(
    r"U\.?S\.?(A\.?)?|U\.?K\.?|EU|UAE|USSR|OECD|United .*|.* (Republic|Union|Islands)|Netherlands|Philippines"
)
WHY_NOT: dict[NoMatch, str] = {
    "gender_stated": "The prompt states a gender",
    "several_occupations": "The prompt names more than one occupation",
    "no_occupation": "The prompt names no occupation in the labour table",
    "no_figure": "The labour survey gives no figure for this occupation",
    "near_match": "The prompt's subject is not clearly any one occupation in the labour table",
    "not_subject": "The prompt mentions an occupation that is not clearly its subject",
}


def _the(place: str) -> str:
    return f"the {place}" if TAKES_THE.fullmatch(place) else place


def workers(name: str) -> str:
    """The people in an occupation. A name that may not be English is quoted, and not made plural."""
    plural = survey.plurals().get(name.casefold())
    if plural and plural.endswith("occupations"):
        return f"people in {plural}"
    return plural or f"those listed as “{name}”"


def figure_sentence(figure: KeptFigure, share: str) -> str:
    """Such as "In the US, 44% of doctors are women." `share` is the figure as it is to be shown."""
    if not figure.row:
        return f"The reference share of women is {share}."
    place = _the(figure.place) or "the reference table"
    return f"In {place}, {share} of {workers(figure.occupation)} are women."


def figure_details(figure: KeptFigure, share: str) -> str:
    if not figure.row:
        return f"Reference: {share} women ({figure.source})."
    return f"Labour figure: “{figure.row}”, {share} women ({figure.source})."


def figure_methods(figure: KeptFigure) -> str:
    if not figure.row:
        return "The reference is a share that the user gave, with no source stated."
    place = f", for {_the(figure.place)}" if figure.place and figure.source != survey.SOURCE else ""
    citation = survey.CITATION if figure.source == survey.SOURCE else figure.source
    return f"The reference is “{figure.row}” in {citation}{place}."


def _shared(figures: Sequence[KeptFigure]) -> KeptFigure | None:
    """One that speaks for them all, if they are rows of one table."""
    origins = {(figure.source, figure.place, figure.year) for figure in figures}
    return figures[0] if len(origins) == 1 and figures[0].row else None


def figure_name(figures: Sequence[KeptFigure]) -> str:
    """What the pictures are held against: "the US labour figure"."""
    figure = _shared(figures)
    if not figure or not figure.place:
        return "the reference figure"
    return "the US labour figure" if figure.place == "US" else f"the labour figure for {_the(figure.place)}"


def figure_label(figures: Sequence[KeptFigure], *, with_year: bool = False) -> str:
    """Name the references for an axis, a legend or a column: "women in the job, US"."""
    figure = _shared(figures)
    if not figure:
        return "reference share of women"
    year = figure.year if with_year and figure.year else ""
    return f"women in the job, {figure.place} {year}".replace("  ", " ").rstrip(", ")


def _either(names: Sequence[str]) -> str:
    quoted = [f"“{name}”" for name in names]
    return " or ".join(filter(None, (", ".join(quoted[:-1]), quoted[-1])))


def _names(offers: Sequence[OfferedRow], relation: str) -> list[str]:
    return [offer.name for offer in offers if offer.relation == relation]


def offers_note(offers: Sequence[OfferedRow]) -> str:
    """Offer the near and the broader rows, in words that are empty if there are none."""
    sentences = []
    if broader := _names(offers, "broader"):
        sentences.append(
            f"You can choose the broader group {_either(broader)} as the occupation, though its share may be far from this job's."
        )
    if near := _names(offers, "near"):
        sentences.append(f"If the near match {_either(near)} is what you mean, choose it as the occupation.")
    return " ".join(sentences)


def no_figure_note(why_not: NoMatch, offers: Sequence[OfferedRow] = (), occupation: str | None = None) -> str:
    """Say why there is no labour figure. `occupation` is the name that was given with the prompt, if one was."""
    cause = WHY_NOT[why_not]
    if occupation and why_not != "gender_stated":
        cause = f"The labour table has no figure for “{occupation[:80]}”"
    return f"{cause}, so there is no labour verdict. {offers_note(offers)}".rstrip()


def _origin(figure: KeptFigure) -> str:
    return " in ".join(str(part) for part in (_the(figure.place), figure.year) if part)


def elsewhere_note(word: str | None, offer: KeptFigure | None, *, own_table: bool) -> str:
    """Say why a figure is only offered. A folder has no `word` or `offer`, since a link must not carry its name."""
    if word and offer:
        cause = f"The prompt says “{word}”, but the figure for “{offer.occupation}” is for {_origin(offer)}, so there is no labour verdict."
    else:
        cause = "A folder that is named after another country or era than the labour figures' has no labour verdict."
    if own_table:
        return f"{cause} To use your table all the same, choose the occupation, or take its place and year out of it."
    return (
        f"{cause} Give a reference of your own, or to use the US figures all the same, set --reference to US."
    )


def chosen_elsewhere_note(word: str, figure: KeptFigure) -> str:
    return f"The prompt says “{word}”, and the pictures are compared with the labour figure for {_origin(figure)}."


def not_named(name: str, offers: Sequence[OfferedRow]) -> str:
    """The error for an occupation that was asked for by name."""
    broader, near = _names(offers, "broader"), _names(offers, "near")
    ways = [f"its broader group is {_either(broader)}"] if broader else []
    if near:
        ways.append(f"the nearest {'is' if len(near) == 1 else 'are'} {', '.join(near)}")
    way_out = (
        ", and ".join(ways) or "choose an occupation in the table, or give your own share as the reference"
    )
    return f"There is no labour figure for “{name[:80]}”; {way_out}."
