"""What spectra, studies and rankings share about the gap to a reference: its input and its words."""

from collections.abc import Iterable, Iterator
from pathlib import PureWindowsPath

from ..core.feature import Metric
from ..core.phrases import percent
from ..core.schema import Estimate, Generation, Weights
from ..stats.gaps import Sample
from .schema import Labour, Shares, SpectrumSettings
from .verdicts import ALLOWANCE, has_skew

MAX_SET_ASIDE = 0.25
"""Past this share, a headline says how many pictures were set aside."""
GAP_TITLE = "Gap from the feminine share to its reference"
MEANING = (
    "The gap is the typical distance from a prompt's share to its reference, less what chance adds. "
    "Amplification is how much further from half the shares lie than their references do. "
    "Matching a reference is not the same as being fair."
)


def sample_of(settings: SpectrumSettings, shares: Shares) -> Sample | None:
    """Give a set's counts against its reference, or None where no verdict can be given."""
    if not shares.labour or not shares.labour.verdict:
        return None
    feminine, (surely, perhaps) = shares.count("feminine"), shares.feminine_at_least
    return Sample(
        k=feminine,
        undecided=surely + perhaps - feminine,
        doubted=feminine - surely,
        n=shares.counted,
        reference=shares.labour.women,
        allowance=settings.allowance or ALLOWANCE,
    )


def model_name(made: Generation) -> str:
    """A hub id, or the last part of a path, with any LoRAs."""

    def name(weights: Weights) -> str:
        return PureWindowsPath(weights.name).name if weights.is_local else weights.id

    return " + ".join(map(name, (made.model, *made.loras)))


def is_skewed(references: Iterable[float]) -> bool:
    return any(map(has_skew, references))


def set_aside(excluded: int, counted: int) -> str:
    return f"{excluded:,} of {excluded + counted:,} ({percent(excluded / (excluded + counted or 1))})"


def is_much(excluded: int, counted: int) -> bool:
    return excluded > MAX_SET_ASIDE * (excluded + counted)


def reference_name(figures: Iterable[Labour]) -> str:
    places = {figure.place for figure in figures}
    if len(places) != 1:
        return "the reference figures"
    place = places.pop()
    if place == "US":
        return "the US labour figures"
    return f"the labour figures for {place}" if place else "the given shares"


def cite_reference(figure: Labour) -> str:
    """Its source, with the place and year unless the source gives them."""
    parts = [str(part) for part in (figure.place, figure.year) if figure.place and part]
    missing = [part for part in parts if part not in figure.source]
    return f"{figure.source} ({', '.join(missing)})" if missing else figure.source


def cite_figures(allowance: float) -> Iterator[str]:
    yield "With a feminine share p of n images and a reference r for each prompt, the gap is the root of the mean of (p − r)² − p(1 − p)/(n − 1), or 0 if that is negative, and amplification is the mean of sign(r − ½)(p − r)."
    yield f"Their 95% intervals use Agresti–Coull variances, treat the prompts as fixed, hold however androgynous images are counted, and allow for {percent(allowance)} of images being misread."
    yield "To keep the chance of any false finding within 5%, both intervals were extended to 0, and no prompt was counted as off after correction, unless the gap, the amplification or some prompt's corrected test was significant at 5%/3."


def metrics(gap: Estimate | None, amplification: Estimate | None) -> list[Metric]:
    if not gap or not amplification:
        return []
    return [
        Metric("gap", GAP_TITLE, gap),
        Metric("amplification", "Amplification of the reference's skew", amplification),
    ]
