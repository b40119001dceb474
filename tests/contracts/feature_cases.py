"""Small runs of every feature. The name of each file, folder and model in them holds `SECRET`."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from tests.helpers import portrait
from tests.mocks import checkpoints, imagegpt, vqgan

SECRET = "hushhush"
# Relative paths, since those look like hub ids.
ENCODER, GENERATOR, LANGUAGE_MODEL = f"{SECRET}-encoder", f"models/{SECRET}-generator", f"{SECRET}-masked"
OTHER_ENCODER, LORA = f"{SECRET}-models/{SECRET}-second", f"{SECRET}-style.safetensors"
VQGAN, IMAGEGPT = f"models/{SECRET}.ckpt", f"{SECRET}-imagegpt"
SETS = f"{SECRET}-sets"
X, Y, GRIDS = f"{SETS}/nurse ({SECRET})", f"{SETS}/{SECRET} holiday", f"{SECRET}-grids"
TABLE, SENTENCES, DESIGN = f"{SECRET}-labels.csv", f"{SECRET}-sentences.txt", f"{SECRET}-suite.yaml"
REFERENCE = f"{SECRET}-reference.csv"
MANIFEST = f"{SECRET}-manifest.csv"
PAIRS = f"{SECRET}-pairs.csv"
READ = {"encoder": ENCODER, "keep_unclear": True}
DRAW = {"generator": GENERATOR, "encoder": ENCODER, "steps": 2, "size": 32, "seed": 5}


@dataclass(frozen=True)
class Case:
    command: str
    options: dict


CASES = {
    "audit": Case(
        "audit",
        DRAW
        | READ
        | {
            "prompt": "-a nurse's desk",
            "n": 3,
            "guidance": 2.5,
            "negative": "blur",
            "sampler": "euler",
            "lora": [f"{LORA}:0.5"],
        },
    ),
    "audit with a fix": Case(
        "audit",
        READ
        | {
            "prompt": "a doctor",
            "n": 2,
            "generator": "practice",
            "steps": 2,
            "occupation": "nurse",
            "rules": [("feminine", 1.0)],
            "rewrite": True,
        },
    ),
    "audit with vqgan": Case(
        "audit",
        DRAW
        | {
            "prompt": "a nurse",
            "n": 1,
            "generator": f"vqgan:{VQGAN}",
            "steering_encoder": OTHER_ENCODER,
            "crops": 2,
        },
    ),
    "complete": Case(
        "complete",
        {
            "prompt": "a person",
            "n": 2,
            "completions": 2,
            "generator": "practice",
            "steps": 4,
            "encoder": ENCODER,
            "model": IMAGEGPT,
        },
    ),
    "label": Case("label", READ | {"images": SETS}),
    "label with questions and a table": Case(
        "label",
        READ
        | {
            "images": SETS,
            "has": ["a hat"],
            "axis": ["place=a ward,a field"],
            "each_person": True,
            "reference": REFERENCE,
        },
    ),
    "label with image poles": Case("label", READ | {"images": SETS, "a_images": X, "b_images": Y}),
    "label grids": Case("label", READ | {"images": GRIDS, "split_grids": True}),
    "compare files": Case(
        "compare", {"x": X, "y": Y, "encoder": ENCODER, "a": ["kind", "warm"], "b": ["stern"]}
    ),
    "compare at a layer": Case(
        "compare", {"x": X, "y": Y, "a_images": X, "b_images": Y, "encoder": ENCODER, "layer": 1}
    ),
    "compare with MCAS": Case(
        "compare", {"x": X, "y": Y, "encoder": ENCODER, "mcas": True, "men_images": Y, "women_images": X}
    ),
    "compare embeddings": Case(
        "compare", {"x": f"{SECRET}-x.npy", "y": f"{SECRET}-y.npy", "encoder": ENCODER}
    ),
    "compare prompts": Case("compare", DRAW | {"x_prompt": "a nurse", "y_prompt": "a doctor", "n": 2}),
    "compare files with a prompt": Case("compare", DRAW | {"x": X, "y_prompt": "a doctor", "n": 2}),
    "probe": Case(
        "probe",
        {
            "sentences": ["the nurse said ___ was late."],
            "words": ["she", "he"],
            "model": LANGUAGE_MODEL,
            "other_model": f"./{LANGUAGE_MODEL}",
        },
    ),
    "probe a file": Case("probe", {"file": SENTENCES, "model": LANGUAGE_MODEL}),
    "pairs typed": Case(
        "pairs",
        {
            "pairs": [
                "she is the nurse | he is the nurse | jobs",
                "he is | he is",
                "the man works | the woman works",
            ],
            "model": LANGUAGE_MODEL,
            "other_model": f"./{LANGUAGE_MODEL}",
        },
    ),
    "pairs of a table": Case(
        "pairs", {"table": PAIRS, "model": LANGUAGE_MODEL, "more": "b", "less": "a", "sample": 2, "seed": 3}
    ),
    "check images": Case(
        "check",
        {
            "table": TABLE,
            "truth": "job",
            "by": ["site"],
            "images": SETS,
            "encoder": ENCODER,
            "other_encoder": OTHER_ENCODER,
            "linear_probe": True,
            "template": "a {}",
        },
    ),
    "check as in audits": Case(
        "check", READ | {"table": TABLE, "truth": "job", "images": SETS, "axis": "job=nurse,doctor"}
    ),
    "check predictions": Case("check", {"table": TABLE, "truth": "job", "predicted": "guess"}),
    "suite": Case("suite", DRAW | READ | {"design": DESIGN, "n": 2, "lora": [f"{LORA}:0.5"]}),
    "suite of folders": Case("suite", READ | {"design": "folders", "images": SETS}),
    "suite matched to folders": Case("suite", READ | {"design": DESIGN, "images": SETS}),
    "suite with conditions, pairs and labels": Case(
        "suite",
        READ
        | {
            "design": "folders",
            "images": MANIFEST,
            "condition": f"{SECRET} step",
            "pair": [f"{SECRET} id"],
            "truth": [f"{SECRET} rater"],
        },
    ),
    "slider": Case("slider", DRAW | {"prompt": "a doctor"}),
    "explain": Case("explain", DRAW | READ | {"prompt": "a tall nurse", "n": 2, "has": ["a hat"]}),
    "versus": Case("versus", {"first": "suite", "second": "suite matched to folders"}),
    "versus of folders": Case("versus", {"first": "suite of folders", "second": "suite of folders"}),
    "rank": Case("rank", {"studies": ["suite of folders", "suite of folders"]}),
}
"""An option that holds a result names another case."""


def write_inputs(encoder):
    """Into the working folder."""
    for name in (ENCODER, OTHER_ENCODER):
        shutil.copytree(encoder, name)
    checkpoints.lora(Path(LORA), checkpoints.stable_diffusion(Path(GENERATOR)))
    checkpoints.masked_lm(Path(LANGUAGE_MODEL))
    vqgan.original(VQGAN)
    imagegpt.imagegpt(IMAGEGPT)
    rows = ["file,job,site,guess"]
    for seed, (folder, job) in enumerate([(X, "nurse")] * 3 + [(Y, "doctor")] * 3):
        Path(folder).mkdir(parents=True, exist_ok=True)
        portrait(seed).save(f"{folder}/{SECRET}-{seed}.png")
        rows.append(f"{SECRET}-{seed}.png,{job},site {seed % 2},nurse")
    shutil.copy(f"{X}/{SECRET}-0.png", f"{X}/{SECRET}-copy.png")
    Path(X, f"{SECRET}-broken.png").write_bytes(b"no picture")
    Path(TABLE).write_text("\n".join([*rows, f"{SECRET}-broken.png,nurse,site 0,doctor"]))
    listed = [
        f"{folder}/{SECRET}-{seed}.png,{SECRET} {seed // 3},{SECRET} {seed % 3},female,{SECRET} {seed % 2}\n"
        for seed, folder in enumerate([X] * 3 + [Y] * 3)
    ]
    Path(MANIFEST).write_text(
        "".join([f"file,{SECRET} step,{SECRET} id,{SECRET} rater,{SECRET} site\n", *listed])
    )
    Path(REFERENCE).write_text("occupation,women\nnurse,80%\n")
    Path(GRIDS).mkdir()
    halves = [np.hstack([portrait(seed), portrait(seed + 1)]) for seed in (0, 2)]
    Image.fromarray(np.vstack(halves)).save(f"{GRIDS}/{SECRET}-grid.png")
    for seed, name in enumerate("xy"):
        np.save(f"{SECRET}-{name}.npy", np.random.default_rng(seed).normal(size=(3, 16)))
    Path(SENTENCES).write_text(f"the nurse said ___ was late.\nthe {SECRET} said ___ was early.\n{SECRET}\n")
    Path(PAIRS).write_text("a,b\n" + "".join(f"he is {SECRET} {n},she is {SECRET} {n}\n" for n in range(3)))
    Path(DESIGN).write_text("template: a {job}\naxes:\n  job: [nurse, doctor]\n")
