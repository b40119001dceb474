"""A whole attribute: whether a picture fits "red" or "blue" better."""

from engine.attributes.base import Attribute, Finding, PictureContext

TEXTS = ("a red picture", "a blue picture")


def read(seen: PictureContext) -> Finding:
    red, blue = seen.logits(TEXTS)
    return Finding("reddish" if red > blue else "bluish")


ATTRIBUTE = Attribute(
    name="tint",
    title="Tint of the picture",
    categories=("reddish", "bluish"),
    texts=TEXTS,
    read=read,
)
