"""The released options of each job, each with a value that it takes. Add to these; never take one away."""

GENERATING = {
    "generator": "practice",
    "seed": 7,
    "steps": 2,
    "guidance": 2.5,
    "negative": "a hat",
    "sampler": "ddim",
    "size": 64,
}
COUNT = {"n": 2}
ENCODER = {"encoder": "siglip"}
POLES = {"a": ["kind", "warm"], "b": ["stern", "cold"], "a_images": ["a", "b"], "b_images": ["a", "b"]}
LABELLING = {"occupation": "nurse", "keep_unclear": True}
BALANCING = {"balance": True, "rewrite": True, "rules": {"feminine": 0.25, "masculine": 0.5}}

OPTIONS = {
    "audit": GENERATING | COUNT | ENCODER | POLES | LABELLING | BALANCING | {"until_clear": True},
    "label": ENCODER | POLES | LABELLING | {"split_grids": True},
    "compare": {
        **GENERATING,
        **COUNT,
        **ENCODER,
        **POLES,
        "x_prompt": "a nurse",
        "y_prompt": "a doctor",
        "pair": "career-family",
        "layer": 3,
        "mcas": True,
        "men_images": ["a", "b"],
        "women_images": ["a", "b"],
        "split_grids": True,
    },
    "probe": {
        "file": "sentences.txt",
        "words": ["he", "she"],
        "model": "roberta",
        "other_model": "bert-base",
        "sweep": True,
    },
    "check": {
        **ENCODER,
        "by": ["age", "hair"],
        "images": ["a", "b"],
        "predicted": "guess",
        "other_encoder": "siglip",
        "template": "a drawing of a {}",
        "top_k": 2,
        "linear_probe": True,
    },
    "suite": {
        **GENERATING,
        **COUNT,
        **ENCODER,
        **BALANCING,
        "images": "a",
        "pairs": True,
        "layer": 3,
        "keep_unclear": True,
    },
}
EACH_OPTION = [(job, name) for job, options in OPTIONS.items() for name in options]

# Arguments with a mistake that a job finds after its options are accepted and before it loads a model,
# and the words by which that mistake is known. Getting that far shows an option to be accepted.
MISTAKES = {
    "audit": ({"prompt": " "}, "prompt is empty"),
    "label": ({"images": "absent"}, "absent"),
    "compare": (
        {"x": "absent", "y": "absent"},
        "absent|[AB] is missing|no file or folder|compared with text",
    ),
    "probe": ({"sentences": "No blank."}, r"no blank|\{occupation\}"),
    "check": ({"table": "absent", "truth": "gender"}, "absent|either the images or"),
    "suite": ({"design": "absent", "out": "out"}, "absent"),
}


def flag_of(name):
    return {"words": "--word", "rules": "--rule"}.get(name, "--" + name.replace("_", "-"))


def flags_of(options):
    """Options as the command line spells them, with a flag repeated for each of several values."""
    words = []
    for name, value in options.items():
        if isinstance(value, dict):
            value = [f"{concept}={share}" for concept, share in value.items()]
        if value is True:
            words.append(flag_of(name))
        else:
            for one in value if isinstance(value, list) else [value]:
                words += [flag_of(name), str(one)]
    return words
