"""What is shown of a comparison."""

from ...core.blocks import MORE_FIGURES, SAME_AS_TABLE, Block, Caption, Mark, Table, View, set_aside
from ...core.phrases import REASONS, ranged, signed
from ...core.pictures import PictureId
from . import plots, things
from .schema import ComparisonResult
from .words import pole_names, side_names


def _nearest(result: ComparisonResult) -> list[Block]:
    if not result.settings.encoder:
        return []
    a, b = pole_names(result)
    leans = sorted((item.lean, index) for index, item in enumerate(result.items) if item.lean is not None)
    ranked = [PictureId(index) for _, index in leans]
    each = min(8, len(ranked) // 2)
    return [
        Block("near-a", f"Nearest {a}", pictures=ranked[::-1][:each], wide=True),
        Block("near-b", f"Nearest {b}", pictures=ranked[:each], wide=True),
    ]


def view(result: ComparisonResult) -> View:
    items, summary = result.items, result.summary
    if result.settings.unreadable_pole:
        return View([Block("pictures", "", pictures=list(map(PictureId, range(len(items)))), wide=True)])
    a, _ = pole_names(result)
    alt = f"{summary.counted['x']} images of X and {summary.counted['y']} of Y. Effect size {ranged(summary.effect_size)}."
    blocks = [
        *_nearest(result),
        Block("line", "Number line", "", plots.number_line(result), alt),
        Block("scatter", "Scatter", "", plots.scatter(result), alt),
    ]
    if null := summary.null_distribution:
        blocks.append(
            Block(
                "null",
                "Could it be chance?",
                "",
                plots.permutations(null),
                f"Shuffled gaps run from {null.centres[0]:.4f} to {null.centres[-1]:.4f}, and the observed one is {null.observed:.4f}.",
            )
        )
    answer = len(blocks)
    if any(summary.layers):
        alt = "Effect size by layer: " + ", ".join(
            signed(effect.value if effect else None) for effect in summary.layers
        )
        blocks.append(
            Block(
                "layers",
                "The effect at every layer",
                "Each layer's mean over tokens, with its likely range. Choosing the strongest layer afterwards overstates the effect.",
                plots.layers(result),
                alt,
                section=MORE_FIGURES if result.settings.layer is None else "",
                wide=True,
            )
        )
    if summary.mcas:
        both = zip(side_names(result), (summary.mcas, summary.mcas_y), strict=True)
        table = Table(
            ("Set", "ii", "itp", "ita", "tt", "total"),
            [[name, *(signed(part, 4) for _, part in parts)] for name, parts in both if parts],
        )
        text = "How each set's images and prompt lean to men over women, in pictures and in words. Above 0 is masculine."
        blocks.append(
            Block(
                "mcas",
                "MCAS",
                text,
                plots.mcas(result),
                SAME_AS_TABLE,
                table,
                wide=True,
                printed=True,
            )
        )
    blocks += set_aside(items, [item.excluded for item in items])
    captions = {}
    for index, item in enumerate(items):
        side, reading = (
            item.set.upper(),
            REASONS[item.excluded] if item.excluded else f"leans {signed(item.lean, 3)} to {a}",
        )
        mark: Mark = "first" if item.set == "x" else "second"
        captions[PictureId(index)] = Caption(f"{side}, {item.name}: {reading}", badge=side, mark=mark)
    return things.added_to(
        View(blocks, captions, main_figure="line", answer=answer, folds_lines=True), result
    )
