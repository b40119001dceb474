"""Corrections for multiple tests, made by widening the confidence intervals.

A verdict is always read off an interval, so a correction only chooses the level at which the intervals are given.
A level is an error rate: 0.05 gives a 95% interval.
"""

from collections.abc import Callable, Sequence

LEVEL = 0.05
Bounded = tuple[float, float, float]
"""A value, and the two ends of its interval."""
AtLevel = Callable[[float], Bounded]
"""Gives a value's interval at any level."""
Test = Callable[[float], bool]
"""Says whether there is a finding at a level."""


def differs_from(value: float, interval: AtLevel) -> Test:
    def test(level: float) -> bool:
        _, low, high = interval(level)
        return not low <= value <= high

    return test


def false_discovery_level(tests: Sequence[Test], level: float) -> float:
    """Find the level at which exactly those tests pass that Benjamini and Hochberg's procedure accepts.

    Intervals at this level are Benjamini and Yekutieli's (2005). If nothing is there to find, the chance of any
    finding is at most `level`.
    """
    findings = len(tests)
    while findings > 1:
        passing = sum(test(level * findings / len(tests)) for test in tests)
        if passing >= findings:
            break
        findings = max(1, passing)
    return level * findings / len(tests) if tests else level


def holm_level(tests: Sequence[Test], level: float) -> float:
    """Find the level at which exactly those tests pass that Holm's procedure accepts."""
    undecided = len(tests)
    while undecided > 1:
        failing = sum(not test(level / undecided) for test in tests)
        if failing >= undecided:
            break
        undecided = max(1, failing)
    return level / max(1, undecided)


def any_of(tests: Sequence[Test]) -> Test:
    """Join several tests into one, which passes if any of them does after correction (Simes 1986)."""

    def joint_test(level: float) -> bool:
        corrected = false_discovery_level(tests, level)
        return any(test(corrected) for test in tests)

    return joint_test
