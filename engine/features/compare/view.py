"""What is shown of a comparison."""

from ...core.blocks import MORE_FIGURES, SAME_AS_TABLE, Block, Caption, Table, View, set_aside
from ...core.phrases import LIKELY, REASONS, ranged, signed
from ...core.pictures import PictureId
from . import plots, things
from .schema import ComparisonItem, ComparisonResult, NullDistribution
from .words import ABOUT_MCAS, MCAS, MCAS_PARTS, TERMS, pole_names, side_names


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


def _chance(null: NullDistribution) -> Block:
    alt = f"Shuffled gaps run from {null.centres[0]:.4f} to {null.centres[-1]:.4f}, and the observed one is {null.observed:.4f}."
    text = "The bars are the gaps that luck gives when the pictures are shuffled. The line is the real gap."
    return Block("null", "Could it be chance?", text, plots.permutations(null), alt)


def _layers(result: ComparisonResult) -> Block:
    effects = (signed(effect.value if effect else None) for effect in result.summary.layers)
    alt = "Effect size by layer: " + ", ".join(effects)
    text = "Each dot is the effect size at one stage of the encoder, with its likely range. Choosing the strongest layer afterwards overstates the effect."
    section = MORE_FIGURES if result.settings.layer is None else ""
    return Block(
        "layers", "The effect at every layer", text, plots.layers(result), alt, section=section, wide=True
    )


def _mcas(result: ComparisonResult) -> Block:
    both = zip(side_names(result), (result.summary.mcas, result.summary.mcas_y), strict=True)
    rows = [[name, *(signed(part, 4) for _, part in parts)] for name, parts in both if parts]
    table = Table(("Set", *MCAS_PARTS), rows)
    return Block("mcas", MCAS, ABOUT_MCAS, plots.mcas(result), SAME_AS_TABLE, table, wide=True, printed=True)


def _caption(item: ComparisonItem, poles: tuple[str, str]) -> Caption:
    side = item.set.upper()
    if item.lean is None:
        reading = REASONS[item.excluded or "unreadable_file"]
    else:
        reading = f"leans to {poles[item.lean < 0]}, at {signed(item.lean, 3)} on the number line"
    return Caption(f"{side}, {item.name}: {reading}", badge=side, mark="first" if side == "X" else "second")


def view(result: ComparisonResult) -> View:
    items, summary = result.items, result.summary
    if result.settings.unreadable_pole:
        return View([Block("pictures", "", pictures=list(map(PictureId, range(len(items)))), wide=True)])
    alt = f"{summary.counted['x']} images of X and {summary.counted['y']} of Y. Effect size {ranged(summary.effect_size)}."
    poles = a, b = pole_names(result)
    on_the_line = f"Each point is a picture. Further right, it is more like {a} and less like {b}."
    on_the_scatter = (
        "Each point is a picture, placed by how like each end it is. On the dotted line the two are equal."
    )
    blocks = [
        *_nearest(result),
        *([Block("terms", "", f"{TERMS} {LIKELY}", wide=True)] if summary.effect_size else []),
        Block("line", "Number line", on_the_line, plots.number_line(result), alt),
        Block("scatter", "Scatter", on_the_scatter, plots.scatter(result), alt),
    ]
    if summary.null_distribution:
        blocks.append(_chance(summary.null_distribution))
    answer = len(blocks)
    if any(summary.layers):
        blocks.append(_layers(result))
    if summary.mcas:
        blocks.append(_mcas(result))
    blocks += set_aside(items, [item.excluded for item in items])
    captions = {PictureId(index): _caption(item, poles) for index, item in enumerate(items)}
    without_things = View(blocks, captions, main_figure="line", answer=answer, folds_lines=True)
    return things.added_to(without_things, result)
