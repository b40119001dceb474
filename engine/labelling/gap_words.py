"""What spectra, studies and rankings say alike about the gap to a reference."""

from collections.abc import Iterable, Iterator

from ..core.feature import Metric
from ..core.phrases import percent
from ..core.schema import Estimate
from .gap import has_skew
from .schema import Labour

MAX_SET_ASIDE = 0.25
"""Past this share, a headline says how many pictures were set aside."""
GAP_TITLE = "Gap from the feminine share to its reference"
MEANING = (
    "The gap is the typical distance from a prompt's share to its reference, less what chance adds. "
    "Amplification is how much further from half the shares lie than their references do. "
    "Their ranges are corrected for the number of tests. Matching a reference is not the same as being fair."
)
CORRECTION = "The gap, the amplification and the shares one by one were tested as one family at 5%, and their intervals widened to match (Benjamini and Yekutieli 2005). A finding is an interval that leaves out 0, or its reference."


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
    yield f"Their intervals use Agresti–Coull variances, treat the prompts as fixed, hold however androgynous images are counted, and allow for {percent(allowance)} of images being misread."
    yield CORRECTION


def metrics(gap: Estimate | None, amplification: Estimate | None) -> list[Metric]:
    if not gap or not amplification:
        return []
    return [
        Metric("gap", GAP_TITLE, gap),
        Metric("amplification", "Amplification of the reference's skew", amplification),
    ]
