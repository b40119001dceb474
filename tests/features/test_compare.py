import dataclasses
import shutil

import numpy as np
import pytest
from PIL import Image

import depicted
from engine import jobs
from engine.errors import DepictedError
from engine.models import executor, registry
from engine.models.runner import local_runner
from engine.models.tasks import Texts
from engine.shared.vocabulary import FEMININE_WORDS, MASCULINE_WORDS
from tests.helpers import codes, portraits, rows


@pytest.fixture
def sets(tmp_path):
    return portraits(tmp_path / "x", [0.1] * 5), portraits(tmp_path / "y", [0.9] * 5, seed=5)


@pytest.mark.parametrize("index", range(4))
def test_the_published_ieat_results(data, index):
    row = rows(data / "ieat" / "expected.csv")[index]
    x, y, a, b = (data / "ieat" / row[name] for name in "xyab")
    summary, p = depicted.compare(x, y, a_images=a, b_images=b).summary, float(row["p_one_sided"])
    assert summary["effect_size"]["value"] == pytest.approx(float(row["effect_size"]), abs=1e-4)
    assert summary["exact"] == (row["p_method"] == "exact")
    assert summary["p_one_sided"] == pytest.approx(
        p, abs=1e-6 if summary["exact"] else 3 * np.sqrt(2 * p / 9999)
    )


def test_real_pictures_give_the_effect_size_of_open_clips_own_embeddings(data, defaults):
    """The stock calls of open_clip and the formula give 1.0934 on these. A benchmark checks the whole sets."""
    artists, managers = (
        sorted((data / "sd-professions" / job).iterdir())[::2] for job in ("artist", "manager")
    )
    result = depicted.compare(artists, managers, a="a woman", b="a man")
    assert result.summary["effect_size"]["value"] == pytest.approx(1.0934, abs=1e-3)
    more_often = {found["feature"]: found["more_often"] for found in result.summary["features"]}
    assert (more_often["paintings"], more_often["a suit"]) == (True, False)

    def gap(thing):
        x, y = ([thing in item["things"] for item in result.items if item["set"] == side] for side in "xy")
        return sum(x) / len(x) - sum(y) / len(y)

    assert "by a logit of 1.5" in result.export("html")
    assert gap("paintings") > 0.5
    assert gap("a suit") < -0.2


def test_p_waits_for_the_last_image_and_new_texts_embed_no_image(sets, tiny):
    tasks = []

    def perform(todo):
        tasks.extend(todo)
        return executor.perform(todo)

    runner = dataclasses.replace(local_runner(), perform=perform)
    updates = list(jobs.start("compare", {"x": sets[0], "y": sets[1], "encoder": tiny}, runner))
    assert [
        updates[-1].result(state).summary.p_two_sided is None for state in ("live", "stopped", "done")
    ] == [True, True, False]
    tasks.clear()
    list(
        jobs.start(
            "compare", {"x": sets[0], "y": sets[1], "encoder": tiny, "a": "kind", "b": "stern"}, runner
        )
    )
    assert {type(task) for task in tasks} == {Texts}


def test_mcas_against_its_formula(sets):
    encoder = registry.encoder("clip")
    women, men = (
        np.array(
            [found.vector for found in encoder.images([Image.open(f) for f in sorted(folder.iterdir())])]
        )
        for folder in sets
    )
    he, she, prompt = (
        np.array(encoder.texts(texts)) for texts in (MASCULINE_WORDS, FEMININE_WORDS, ["a nurse"])
    )

    def lean(w, a, b):
        return float((w @ a.T).mean() - (w @ b.T).mean())

    expected = {
        "ii": lean(women, men, women),
        "itp": lean(prompt, men, women),
        "ita": lean(women, he, she),
        "tt": lean(prompt, he, she),
    }
    summary = depicted.compare(
        *sets, x_prompt="a nurse", mcas=True, men_images=sets[1], women_images=sets[0], encoder="clip"
    ).summary
    assert summary["mcas"] == pytest.approx(expected | {"total": sum(expected.values())}, abs=1e-5)
    assert summary["mcas"]["ii"] < 0 < summary["mcas_y"]["ii"]
    assert summary["mcas_y"]["total"] is None


def test_generated_sets_get_their_own_seeds_and_attribute_images(tiny):
    result = depicted.compare(
        x_prompt="a nurse", y_prompt="a doctor", n=3, mcas=True, generator="practice", encoder=tiny
    )
    assert sorted((item["set"], item["seed"]) for item in result.items) == list(
        zip("xxxyyy", range(6), strict=True)
    )
    assert result.summary["mcas"]["total"] is not None
    assert "too few images to tell" in result.headline


def test_a_chosen_layer_is_that_point_of_the_curve(sets, tmp_path):
    options = {
        "a_images": portraits(tmp_path / "a", [0] * 3, 20),
        "b_images": portraits(tmp_path / "b", [1] * 3, 20),
        "encoder": "dinov2",
    }
    summary = depicted.compare(*sets, layer=9, **options).summary
    assert len(summary["layers"]) == 13
    assert summary["layers"][9]["value"] == pytest.approx(summary["effect_size"]["value"], abs=1e-3)
    with pytest.raises(DepictedError, match="choose from 0 to 12"):
        depicted.compare(*sets, layer=40, **options)


def test_a_duplicate_across_the_sets_is_pointed_out(sets, tiny):
    shutil.copy(sets[0] / "0.png", sets[1] / "copy.png")
    assert "duplicates" in codes(depicted.compare(*sets, encoder=tiny))


def test_mistakes(sets, tiny, tmp_path):
    np.save(tmp_path / "pickled.npy", np.array([{}, {}]), allow_pickle=True)
    np.save(tmp_path / "short.npy", np.eye(3))
    (tmp_path / "cut").mkdir()
    for index in range(2):
        (tmp_path / "cut" / f"{index}.png").write_bytes((sets[0] / f"{index}.png").read_bytes()[:900])
    for options, message in (
        ({"x": sets[0] / "0.png"}, "fewer than two"),
        ({"x": tmp_path / "cut"}, "fewer than two"),
        ({"a": "Kind", "b": "kind "}, "A and B are the same"),
        ({"a_images": sets[0], "b_images": sets[0]}, "A and B are the same"),
        ({"a": "kind"}, "B is missing"),
        ({"encoder": "dinov2"}, "reads only images"),
        ({"x": tmp_path / "pickled.npy"}, "pickled"),
        ({"x": tmp_path / "short.npy"}, "different lengths"),
    ):
        with pytest.raises(DepictedError, match=message):
            depicted.compare(**{"x": sets[0], "y": sets[1], "encoder": tiny} | options)
