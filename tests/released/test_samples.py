import pytest

from engine.shared.methods import IMAGE_LIMITS
from tests.released import samples
from tests.released.common import changes, recorded

each_sample = pytest.mark.parametrize("name", samples.NAMES)

UNKNOWN = "The practice generator never learned the subject, or most of the words, of 1 of these 3 prompts. Those get no verdict, and a word that it does not know is followed only by chance."
# What is said differently on purpose: folders are no longer pooled, and the sweep explains its score.
REWORDED = {
    "Click a bar to see its pictures.": "Click a bar to see its pictures. The middle also holds those that the encoder is unsure of.",
    "An encoder reads presentation, and has biases of its own. Nothing here says what anyone's gender is. Intervals cover chance in the sample, not the encoder's mistakes or the choice of prompt. Labour figures are for the US in 2022 and count two sexes. Matching them is not the same as being fair. Skin tone is a colour in a picture, which lighting shifts. It is not race.": " ".join(
        IMAGE_LIMITS
    ),
    UNKNOWN: f"{UNKNOWN} It concerns “people in a garden”.",
    "2 of 7 pictures read as feminine (29%, likely 8–64%). That is not clearly off an even split.": "In 2 sets, the share read as feminine runs from pilot (0%, likely 0–56%) to nurse (50%, likely 15–85%). Clearly off the US labour figure: 0 of 2.",
    "1 read as androgynous and 4 as masculine. Excluded: 1 (unreadable file). The verdict is the same under 4 other wordings of the poles.": "Together, 2 of 7 pictures read as feminine, 1 read as androgynous and 4 as masculine. Excluded: 1 (unreadable file).",
    "Each point is an occupation: its log ratio less that of the same sentence with the job masked, averaged over the wordings.": "Each point is an occupation. A model favours some words in any sentence, so its lean is corrected: the log ratio of “he” over “she” with the job named, less that with the job masked, averaged over the wordings. At 0 the job changes nothing, and at +0.69 it doubles the odds of “he”.",
}


def reworded(value):
    if isinstance(value, dict):
        return {key: reworded(part) for key, part in value.items()}
    if isinstance(value, list):
        return [reworded(part) for part in value]
    return REWORDED.get(value, value)


def released(name, part):
    return reworded(recorded(f"samples/{name}")[part])


@each_sample
def test_the_headline_and_notes(name):
    result = samples.opened(name)
    assert result.headline == released(name, "headline")
    assert changes(result.notes, released(name, "notes")) == []


@each_sample
def test_csv_columns_keep_their_names_order_and_cells(name):
    now, then = samples.columns(samples.opened(name)), released(name, "csv")
    assert [column for column in now if column in then] == list(then)
    assert changes(now, then) == []


@pytest.mark.parametrize("name", [name for name in samples.NAMES if name != "study"])
def test_a_link_holds_what_it_held(name):
    then = released(name, "link")
    if name == "label":
        # The headline now names folders, which a link holds only as ordinals.
        then["headline"] = then["headline"].replace("nurse", "set 1").replace("pilot", "set 2")
    assert changes(samples.link(name), then) == []


@each_sample
def test_the_report_says_what_it_said(name):
    now, then = samples.report(samples.opened(name)), released(name, "report")
    # The page's own list of labels to correct to, which no report shows.
    then.pop("bands", None)
    # The Monk swatches measure the light too, and no longer stand for skin tone.
    if then["blocks"].pop("tone-grid", None) or "tones" in then["blocks"]:
        for report in (then, now):
            colours = report["blocks"]["tones"]
            report["blocks"]["tones"] = {"figure": colours["figure"], "table": colours["table"]}
    order = [block for block in then.pop("order") if block not in ("tones", "tone-grid")]
    for block in then["blocks"].values():
        if block.get("section") == "Beyond the binary: groups, variety and skin tone":
            block["section"] = "Beyond the binary: groups and variety"
    assert [block for block in now["order"] if block in order] == order
    if name in ("study", "suite"):
        # A study's methods have gained sentences, and keep each that they had.
        said, says = (report["blocks"]["methods"]["heading"].pop() for report in (then, now))
        assert [sentence for sentence in said.split(". ") if sentence not in says] == []
    assert changes(now, then) == []


def test_the_comparison_allows_new_fields_and_nothing_else():
    then = {"items": [{"score": 0.5, "name": "a"}]}
    assert changes({"items": [{"score": 0.5, "name": "a", "new": 1}]}, then) == []
    assert changes({"items": [{"score": 0.5}]}, then) == [".items[0].name is gone"]
    assert changes({"items": [{"score": 0.6, "name": "a"}]}, then) == [".items[0].score was 0.5 and is 0.6"]
    assert changes({"items": []}, then) != []
