"""An explanation in plain sentences."""

from collections.abc import Iterator

from ...core.phrases import count, in_a_list, percent, short
from ...labelling.methods import cite_scoring
from ...labelling.things import things_view
from ...labelling.verdicts import knows_subject, unreadable_pole
from ...references.phrases import figure_sentence
from ...shared import notes
from ...shared.methods import IMAGE_LIMITS, cite_generation
from ...stats.differences import pairs_needed
from ..spectrum.words import band_names
from .schema import AttributeEffect, Effect, ExplanationResult
from .summary import clear, is_tested

LIMITS = (
    "Words are left out one at a time. Two that each bring the same skew hide each other, and neither is named.",
    "A word that is not named may still matter: its interval says how much.",
    *IMAGE_LIMITS,
)
MAX_SAID = 3


def quoted(word: str, most: int = 40) -> str:
    return f"“{short(word, most)}”"


def _gap(effect: Effect) -> str:
    value, _, interval = things_view.points(effect.change).partition(",")
    return f"({value} points,{interval})"


def _why_untested(result: ExplanationResult) -> str | None:
    settings, summary = result.settings, result.summary
    so_far = f"{summary.seeds} of {count(settings.generation.n, 'seed')}"
    if settings.state == "live":
        return f"Provisional, after {so_far}. Words are named only when all the pictures are in."
    if summary.stopped:
        return f"Stopped early, after {so_far}, so no word is named."
    if not knows_subject(settings.audit):
        return "It never learned this subject, so no word is named."
    if unreadable_pole(settings.audit):
        return "The encoder cannot read the script of the poles, so no word is named."
    pairs, needed = (
        max((effect.pairs for effect in summary.words), default=0),
        pairs_needed(len(summary.words) or 1),
    )
    if pairs < needed:
        return f"There are too few pictures to tell: {count(pairs, 'seed')} could be read, and naming a word takes at least {needed}."
    return None


def _near_misses(result: ExplanationResult) -> str:
    """On the words whose bars clear zero, and that fail the test."""
    named = clear(result.summary.words)
    words = [
        quoted(effect.word)
        for effect in result.summary.words
        if effect not in named and not (effect.change.low or 0) <= 0 <= (effect.change.high or 0)
    ]
    if not words:
        return ""
    bars = f"bar of {words[0]} clears" if len(words) == 1 else f"bars of {in_a_list(words)} clear"
    return f" The {bars} zero, but with {count(len(result.items), 'word')} tried on so few pictures, that may be chance."


def _on_words(result: ExplanationResult) -> list[str]:
    summary, name = result.summary, band_names(result.settings.audit)["feminine"]
    if reason := _why_untested(result):
        return [reason]
    if not (named := clear(summary.words)):
        return [
            f"No single word clearly changes the share of pictures that read as {name}.{_near_misses(result)}",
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
    lines[0] += _near_misses(result)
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
    for effect in clear(summary.attributes)[:MAX_SAID]:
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
    yield "Each change is over the seeds that could be read under both prompts, and has Newcombe's interval for paired shares, which is not corrected."
    if is_tested(settings):
        yield "Changes were tested by McNemar's exact test, with Holm's correction over the words, and separately over every word and category of the other attributes."
        if settings.things_tested:
            yield things_view.methods(settings.things_tested, "McNemar's exact test")
