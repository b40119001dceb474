"""Every setting says what it changes, and the keys that are written out cover all that they must."""

import pytest

from engine.attributes.tally import AttributeInfo
from engine.core import marks
from engine.core.schema import Generation, Lora, ModelInfo, Pole, Weights
from engine.features.spectrum.request import Audit
from engine.features.study.request import Suite
from engine.formats import link
from engine.labelling.schema import Person, SpectrumSettings
from engine.models import keys
from engine.models.image_request import ImageRequest
from engine.models.tasks import Drawing, ReadOptions
from tests.helpers import MODEL, spectrum

OTHER = ModelInfo(name="other", id="owner/other")
MADE = Generation(model=MODEL, prompt="a nurse", steering_encoder=MODEL, crops=8)
OTHER_VALUES = {
    "model": OTHER,
    "prompt": "a doctor",
    "steps": 7,
    "guidance": 2.0,
    "negative": "blur",
    "sampler": "ddim",
    "size": 64,
    "loras": (Lora(name="style", id="owner/style"),),
    "provider": "a service",
    "steering_encoder": OTHER,
    "crops": 9,
    "quality": "low",
    "workflow": Weights(name="graph.json", id="graph.json", revision="0" * 12),
    "schedule": "trailing",
}


@pytest.mark.parametrize("kind", [Generation, SpectrumSettings])
def test_every_setting_is_marked(kind):
    assert list(marks.marks_of(kind)) == list(kind.model_fields)


@pytest.mark.parametrize("request_kind", [Audit, Suite])
def test_a_setting_that_is_held_as_given_is_an_option(request_kind):
    names = {*marks.names_as_given(Generation), *marks.names_as_given(SpectrumSettings)}
    assert names <= request_kind.model_fields.keys()


@pytest.mark.parametrize("name", marks.fields_that_change(MADE, "pixels"))
def test_whatever_changes_the_pixels_changes_each_key(name):
    def written_out(made):
        image = ImageRequest(made.prompt, 0)
        return {
            "cache": Drawing((image,), ReadOptions((MODEL,)), made).cache_key(image),
            "study": keys.marked_generation(made),
            "purchase": keys.purchase_key(made, made.prompt, "", 0),
        }

    other = MADE.changed(**{name: OTHER_VALUES[name]})
    before, after = written_out(MADE), written_out(other)
    # A study lists its prompts apart.
    needless = ["study"] if name == "prompt" else []
    assert [key for key in before if before[key] == after[key]] == needless
    assert len(marks.differences(MADE, other, "pixels")) == 1
    assert marks.differences(MADE, other, "reading", "counting", "reference") == []


def test_a_models_other_name_and_a_poles_broken_files_change_nothing():
    settings = spectrum(1).settings.changed(a=Pole(images=2, digest="p" + "0" * 12))
    alike = settings.changed(encoder=MODEL.changed(name="short"), a=settings.a.changed(skipped=1))
    assert marks.differences(settings, alike, "pixels", "reading") == []
    assert marks.differences(
        settings, settings.changed(a=Pole(images=2, digest="p" + "1" * 12)), "reading"
    ) == ["a"]


def test_a_mistyped_field_is_an_error():
    for frozen in (MADE, Audit.of(prompt="a nurse")):
        with pytest.raises(TypeError, match="no field promt"):
            frozen.changed(promt="a doctor")


def test_a_link_has_room_for_every_field_of_a_drawn_picture():
    result = spectrum(2)
    numbers = dict.fromkeys(("tone", "lightness", "hue", "cluster", "steered", "skin", "years"), 1)
    shares = dict.fromkeys(("distance", "faithful"), 0.5)
    switches = dict.fromkeys(
        ("unclear", "several", "face", "covered", "typical", "blank", "grid", "drawing", "aligned"), True
    )
    bands = dict.fromkeys(("review", "second"), "feminine")
    by_name = {name: {"hat": "yes"} for name in ("attributes", "by_eye", "held")}
    leads = {"leads": {"hat": 1.0}}
    full = result.items[0].changed(
        **numbers | shares | switches | bands | by_name | leads,
        central=1,
        excluded="unclear",
        rereadings="ffff",
        reader_logit=-3.25,
        revised_prompt="a nurse",
        snapshot="dated",
        reworded={"hat": ("yes",)},
        sampled=("hat",),
        persons=(Person(score=0.5),),
        digest="p" + "0" * 12,
        condition="steered",
    )
    unused = {name for name, field in type(full).model_fields.items() if getattr(full, name) == field.default}
    assert unused == {
        *("detail", "duplicate_of", "name_encoding", "group"),
        # An audit's pictures never have these.
        *("read_as", "things", "columns", "pair", "raters", "by_raters", "skin_lightness", "white"),
    }
    hat = AttributeInfo(name="hat", title="Hat", categories=("yes", "no"))
    opened = link.decode(link.encode(result.changed([full], attributes=(hat,)), ""))
    assert opened.items[0].leads == {"hat": 1}
    assert opened.items[0].digest is None
