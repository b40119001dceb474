"""What is shown of an explanation."""

from collections import defaultdict
from collections.abc import Iterator

from ...attributes.tally_view import share_cell, status
from ...core import charts
from ...core.blocks import METHODS, MORE_FIGURES, SAME_AS_TABLE, Block, Caption, Cell, Table, View, folded
from ...core.phrases import REASONS, short
from ...core.pictures import PictureId
from ...labelling.table import rows_of
from ...labelling.things import things_view
from ...labelling.things.vocabulary import THINGS
from ...stats.differences import pairs_needed
from ..spectrum.words import band_names
from .schema import ExplanationItem, ExplanationResult, PromptEffect
from .summary import clear, groups_of, is_tested, readable_pairs
from .words import attribute_title, quoted

FIGURES = ("Seeds", "With it", "Without", "Change in points")
PICTURES, ADDED = "The pictures", "What else the model adds"
MAX_GALLERIES, PAIRS_SHOWN = 3, 6


def _figures(result: ExplanationResult, effect: PromptEffect | None) -> list[object]:
    if not effect:
        return ["0", *["–"] * (len(FIGURES) - 1)]
    return [
        str(effect.pairs),
        share_cell(effect.share),
        share_cell(effect.share_without),
        Cell(things_view.points(effect.change), flagged=bool(clear(result.settings, [effect]))),
    ]


def _tag(word: str) -> str:
    return f"the seeds that {quoted(word, 200)} changed"


class Evidence:
    """Which pictures stand behind each word and each thing."""

    def __init__(self, result: ExplanationResult) -> None:
        self.result, self.groups = result, groups_of(result.settings, result.items)
        self.places = {group.prompt: group.number for group in self.groups}

    def changed_by(self, item: ExplanationItem) -> list[PictureId]:
        """Each seed that crossed into or out of the first band: with the word, and then without."""
        pairs = readable_pairs(self.result.settings.whole, item.without)
        return [
            PictureId(index, place)
            for index, (first, second) in pairs.items()
            if (first.band == "feminine") != (second.band == "feminine")
            for place in (0, self.places[item.without.prompt])
        ]

    def showing(self, thing: str, *, bare: bool) -> list[PictureId]:
        settings = self.result.settings
        place = self.places[settings.bare.prompt] if bare else 0
        pairs = readable_pairs(settings.whole, settings.bare)
        return [PictureId(index, place) for index, pair in pairs.items() if thing in pair[bare].things]

    def _tags(self) -> dict[PictureId, list[str]]:
        tags, summary = defaultdict(list), self.result.summary
        for item in self.result.items:
            for picture in self.changed_by(item):
                tags[picture].append(_tag(item.word))
        for thing in (contrast.feature for contrast in (*summary.features, *summary.missing)):
            for picture in (*self.showing(thing, bare=False), *self.showing(thing, bare=True)):
                tags[picture].append(thing)
        return tags

    def captions(self) -> dict[PictureId, Caption]:
        """Seed by seed, so that a pair's pictures are shown side by side."""
        settings, tags = self.result.settings, self._tags()
        names = band_names(settings.audit)
        badges = {settings.bare.prompt: "bare"}
        badges |= {item.without.prompt: f"−{short(item.word, 6)}" for item in self.result.items}
        badges.pop(settings.whole.prompt, None)
        captions = {}
        for row in rows_of(self.groups):
            prompt, picture = row["prompt"], row.picture_id
            reading = f"reads as {names[row.label]}" if row.label else REASONS[row["excluded"]]
            text = f"{quoted(prompt, 120)}, seed {row['seed']}: {reading}"
            captions[picture] = Caption(
                text, [tags[picture]] if picture in tags else None, badge=badges.get(prompt)
            )
        return dict(sorted(captions.items(), key=lambda pair: pair[0].index))


def _words(result: ExplanationResult, pictures: Evidence) -> Iterator[Block]:
    items, named = result.items, result.summary.named
    name = band_names(result.settings.audit)["feminine"]
    effects = {effect.word: effect for effect in result.summary.words}
    figure = things_view.change_bars(
        [item.word for item in items],
        [item.change for item in items],
        [charts.FIRST if item.word in named else charts.MIDDLE for item in items],
        [_tag(item.word) for item in items],
        f"points {name} that the word adds",
    )
    table = Table(
        ("Word", *FIGURES), [[item.word, *_figures(result, effects.get(item.word))] for item in items]
    )
    text = "Each bar is the difference that one word makes, which is clear if its likely range leaves out 0. Click a bar for its pictures."
    yield Block(
        "words",
        "Which word does it?",
        text,
        figure,
        SAME_AS_TABLE,
        table,
        wide=True,
        printed=True,
        table_section=MORE_FIGURES,
    )
    by_word = {item.word: item for item in items}
    for place, word in enumerate(dict.fromkeys(named[:MAX_GALLERIES])):
        title, changed = f"With and without {quoted(word)}", pictures.changed_by(by_word[word])
        yield Block(f"word-{place}", title, pictures=changed[: 2 * PAIRS_SHOWN], wide=True)


def _things_help(result: ExplanationResult) -> str:
    settings, summary = result.settings, result.summary
    needed = pairs_needed(settings.things_tested or len(THINGS))
    if not is_tested(settings):
        return "The list comes only for a finished run, on a subject that the generator knows."
    if min(summary.seeds, summary.against_bare.pairs if summary.against_bare else 0) < needed:
        return f"There are too few pictures to tell. That takes at least {needed} seeds, and 30 or more to find much."
    if not settings.things_tested:
        return "This run had no reader, so nothing was looked for."
    how_many = "these differ" if summary.features or summary.missing else "none differs"
    text = f"Of {settings.things_tested} things that can be seen, {how_many} from {quoted(settings.bare.prompt, 120)} by more than chance."
    return (
        f"{text} Left out, as the prompt asks for it: {', '.join(settings.things_asked)}."
        if settings.things_asked
        else text
    )


def _things(result: ExplanationResult, pictures: Evidence) -> list[Block]:
    found = [*result.summary.features, *result.summary.missing]
    showing = {one.feature: pictures.showing(one.feature, bare=not one.more_often) for one in found}
    return things_view.blocks(
        "What else comes with it?", _things_help(result), ("This prompt", "Bare person"), found, showing
    )


def _attributes(result: ExplanationResult) -> Iterator[Block]:
    for place, attribute in enumerate(result.settings.audit.attributes):
        effects = [effect for effect in result.summary.attributes if effect.attribute == attribute.name]
        rows = [
            [effect.word, attribute_title(result, effect), *_figures(result, effect)] for effect in effects
        ]
        if rows:
            yield Block(
                f"attribute-{place}",
                attribute.title,
                status(result.settings.audit.claim(attribute.name)),
                table=Table(("Word", "Share", *FIGURES), rows),
                section=MORE_FIGURES,
                wide=True,
                printed=bool(clear(result.settings, effects)),
            )


def _prompts(result: ExplanationResult) -> Block:
    settings = result.settings
    named = [
        ("nothing", settings.whole),
        *((item.word, item.without) for item in result.items),
        ("all but the person", settings.bare),
    ]
    rows = [[name, drawn.prompt, str(sum(not read.band for read in drawn.pictures))] for name, drawn in named]
    table = Table(("Left out", "Prompt", "Set aside"), rows)
    return Block("prompts", "The prompts", table=table, section=METHODS, wide=True, printed=True)


def view(result: ExplanationResult) -> View:
    pictures = Evidence(result)
    captions = pictures.captions()
    latest = [picture for picture in captions if picture.index == result.summary.seeds - 1]
    bars, *changed = _words(result, pictures)
    blocks = [
        bars,
        *folded(
            [*changed, Block("seed", "One seed under each prompt", pictures=latest, wide=True)], PICTURES
        ),
        *folded(_things(result, pictures), ADDED),
        *_attributes(result),
        _prompts(result),
    ]
    return View(blocks, captions, result.settings.generation.prompt, answer=1, folds_lines=True)
