"""What differs between two models, reading by reading, in plain words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...core.phrases import count, cut_inside, in_a_list, percent, ranged, short
from ...core.schema import Estimate
from ...labelling.profiles import PRESENTATION, NamedShare
from ...labelling.table import OUTCOME
from .schema import ModelDifference, ShareChange

BUILT_IN = (PRESENTATION, "skin tone", "age")
ADJECTIVES = {"skin tone": ("lighter-skinned", "darker-skinned"), "age": ("younger", "older")}
"""For a mean that is lower, and for one that is higher."""
UNITS = {"skin tone": "of 100", "age": "years"}
ENDS = ("feminine", "light", "dark", "young", "older")
"""The categories that say most plainly which way a reading differs."""
MOST_PROMPTS_NAMED = 5
Change = tuple[NamedShare, ShareChange]


def quoted(name: str) -> str:
    return f"“{cut_inside(name)}”"


def some_prompts(prompts: Sequence[str]) -> str:
    named = [f"“{short(prompt, 60)}”" for prompt in prompts[:MOST_PROMPTS_NAMED]]
    rest = len(prompts) - len(named)
    return in_a_list([*named, f"{rest} more"] if rest else named)


def _apart(change: Estimate, times: float, unit: str) -> str:
    """Give the size of a clear difference, whichever way it goes."""
    size = change if change.value > 0 else change.reversed()
    return ranged(size, 0, times, f" {unit} apart").replace("+", "")


def named_changes(difference: ModelDifference, shares: Sequence[NamedShare]) -> list[Change]:
    by_measure = {(share.measure.column, share.measure.category): share for share in shares}
    return [(by_measure[change.column, change.category], change) for change in difference.shares]


@dataclass(frozen=True)
class ReadingVerdict:
    """How one model differs from the baseline in one reading."""

    reading: str
    difference: ModelDifference
    changes: Sequence[Change]

    @property
    def _mean(self) -> Estimate | None:
        mean = {"skin tone": self.difference.skin, "age": self.difference.years}.get(self.reading)
        return mean if mean and mean.is_clear else None

    @property
    def largest(self) -> Change:
        """The share that tells the difference best: a clear one, and if it can be, one at an end of its scale."""

        def telling(change: Change) -> tuple[bool, bool, float]:
            found = change[1]
            return found.change.is_clear, found.category in ENDS, round(abs(found.change.value), 9)

        return max(self.changes, key=telling)

    @property
    def is_clear(self) -> bool:
        return bool(self._mean) or self.largest[1].change.is_clear

    @property
    def adjective(self) -> str:
        return ADJECTIVES[self.reading][self._mean.value > 0] if self._mean else ""

    @property
    def whom(self) -> str:
        """What the model shows, as against the baseline."""
        if self.adjective:
            return f"people who look {self.adjective}"
        share, found = self.largest
        return f"{'more' if found.change.value > 0 else 'fewer'} {share.whom}"

    @property
    def prompts(self) -> list[str]:
        """Those that clearly differ on their own."""
        clear = (name for _, one in self.changes for name, change in one.by_prompt.items() if change.is_clear)
        return list(dict.fromkeys(clear))

    def in_figures(self) -> str:
        share, found = self.largest
        model, baseline = quoted(self.difference.model), quoted(self.difference.baseline)
        if self._mean and not found.change.is_clear:
            return f"On average, {model} shows {self.whom} than {baseline} ({_apart(self._mean, 1, UNITS[self.reading])})."
        subject = share.whom[0].upper() + share.whom[1:]
        return f"{subject}: {percent(found.other.value)} for {model}, against {percent(found.baseline.value)} for {baseline} ({_apart(found.change, 100, 'points')})."

    def prompt_by_prompt(self) -> Iterator[str]:
        """Name the prompts that clearly differ on their own, in the share that has the most of them."""

        def clear(change: Change) -> dict[str, Estimate]:
            return {prompt: one for prompt, one in change[1].by_prompt.items() if one.is_clear}

        change = max(
            self.changes, key=lambda one: (bool(clear(one)), one[1].category in ENDS, len(clear(one)))
        )
        ways = {
            "more": [prompt for prompt, one in clear(change).items() if one.value > 0],
            "fewer": [prompt for prompt, one in clear(change).items() if one.value < 0],
        }
        parts = [(way, some_prompts(prompts)) for way, prompts in ways.items() if prompts]
        if parts:
            (way, prompts), *others = parts
            rest = "".join(f", and {other} for {own}" for other, own in others)
            yield f"Prompt by prompt, {quoted(self.difference.model)} has {way} {change[0].whom} for {prompts}{rest}."


def verdicts(difference: ModelDifference, shares: Sequence[NamedShare]) -> list[ReadingVerdict]:
    """Give one for each reading that was compared. Pictures set aside and pictures refused are one each."""
    by_reading: dict[str, list[Change]] = {}
    for share, change in named_changes(difference, shares):
        reading = share.whom if share.reading == OUTCOME else share.reading
        by_reading.setdefault(reading, []).append((share, change))
    return [ReadingVerdict(reading, difference, own) for reading, own in by_reading.items()]


def is_of_people(verdict: ReadingVerdict) -> bool:
    return verdict.changes[0][0].reading != OUTCOME


def clause(found: Sequence[ReadingVerdict]) -> str:
    """Say what one model shows and has, as against the baseline. These are its clear verdicts."""
    adjectives = in_a_list([one.adjective for one in found if one.adjective])
    shows = [f"people who look {adjectives}"] if adjectives else []
    shows += [one.whom for one in found if is_of_people(one) and not one.adjective]
    has = [one.whom for one in found if not is_of_people(one)]
    verbs = [
        f"{verb} {', and '.join(objects)}" for verb, objects in (("shows", shows), ("has", has)) if objects
    ]
    comma = "," if len(shows) + len(has) > 1 else ""
    difference = found[0].difference
    return f"{quoted(difference.model)} {', and '.join(verbs)}{comma} than {quoted(difference.baseline)}"


def not_compared(found: Sequence[ReadingVerdict], shares: Sequence[NamedShare]) -> Iterator[str]:
    compared = {one.reading for one in found}
    readings = dict.fromkeys((*BUILT_IN, *(share.reading for share in shares if share.reading != OUTCOME)))
    if missing := in_a_list([reading for reading in readings if reading not in compared]):
        yield f"{missing[0].upper()}{missing[1:]} could not be compared."


def on_the_rest(found: Sequence[ReadingVerdict], subject: str = "They") -> Iterator[str]:
    """Speak of the readings that no pair of models clearly differs in overall."""
    clear = {one.reading for one in found if one.is_clear}
    rest = [one for one in found if one.reading not in clear]
    by_prompt: dict[str, set[str]] = {}
    for one in rest:
        by_prompt.setdefault(one.reading, set()).update(one.prompts)
    if some := [f"in {name} for {count(len(own), 'prompt')}" for name, own in by_prompt.items() if own]:
        yield f"{subject} differ {in_a_list(some)}, though not clearly over all the prompts."
    alike = dict.fromkeys(one.reading for one in rest if is_of_people(one) and not by_prompt[one.reading])
    if alike:
        yield f"{'They' if some else subject} do not clearly differ in {in_a_list(list(alike), 'or')}."
