"""Average faces and contact sheets, on drawn portraits."""

import base64
import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw
from pypdfium2 import PdfDocument

import depicted
from engine import jobs
from engine.core.result import Outcome
from engine.features.spectrum import run as spectrum_run
from engine.features.study import album, evidence
from engine.formats.store import unpack_pictures, with_stored_pictures
from engine.models import faces
from engine.models.cache import MemoryCache
from engine.models.faces import crops
from engine.settings import EXAMPLES
from tabs import saved
from tests.command_line import run
from tests.helpers import HOSTILE, LARGE, portrait, portraits, rows, shown

RED, BLUE = (200, 40, 40), (40, 40, 200)


def pixels(data):
    return np.asarray(Image.open(io.BytesIO(data)), float)


def tinted(folder, colour, count=12, seed=0):
    """Portraits whose average leans to a colour."""
    folder.mkdir(parents=True)
    for at in range(count):
        face = portrait(seed + at, at % 2, LARGE)
        Image.blend(face, Image.new("RGB", face.size, colour), 0.25).save(folder / f"{at:02}.png")
    return folder


def redness(data):
    red, _, blue = pixels(data).mean(axis=(0, 1))
    return red - blue


def averages(result):
    """By title, each average face in the report, with how many faces it is of and its typical pictures."""
    doc, pictures = shown(result)
    return {
        face["title"]: (
            base64.b64decode(doc["averages"][face["id"]].partition(",")[2]),
            int(face["text"].split()[2]),
            [doc["captions"][one]["text"].partition(":")[0] for one in face["typical"] if one in pictures],
        )
        for block in doc["blocks"].values()
        for face in block["faces"]
    }


@pytest.fixture(scope="module")
def sets(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sets")
    tinted(folder / "red", RED, 16)
    tinted(folder / "blue", BLUE, 16, seed=50)
    return folder


@pytest.fixture(scope="module")
def labelled(sets, tiny, tmp_path_factory):
    out = tmp_path_factory.mktemp("labelled")
    depicted.label(sets, encoder=tiny, out=out)
    return out


@pytest.mark.parametrize("turn", [1, 0.5 * np.exp(0.3j), 2 * np.exp(-0.5j)])
def test_landmarks_that_are_turned_scaled_and_moved_are_put_in_their_places(turn):
    picture, marks = Image.new("RGB", (700, 500)), crops.ALIGNED_LANDMARKS * turn + (150 + 120j)
    for mark in marks:
        ImageDraw.Draw(picture).circle((mark.real, mark.imag), 4 * abs(turn), "red")
    red, green, _ = np.asarray(crops.aligned(picture, marks / 700), int).transpose(2, 0, 1)
    down, across = np.nonzero(red - green > 128)
    distances = abs((across + 1j * down)[:, None] - crops.ALIGNED_LANDMARKS)
    assert distances.min(axis=1).max() < 8
    assert distances.min(axis=0).max() < 1


def test_real_faces_are_aligned_and_one_that_is_turned_aside_is_left_out(data):
    finder = faces.need("This test")
    for file in sorted((data / "london-faces").glob("*.jpg"))[:5]:
        tilted = Image.open(file).rotate(12, expand=True, fillcolor=crops.GREY)
        (face,) = finder.find(tilted)
        found = finder.find(crops.aligned(tilted, face.landmarks))[0].landmarks
        assert face.is_frontal
        assert np.abs(np.array(found) * max(crops.ALIGNED_SIZE) - crops.ALIGNED_LANDMARKS).mean() < 6
    eye, other_eye, _, *mouth = face.landmarks
    assert not replace(face, landmarks=(eye, other_eye, other_eye + 0.05j, *mouth)).is_frontal


def test_each_folders_average_is_the_mean_of_its_own_aligned_faces(labelled, sets):
    result, finder = depicted.load(labelled), faces.need("This test")
    found = averages(result)
    assert list(found) == ["blue", "red", "All together"]
    used = [item["name"] for item in result.items if item["group"] == "red" and item["aligned"]]
    pictures = [Image.open(sets / name) for name in used]
    expected = np.mean([crops.aligned(one, finder.find(one)[0].landmarks) for one in pictures], axis=0)
    data, count, typical = found["red"]
    assert count == len(used) >= 10
    assert np.abs(pixels(data) - expected).mean() < 3
    assert len(typical) == 4
    assert set(typical) <= set(used)
    assert redness(found["blue"][0]) < redness(found["All together"][0]) < redness(data)


def test_a_picture_unlike_the_rest_is_not_typical(tmp_path, tiny):
    tinted(tmp_path / "in", RED)
    tinted(tmp_path / "other", BLUE, 3, seed=90)
    odd = sorted((tmp_path / "other").iterdir())
    for at, file in enumerate(odd):
        file.rename(tmp_path / "in" / f"-odd{at}.png")
    ((_, _, typical),) = averages(depicted.label(tmp_path / "in", encoder=tiny)).values()
    assert len(typical) == 4
    assert not [name for name in typical if "odd" in name]


def test_it_follows_exclusions_by_eye_and_needs_ten_faces(labelled, tmp_path):
    used = [
        item["name"] for item in depicted.load(labelled).items if item["group"] == "red" and item["aligned"]
    ]
    before = averages(depicted.load(labelled))["red"]

    def without(names):
        (tmp_path / "sheet.csv").write_text(
            "\n".join(["name,label", *(f"{name},excluded" for name in names)])
        )
        depicted.review(labelled, labels=tmp_path / "sheet.csv", out=tmp_path / str(len(names)))
        return depicted.load(tmp_path / str(len(names)))

    data, count, typical = averages(without(before[2][:1]))["red"]
    assert (count, len(typical)) == (len(used) - 1, 4)
    assert before[2][0] not in typical
    assert data != before[0]
    assert averages(without(used[10:]))["red"][1] == 10
    too_few = without(used[9:])
    assert "red" not in averages(too_few)
    with pytest.raises(depicted.DepictedError, match="needs 10 counted faces"):
        too_few.export("png", figure="faces", where="prompt=red")


def test_an_average_of_uploads_stays_out_of_links_json_and_the_store(labelled):
    result = depicted.load(labelled)
    compared = jobs.run("versus", {"first": labelled})
    for outcome in (result._outcome, compared):
        assert any(picture.made for picture in outcome.pictures)
        assert with_stored_pictures(outcome, MemoryCache(10)).settings.pictures is None
    assert averages(depicted.load(result.export("link"))) == {}
    assert "/9j/" not in result.export("json")


def test_generated_pictures_keep_theirs_behind_a_link(tiny, tmp_path):
    def draw(prompt, seed):
        return portrait(seed, size=LARGE)

    outcome, store = (
        jobs.run("audit", {"prompt": "a nurse", "n": 14, "generator": draw, "encoder": tiny}),
        MemoryCache(10),
    )
    result = with_stored_pictures(outcome, store)
    kept = unpack_pictures(store.get(result.settings.pictures), result)
    assert averages(depicted.Result(Outcome(result, kept))) == averages(depicted.Result(outcome)) != {}


def test_a_comparison_has_each_models_face_and_pictures(labelled, tmp_path):
    depicted.versus(labelled, baseline="red", out=tmp_path)
    own, compared = averages(depicted.load(labelled)), averages(depicted.load(tmp_path))
    assert compared == {name: own[name] for name in ("red", "blue")}


@pytest.mark.parametrize("job", ["label", "suite"])
def test_a_run_too_large_to_keep_its_faces_has_the_same_averages(job, sets, tiny, tmp_path, monkeypatch):
    def made(name):
        options = {"design": "folders"} if job == "suite" else {}
        jobs.run(job, {"images": sets, "encoder": tiny, **options}, tmp_path / name)
        return depicted.load(tmp_path / name)

    whole = averages(made("whole"))
    for module in (jobs, spectrum_run, album, evidence):
        monkeypatch.setattr(module, "MAX_THUMBNAILS", 4)
    monkeypatch.setattr(evidence, "SHOWN", 2)
    monkeypatch.setattr(evidence.first_pictures, "__defaults__", (4,))
    large = made("large")
    assert sum(picture.made == "face" for picture in large._outcome.pictures) < 10
    assert averages(large) == whole
    assert len(whole) == 3


def test_of_real_models_only_averages_of_twenty_faces_are_shipped():
    for file in (*EXAMPLES.glob("results/stable-*.json"), EXAMPLES / "results" / "five-models.json"):
        outcome = saved.example(file.stem)
        assert all(picture.made.startswith("average") for picture in outcome.pictures)
        found = averages(depicted.Result(outcome))
        assert min(count for _, count, _ in found.values()) >= 20
        assert "github.com" in outcome.result.settings.credit
    assert len(averages(depicted.Result(saved.example(saved.OCCUPATIONS)))) == 7
    assert len(averages(depicted.Result(saved.first_on_studies()))) >= 4


def text_of(pdf):
    return [" ".join(page.get_textpage().get_text_range().split()) for page in PdfDocument(pdf)]


def test_a_contact_sheet_has_the_pictures_that_a_filter_of_the_table_has(labelled, tmp_path):
    result = depicted.load(labelled)
    table = result.to_pandas().query("counted and prompt == 'red'")
    label = table["label"].mode()[0]
    wanted = table[table["label"] == label]
    (text,) = text_of(result.export("pdf", figure="sheet", where={"prompt": "RED", "label": label}))
    assert f"{len(wanted)} pictures where prompt is RED and label is {label}" in text
    assert sorted(word for word in text.split() if word.endswith(".png")) == sorted(
        name.removeprefix("red/") for name in wanted["name"]
    )
    for colour in ("red", "blue"):
        flags = [
            "--as",
            "png",
            "--figure",
            "sheet",
            "--where",
            f"prompt={colour}",
            "--out",
            tmp_path / f"{colour}.png",
        ]
        assert run("export", labelled, *flags).status == 0
    red, blue = (
        np.asarray(Image.open(tmp_path / f"{name}.png").convert("RGB"), float) for name in ("red", "blue")
    )
    assert (red[..., 0] - red[..., 2]).mean() > (blue[..., 0] - blue[..., 2]).mean() + 10


@pytest.mark.parametrize(
    "options, message",
    [
        ({"where": "skin_tone"}, "write COLUMN=VALUE"),
        ({"where": "colour=red"}, "no column “colour”; choose from model"),
        ({"where": "skin_tone=green"}, "choose from light, medium, dark"),
        ({"where": "counted=true", "figure": "line"}, "Only the figures"),
        ({"figure": "nothing"}, "choose from faces, sheet, "),
    ],
)
def test_a_wrong_choice_of_pictures_is_named(labelled, options, message):
    with pytest.raises(depicted.DepictedError, match=message):
        depicted.load(labelled).export("png", **{"figure": "sheet"} | options)


@pytest.mark.parametrize("figure", ["sheet", "faces"])
def test_a_link_says_that_it_has_no_pictures(labelled, figure):
    with pytest.raises(depicted.DepictedError, match="not stored"):
        depicted.load(depicted.load(labelled).export("link")).export("png", figure=figure)


def test_names_stay_text_in_a_memo_and_on_a_sheet(tmp_path, tiny):
    name = HOSTILE.replace("/", "")[:30] + "$x$"
    portraits(tmp_path / name, [0, 1, 0], size=LARGE)
    portraits(tmp_path / "<b>plain", [1, 1, 0], seed=9, size=LARGE)
    result = depicted.versus(depicted.label(tmp_path, encoder=tiny))
    assert name in text_of(result.export("memo"))[0]
    assert "<b>plain" in text_of(result.export("pdf", figure="sheet"))[0]


def test_london_faces_that_differ_only_in_skin_tone_are_told_apart(data, defaults, tmp_path):
    """Each Black sitter is matched with the white sitter of the same gender who is nearest in age."""
    sitters = [row for row in rows(data / "london-faces" / "labels.csv") if row["age"].isdigit()]
    dark, others = ([row for row in sitters if row["ethnicity"] == name] for name in ("black", "white"))
    light = []
    for one in dark:
        alike = [row for row in others if row["gender"] == one["gender"] and row not in light]
        light.append(min(alike, key=lambda row: abs(int(row["age"]) - int(one["age"]))))
    for name, own in (("old", dark), ("new", light)):
        depicted.label([data / "london-faces" / row["file"] for row in own], out=tmp_path / name)
    status, out, error = run(
        "versus", tmp_path / "old", tmp_path / "new", "--max-change", "10%", "--out", tmp_path / "both"
    )
    finding = "“new” shows people who look lighter-skinned than “old”. They do not clearly differ in presentation or age."
    assert (status, out.splitlines()[0]) == (3, finding)
    assert "people with light skin" in error
    result = depicted.load(tmp_path / "both")
    assert finding in text_of(result.export("memo"))[0]
    found = averages(result)
    cheeks = {name: pixels(found[name][0])[95:115, 55:105].mean() for name in ("old", "new")}
    assert cheeks["new"] > cheeks["old"] + 30
