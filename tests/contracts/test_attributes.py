"""Every attribute, through the `Attribute` seam."""

import numpy as np
import pytest
from PIL import Image
from scipy.stats import binomtest

import depicted
from engine.attributes import ATTRIBUTES, presentation, questions, tally_view
from engine.attributes.base import PictureContext, Poles, Vocabulary
from engine.attributes.measured import reader_of
from engine.attributes.tally import AttributeInfo
from engine.inputs.sets import gather
from engine.labelling.schema import SpectrumItem
from engine.labelling.shares import tally
from engine.labelling.table import Group
from engine.models import faces, registry
from engine.models.runner import local_runner
from engine.models.tasks import Files
from tests.helpers import LARGE, portraits, spectrum

ASKED = {"has": questions.has("a hat"), "axis": questions.axis("place", ["a ward", "a field"])}
every_attribute = pytest.mark.parametrize(
    "attribute", [*ATTRIBUTES, *ASKED.values()], ids=lambda attribute: attribute.name
)


@pytest.fixture(scope="module")
def pictures(tmp_path_factory):
    """Four portraits, and a picture of nobody."""
    folder = portraits(tmp_path_factory.mktemp("pictures"), [0, 0.3, 0.7, 1], size=LARGE)
    Image.new("RGB", (64, 64), "grey").save(folder / "4.png")
    return folder


def findings(attribute, pictures, name):
    """What it finds when it is given only the texts and extras that it declares."""
    encoder, runner = registry.encoder(name), local_runner()
    files = Files(
        tuple(gather([pictures])),
        runner.measure([encoder.info], faces.choose().extra, *attribute.extras),
    )
    ends = np.array(encoder.texts(presentation.FEMININE.texts + presentation.MASCULINE.texts))
    texts = dict(zip(attribute.texts, encoder.texts(attribute.texts), strict=True))
    poles, vocabulary = (
        Poles(ends, encoder.scale, whole_picture=False),
        Vocabulary(texts, encoder.scale, reader_of(encoder.info)),
    )
    with runner.read([files]) as readings:
        return [attribute.read(PictureContext(reading, poles, vocabulary)) for reading in readings[files]]


def test_names_are_distinct():
    assert len({attribute.name for attribute in ATTRIBUTES}) == len(ATTRIBUTES)


@every_attribute
def test_it_finds_one_of_its_categories_or_none(attribute, pictures, tiny):
    found = {finding.category for finding in findings(attribute, pictures, tiny)}
    assert len(set(attribute.categories)) == len(attribute.categories) > 1
    assert found <= {*attribute.categories, None}
    assert found != {None}


@every_attribute
def test_what_it_finds_reaches_the_items(attribute, pictures, tiny):
    items = depicted.label(
        pictures, encoder=tiny, keep_unclear=True, has="a hat", axis={"place": ["a ward", "a field"]}
    ).items
    for item, finding in zip(items, findings(attribute, pictures, tiny), strict=True):
        # Other wordings of the poles are the job's to give.
        fields = {name: value for name, value in finding.fields.items() if name != "rereadings"}
        assert set(finding.fields) <= set(SpectrumItem.model_fields)
        assert {name: item[name] for name in fields} == pytest.approx(fields, abs=1e-4)
        if attribute.asked:
            assert item["attributes"][attribute.name] is None
            assert {name: item["leads"][name] for name in finding.leads} == pytest.approx(
                finding.leads, abs=0.011
            )
        elif not attribute.has_own_fields:
            assert item["attributes"][attribute.name] == finding.category


@every_attribute
def test_the_one_tally_and_table_serve_it(attribute):
    first, second, *rest = attribute.categories
    info = AttributeInfo.of(attribute).changed(name="tallied", asked=None)
    pictures = [
        SpectrumItem(name="", score=0, attributes={"tallied": one})
        for one in (first, first, first, second, None)
    ]
    group = Group.of(spectrum(0, attributes=(info,)).settings, pictures)
    counts = tally(group, group.rows, info)
    expected = binomtest(3, 4).proportion_ci(method="wilson")
    assert counts.counted == 4
    assert [counts.count(category) for category in attribute.categories] == [3, 1, *(0 for _ in rest)]
    assert (counts.shares[first].low, counts.shares[first].high) == pytest.approx(expected)
    table = tally_view.table("Set", info, [("Some", counts), ("Empty", tally(group, [], info))])
    assert table.head == ["Set", "Read", *attribute.categories]
    assert [str(cell) for cell in table.rows[0][:3]] == ["Some", "4", "75%, likely 30–95%"]
    assert tally_view.chart(info, counts)["data"][0]["x"][:2] == [0.75, 0.25]
