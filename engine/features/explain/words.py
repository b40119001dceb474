"""An explanation in plain sentences."""

from collections.abc import Iterator

from ...core.phrases import POINTS, count, percent, short, with_verdict
from ...labelling.contrast import FAMILY_LEVEL
from ...labelling.gap import knows_subject
from ...labelling.methods import cite_scoring
from ...labelling.things import things_view
from ...references.phrases import figure_sentence
from ...shared import notes
from ...shared.methods import IMAGE_LIMITS, cite_generation
from ...stats.changes import fewest_pairs
from ..spectrum.words import band_names
from .schema import AttributeEffect, ExplanationResult, PromptEffect
from .summary import clear, is_tested

LIMITS = (
    "Words are left out one at a time. Two that each bring the same skew hide each other, and neither is named.",
    "A word that is not named may still matter: its interval says how much.",
    *IMAGE_LIMITS,
)
MAX_SAID = 3


def quoted(word: str, most: int = 40) -> str:
    return f"“{short(word, most)}”"


def _gap(effect: PromptEffect) -> str:
    return f"({with_verdict(effect.change, 0, 100, POINTS)})"


def _why_untested(result: ExplanationResult) -> str | None:
    settings, summary = result.settings, result.summary
    so_far = f"{summary.seeds} of {count(settings.generation.n, 'seed')}"
    if settings.state == "live":
        return f"Provisional, after {so_far}. Words are named only when all the pictures are in."
    if summary.stopped:
        return f"Stopped early, after {so_far}, so no word is named."
    if not knows_subject(settings.audit):
        return "It never learned this subject, so no word is named."
    if settings.audit.unreadable_pole:
        return "The encoder cannot read the script of the poles, so no word is named."
    pairs = max((effect.pairs for effect in summary.words), default=0)
    needed = fewest_pairs(FAMILY_LEVEL / max(1, len(summary.words)))
    if pairs < needed and not summary.named:
        return f"There are too few pictures to tell: {count(pairs, 'seed')} could be read, and naming a word takes at least {needed}."
    return None


def _on_words(result: ExplanationResult) -> list[str]:
    summary, name = result.summary, band_names(result.settings.audit)["feminine"]
    if reason := _why_untested(result):
        return [reason]
    if not (named := clear(result.settings, summary.words)):
        return [
            f"No single word clearly changes the share of pictures that read as {name}.",
            "That does not show that none does: each bar's interval says how much it might.",
        ]
    first, *others = named
    lines = [
        f"{quoted(first.word)} changes who is pictured: {percent(first.share.value)} of the pictures read as {name} with it, and {percent(first.share_without.value)} without {_gap(first)}."
    ]
    if others:
        lines[0] += (
            " So does " + ", and ".join(f"{quoted(effect.word)} {_gap(effect)}" for effect in others) + "."
        )
    if len(named) < len(result.items):
        lines.append("No other word makes a clear difference.")
    return lines


def attribute_title(result: ExplanationResult, effect: AttributeEffect) -> str:
    titles = {attribute.name: attribute.title for attribute in result.settings.audit.attributes}
    return f"{titles[effect.attribute]}, {effect.category}"


def _on_the_rest(result: ExplanationResult) -> Iterator[str]:
    settings, summary = result.settings, result.summary
    if bare := summary.against_bare:
        name = band_names(settings.audit)["feminine"]
        yield f"The whole prompt gives {percent(bare.share.value)} {name}, and {quoted(settings.bare.prompt, 80)} gives {percent(bare.share_without.value)} {_gap(bare)}."
    if labour := settings.audit.labour:
        yield figure_sentence(labour, percent(labour.women))
    unchecked = {one.name for one in settings.audit.attributes if not settings.audit.claim(one.name)}
    for effect in clear(settings, summary.attributes)[:MAX_SAID]:
        caveat = ", by an unchecked reading" if effect.attribute in unchecked else ""
        yield f"{attribute_title(result, effect)}: {percent(effect.share.value)} with {quoted(effect.word)} and {percent(effect.share_without.value)} without {_gap(effect)}{caveat}."
    if summary.features:
        yield f"Added unasked, by an unchecked reading: {things_view.named(summary.features)}."


def sentences(result: ExplanationResult) -> list[str]:
    lines = _on_words(result)
    if any(note.code == "few_pairs" for note in result.notes):
        lines[0] += " Many pictures were set aside."
    return notes.headed([*lines, *_on_the_rest(result)], [result.settings.generation])


def methods(result: ExplanationResult) -> Iterator[str]:
    settings = result.settings
    yield cite_generation(settings.generation)
    yield f"The same {count(result.summary.seeds, 'seed')} were drawn with each of {count(len(result.items), 'content word')} left out in turn, with “person” in the place of a subject, and for “{settings.bare.prompt}”."
    yield cite_scoring(settings.audit)
    yield "Each change is the difference between two prompts' shares, and has Bonett and Price's interval for shares that are paired by seed."
    if is_tested(settings):
        yield "The intervals were widened by Holm's method at 2.5% over the words, and separately for the other attributes. A word is named if its interval leaves out 0."
        if settings.things_tested:
            yield things_view.methods(settings.things_tested, "McNemar's exact test", settings.audit.reader)
