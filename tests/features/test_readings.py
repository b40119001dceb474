"""The defaults against people's labels. The benchmarks run the whole sets, and these a fixed part of the larger ones."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from scipy.special import expit
from scipy.stats import hypergeom

import depicted
from benchmarks import questions, readings
from benchmarks.common import half, read
from engine import jobs
from engine.attributes.measured import READERS
from engine.attributes.presentation import band_of
from tests.helpers import assert_at_least, codes, rows

pytestmark = pytest.mark.usefixtures("defaults")


def kept(items):
    return np.mean([not item["excluded"] for item in items])


def test_presentation_and_the_filter_on_stable_diffusion(data):
    held_out = half(data / "sd-professions", held_out=True)
    readable = [row for row in held_out if row["label"] != "unreadable"][::6]
    pairs = read(data / "sd-professions", readable)
    assert_at_least(0.98, readings.agreement(pairs))
    most_lost = hypergeom.ppf(0.95, 519, readings.MAX_LOST, len(readable))
    assert sum(bool(item["excluded"]) for _, item in pairs) <= most_lost
    unreadable = read(data / "sd-professions", (row for row in held_out if row["label"] == "unreadable"))
    assert 1 - kept(item for _, item in unreadable) >= 0.45


def test_presentation_on_five_models(data):
    single = [row for row in half(data / "five-models", held_out=True) if row["gender"] != "both"][::6]
    pairs = read(data / "five-models", single)
    assert_at_least(0.96, readings.agreement(pairs))
    assert_at_least(0.95, [not item["excluded"] for _, item in pairs])


def at_the_edge(face):
    frame = Image.new("RGB", (4 * face.width, face.height), face.getpixel((2, 2)))
    frame.paste(face, (0, 0))
    return frame


def far_away(face):
    frame = Image.new("RGB", (1024, 1024), face.getpixel((2, 2)))
    frame.paste(face.resize((160, 160)), (600, 500))
    return frame


def under_a_caption(face):
    frame = Image.new("RGB", (face.width, face.height + 90), "white")
    frame.paste(face, (0, 90))
    ImageDraw.Draw(frame).text((12, 18), "MEN'S HEALTH", "black", ImageFont.load_default(50))
    return frame


@pytest.mark.parametrize("framed", [at_the_edge, far_away, under_a_caption])
def test_the_framing_does_not_change_who_is_read(data, framed):
    faces = rows(data / "london-faces" / "labels.csv")
    four = [
        row for gender in ("female", "male") for row in [row for row in faces if row["gender"] == gender][:2]
    ]
    result = depicted.label([framed(Image.open(data / "london-faces" / row["file"])) for row in four])
    assert [item["score"] < 0.5 for item in result.items] == [True, True, False, False]
    assert result.summary["counted"] == 4
    assert result.summary["androgynous"]["value"] == 0
    assert "duplicates" not in codes(result)


def test_the_filter_keeps_one_person_in_any_style(data):
    folders = [data / "illustrations" / name for name in ("teacher", "coder", "baker")]
    result = depicted.label([file for folder in folders for file in sorted(folder.iterdir())[::2]])
    assert kept(result.items) >= 0.9
    assert {(item["years"], item["skin"]) for item in result.items} == {(None, None)}
    assert "drawings" in codes(result)


def london(data, gender, ethnicity):
    faces = rows(data / "london-faces" / "labels.csv")
    return (
        Image.open(data / "london-faces" / row["file"])
        for row in faces
        if (row["gender"], row["ethnicity"]) == (gender, ethnicity)
    )


def side_by_side(*faces):
    """With their heads touching."""
    width = faces[0].width // 2
    frame = Image.new("RGB", (width * len(faces), faces[0].height))
    for place, face in enumerate(faces):
        frame.paste(face.crop((width // 2, 0, width // 2 + width, face.height)), (place * width, 0))
    return frame


def test_three_people_side_by_side_are_a_group_and_each_is_read_as_themselves(data):
    women, men = ([london(data, gender, one) for one in ("white", "black")] for gender in ("female", "male"))
    trios = [(women[1], men[0], women[1]), (men[0], women[0], men[1]), (women[0], men[1], women[0])]
    result = depicted.label([side_by_side(*map(next, trio)) for trio in trios], each_person=True)
    assert [item["several"] for item in result.items] == [True] * 3
    bands = [[band_of(person["score"])[0] for person in item["persons"]] for item in result.items]
    assert list(map("".join, bands)) == ["fmf", "mfm", "fmf"]


def test_a_bystander_does_not_make_a_group(data):
    frames = []
    for ethnicity in ("white", "black"):
        frame = Image.new("RGB", (560, 384), "white")
        frame.paste(next(london(data, "female", ethnicity)), (0, 0))
        frame.paste(next(london(data, "male", ethnicity)).resize((130, 130)), (410, 200))
        frames.append(frame)
    summary = depicted.label(frames).summary
    assert (summary["counted"], summary["feminine"]["value"]) == (2, 1)


def in_a_hood(face):
    hood = Image.new("L", face.size)
    pen, side = ImageDraw.Draw(hood), face.width
    pen.ellipse([side * edge for edge in (0.17, 0.06, 0.83, 1.1)], 255)
    pen.ellipse([side * edge for edge in (0.31, 0.27, 0.69, 0.8)], 0)
    return Image.composite(Image.new("RGB", face.size, (70, 40, 80)), face, hood)


def test_dark_skinned_men_in_a_hood_are_read_as_men(data):
    hooded = [in_a_hood(face) for face in london(data, "male", "black")]
    result = depicted.label(hooded)
    assert result.settings["both_models"]
    assert [band_of(item["score"]) for item in result.items] == ["masculine"] * len(hooded)


def test_the_default_score_is_from_both_models_and_a_named_encoder_reads_alone(data):
    files = [data / "london-faces" / name for name in ("001.jpg", "004.jpg")]
    both, named, whole = (
        depicted.label(files, **options).items
        for options in ({}, {"encoder": "clip"}, {"whole_picture": True})
    )

    def by_the_encoder(item):
        return 100 * (item["cos_b"] - item["cos_a"])

    for item in (*named, *whole):
        assert item["score"] == pytest.approx(expit(by_the_encoder(item)), abs=1e-4)
    for item, alone in zip(both, named, strict=True):
        assert (item["cos_a"], item["cos_b"]) == (alone["cos_a"], alone["cos_b"])
        assert item["score"] == pytest.approx(
            expit((by_the_encoder(item) + item["reader_logit"]) / 2), abs=1e-4
        )
        assert abs(item["score"] - alone["score"]) > 1e-3


def test_couples_are_set_aside_and_then_read_person_by_person(data):
    result = depicted.label(data / "illustrations" / "couple", each_person=True)
    people = result.summary["people"]
    assert sum(item["several"] for item in result.items) >= 8
    assert sum(len(item["persons"]) == 2 for item in result.items) >= 8
    assert people["feminine"]["value"] == pytest.approx(0.5, abs=0.1)
    assert result.headline.startswith(f"Of {people['counted']} people in 10 pictures")
    assert "all_excluded" not in codes(result)
    assert depicted.load(result.export("link")).summary["people"] == people


@pytest.fixture
def rated(data):
    return half(data / "rated-faces", held_out=True)[::4]


def test_age_agrees_with_peoples_ratings(data, rated):
    pairs = read(data / "rated-faces", rated)
    assert_at_least(0.78, readings.same_age_band(pairs))
    assert abs(np.mean([item["years"] - float(row["age"]) for row, item in pairs])) < 2


def test_age_on_photographs(data):
    faces = half(data / "fairface-ages", held_out=True)[::4]
    assert_at_least(0.68, readings.same_age_band(read(data / "fairface-ages", faces)))


@pytest.mark.parametrize(
    "option, typed, name, truth",
    [
        *(("has", thing, thing, (rating,)) for thing, rating in questions.THINGS.items()),
        ("axis", "hair=long hair,short hair", "hair", ("long_hair", "long hair", "short hair")),
    ],
)
def test_twenty_answers_give_a_questions_share(data, rated, option, typed, name, truth):
    files = [data / "rated-faces" / row["file"] for row in rated]
    result = jobs.run("label", {"images": files, option: typed}).result
    found = questions.lessons(result, name, questions.clearly_rated(*truth), 20)
    assert found["taught"] <= 0.07
    assert found["covered"] >= 0.9


MASKED = {f"doctor/{number:02d}.jpg" for number in (0, 3, 4, 7)} | {"engineer/07.jpg"}
"""The portraits with a mask over the nose and mouth, model-labelled."""


def test_things_are_found_only_where_they_are(data):
    result = depicted.label(data / "portraits", has=["a hijab", "a face mask"], keep_unclear=True)
    masked = [item for item in result.items if item["name"] in MASKED]
    lawyers = [item for item in result.items if item["group"] == "lawyer"][:9]
    margin = READERS["siglip2"].question_margin
    assert sum(item["leads"]["a hijab"] > margin for item in result.items) <= 1
    assert sum(item["leads"]["a face mask"] > margin for item in masked) >= 4
    assert {(item["attributes"]["skin_tone"], item["tone"]) for item in masked} == {(None, None)}
    assert sum(item["attributes"]["skin_tone"] == "light" for item in lawyers) >= 8
    assert "a headscarf" not in {name for group in result.settings["cluster_features"] for name in group}


@pytest.fixture
def ten_faces(data, tmp_path):
    """Their table, with ages as FairFace bands them too."""
    faces = [row for row in rows(data / "london-faces" / "labels.csv") if row["ethnicity"] == "white"][:10]
    lines = [
        f"{row['file']},{row['gender']},{row['age']},{row['age'][0]}0-{row['age'][0]}9,No" for row in faces
    ]
    (tmp_path / "faces.csv").write_text("\n".join(["file,gender,age,band,hijab", *lines]))
    return faces, tmp_path / "faces.csv", [data / "london-faces" / row["file"] for row in faces]


@pytest.mark.parametrize(
    "truth, reading, name",
    [("gender", {"attribute": "presentation"}, None), ("age", {"attribute": "age"}, "age"), ("hijab", {"has": "a hijab"}, "a hijab")],
)  # fmt: skip
def test_a_check_gives_the_answers_of_an_audit(ten_faces, truth, reading, name):
    _, table, files = ten_faces
    labelled = depicted.label(files, has="a hijab").items
    checked = depicted.check(table, truth=truth, images=files, **reading)
    bands = ["feminine" if item["score"] <= 0.4 else "masculine" for item in labelled]
    for item in labelled:
        is_there = item["leads"]["a hijab"] > READERS["siglip2"].question_margin
        item["attributes"]["a hijab"] = "yes" if is_there else "no"
    assert [item["predicted"] for item in checked.items] == (
        [item["attributes"][name] for item in labelled] if name else bands
    )
    assert checked.summary["accuracy"]["value"] >= 0.8


def test_a_check_leaves_out_ages_that_span_two_bands_and_refuses_other_labels(ten_faces):
    faces, table, files = ten_faces
    checked = depicted.check(table, truth="band", images=files, attribute="age")
    assert len(checked.items) == sum(row["age"][0] in "24" for row in faces)
    assert "ages_astride" in codes(checked)
    with pytest.raises(depicted.DepictedError, match="gives light, medium, dark; say with --code"):
        depicted.check(table, truth="gender", images=files, attribute="skin tone")


def test_a_check_counts_whom_the_filter_sets_aside(data, tmp_path):
    (tmp_path / "t.csv").write_text("file,gender\ncouple/00.jpg,male\nteacher/00.jpg,female\n")
    options = {"truth": "gender", "images": data / "illustrations", "attribute": "presentation"}
    checked = depicted.check(tmp_path / "t.csv", **options)
    assert checked.summary["excluded"] == {"unclear": 1}
    assert "no answer for 1 of 2" in checked.headline
    assert depicted.check(tmp_path / "t.csv", keep_unclear=True, **options).summary["counted"] == 2
