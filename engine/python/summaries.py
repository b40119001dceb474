"""The type of each job's summary, for annotations such as `depicted.Result[depicted.summaries.Suite]`.

Each is the engine's own class and also a dict, as the `Record` that stands for it at run time is.
"""

# No real class could have both bases, and none does.
# mypy: disable-error-code="misc"

from typing import TYPE_CHECKING, Any

from ..core.plan import Plan
from ..core.schema import Estimate
from ..features.check.schema import CheckSummary
from ..features.compare.schema import ComparisonSummary
from ..features.complete.schema import CompletionSummary
from ..features.explain.schema import ExplanationSummary
from ..features.pairs.schema import PairsSummary
from ..features.probe.schema import ProbeSummary
from ..features.rank.schema import RankingSummary, VersusSummary
from ..features.slider import SliderSummary
from ..features.study.schema import StudySummary
from ..labelling.schema import SpectrumSummary

if TYPE_CHECKING:
    _Keys = dict[str, Any]
else:

    class _Keys: ...


class Audit(_Keys, SpectrumSummary):
    """Of `audit` and `label`.

    The three shares are None only where `counted` is 0. They are typed without it, so that a headline's figure
    needs no check.
    """

    feminine: Estimate
    androgynous: Estimate
    masculine: Estimate


class Check(_Keys, CheckSummary): ...


class Compare(_Keys, ComparisonSummary): ...


class Complete(_Keys, CompletionSummary): ...


class DryRun(_Keys, Plan): ...


class Explain(_Keys, ExplanationSummary): ...


class Pairs(_Keys, PairsSummary): ...


class Probe(_Keys, ProbeSummary): ...


class Rank(_Keys, RankingSummary): ...


class Slider(_Keys, SliderSummary): ...


class Suite(_Keys, StudySummary): ...


class Versus(_Keys, VersusSummary): ...
