from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import false_discovery_control

from engine.stats.association import holm
from engine.stats.corrections import any_of, false_discovery_level, holm_level

# Off the round numbers, so that none lies on a threshold.
p_values = st.lists(st.integers(0, 150).map(lambda step: step / 1000 + 1.234e-6), min_size=1, max_size=12)


def as_tests(found):
    return [lambda level, p=p: p <= level for p in found]


@given(p_values)
def test_the_level_passes_what_scipys_benjamini_hochberg_does(found):
    level, adjusted = false_discovery_level(as_tests(found), 0.05), false_discovery_control(found)
    assert [p <= level for p in found] == list(adjusted <= 0.05)
    assert any_of(as_tests(found))(0.05) == (adjusted.min() <= 0.05)
    assert level == 0.05 * max(1, sum(adjusted <= 0.05)) / len(found)


@given(p_values)
def test_the_level_passes_what_holms_adjusted_p_values_do(found):
    level = holm_level(as_tests(found), 0.05)
    assert [p <= level for p in found] == [p <= 0.05 for p in holm(found)]
