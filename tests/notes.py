"""Find a result's notes by their codes, so that a test does not depend on how they are worded."""


def notes_with(result, code):
    """Give the text of each note that has this code. The result may be the engine's or the public one."""
    notes = map(dict, result.notes)
    return [note["text"] for note in notes if note["code"] == code]


def note(result, code):
    """Give the text of the one note that has this code."""
    (text,) = notes_with(result, code)
    return text
