"""The one error that users are meant to see."""


class DepictedError(Exception):
    """Something the user can put right. The message is one sentence: the cause, then the way out."""


def explain(error: Exception) -> str:
    """One sentence for a failure that is nobody's bug, such as a full disk."""
    if isinstance(error, OSError):
        place = f" at {error.filename}" if error.filename else ""
        return f"A file could not be read or written{place} ({error.strerror or error}); check the path and the free space, then try again."
    return str(error)
