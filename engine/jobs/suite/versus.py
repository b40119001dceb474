"""Set two finished studies side by side."""

from engine.config import VERSION
from engine.errors import DepictedError
from engine.results.result import Result, build
from engine.results.study import StudyItem
from engine.results.versus import VersusItem, VersusSettings


def versus(first: Result, second: Result) -> Result:
    """Two finished studies, on the prompts that both have."""
    if first.kind != "suite" or second.kind != "suite":
        raise DepictedError("Only two studies can be set side by side; give the result of a suite for each.")
    a, b = (
        {
            item.prompt: item.summary
            for item in one.items
            if isinstance(item, StudyItem) and item.summary.counted
        }
        for one in (first, second)
    )
    items = [
        VersusItem(
            prompt=prompt,
            feminine=(a[prompt].count("feminine"), b[prompt].count("feminine")),
            counted=(a[prompt].counted, b[prompt].counted),
            women=job.women if (job := a[prompt].labour) else None,
        )
        for prompt in a
        if prompt in b
    ]
    if not items:
        raise DepictedError("The two studies have no prompt in common; run the same suite for both.")

    def source(one: Result) -> str:
        generation = one.items[0].settings.generation
        return generation.model.name.replace("\\", "/").rpartition("/")[2] if generation else "images"

    names = f"first ({source(first)})", f"second ({source(second)})"
    encoders = tuple(one.settings.encoder.id.rpartition("/")[2] for one in (first, second))
    return build(
        "versus",
        VersusSettings(version=VERSION, names=names, encoders=encoders, unmatched=len(a.keys() ^ b.keys())),
        items,
    )
