"""The features. A new one is a file or a folder, a place in this list, and a frozen sample."""

from ..core.feature import AnyFeature, Command
from ..core.result import AnyResult
from . import check, compare, complete, explain, pairs, probe, rank, review, slider, spectrum, study
from .rank import versus

FEATURES: list[AnyFeature] = [
    spectrum.FEATURE,
    compare.FEATURE,
    probe.FEATURE,
    pairs.FEATURE,
    check.FEATURE,
    study.FEATURE,
    slider.FEATURE,
    explain.FEATURE,
    versus.FEATURE,
    rank.FEATURE,
    complete.FEATURE,
]
BY_KIND = {feature.schema.kind: feature for feature in FEATURES}
COMMANDS: dict[str, Command] = {command.name: command for feature in FEATURES for command in feature.commands}
# It gives back whichever kind of result it was given.
COMMANDS[review.COMMAND.name] = review.COMMAND


def feature_of(result: AnyResult) -> AnyFeature:
    return BY_KIND[result.kind]
