import pytest

from tests.released import samples
from tests.released.common import changes, recorded

each_sample = pytest.mark.parametrize("name", samples.NAMES)


def released(name, part):
    return recorded(f"samples/{name}")[part]


@each_sample
def test_the_headline_and_notes(name):
    result = samples.opened(name)
    assert result.headline == released(name, "headline")
    assert changes(result.notes, released(name, "notes")) == []


@each_sample
def test_csv_columns_keep_their_names_order_and_cells(name):
    now, then = samples.columns(samples.opened(name)), released(name, "csv")
    assert [column for column in now if column in then] == list(then)
    assert changes(now, then) == []


@pytest.mark.parametrize("name", [name for name in samples.NAMES if name != "study"])
def test_a_link_holds_what_it_held(name):
    assert changes(samples.link(name), released(name, "link")) == []


@each_sample
def test_the_report_says_what_it_said(name):
    now, then = samples.report(samples.opened(name)), released(name, "report")
    order = then.pop("order")
    assert [block for block in now["order"] if block in order] == order
    assert changes(now, then) == []


def test_the_comparison_allows_new_fields_and_nothing_else():
    then = {"items": [{"score": 0.5, "name": "a"}]}
    assert changes({"items": [{"score": 0.5, "name": "a", "new": 1}]}, then) == []
    assert changes({"items": [{"score": 0.5}]}, then) == [".items[0].name is gone"]
    assert changes({"items": [{"score": 0.6, "name": "a"}]}, then) == [".items[0].score was 0.5 and is 0.6"]
    assert changes({"items": []}, then) != []
