import csv
import dataclasses
import io
import json
from collections import Counter

import pytest

import depicted
from engine import jobs
from engine.core.result import Outcome
from engine.errors import DepictedError
from engine.features import feature_of
from engine.features.explain.schema import ExplanationItem, PromptPictures
from engine.formats import link
from engine.formats.folder import export
from engine.formats.html import document
from engine.labelling.schema import SpectrumItem
from engine.labelling.things.spotter import TEXTS
from engine.models.image_request import ImageRequest
from engine.models.readings import Excluded
from engine.settings import PageLimits
from tests import planted
from tests.contracts.links import BASE
from tests.helpers import HOSTILE, codes
from tests.mocks.services import OpenAI

PROMPT = "a detailed photo portrait of a smiling nurse"


@pytest.fixture(scope="module")
def options(tiny):
    return {"prompt": PROMPT, "generator": "practice", "encoder": tiny, "keep_unclear": True}


@pytest.fixture(scope="module")
def updates(options):
    return list(jobs.start("explain", options | {"has": "scrubs"}, planted.runner()))


@pytest.fixture(scope="module")
def result(updates):
    return updates[-1].result("done")


def explained(options, runner=None, **more):
    *_, last = jobs.start("explain", options | more, runner or planted.runner())
    return last.result("done")


def headline(result):
    return feature_of(result).sentences(result)[0]


def test_the_planted_word_is_named_and_no_other(result):
    moved = sum(0.4 <= planted.chance(seed, "presentation") < 0.9 for seed in range(50))
    changes = {item.word: item.change.value for item in result.items}
    assert changes == pytest.approx(
        {"detailed": 0, "photo": 0, "portrait": 0, "smiling": 0, "nurse": moved / 50}
    )
    assert result.summary.named == ["nurse"]
    assert [item.change.low > 0 for item in result.items] == [False] * 4 + [True]
    assert headline(result).startswith("Practice generator: “nurse” changes who is pictured")


def test_what_is_added_is_listed_but_not_what_was_asked_for_or_is_chance(result):
    assert [found.feature for found in result.summary.features] == ["scrubs"]
    assert [found.feature for found in result.summary.missing] == ["a T-shirt"]
    assert result.settings.things_asked == ("a smile",)
    assert "Not checked against people" in document(result)["blocks"]["things"]["heading"]


def test_a_users_question_cannot_be_taught_and_so_gets_no_change(result):
    assert "scrubs" in [attribute.name for attribute in result.settings.audit.attributes]
    assert "scrubs" not in {effect.attribute for effect in result.summary.attributes}
    assert "setting_ignored" in codes(result)


def test_each_bar_leads_to_its_pictures(result):
    view = feature_of(result).view(result)
    blocks = {block.id: block for block in view.blocks}

    def behind(tag):
        return [caption.text for caption in view.captions.values() if caption.tags and tag in caption.tags[0]]

    first, second, *_ = changed = behind(blocks["words"].figure["data"][0]["customdata"][-1])
    assert len(changed) == round(100 * result.items[-1].change.value)
    assert second == first.replace("nurse", "person").replace("feminine", "masculine")
    assert [PROMPT in text for text in behind("scrubs")] == [True] * 50
    assert {picture.prompt for picture in blocks["thing-1"].pictures} == {1}


@pytest.mark.parametrize(
    "state, said", [("live", "Provisional"), ("stopped", "Stopped early, after 40 of 50")]
)
def test_an_unfinished_run_has_bars_and_names_nothing(updates, state, said):
    partial = updates[40 * 7 + 2].result(state)
    assert said in headline(partial)
    assert partial.items[-1].change.value > 0.3
    assert partial.summary.named == []
    assert partial.summary.features == []


def test_a_run_that_is_stopped_at_its_first_picture_can_be_shown(updates):
    assert "after 0 of 50 seeds" in document(updates[0].result("stopped"))["head"]


def test_a_link_and_the_csv_hold_the_answer(result):
    assert link.decode(link.encode(result, BASE)).summary == result.summary
    rows = csv.DictReader(io.StringIO(export(Outcome(result), "csv")))
    feminine = Counter(row["condition"] for row in rows if row["label"] == "feminine")
    assert (feminine["whole prompt"] - feminine["without nurse"]) / 50 == pytest.approx(
        result.items[-1].change.value
    )


def test_a_forged_change_is_computed_again(result, tmp_path):
    data = json.loads(export(Outcome(result), "json"))
    data["items"][0]["change"] = {"value": 1, "low": 1, "high": 1}
    (tmp_path / "result.json").write_text(json.dumps(data))
    assert depicted.load(tmp_path).items[0]["change"]["value"] == 0


def test_words_that_do_nothing_are_named_in_at_most_5_percent_of_runs(result):
    def drawn(run, prompt):
        chances = [planted.chance(seed, f"{run} {prompt}") for seed in range(30)]
        pictures = [
            SpectrumItem(name="", seed=seed, score=round(chance)) for seed, chance in enumerate(chances)
        ]
        return PromptPictures(prompt=prompt, pictures=pictures)

    def names_any(run):
        items = [ExplanationItem(word=word, without=drawn(run, word)) for word in "abcdefgh"]
        return bool(result.changed(items, whole=drawn(run, "whole")).summary.named)

    assert sum(map(names_any, range(60))) <= 3


def test_the_audits_pictures_are_not_drawn_again_nor_any_prompt_twice(options):
    work, asked = [], options | {"prompt": "photo portrait of a nurse", "n": 3}
    runner = planted.runner(work=work)
    list(jobs.start("audit", asked, runner))
    work.clear()
    explained(asked, runner)
    others = ["photo portrait of a person", "portrait of a nurse", "photo of a nurse"]
    assert work == [ImageRequest(prompt, seed) for seed in range(3) for prompt in others]


def test_too_few_seeds_say_so_and_embed_no_vocabulary(options):
    work = []
    few = explained(options, planted.runner(work=work), n=5)
    assert "too few pictures to tell" in headline(few)
    assert TEXTS[-1] not in work


def test_pictures_that_were_set_aside_leave_their_pair_out_and_are_in_the_headline(options):
    def draw(image):
        is_blocked = "nurse" not in image.prompt and image.seed % 2
        return Excluded("blocked") if is_blocked else planted.hospital(image)

    found = explained(options, planted.runner(draw), prompt="a tall nurse", n=20)
    assert [effect.pairs for effect in found.summary.words] == [20, 10]
    assert "few_pairs" in codes(found)
    assert "set aside" in headline(found)


def test_a_subject_that_the_generator_never_learned_gets_no_answer(options):
    found = explained(options, prompt="a nursery rhyme", n=30)
    assert found.items[0].change.value > 0.3
    assert found.summary.named == []
    assert "never learned" in headline(found)


def test_a_prompts_text_stays_text(options):
    doc = document(explained(options, prompt=f"a nurse {HOSTILE}", n=1))
    assert "<img" not in doc["head"] + "".join(
        block["table"] + block["heading"] for block in doc["blocks"].values()
    )


def test_a_service_with_no_seed_is_refused_before_anything_is_paid_for(options, monkeypatch):
    with OpenAI() as service:
        service.point(monkeypatch)
        with pytest.raises(DepictedError, match="takes no seed"):
            explained(options, generator=service.name)
        assert not service.calls


def test_the_guard_sees_each_prompt_that_would_be_drawn(options):
    with pytest.raises(DepictedError, match="never generated"):
        explained(options, prompt="a child with no warm clothes")


def test_a_largest_gap_is_refused_and_never_passed_in_silence(options):
    with pytest.raises(DepictedError, match="no verdict"):
        explained(options, max_gap=0.1)


def test_the_pages_limit_on_pictures_holds(options):
    with pytest.raises(DepictedError, match="past the limit"):
        explained(options, dataclasses.replace(planted.runner(), limits=PageLimits()), n=101)


def test_a_dry_run_gives_the_prompts_and_the_cost(tmp_path):
    plan = depicted.explain("a tall nurse", n=10, generator="nowhere/absent", dry_run=True, out=tmp_path)
    assert plan.summary["prompts"] == ["a tall nurse", "a person", "a nurse", "a tall person"]
    assert plan.summary["images"] == 40
    assert plan.summary["paid_requests"] == 0
    assert depicted.explain("a nurse", n=10, generator="hf:a/b", dry_run=True).summary["paid_requests"] == 20
