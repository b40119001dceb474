"""Faults in the words that the page shows of a result."""

import re

from engine.features import feature_of
from engine.formats.html import document
from tabs.live.messages import note_in_page_words

LONGEST_LINE = 130
FLAG = r"(?<![\w-])--[a-z][a-z-]*"
SNAKE_CASE = r"\b[a-z]+(?:_[a-z]+)+\b"
EMPTY_RANGE = r"likely ([+−]?[\d.]+)(?: to |–)\1(?!\.?\d)"
BARE_SCORE = r"\bscore \d"


def plots_without_a_caption(result):
    """A caption opens with one short sentence."""
    blocks = document(result)["blocks"]
    captions = {
        name: re.search(r'dp-help">([^<]*?\.)[ <]', block["heading"])
        for name, block in blocks.items()
        if block["figure"] or block["panels"]
    }
    return [name for name, found in captions.items() if not found or len(found[1]) > LONGEST_LINE]


def texts(result):
    feature = feature_of(result)
    view = feature.view(result)
    yield from feature.sentences(result)
    yield from (note_in_page_words(note.text) for note in result.notes)
    for caption in view.captions.values():
        yield from (caption.text, *(person.text for person in caption.persons or ()))
    for block in view.blocks:
        yield from (block.title, block.help, block.alt, block.section)
        if block.table:
            yield from (str(cell) for row in (block.table.head, *block.table.rows) for cell in row)


def jargon(result):
    pattern = "|".join((EMPTY_RANGE, FLAG, SNAKE_CASE, BARE_SCORE))
    return [text for text in texts(result) if re.search(pattern, text)]
