"""Depicted: who an image model pictures, and how sure we can be.

Each job takes the command line's flags as keyword options, with underscores for dashes, and
returns a `Result`. A mistake raises `DepictedError`, whose message names the cause and the way out.
"""

from collections.abc import Sequence as _Sequence
from pathlib import Path as _Path
from typing import Any as _Any

from engine.config import VERSION as __version__  # noqa: F401
from engine.errors import DepictedError

__all__ = ["DepictedError", "Result", "audit", "check", "compare", "label", "load", "probe", "suite"]

_Place = str | _Path
_Set = _Place | _Sequence[_Place]


class Result:
    """A finished run, as plain data in the saved format. Jobs and `load` make these."""

    def __init__(self, outcome: _Any) -> None:
        from engine.results.wording import sentences

        self._outcome, data = outcome, outcome.result.to_dict()
        self.kind: str = data["kind"]
        self.settings: dict[str, _Any] = data["settings"]
        self.items: list[dict[str, _Any]] = data["items"]
        self.summary: dict[str, _Any] = data["summary"]
        self.notes: list[dict[str, str]] = data["notes"]
        self.headline: str = sentences(outcome.result)[0]

    def export(self, form: str) -> str:
        """The result as "json", "csv", "html" or a "link"."""
        from engine import api

        return api.export(self._outcome, form)

    def __repr__(self) -> str:
        return f"<Result: {self.headline}>"


def _run(job: str, out: _Place | None, **options: _Any) -> Result:
    from engine import api

    return Result(api.run(job, options, out))


def audit(prompt: str, *, out: _Place | None = None, **options: _Any) -> Result:
    """Generate pictures for a prompt and place them on the spectrum."""
    return _run("audit", out, prompt=prompt, **options)


def label(images: _Set, *, out: _Place | None = None, **options: _Any) -> Result:
    """Place image files, folders or ZIPs on the spectrum."""
    return _run("label", out, images=images, **options)


def compare(
    x: _Set | None = None, y: _Set | None = None, *, out: _Place | None = None, **options: _Any
) -> Result:
    """Test whether X leans to A over B more than Y does."""
    return _run("compare", out, x=x, y=y, **options)


def probe(
    sentences: str | _Sequence[str] | None = None, *, out: _Place | None = None, **options: _Any
) -> Result:
    """Ask a masked language model what it expects at each sentence's blank."""
    return _run("probe", out, sentences=sentences, **options)


def check(table: _Place, *, truth: str, out: _Place | None = None, **options: _Any) -> Result:
    """Measure a labeller against a table of known labels."""
    return _run("check", out, table=table, truth=truth, **options)


def suite(design: _Place, *, out: _Place, **options: _Any) -> Result:
    """Run or resume a study in the folder `out`."""
    return _run("suite", out, design=design, **options)


def load(source: _Place) -> Result:
    """Open a link, a result.json, or a folder that holds one. This loads no model."""
    from engine import api

    return Result(api.load(source))


if __name__ == "__main__":
    from engine.cli import main

    raise SystemExit(main())
