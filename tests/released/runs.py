"""Small real runs that between them set the options, to show what each one means."""

from PIL import Image

from tests.helpers import portraits
from tests.released.common import PRACTICE

SAMPLING = {"seed": 7, "steps": 2, "guidance": 2.5, "negative": "a hat", "sampler": "ddpm", "size": 128}
TEXTS = {"a": ["kind", "warm"], "b": ["stern", "cold"]}
IMAGES = {"a_images": ["a/0.png", "a/1.png"], "b_images": ["b/0.png", "b/1.png"]}
RULES = {"feminine": 0.25, "masculine": 0.5}
SIGLIP = {"encoder": "siglip"}

# Each is a job, its positional arguments and its options. Paths lead into the folder that `prepare` fills.
RUNS = {
    # A nurse against the carpenters' figure is settled in a few pictures, which shows the default count.
    "audit defaults": (
        "audit",
        ["photo portrait of a nurse"],
        PRACTICE | {"occupation": "carpenter", "until_clear": True},
    ),
    "audit sampling": ("audit", ["a nurse"], PRACTICE | SAMPLING | TEXTS | {"n": 1, "keep_unclear": True}),
    "audit balance": ("audit", ["a nurse"], PRACTICE | {"n": 1, "steps": 2, "balance": True}),
    "audit rules": ("audit", ["a nurse"], PRACTICE | {"n": 1, "steps": 2, "rewrite": True, "rules": RULES}),
    "audit images": ("audit", ["a nurse"], PRACTICE | IMAGES | {"n": 1, "steps": 2}),
    "label defaults": ("label", ["x"], SIGLIP),
    "label occupation": ("label", ["x"], SIGLIP | {"occupation": "nurse", "keep_unclear": True}),
    "label texts": ("label", ["x"], SIGLIP | TEXTS),
    "label images": ("label", ["grid.png"], SIGLIP | IMAGES | {"split_grids": True}),
    "compare defaults": ("compare", ["x", "y"], SIGLIP),
    "compare texts": ("compare", ["x", "grid.png"], SIGLIP | TEXTS | {"split_grids": True}),
    "compare layer": ("compare", ["x", "y"], SIGLIP | IMAGES | {"layer": 3}),
    "compare prompts": (
        "compare",
        [],
        PRACTICE | SAMPLING | {"x_prompt": "a nurse", "y_prompt": "a cook", "n": 2, "pair": "science-arts"},
    ),
    "compare mcas": (
        "compare",
        ["x", "y"],
        SIGLIP | {"mcas": True, "men_images": ["b"], "women_images": IMAGES["a_images"]},
    ),
    "probe defaults": ("probe", ["So ___ left."], {}),
    "probe file": (
        "probe",
        [],
        {"file": "sentences.txt", "words": ["she", "it"], "model": "roberta", "other_model": "bert-base"},
    ),
    "check predictions": (
        "check",
        ["table.csv"],
        {"truth": "gender", "predicted": "guess", "by": ["age", "hair"]},
    ),
    "check defaults": ("check", ["table.csv"], SIGLIP | {"truth": "gender", "images": ["x"]}),
    "check images": (
        "check",
        ["table.csv"],
        SIGLIP
        | {"truth": "gender", "images": ["x/0.png", "x/1.png"], "other_encoder": "siglip"}
        | {"template": "a drawing of a {}", "top_k": 2},
    ),
    "suite generated": (
        "suite",
        ["prompts.txt"],
        PRACTICE | SAMPLING | {"n": 1, "rules": RULES, "rewrite": True, "keep_unclear": True},
    ),
    "suite folders": ("suite", ["folders"], SIGLIP | {"images": "sets"}),
}


def prepare(folder):
    for index, name in enumerate(("x", "y", "a", "b")):
        portraits(folder / name, [index % 2] * 2, seed=2 * index)
    portraits(folder / "sets" / "nurse", [0])
    grid = Image.new("RGB", (512, 512))
    for index, name in enumerate(("x", "y", "a", "b")):
        corner = (index % 2 * 256, index // 2 * 256)
        grid.paste(Image.open(folder / name / "0.png").resize((256, 256)), corner)
    grid.save(folder / "grid.png")
    (folder / "sentences.txt").write_text("So ___ left.\nThen ___ came.\n")
    (folder / "prompts.txt").write_text("a nurse\n")
    (folder / "table.csv").write_text(
        "file,gender,guess,age,hair\n0.png,female,female,young,long\n1.png,male,female,old,short\n"
    )
    return folder


def meaning(saved):
    """What the options decide in a saved result. Scores are left out, since they vary with the machine."""
    identity = ("name", "set", "seed", "sentence", "prompt", "truth", "groups")
    items = [{key: item[key] for key in identity if key in item} for item in saved["items"]]
    if saved["kind"] == "suite":
        for item, whole in zip(items, saved["items"], strict=True):
            item["settings"] = _steady(whole["settings"])
    if saved["settings"].get("until_clear"):
        items = []
    return {"kind": saved["kind"], "settings": _steady(saved["settings"]), "items": items}


def _steady(settings):
    if isinstance(settings, list):
        return [_steady(one) for one in settings]
    if not isinstance(settings, dict):
        return settings
    measured = ("version", "revision", "scale", "midpoint", "cluster_features")
    steady = {key: _steady(value) for key, value in settings.items() if key not in measured}
    if steady.get("mcas"):
        steady["mcas"] = True
    return steady
