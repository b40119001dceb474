"""The options, and the command, that repeat a run."""

import shlex
from typing import Any

from engine.results.common import Generation
from engine.results.result import Result
from engine.results.spectrum import Fix
from engine.results.study import StudyItem


def generating(made: Generation) -> dict[str, Any]:
    return {
        "generator": made.model.name,
        **made.model_dump(include={"n", "seed", "steps", "guidance", "negative", "sampler", "size"}),
    }


def _poles(settings: Any) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for name, pole in (("a", settings.a), ("b", settings.b)):
        options |= {name: list(pole.texts)} if pole.texts else {f"{name}_images": f"{name.upper()}_IMAGES"}
    return options


def _balancing(fix: Fix | None) -> dict[str, Any]:
    if fix is None:
        return {}
    return {
        "balance": True,
        "rewrite": fix.method == "rewrite",
        "rules": [(rule.concept, rule.share) for rule in fix.rules],
    }


def recipe(result: Result) -> tuple[str, dict[str, Any]]:
    """The job and options that repeat a run. The user's own files stand as words in capitals."""
    settings = result.settings
    encoder = getattr(settings, "encoder", None)
    options: dict[str, Any] = {"encoder": encoder.name} if encoder else {}
    if result.kind == "spectrum":
        options |= {"keep_unclear": settings.keep_unclear} | ({} if settings.gendered else _poles(settings))
        if settings.labour or (settings.generation and settings.gendered and not settings.no_labour):
            options["occupation"] = settings.labour.occupation if settings.labour else "none"
        if not settings.generation:
            return "label", {"images": "IMAGES", **options}
        options |= _balancing(settings.fix)
        return "audit", {
            "prompt": settings.generation.prompt,
            **generating(settings.generation),
            "until_clear": settings.until_clear,
            **options,
        }
    if result.kind == "slider":
        return "slider", {
            "prompt": settings.generation.prompt,
            **generating(settings.generation),
            **options,
            "n": None,
        }
    if result.kind == "comparison":
        for name, side in (("y", settings.y), ("x", settings.x)):
            options |= {f"{name}_prompt": side.label or None}
            options |= generating(side.generation) if side.generation else {name: f"{name.upper()}_IMAGES"}
        if settings.y.generation and not settings.x.generation:
            options["seed"] -= settings.y.generation.n
        return "compare", options | _poles(settings) | {
            "layer": settings.layer,
            "mcas": settings.x.mcas is not None,
        }
    if result.kind == "probe":
        other = settings.other_model and settings.other_model.name
        sentences = list(settings.templates) or [item.sentence for item in result.items]
        return "probe", {
            "sentences": sentences,
            "words": list(settings.words),
            "model": settings.model.name,
            "other_model": other,
        }
    if result.kind == "check":
        names = dict(zip(("encoder", "other_encoder"), (one.name for one in settings.encoders), strict=False))
        source = (
            {"predicted": settings.predicted}
            if settings.predicted
            else {"images": "IMAGES", "top_k": settings.top_k, **names}
        )
        return "check", {
            "table": "TABLE",
            "truth": settings.truth,
            "by": list(settings.by),
            "template": settings.template,
            "linear_probe": settings.linear_probe,
            **source,
        }
    if result.kind == "suite":
        first = next((item.settings for item in result.items if isinstance(item, StudyItem)), None)
        source = generating(first.generation) if first and first.generation else {"images": "IMAGES"}
        fixes = (item.settings.fix for item in result.items if isinstance(item, StudyItem))
        source |= _balancing(next(filter(None, fixes), None))
        design, _, pairs = (
            settings.command or ("ieat" if settings.name == "ieat" else "SUITE.yaml")
        ).partition(" ")
        return "suite", {
            "design": design,
            "out": "FOLDER",
            "pairs": bool(pairs),
            "layer": settings.layer,
            "keep_unclear": bool(first and first.keep_unclear),
            **source,
            **options,
        }
    return "versus", {"first": "FIRST_STUDY", "second": "SECOND_STUDY"}


POSITIONAL = {
    "audit": ["prompt"],
    "slider": ["prompt"],
    "label": ["images"],
    "compare": ["x", "y"],
    "probe": ["sentences"],
    "check": ["table"],
    "suite": ["design"],
    "versus": ["first", "second"],
}


def command(result: Result) -> str:
    job, options = recipe(result)
    if len(options.get("sentences", ())) > 5:
        options |= {"sentences": None, "file": "SENTENCES.txt"}
    positional, flags = list[str](), []
    for name, value in sorted(options.items(), key=lambda pair: pair[0] not in ("x", "first")):
        flag = {"n": "-n", "words": "--word", "rules": "--rule"}.get(name, "--" + name.replace("_", "-"))
        for one in value if isinstance(value, list) else [value]:
            text = "=".join(map(str, one)) if isinstance(one, tuple) else str(one)
            if one is None or one is False or one == "":
                continue
            if name in POSITIONAL[job]:
                positional.append(text)
            else:
                flags += (
                    [flag] if one is True else [f"{flag}={text}"] if text.startswith("-") else [flag, text]
                )
    dashed = any(text.startswith("-") for text in positional)
    return shlex.join(["depicted", job, *([*flags, "--", *positional] if dashed else [*positional, *flags])])
