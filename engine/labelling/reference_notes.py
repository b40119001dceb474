"""What a reader should know about the figure that a spectrum is held against."""

from collections.abc import Iterator

from ..core.phrases import percent
from ..core.schema import Note
from ..references import OfferedRow
from ..references import phrases as say
from .schema import SpectrumSettings, SpectrumSummary
from .verdicts import knows_subject


def about_elsewhere(settings: SpectrumSettings) -> Iterator[Note]:
    """On a prompt or a folder of another country or era: that its figure is only offered, or was chosen."""
    if settings.labour and settings.elsewhere:
        text = say.chosen_elsewhere_note(settings.elsewhere, settings.labour)
        yield Note(code="elsewhere_chosen", text=text, warning=True)
    elif settings.no_labour == "elsewhere":
        offer = next(iter(settings.offers), None)
        text = say.elsewhere_note(settings.elsewhere, offer, own_table=settings.own_table)
        yield Note(code="elsewhere", text=text, warning=True)


def about_reference(settings: SpectrumSettings, summary: SpectrumSummary) -> Iterator[Note]:
    if not knows_subject(settings):
        return
    if (figure := settings.labour or next(iter(settings.group_labour.values()), None)) and figure.working:
        text = f"{figure.working} for “{figure.row}”, which was read as {percent(figure.women, 1)} women."
        yield Note(code="reference_read", text=text, warning=True)
    if settings.elsewhere or (settings.no_labour == "elsewhere" and summary.groups):
        yield from about_elsewhere(settings)
    elif settings.no_labour and settings.no_labour != "elsewhere" and not settings.labour:
        offers = [OfferedRow(offer.occupation, offer.relation) for offer in settings.offers]
        text = say.no_figure_note(settings.no_labour, offers, settings.named_occupation)
        yield Note(
            code=settings.no_labour,
            text=text,
            warning=bool(offers or settings.own_table or settings.named_occupation),
        )
    elif settings.own_table and not (settings.labour or any(shares.labour for shares in summary.groups)):
        text = "Your reference table was not used, as no occupation in it is named; choose the occupation, or name each folder after one."
        yield Note(code="reference_unused", text=text, warning=True)
