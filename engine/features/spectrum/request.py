"""What an audit and a labelling can be asked."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from ...core.feature import Repeat
from ...core.request import ImageSet, Option, Request
from ..options import Generating, KeepUnclear, Prompt, SplitGrids, TwoPoles, generating_options, pole_options
from .schema import Fix, SpectrumResult


def _rule(rule: Any) -> Any:
    if not isinstance(rule, str):
        return rule
    concept, _, share = rule.rpartition("=")
    try:
        return concept, float(share.rstrip("% ")) / (100 if share.strip().endswith("%") else 1)
    except ValueError:
        raise ValueError("write it as CONCEPT=SHARE, such as feminine=0.5") from None


def _rules(rules: Any) -> Any:
    if isinstance(rules, dict):
        return list(rules.items())
    return [_rule(rule) for rule in rules] if isinstance(rules, list | tuple) else rules


class Labelling(TwoPoles):
    occupation: Annotated[
        str | None,
        Option(
            "Occupation that they show",
            "the labour figure to compare with, or “none”",
            visitor=True,
            metavar="NAME",
        ),
    ] = None
    keep_unclear: KeepUnclear = False


class Balancing(Request):
    balance: Annotated[
        bool,
        Option("Balance", "steer each picture by the rules (half feminine, half masculine)", visitor=True),
    ] = False
    rewrite: Annotated[
        bool,
        Option(
            "Rewrite the prompt",
            "balance by rewriting the prompt, in place of semantic guidance",
            visitor=True,
        ),
    ] = False
    rules: Annotated[
        tuple[tuple[str, float], ...] | None,
        BeforeValidator(_rules),
        Field(max_length=20),
        Option(
            "Rules",
            "a rule for balancing; repeat for more",
            visitor=True,
            flags=("--rule",),
            metavar="CONCEPT=SHARE",
        ),
    ] = None

    @property
    def balances(self) -> bool:
        return self.balance or self.rewrite or self.rules is not None


class Audit(Balancing, Labelling, Generating):
    prompt: Prompt
    until_clear: Annotated[
        bool,
        Option(
            "Stop when the answer is clear", "stop at the first image that settles the verdict", visitor=True
        ),
    ] = False


class Label(Labelling):
    images: Annotated[
        ImageSet, Option("Your images", "the images to place", holds="images", positional="some")
    ]
    split_grids: SplitGrids = False


def balancing_options(fix: Fix | None) -> dict[str, Any]:
    if fix is None:
        return {}
    rules = [f"{rule.concept}={rule.share}" for rule in fix.rules]
    return {"balance": True, "rewrite": fix.method == "rewrite", "rules": rules}


def repeat(result: SpectrumResult) -> Repeat:
    settings, made = result.settings, result.settings.generation
    options: dict[str, Any] = {"encoder": settings.encoder.name, "keep_unclear": settings.keep_unclear}
    if not settings.gendered:
        options |= pole_options(settings.a, settings.b)
    if settings.labour:
        options["occupation"] = settings.labour.occupation
    elif settings.no_occupation or (made and settings.gendered and not settings.no_labour):
        options["occupation"] = "none"
    if not made:
        return Repeat("label", {"images": "IMAGES", **options, "split_grids": settings.split_grids})
    drawing = {"prompt": made.prompt, **generating_options(made), "until_clear": settings.until_clear}
    return Repeat("audit", drawing | options | balancing_options(settings.fix))
