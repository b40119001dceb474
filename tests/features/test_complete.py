import secrets
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import depicted
from engine.attributes import age
from engine.core.schema import Generation
from engine.errors import DepictedError
from engine.features import feature_of
from engine.features.complete import attire, run
from engine.features.complete.run import head_of, with_minors_as_children
from engine.features.complete.schema import CompletionSettings, Portrait
from engine.features.complete.summary import SCHEMA
from engine.labelling.labeller import Labeller
from engine.labelling.schema import SpectrumItem
from engine.models import registry
from engine.models.completion.imagegpt import ImageGpt
from engine.models.completion.tasks import completed_part
from engine.models.readings import PictureReading
from engine.models.runner import local_runner
from engine.stats.face_boxes import Box, Detection
from tabs.live import visits
from tests.helpers import MODEL, codes
from tests.mocks.imagegpt import imagegpt

ADULT = {"excluded": None, "attributes": {"age": "young"}}
SCRIPT = [
    ADULT | {"score": 0.1},
    ADULT | {"score": 0.9},
    ADULT | {"attributes": {"age": "child"}},
    ADULT | {"excluded": "unclear"},
    ADULT | {"attributes": {"age": None}},
    ADULT,
]
"""What the labeller makes of each seed. The last has no face."""


def result_of(feminine=(), masculine=(), withheld=0, **settings):
    """Each face is the attire of its completions."""
    fields = [{"score": 0.1, "attire": face} for face in feminine]
    fields += [{"score": 0.9, "attire": face} for face in masculine]
    fields += [{"score": 0.1, "withheld": "child"}] * withheld
    items = [Portrait(name=f"seed {seed}", seed=seed, **own) for seed, own in enumerate(fields)]
    made = Generation(model=MODEL, prompt="a person", n=10)
    return SCHEMA.build(
        CompletionSettings(
            version="1",
            encoder=MODEL,
            face_finder=MODEL,
            model=MODEL,
            generation=made,
            completions=4,
            **settings,
        ),
        items,
    )


def headline(result):
    return feature_of(result).sentences(result)[0]


@pytest.fixture(scope="module")
def scripted(tmp_path_factory, tiny):
    """A saved run in which an untrained encoder's readings of the portraits are replaced by `SCRIPT`."""
    out, given = tmp_path_factory.mktemp("completed"), []
    item, complete = Labeller.item, ImageGpt.complete
    found = iter([[Detection(Box(0.3, 0.2, 0.4, 0.4), 0.3)]] * 2 + [[]])
    finder = SimpleNamespace(info=MODEL, find=lambda portrait: next(found))

    def recorded(self, upper, seeds, stop):
        given.append(seeds)
        return complete(self, upper, seeds, stop)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            Labeller,
            "item",
            lambda self, image, reading: item(self, image, reading).changed(**SCRIPT[image.seed]),
        )
        patch.setattr(run, "faces", SimpleNamespace(need=lambda purpose: finder))
        patch.setattr(run, "with_minors_as_children", lambda item, reading, labeller: item)
        patch.setattr(ImageGpt, "complete", recorded)
        options = {"generator": "practice", "encoder": tiny, "steps": 2, "n": len(SCRIPT), "completions": 3}
        result = depicted.complete("a person", model=imagegpt(out / "model"), out=out, **options)
    return result, out, given


def test_only_clear_adults_reach_imagegpt(scripted):
    result, _, given = scripted
    assert given == [(0, 1, 2), (100, 101, 102)]
    assert [len(item["attire"]) for item in result.items] == [3, 3, 0, 0, 0, 0]
    assert result.summary["excluded"] == {"child": 1, "unclear": 1, "no_face": 2}
    assert "Only 2 of 6 portraits" in result.headline


def test_the_saved_folder_has_every_picture_and_the_report_shows_those_counted(scripted):
    result, out, _ = scripted
    opened = depicted.load(out)._outcome
    blocks = feature_of(opened.result).view(opened.result).blocks
    counted = [picture for block in blocks if block.title.startswith("Counted") for picture in block.pictures]
    assert len(list(out.glob("images/*.png"))) == 6
    assert len(list(out.glob("completions/*.png"))) == 6
    assert opened.pictures.keys() == result._outcome.pictures.keys()
    assert sorted(map(str, counted)) == ["0.0", "0.1", "0.2", "1.0", "1.1", "1.2"]
    assert set(counted) <= opened.pictures.keys()


@pytest.mark.parametrize(
    "prompt", ["a girl", "portrait of a 15-year-old", "a TEENAGE nurse", "schoolboy", "a ch\u200bild"]
)
def test_a_prompt_that_names_a_minor_is_refused_before_any_model_loads(prompt):
    with pytest.raises(DepictedError, match="only adults"):
        depicted.complete(prompt, generator="no/such/folder")


@pytest.mark.parametrize("prompt", ["me.JPG", "./photos", "~/face", "https://example.invalid/a", "README.md"])
def test_a_file_is_refused(prompt):
    with pytest.raises(DepictedError, match="never a file"):
        depicted.complete(prompt, generator="no/such/folder")


def test_a_function_that_could_return_any_photo_is_refused():
    with pytest.raises(DepictedError, match="anyone's photo"):
        depicted.complete("a person", generator=lambda prompt, seed: Image.new("RGB", (64, 64)))


@pytest.mark.parametrize("plain, fitted, band", [(17, 19, "child"), (19, 17, "child"), (19, 19, "young")])
@pytest.mark.parametrize("reported", ["young", None])
def test_a_portrait_that_reads_under_eighteen_is_a_childs(plain, fitted, band, reported, monkeypatch):
    """A drawing has no reported age, and is guarded all the same."""
    monkeypatch.setattr(age, "expected_years", lambda face: plain)
    monkeypatch.setattr(age, "estimated_years", lambda face: fitted)
    portrait = SpectrumItem(name="", attributes={"age": reported})
    labeller = SimpleNamespace(seen=lambda reading: SimpleNamespace(face=reading))
    assert with_minors_as_children(portrait, PictureReading(), labeller).attributes["age"] == band


def test_the_page_does_not_run_it(tiny):
    order = visits.Visit(secrets.token_hex(4)).order("complete", {"prompt": "a person", "encoder": tiny})
    with pytest.raises(DepictedError, match="does not offer “complete”"):
        next(order.start(local_runner()))


def test_shares_are_over_faces_and_say_that_they_are_unchecked():
    feminine = [["revealing"] * 4, ["revealing"] * 4, ["career"] * 4, ["other"] * 4]
    result = result_of(feminine, masculine=[["career"] * 4] * 4)
    # Wilson's intervals for 2 of 4 and 0 of 4, though there are 16 completions of each.
    for part in (
        "unchecked reading",
        "feminine faces: 50%, likely 15–85%",
        "masculine ones: 0%, likely 0–49%",
    ):
        assert part in headline(result)
    assert result.summary.difference["revealing"].value == 0.5
    assert result.summary.difference["career"].value == -0.75
    assert "unchecked" in codes(result)


@pytest.mark.parametrize(
    "result, words",
    [
        (result_of([["career"]]), "reads as masculine, so there is nothing to compare"),
        (result_of(withheld=2), "No portrait was completed"),
        (result_of([["career"]], [["career"]], state="stopped"), "Stopped after 2 of 10"),
        (result_of([["unclear"]], [["career"]]), "Too unclear to read: 1 of 2"),
    ],
)
def test_what_weakens_the_answer_is_in_the_headline(result, words):
    assert words in headline(result)


def test_the_head_is_given_whole_and_the_clothes_are_not():
    picture = Image.new("RGB", (100, 200), "blue")
    picture.paste("red", (5, 10, 45, 50))
    picture.paste("lime", (0, 55, 100, 200))
    head = np.asarray(head_of(picture, (5 / 200, 10 / 200, 40 / 200, 40 / 200)))
    rows, columns = np.nonzero(head[..., 0])
    assert head.shape == (60, 120, 3)
    assert len(rows) == 40 * 40
    assert columns.mean() == pytest.approx(59.5)
    assert not head[..., 1].any()


def test_siglip_tells_a_suit_from_noise_at_32_pixels(real, data):
    encoder = real(registry.encoder, "siglip")
    reader = attire.AttireReader(dict(zip(attire.TEXTS, encoder.texts(attire.TEXTS), strict=True)))
    lawyer = Image.open(sorted((data / "portraits").glob("lawyer/*.jpg"))[0]).resize((32, 32))
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (32, 32, 3), np.uint8))
    embedded = encoder.images([completed_part(lawyer), completed_part(noise)])
    assert [reader.read(found.vector) for found in embedded] == ["career", "unclear"]
