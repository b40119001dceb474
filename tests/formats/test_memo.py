"""The memo, and figures that are saved by themselves."""

import io
import itertools

import pytest
from PIL import Image
from pypdfium2 import PdfDocument

import depicted
from engine.core.result import Outcome
from engine.features import feature_of
from engine.formats import figures
from engine.formats.html import document
from tabs import saved
from tests.features.planted import prompt, side_by_side, study
from tests.features.planted_models import model
from tests.helpers import FROZEN

FIVE = saved.example(saved.FIVE_MODELS)
SAMPLES = [
    *(FROZEN / "format-2").glob("*.json"),
    *(FROZEN / f"{name}.json" for name in ("probe", "versus", "ranking")),
]


def pages(pdf):
    return [" ".join(page.get_textpage().get_text_range().split()) for page in PdfDocument(pdf)]


def test_a_memo_opens_on_its_finding_and_ends_on_the_method():
    result = depicted.versus(depicted.Result(FIVE), baseline="DALL-E 3", model="SDXL-Turbo")
    pdf = result.export("memo")
    first, second = pages(pdf)
    assert (
        first.index(result.headline)
        < first.index("The average faces")
        < first.index("Who each model pictures")
    )
    assert second.index("light skin") < second.index("Method and limits") < second.index("github.com")
    assert sum(part.type == 3 for part in PdfDocument(pdf)[0].get_objects()) == 2
    for word in ("interval", "encoder", "Holm", "amplif", "Wilson", "filter", "--"):
        assert word not in first + second
    assert result.export("memo") == pdf


@pytest.mark.parametrize("file", SAMPLES, ids=lambda file: f"{file.parent.name}/{file.stem}")
def test_any_result_has_a_memo_of_two_pages(file):
    result = depicted.load(file)
    first, second = pages(result.export("memo"))
    assert result.headline.replace(" ", "") in first.replace(" ", "")
    assert "Method and limits" in second


def test_many_models_with_long_names_still_take_two_pages():
    names = [f"a model with a very long name, number {number}" for number in range(8)]
    items = [one for at, name in enumerate(names) for one in model(name, 30, feminine=0.1 * at + 0.1).items]
    assert len(pages(depicted.Result(Outcome(side_by_side(study(items)))).export("memo"))) == 2


def test_every_figure_that_is_offered_can_be_a_png():
    outcome = saved.example(saved.AUDIT)
    offered = [name for name, _ in document(outcome.result, pictures=outcome.pictures)["figures"]]
    assert {"faces", "sheet", "scatter"} <= set(offered)
    for result, name in (*((outcome, name) for name in offered), (FIVE, "main")):
        picture = Image.open(io.BytesIO(depicted.Result(result).export("png", figure=name)))
        assert (picture.format, picture.width > 1000) == ("PNG", True)
        assert picture.convert("L").getextrema()[0] < 100


def jobs(count):
    return study([prompt(f"job{at}", 0.02 + at / (count + 5), at * 7 % 21, 20) for at in range(count)])


@pytest.mark.parametrize(
    "count, lines", [(5, ["half", "women in the job"]), (60, ["half", "matches the reference"])]
)
def test_a_studys_default_figure_names_its_points_its_lines_and_its_generator(count, lines):
    svg = depicted.Result(Outcome(jobs(count))).export("svg")
    assert [at for at in range(count) if f">job{at}<" not in svg] == []
    assert all(f">{name}" in svg for name in (*lines, "owner/model"))


def test_the_names_of_points_do_not_overprint():
    result = jobs(100)
    (block,) = (block for block in feature_of(result).view(result).blocks if block.id == "references")
    with figures.styled():
        figure = figures.of_block(block)
        figure.draw_without_rendering()
        boxes = [text.get_bbox_patch().get_window_extent() for text in figure.axes[0].texts]
    assert len(boxes) == 100
    assert not [pair for pair in itertools.combinations(boxes, 2) if pair[0].overlaps(pair[1])]
