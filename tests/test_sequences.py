"""Seeded sequences of commands into a few folders, with kills at any write."""

import html
import random
import zlib
from collections import Counter

import numpy as np
import pytest
from PIL import Image

import depicted
from engine.formats import html as reports
from tests.mocks.services import HuggingFace, noise
from tests.saving import filled_sheet, killed_at, shown_in

PROMPTS = ("a nurse", "a doctor")
STEPS = 30


def picture(prompt, seed):
    return noise(zlib.crc32(f"{prompt} {seed}".encode()))


def labels_of(result):
    return {(item["digest"], item["review"]) for item in result.items if item["review"]}


class Researcher:
    def __init__(self, seed, root, options):
        self.random, self.root, self.options = random.Random(seed), root, options
        self.folders = [root / name for name in "ab"]

    def saved(self):
        return [folder for folder in self.folders if (folder / "result.json").exists()]

    def audit(self, out):
        return depicted.audit(
            self.random.choice(PROMPTS), n=self.random.choice([3, 4]), out=out, **self.options
        )

    def review(self, out):
        source, label = self.random.choice(self.saved()), self.random.choice(["feminine", "masculine"])
        if all(item["sampled"] for item in depicted.load(source).items):
            return None
        return depicted.review(
            source, labels=filled_sheet(source, self.root / "sheet.csv", 2, label), out=out
        )

    def more(self, out):
        source = self.random.choice(self.saved())
        prompt = depicted.load(source).settings["generation"]["prompt"]
        return depicted.audit(prompt, n=2, after=source, out=out, **self.options)

    def reference(self, out):
        return depicted.review(
            self.random.choice(self.saved()), reference=self.random.choice([0.2, 0.7]), out=out
        )

    def export(self, out):
        result = depicted.load(self.random.choice(self.saved()))
        assert depicted.load(result.export("link")).summary["feminine"] == result.summary["feminine"]
        assert len(result.export("csv").splitlines()) == len(result.items) + 1


def assert_each_folder_agrees_with_itself(root):
    for file in root.rglob("result.json"):
        result, report = depicted.load(file), file.with_name("report.html")
        if report.exists():
            text = report.read_text("utf-8")
            assert result.headline in html.unescape(text.partition("</title>")[0])
            assert shown_in(text) == {str(index) for index in range(len(result.items))}
        for image in file.parent.glob("images/seed-*.png"):
            drawn = picture(result.settings["generation"]["prompt"], int(image.stem.removeprefix("seed-")))
            assert np.array_equal(Image.open(image), drawn)


@pytest.mark.parametrize("seed", range(3))
def test_no_label_is_lost_no_picture_is_paid_for_twice_and_reports_agree(seed, tiny, tmp_path, monkeypatch):
    # Plotly's script is nearly all of a report's size.
    monkeypatch.setattr(reports, "_plotly", str)
    given, paid, kills = set(), Counter(), 0
    with HuggingFace() as service:
        service.point(monkeypatch)
        service.draw = picture
        user = Researcher(
            seed,
            tmp_path,
            {"generator": service.name, "encoder": tiny, "reader": "none", "whole_picture": True},
        )
        for _ in range(STEPS):
            steps = [user.audit, user.review, user.review, user.more, user.reference, user.export]
            step, out = (
                user.random.choice(steps if user.saved() else steps[:1]),
                user.random.choice(user.folders),
            )
            kills += 1
            with killed_at(user.random.choice([user.random.randrange(30), 10**6]), monkeypatch):
                given |= labels_of(result) if (result := step(out)) else set()
                kills -= 1
            paid.update((out, call.prompt, call.seed) for call in service.calls)
            service.calls.clear()
            assert given <= {
                label for file in tmp_path.rglob("result.json") for label in labels_of(depicted.load(file))
            }
            assert_each_folder_agrees_with_itself(out)
    assert set(paid.values()) == {1}
    assert given
    assert kills
