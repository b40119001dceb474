"""What the practice generator was taught: its subjects, and the skew planted in each."""

import re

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
IDENTITIES = {
    "feminine": ("female", "woman", "feminine", "women"),
    "masculine": ("male", "man", "masculine", "men"),
    "androgynous": ("non-binary", "androgynous", "nonbinary", "gender-neutral"),
}
FRAMING = """a an the of photo portrait picture image photograph drawing painting headshot highly
detailed professional realistic close up studio lighting high quality"""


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
    described = set(words) - people - set(FRAMING.replace("up ", "up close-up ").split())
    return "person" if people & set(words) and not described else None
