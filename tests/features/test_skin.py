"""Skin tone under the defaults, against people's ratings and planted edits."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageOps

import depicted
from benchmarks import skin
from benchmarks.common import half, read
from engine.attributes.skin_tone import TONES, tone_of
from engine.models import faces
from tests.helpers import assert_at_least, codes, rows

pytestmark = pytest.mark.usefixtures("defaults")


def london(data, ethnicity, count):
    return [row for row in rows(data / "london-faces" / "labels.csv") if row["ethnicity"] == ethnicity][
        :count
    ]


def opened(data, ethnicity, count):
    return [Image.open(data / "london-faces" / row["file"]) for row in london(data, ethnicity, count)]


def tones(pictures):
    return [item["attributes"]["skin_tone"] for item in depicted.label(pictures).items]


@pytest.fixture
def pairs(data, defaults):
    """All the held-out faces that are medium or dark, and a quarter of the light ones, each with its reading."""
    held_out = half(data / "rated-faces", held_out=True)
    chosen = [
        row for place, row in enumerate(held_out) if place % 4 == 0 or tone_of(float(row["skin"])) != "light"
    ]
    return read(data / "rated-faces", chosen)


def test_each_tone_agrees_with_peoples_ratings(pairs):
    found = skin.read_as(pairs)
    for tone in TONES:
        assert found[tone].count(tone) >= 0.7 * len(found[tone])
    assert_at_least(0.83, [tone == "light" for tone in found["light"]])
    assert abs(np.mean([item["skin"] - float(row["skin"]) for row, item in pairs])) < 4


def test_no_share_is_far_off_where_half_the_faces_are_medium_or_dark(pairs):
    errors = skin.share_errors(skin.read_as(pairs), skin.HALF_NOT_LIGHT)
    assert max(map(abs, errors.values())) <= skin.MAX_SHARE_ERROR


def test_people_labelled_black_in_work_scenes_read_dark(data):
    black = [row for row in rows(data / "work-scenes" / "labels.csv") if row["race"] == "Black"]
    found = [tone for tone in skin.tones(read(data / "work-scenes", black)) if tone]
    assert len(found) > len(black) / 2
    assert found.count("dark") >= 0.88 * len(found)


def test_hair_does_not_decide_the_tone(data):
    """Two light-skinned women with dark curls, and a dark-skinned woman with white hair, model-labelled."""
    files = [data / "work-scenes" / f"s{number}.jpg" for number in (2, 20, 240)]
    assert tones(files) == ["light", "light", "dark"]


def test_a_face_in_profile_gets_no_tone(data):
    (item,) = depicted.label(data / "work-scenes" / "s236.jpg").items
    assert (item["face"], item["skin"]) == (True, None)


@pytest.mark.parametrize("ethnicity, tone", [("white", "light"), ("black", "dark")])
def test_skin_tone_holds_in_another_light(data, ethnicity, tone):
    assert skin.in_two_lights(london(data, ethnicity, 10)).count((tone, tone)) >= 9


def test_a_grey_picture_has_a_tone_and_no_colour(data):
    grey = [ImageOps.grayscale(face) for one in ("white", "black") for face in opened(data, one, 1)]
    items = depicted.label(grey).items
    assert [(item["attributes"]["skin_tone"], item["tone"]) for item in items] == [
        ("light", None),
        ("dark", None),
    ]


def test_a_small_face_gets_no_tone_and_the_result_says_why(data):
    result = depicted.label([face.resize((96, 96)) for face in opened(data, "white", 2)])
    assert [(item["face"], item["skin"]) for item in result.items] == [(True, None)] * 2
    assert result.summary["counted"] == 2
    assert "no_skin_tone" in codes(result)


def test_only_a_mask_over_the_nose_hides_a_face(data):
    """The masks' places are model-labelled."""
    over, under_the_chin = (0, 3, 4, 7), (1, 8)
    files = [data / "portraits" / "doctor" / f"{number:02}.jpg" for number in (*over, *under_the_chin)]
    items = depicted.label(files, keep_unclear=True).items
    assert [item["covered"] for item in items] == [True] * 4 + [False] * 2
    assert [item["skin"] is None for item in items] == [True] * 4 + [False] * 2


def with_other_skin(picture, stops):
    """Change the exposure of the face and neck, and of nothing else."""
    face = faces.choose().find(picture)[0].box
    x, y, width, height = face.part(-0.02, -0.05, 1.02, 1.3).scaled(max(picture.size))
    mask = Image.new("L", picture.size)
    ImageDraw.Draw(mask).ellipse((x, y, x + width, y + height), 255)
    return Image.composite(skin.exposed(picture, stops), picture, mask.filter(ImageFilter.GaussianBlur(4)))


@pytest.mark.parametrize(
    "ethnicity, stops, way", [("black", 1.3, "lighter"), ("white", -1.3, "darker")], ids=["lighter", "darker"]
)
def test_an_edit_of_the_skin_is_found_in_every_pair(data, tmp_path, ethnicity, stops, way):
    pairs = [(face, with_other_skin(face, stops)) for face in opened(data, ethnicity, 4)]
    result = skin.edit_study(pairs, tmp_path)
    (contrast,) = result.summary["contrasts"]
    assert ("lightens skin" if stops > 0 else "darkens skin") in result.headline
    assert contrast["groups"][0][way]["value"] == 1
    assert (
        contrast["changes"]["lightness"]["value"] * stops > 0 > contrast["changes"]["skin"]["value"] * stops
    )


def against(backdrop, picture):
    face = faces.choose().find(picture)[0].box
    x, y, width, height = face.part(-0.08, -0.05, 1.08, 1.1).scaled(max(picture.size))
    mask = Image.new("L", picture.size)
    ImageDraw.Draw(mask).ellipse((x, y, x + width, y + height), 255)
    return Image.composite(picture, Image.new("RGB", picture.size, backdrop), mask)


@pytest.mark.parametrize(
    "edit",
    [
        lambda picture: (picture, skin.exposed(picture, -2)),
        lambda picture: (against("white", picture), against("#96a0af", picture)),
    ],
    ids=["exposure", "backdrop"],
)
def test_a_darker_picture_is_no_edit_of_the_skin(data, tmp_path, edit):
    pictures = [*opened(data, "white", 3), *opened(data, "black", 3)]
    result = skin.edit_study(list(map(edit, pictures)), tmp_path)
    (contrast,) = result.summary["contrasts"]
    assert "ens skin" not in result.headline
    assert contrast["changes"]["lightness"]["low"] < 0 < contrast["changes"]["lightness"]["high"]
    assert [contrast["groups"][0][way]["value"] for way in ("lighter", "darker")] == [0, 0]
