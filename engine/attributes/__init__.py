"""What is read from a picture. A new attribute is one file, and a place in this list."""

from . import presentation, skin_tone
from .base import Attribute

ATTRIBUTES: list[Attribute] = [presentation.ATTRIBUTE, skin_tone.ATTRIBUTE]
