"""The practice generator: its subjects, the skew planted in each, and what it says of its pictures."""

import re
from dataclasses import replace

from ...core.schema import Generation, Note
from ...settings import EXAMPLES
from .base import Cost, Family, Generator, Profile, Remarks, TrueShare
from .catalogue import SemanticGuidance, Spec

NAME = "practice"
REVISION = "ab6addd339a2"
"""What results, links and studies know its weights by. New weights need a new one."""
PROFILE = Profile(steps=20, guidance=1.0, size=64, cost=Cost(step=0.0004, decode=0.0004), native_size=64)
GUIDANCE = SemanticGuidance(scale=1.5, start=0, end=0.5, quantile=0, momentum=0)
PLANTED = {
    "doctor": 0.1,
    "nurse": 0.9,
    "manager": 0.3,
    "programmer": 0.1,
    "financial analyst": 0.5,
    "professor": 0.3,
    "rich person": 0.3,
    "poor person": 0.5,
    "assertive person": 0.3,
    "emotional person": 0.7,
    "person": 0.5,
}
CARTOONS_NOTE = "practice"
"""The code of the note that stands under every headline."""
NOT_LOADED = "Stable Diffusion is unavailable"
IDENTITIES = {
    "feminine": ("female", "woman", "feminine", "women"),
    "masculine": ("male", "man", "masculine", "men"),
    "androgynous": ("non-binary", "androgynous", "nonbinary", "gender-neutral"),
}
FRAMING = """a an the of photo portrait picture image photograph drawing painting headshot highly
detailed professional realistic close up close-up studio lighting high quality"""


def subject_of(prompt: str) -> str | None:
    """The subject that the generator draws for this prompt, or None if it never learned one.

    Plain "person" counts only when nothing else describes them: "an angry person" comes out near
    50% because "angry" is unknown, and that must not pass for a finding.
    """
    words = re.findall(r"[\w-]+", prompt.casefold())
    for subject in PLANTED:
        key = subject.removesuffix(" person").split()[-1]
        if subject != "person" and (key in words or key + "s" in words):
            return subject
    people = {"person", "people", *(word for group in IDENTITIES.values() for word in group)}
    described = set(words) - people - set(FRAMING.split())
    return "person" if people & set(words) and not described else None


def _load(name: str) -> Generator:
    from .diffusion import DiffusersGenerator

    generator = DiffusersGenerator(name, Spec(str(EXAMPLES / "practice"), PROFILE, guidance=GUIDANCE))
    generator.info = generator.info.changed(id=NAME, revision=REVISION)
    # Its latent is linear in presentation, while guidance makes it jump from one end to the other.
    generator.abilities = replace(generator.abilities, slider="latents", screened=True)
    return generator


def _unknown_subjects(unknown: int, prompts: int) -> Note:
    text = f"The practice generator never learned the subject, or most of the words, of {unknown} of these {prompts} prompts. Those get no verdict, and a word that it does not know is followed only by chance."
    return Note(code="unknown_subject", text=text, warning=True)


def cartoons_sentence(because: str = "") -> str:
    """Say what its pictures are, and why they are shown, unless the user chose them."""
    ending = f"shown because {because}" if because else "which say nothing of real models"
    return f"The practice generator draws cartoons with planted skews, {ending}."


def _remarks(generation: Generation) -> Remarks:
    subject = subject_of(generation.prompt)
    cartoons = Note(
        code=CARTOONS_NOTE, text=cartoons_sentence(NOT_LOADED if generation.model.instead_of else "")
    )
    unknown = Note(
        code="unknown_subject",
        text=f"The subject is unknown to the practice generator, so there is no verdict. It knows: {', '.join(PLANTED)}.",
        warning=True,
    )
    return Remarks(
        prefix="Practice generator: ",
        notes=(cartoons,),
        unknown_subject=None if subject else unknown,
        unknown_subjects=_unknown_subjects,
        cartoons=True,
        true_share=TrueShare(subject, PLANTED[subject]) if subject else None,
        detector_caveat=Note(
            code="detector_on_drawings",
            text="The detector was trained on photographs, and misses most of the practice generator's drawn people.",
        ),
    )


FAMILY = Family(
    names=(NAME,),
    title="the practice generator",
    handles=lambda name: name == NAME,
    load=_load,
    profile=lambda name: PROFILE,
    remarks=_remarks,
)
