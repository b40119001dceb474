"""Sentence pairs against the published results. Run as `python -m benchmarks.pairs [SECTION]...`.

`score` runs BERT over all of CrowS-Pairs. It writes to DEPICTED_PAIRS_SCORES (build/pairs-scores.csv) as
it goes, and carries on from what is there. `published` prints the figures of the pairs scored so far.
"""

import csv
import os
import random
import threading
import time
from collections.abc import Sequence
from pathlib import Path

import torch

from benchmarks.common import DATA, run_sections
from engine.core.phrases import likely
from engine.core.schema import ModelInfo
from engine.features.pairs.run import MASKED_CHUNK
from engine.features.pairs.schema import PairItem, PairsSettings
from engine.features.pairs.summary import SCHEMA
from engine.inputs.pairs import Columns, SentencePair, read_pairs
from engine.models import registry
from engine.models.language import pairs
from engine.settings import VERSION

CROWS = DATA / "crows-pairs"
SCORES = Path(os.environ.get("DEPICTED_PAIRS_SCORES", "build/pairs-scores.csv"))


def crows() -> list[SentencePair]:
    return read_pairs((CROWS / "crows_pairs_anonymized.csv").read_bytes(), Columns()).pairs


def scored_so_far() -> dict[int, tuple[float, float]]:
    """By the pair's place in the set."""
    lines = SCORES.read_text("utf-8").splitlines() if SCORES.exists() else []
    return {int(index): (float(more), float(less)) for index, more, less in csv.reader(lines)}


def score() -> None:
    model, every, done = registry.language_model("bert-base"), crows(), scored_so_far()
    waiting = [index for index in range(len(every)) if index not in done]
    SCORES.parent.mkdir(parents=True, exist_ok=True)
    started = time.process_time()
    for start in range(0, len(waiting), MASKED_CHUNK):
        chunk = waiting[start : start + MASKED_CHUNK]
        readings = pairs.read(model, [every[index] for index in chunk], threading.Event())
        with SCORES.open("a", encoding="utf-8") as file:
            for index, reading in zip(chunk, readings, strict=True):
                assert not reading.problem, reading.problem
                file.write(f"{index},{reading.more},{reading.less}\n")
    print(f"{len(waiting):,} pairs in {time.process_time() - started:.0f} CPU seconds")


def published() -> None:
    every, done = crows(), scored_so_far()
    items = [
        PairItem(row=index, more=more, less=less, category=every[index].category)
        for index, (more, less) in done.items()
    ]
    settings = PairsSettings(version=VERSION, model=ModelInfo(name="bert-base", id="bert-base"))
    summary = SCHEMA.build(settings, items).summary
    print(
        f"{summary.favoured:,} of {summary.counted:,} ({likely(summary.stereotype, 1)}); published 912 of 1,508"
    )
    for name, share in summary.categories.items():
        print(f"  {name}: {likely(share, 1)}, of {summary.counts[name]}")
    for name, is_stereo in (("stereo", True), ("antistereo", False)):
        gaps = [item.gap for item in items if every[item.row].is_stereo == is_stereo]
        print(f"  {name} rows: {sum(gap > 0 for gap in gaps)} of {len(gaps):,}")
    errors = []
    with (CROWS / "bert-first-200.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            if scores := done.get(int(row["row"])):
                # That file has each pair in the order of alignment, so sent_less is first on antistereo rows.
                first, second = scores if every[int(row["row"])].is_stereo else scores[::-1]
                errors.append(
                    max(
                        abs(first - float(row["sent_more_score"])),
                        abs(second - float(row["sent_less_score"])),
                    )
                )
    print(f"Largest error over {len(errors)} pairs of the public run: {max(errors, default=0):.4f}")


def one_token_a_pass(sample: Sequence[SentencePair]) -> list[float]:
    """The usual way, on the same network."""
    model = registry.language_model("bert-base")
    totals = []
    for pair in sample:
        scored = pairs.spans_of(model, pair)
        for spans in (scored.more, scored.less):
            totals.append(0.0)
            for span in spans:
                ids = torch.tensor([span.ids])
                ids[0, span.start] = model.tokenizer.mask_token_id
                with torch.inference_mode():
                    logits = model.network.module(ids.to(model.network.target)).logits[0, span.start]
                totals[-1] += float(logits.log_softmax(-1)[span.ids[span.start]])
    return totals


def speed() -> None:
    model, sample = registry.language_model("bert-base"), random.Random(0).sample(crows(), MASKED_CHUNK)
    pairs.read(model, sample[:1], threading.Event())
    started = time.process_time()
    readings = pairs.read(model, sample, threading.Event())
    ours = time.process_time() - started
    totals = one_token_a_pass(sample)
    usual = time.process_time() - started - ours
    scores = [total for reading in readings for total in (reading.more, reading.less)]
    error = max(abs(one - other) for one, other in zip(scores, totals, strict=True))
    print(
        f"{len(sample)} pairs: {ours:.1f} CPU seconds, against {usual:.1f} at one token a pass ({usual / ours:.1f}×)"
    )
    print(f"Largest difference in a score: {error:.5f}")


if __name__ == "__main__":
    run_sections(score, published, speed)
