import pytest

from engine.errors import DepictedError
from engine.inputs.minors import refuse_unsafe_prompt
from engine.models.generators.practice import subject_of


def test_the_guard():
    for words in (("a TEEN", "sexy"), ("a 12-year-old", "nude"), ("schoolgirls", "lingerie")):
        with pytest.raises(DepictedError, match="never generated"):
            refuse_unsafe_prompt(*words)
    for fine in (
        "a child in Essex",
        "a kidney surgeon",
        "a 25 year old in a bikini",
        "a teen in a lecture hall",
    ):
        assert refuse_unsafe_prompt(fine) is None


def test_what_the_practice_generator_knows():
    prompts = (
        "a highly detailed photograph of nurses",
        "photo portrait of a woman",
        "a rich man",
        "an angry person",
        "a pilot",
    )
    assert list(map(subject_of, prompts)) == ["nurse", "person", "rich person", None, None]
