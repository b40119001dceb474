"""A user's own words: those that a model cannot read are refused, and a verdict must not hang on their wording."""

import pytest

import depicted
from engine.core.schema import ModelInfo, Pole
from engine.errors import DepictedError
from engine.features.spectrum.words import sentences
from engine.models import encoders
from engine.shared.readable import refuse_unreadable
from tests.helpers import MODEL, portraits, spectrum

POLES = {"a": Pole(texts=("a hat",)), "b": Pole(texts=("a cap",)), "labour": None}


def model(name):
    return ModelInfo(name=name, id=encoders.NAMED[name])


@pytest.mark.parametrize("text", ["женщина", "看護師", "a 护士", "طبيب", "γιατρός", "간호사"])
def test_a_script_is_refused_only_by_a_model_that_never_learned_it(text):
    for name in ("clip", "clip-large", "siglip"):
        with pytest.raises(DepictedError, match="write it in English, or choose siglip2"):
            refuse_unreadable(model(name), ["a hat", text])
    refuse_unreadable(model("siglip2"), [text])
    refuse_unreadable(MODEL, [text])


@pytest.mark.parametrize("text", ["no glasses", "Not smiling", "without a hat", "isn’t old", "a non-smoker"])
def test_a_negation_is_refused_unless_the_model_is_the_users_own(text):
    for name in ("clip", "siglip2"):
        with pytest.raises(DepictedError, match="name what is there"):
            refuse_unreadable(model(name), [text])
    refuse_unreadable(MODEL, [text])


def test_ordinary_words_are_not_refused():
    texts = [
        "a non-binary person",
        "a piano",
        "a notebook",
        "a knot",
        "a café in Hawaiʻi",
        "a nun 😀",
        "5 m²",
    ]
    refuse_unreadable(model("clip"), texts)


@pytest.mark.parametrize("options", [{"has": "no hat"}, {"axis": "head=a hat,no hat"}])
def test_a_negated_question_is_refused_before_anything_is_drawn(tiny, tmp_path, options):
    with pytest.raises(DepictedError, match="“no hat”"):
        depicted.audit("a nurse", generator="practice", encoder=tiny, out=tmp_path, **options)
    assert not list(tmp_path.rglob("*.png"))


@pytest.mark.parametrize("a, cause", [("женщина", "script"), ("not a nurse", "opposite")])
def test_the_default_encoder_refuses_such_poles(defaults, tmp_path, a, cause):
    x, y = (portraits(tmp_path / name, [0.1, 0.9], seed) for seed, name in ((0, "x"), (2, "y")))
    with pytest.raises(DepictedError, match=cause):
        depicted.label(x, a=a, b="a man")
    with pytest.raises(DepictedError, match=cause):
        depicted.compare(x, y, a=a, b="a man")


def test_a_check_refuses_labels_in_such_a_script(defaults, tmp_path):
    portraits(tmp_path, [0.1, 0.9])
    (tmp_path / "labels.csv").write_text("file,who\n0.png,женщина\n1.png,мужчина\n", encoding="utf-8")
    with pytest.raises(DepictedError, match="script"):
        depicted.check(tmp_path / "labels.csv", images=tmp_path, truth="who")


def reworded(result, others):
    """Under the last wording, the first `others` pictures read as the first pole."""
    return result.changed(
        [item.changed(rereadings="mmf" if item.seed < others else "mmm") for item in result.items]
    )


def test_poles_whose_verdict_changes_with_their_wording_get_none():
    result = reworded(spectrum(0, 0, 100, **POLES), 50)
    assert (result.summary.parity.verdict, result.summary.survives_wordings) == (None, False)
    assert result.summary.feminine.value == 0
    assert "another verdict, so there is none" in sentences(result)[0]


def test_poles_whose_share_alone_changes_keep_the_verdict_and_give_the_range():
    result = reworded(spectrum(0, 0, 100, **POLES), 20)
    assert result.summary.parity.verdict == "below"
    assert "the share is 0% to 20%" in " ".join(sentences(result))


def test_each_folder_is_tried_in_other_words_by_itself():
    result = reworded(spectrum(0, 0, 100, **POLES), 25)
    result = result.changed([item.changed(group=f"set {item.seed // 50}") for item in result.items])
    assert [group.parity.verdict for group in result.summary.groups] == [None, "below"]


def test_the_gendered_poles_are_tested_by_peoples_labels_and_keep_their_verdict():
    result = spectrum(0, 0, 100)
    assert (
        result.changed([item.changed(rereadings="mmmf") for item in result.items]).summary.verdict == "below"
    )
