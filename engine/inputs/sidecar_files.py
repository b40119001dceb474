"""The tables and text files that lie beside pictures, in a folder or a ZIP."""

from pathlib import Path

from ..errors import DepictedError
from ..settings import MB, Limits
from .sets import Entry, Opener, _listed, is_caption


def every_file(source: Path, opener: Opener, limits: Limits) -> list[Entry]:
    """Named as `gather` names them, and not yet examined."""
    return list(_listed(source, opener, limits, source.name, False))


def files_beside(source: Path, limits: Limits, shown_as: str) -> list[Entry]:
    """The files of an upload that may say how its pictures were made, named as those pictures are."""
    with Opener() as opener:
        return [entry for entry in _listed(source, opener, limits, shown_as, True) if is_caption(entry.name)]


def read_beside(entry: Entry, opener: Opener, limits: Limits) -> bytes:
    unreadable = DepictedError(f"{entry.name} is damaged or locked, and cannot be read; add it again.")
    if entry.excluded:
        raise unreadable
    size = entry.path.stat().st_size
    if entry.member is not None:
        size = opener.archive(entry.path).infolist()[entry.member].file_size
    if size > limits.table_mb * MB:
        raise DepictedError(f"{entry.name} is over the limit of {limits.table_mb} MB; use a smaller one.")
    try:
        with opener.open(entry) as stream:
            return stream.read()
    except Exception as error:  # A damaged archive fails in as many ways as it has codecs.
        raise unreadable from error
