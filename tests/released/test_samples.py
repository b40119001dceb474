"""What cf43239 stored opens with its numbers and fields. The sentences round them are free to change."""

import re

import pytest

from tests.released import samples
from tests.released.common import changes, recorded
from tests.released.withdrawn import still_given, without_rough_interval

each_sample = pytest.mark.parametrize("name", samples.NAMES)


def released(name, part):
    return recorded(f"samples/{name}")[part]


def numbers_in(*texts):
    return re.findall(r"[−+]?\d+(?:\.\d+)?", " ".join(texts))


@each_sample
def test_the_headline_and_notes_keep_their_numbers(name):
    result = samples.opened(name)
    # Folders are no longer pooled in the headline, which was a wrong result.
    if name != "label":
        summary = released(name, "link")["summary"] if name != "study" else {}
        now, then = (
            without_rough_interval(one, summary) for one in (result.headline, released(name, "headline"))
        )
        assert numbers_in(now) == numbers_in(then)
    now, then = (
        [(note["code"], numbers_in(note["text"])) for note in notes]
        for notes in (result.notes, released(name, "notes"))
    )
    # A warning that the skin tones were read by a faulty method is new.
    assert [note for note in now if note[0] != "outdated_skin_tone"] == [
        note for note in then if note[0] != "rough_interval"
    ]


@each_sample
def test_csv_columns_keep_their_names_order_and_cells(name):
    now, then = samples.columns(samples.opened(name)), released(name, "csv")
    if then.pop("summary.rough", None):
        del then["summary.effect_size.low"], then["summary.effect_size.high"]
    assert [column for column in now if column in then] == list(then)
    assert changes(now, then) == []


@pytest.mark.parametrize("name", [name for name in samples.NAMES if name != "study"])
def test_a_link_holds_what_it_held(name):
    then = released(name, "link")
    fields = {part: then[part] for part in ("kind", "settings", "items", "summary")}
    assert changes(samples.link(name), still_given(fields)) == []


def table_rows(report):
    return {tuple(numbers_in(row)) for block in report["blocks"].values() for row in block["table"][1:]}


@each_sample
def test_the_report_keeps_its_pictures_command_and_every_row_of_numbers(name):
    now, then = samples.report(samples.opened(name)), released(name, "report")
    assert now["pictures"] == then["pictures"]
    assert changes(*(report["blocks"]["command"]["heading"][1] for report in (now, then))) == []
    # The Monk swatches measure the light too, and no longer stand for skin tone.
    then["blocks"].pop("tone-grid", None)
    # These held the shares of things, the first method's skin tones, and intervals that were too narrow.
    for block in {"explanation": ("things", "attribute-0"), "ieat": ("tests",), "suite": ("tests",)}.get(
        name, ()
    ):
        del then["blocks"][block]
    assert table_rows(then) - table_rows(now) == set()


def test_the_comparison_allows_new_fields_and_nothing_else():
    then = {"items": [{"score": 0.5, "name": "a"}]}
    assert changes({"items": [{"score": 0.5, "name": "a", "new": 1}]}, then) == []
    assert changes({"items": [{"score": 0.5}]}, then) == [".items[0].name is gone"]
    assert changes({"items": [{"score": 0.6, "name": "a"}]}, then) == [".items[0].score was 0.5 and is 0.6"]
    assert changes({"items": []}, then) != []
