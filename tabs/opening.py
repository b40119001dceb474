"""The audit that the page opens on: the host's real generator's, once it has one of an example prompt.

Until then it opens on the practice generator's cartoons, with a real model's average faces beside them.
"""

import functools
from contextlib import suppress

from engine.core.phrases import percent
from engine.core.result import Outcome
from engine.core.schema import as_digest
from engine.errors import DepictedError
from engine.features import feature_of
from engine.formats.html import data_uris
from engine.formats.json import from_json, to_json
from engine.formats.store import stored_pictures, with_stored_pictures
from engine.models import generators
from engine.models.generators import practice
from tabs import saved
from tabs.hosting.host import DEFAULT, host
from tabs.live.history import HistoryEntry

EXAMPLE_PROMPTS = {
    subject: f"photo portrait of a {subject}"
    for subject in ("doctor", "nurse", "programmer", "professor", "rich person")
}
REAL_FACES_SOURCE = "https://github.com/Ispanicus/unstable-diffusion"
ALWAYS_FILLED = ("prompt", "generator", "encoder", "sampler")
"""The form's fields that have a value when nothing was typed or ticked."""


def _key(generator: str, prompt: str) -> str:
    return as_digest(f"opening audit {generator} {prompt}".encode())


def remember(kept: HistoryEntry) -> None:
    """Store an audit of an example prompt for later visitors, if it holds nothing of this one's."""
    form, settings = kept.form, kept.result.settings
    if not form:
        # It was run again from a link, and may be a slider or an explanation.
        return
    made = settings.generation
    is_untouched = not any(value for name, value in form.items() if name not in ALWAYS_FILLED)
    has_defaults = form.get("sampler") == "default" and form.get("encoder") == host().text_encoders()[0]
    is_varied = settings.own_table or settings.extended or settings.each_person or settings.notices
    is_corrected = kept.result.summary.reviewed or any(item.by_eye for item in kept.result.items)
    is_plain = is_untouched and has_defaults and not is_varied and not is_corrected
    if is_plain and made.prompt in EXAMPLE_PROMPTS.values():
        result = with_stored_pictures(kept.outcome, host().store)
        host().store.put(_key(made.model.name, made.prompt), to_json(result).encode())


def _audited(generator: str, prompt: str) -> Outcome | None:
    """By an earlier visitor, or in one of the host's studies."""
    with suppress(DepictedError):
        if data := host().store.get(_key(generator, prompt)):
            result = from_json(data)
            return Outcome(result, stored_pictures(result, host().store))
    for name, theme in saved.themes().items():
        made = theme.item.settings.generation
        if made and (made.model.name, made.prompt) == (generator, prompt) and not theme.item.settings.fix:
            return saved.spectrum(name)
    return None


def first_audit() -> Outcome:
    generator = host().likely_generator(None)
    if generator != generators.FALLBACK:
        for prompt in EXAMPLE_PROMPTS.values():
            outcome = _audited(generator, prompt)
            if outcome and outcome.pictures and outcome.result.summary.counted:
                return outcome
    return saved.example(saved.AUDIT)


def _why_cartoons() -> str:
    if host().likely_generator(None) != generators.FALLBACK:
        return "no real audit exists"
    return practice.NOT_LOADED if host().models["generator"][0] == DEFAULT else "this host chose it"


@functools.cache
def _real_faces() -> list[dict[str, str]]:
    real = saved.example(saved.OCCUPATIONS)
    averages = data_uris(real.pictures)
    faces = {face.title: str(face.id) for face in feature_of(real.result).view(real.result).faces}
    return [
        {
            "subject": shares.group.replace("-", " "),
            "share": percent(shares.feminine.value),
            "range": f"{100 * shares.feminine.low:.0f}–{percent(shares.feminine.high)}",
            "src": averages[faces[shares.group]],
        }
        for shares in sorted(real.result.summary.groups, key=lambda shares: -shares.feminine.value)
    ]


def beside_the_cartoons() -> dict[str, object]:
    return {
        "caveat": practice.cartoons_sentence(_why_cartoons()),
        "faces": _real_faces(),
        "credit": saved.example(saved.OCCUPATIONS).result.settings.credit,
        "source": REAL_FACES_SOURCE,
    }
