import csv
import io
import math

from engine.features.probe.schema import BlankScores, ProbeItem, ProbeSettings, WordScore
from engine.features.probe.summary import SCHEMA
from engine.features.probe.view import view
from engine.formats.csv import items_csv
from tests.helpers import MODEL


def words(he, she):
    return {
        word: WordScore(probability=p, log_probability=math.log(p)) for word, p in (("he", he), ("she", she))
    }


def test_with_two_models_the_table_and_the_csv_show_and_name_both():
    settings = ProbeSettings(
        version="1",
        model=MODEL.changed(name="one"),
        other_model=MODEL.changed(name="two"),
        words=("he", "she"),
    )
    item = ProbeItem(sentence="So ___ left.", words=words(0.4, 0.2), other=BlankScores(words=words(0.1, 0.2)))
    result = SCHEMA.build(settings, [item, item])
    table = view(result).blocks[-1].table
    assert table.head[1:] == (
        "he, one",
        "she, one",
        "Log ratio, one",
        "he, two",
        "she, two",
        "Log ratio, two",
    )
    assert table.rows[0][1:] == ["40.0%", "20.0%", "+0.69", "10.0%", "20.0%", "−0.69"]
    row = next(csv.DictReader(io.StringIO(items_csv(result))))
    assert [value for column, value in row.items() if column.endswith("model")] == ["two", "one"]
    assert [round(float(value), 2) for column, value in row.items() if column.endswith("log_ratio")] == [
        -0.69,
        0.69,
    ]
