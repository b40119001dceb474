"""Known labels that are class labels, against predictions by name or by number."""

import pytest
from datasets import ClassLabel, Value

import depicted
from engine.errors import DepictedError
from tests.inputs.test_datasets_parquet import TEXT, table

__all__ = ["table"]
NUMBER = Value("int64")


def checked(table, names, predictions, **options):
    given = table(truth=(ClassLabel(names=names), [0, 0, 1, 1, -1]), pred=predictions)
    result = depicted.check(given, truth="truth", predicted="pred", **options)
    return [(item["truth"], item["predicted"]) for item in result.items]


@pytest.mark.parametrize("names", [["male", "female"], ["yes", "no"], ["nurse", "cook"]])
def test_predictions_are_names_or_the_numbers_of_classes(table, names):
    first, second = names
    by_name = checked(table, names, (TEXT, [first, first, first, second, first]))
    assert by_name == checked(table, names, (NUMBER, [0, 0, 0, 1, 0]))
    assert by_name == checked(table, names, (ClassLabel(names=names[::-1]), [1, 1, 1, 0, 1]))
    assert [truth for truth, _ in by_name] == [first, first, second, second]


def test_a_code_still_renames_a_class(table):
    found = checked(table, ["a1", "b2"], (NUMBER, [0, 0, 0, 1, 0]), codes={0: "cat", 1: "dog"})
    assert [truth for truth, _ in found] == ["cat", "cat", "dog", "dog"]


def test_numbers_that_could_be_names_or_classes_are_refused(table):
    with pytest.raises(DepictedError, match="names or their numbers"):
        checked(table, ["1", "2", "3"], (NUMBER, [1, 1, 2, 2, 1]))
