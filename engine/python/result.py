"""What a job returns."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Generic, Literal, overload

from typing_extensions import TypeVar

from ..core.plan import Plan
from ..core.result import Outcome
from ..errors import DepictedError
from ..features import feature_of
from ..formats import folder, notebook
from ..formats.json import to_dict
from ..labelling.selection import AnyWhere
from . import summaries
from .record import as_record

if TYPE_CHECKING:
    import pandas
    from plotly.graph_objects import Figure

Summary = TypeVar("Summary", default=Any)


class Result(Generic[Summary]):
    """A finished run, as plain data in the saved format. Jobs and `load` make these."""

    def __init__(self, outcome: Outcome) -> None:
        data = to_dict(replace(outcome.result, items=()))
        self._outcome = outcome
        self.kind: str = data["kind"]
        self.settings: dict[str, Any] = data["settings"]
        self.summary: Summary = as_record(outcome.result.summary)
        self.notes: list[dict[str, str]] = data["notes"]
        self.headline: str = feature_of(outcome.result).sentences(outcome.result)[0]

    @functools.cached_property
    def items(self) -> list[dict[str, Any]]:
        """Its pictures, prompts or sentences."""
        return [item.model_dump(mode="json") for item in self._outcome.result.items]

    @overload
    def export(  # type: ignore[overload-overlap]
        self, form: Literal["pdf", "png", "memo"], *, figure: str | None = None, where: AnyWhere = None
    ) -> bytes: ...

    @overload
    def export(
        self, form: str, *, figure: str | None = None, table: str | None = None, where: AnyWhere = None
    ) -> str: ...

    def export(
        self, form: str, *, figure: str | None = None, table: str | None = None, where: AnyWhere = None
    ) -> str | bytes:
        """The result in another form.

        Args:
            form: "json", "csv", "html", "markdown", "card", "latex", "svg", "link" or a study's "prompts" as
                CSV; or as bytes, "pdf", "png" or "memo".
            figure: for "png", "svg" and "pdf", the figure's name (the main one), or "faces", or "sheet".
            table: for "latex", the name of one table, or "main".
            where: for "faces" and "sheet", which pictures: "skin_tone=dark", a list of such, or a dictionary.
        """
        return self._export(form, figure=figure, table=table, where=where)

    def _export(self, form: str, **options: Any) -> str | bytes:
        return folder.export(self._outcome, form, **options)

    def to_pandas(self) -> "pandas.DataFrame":
        """The rows of its CSV."""
        return notebook.frame(self._outcome.result)

    def shares(self, of: str | Sequence[str], by: str | Sequence[str] = ()) -> "pandas.DataFrame":
        """The share of each category, with its count and its 95% interval.

        Args:
            of: a column of `to_pandas()`, such as "label". Several give every intersection, empty ones included.
            by: columns to group the rows by, such as "prompt".
        """
        return notebook.shares_frame(self._outcome.result, of, by)

    def figures(self) -> "dict[str, Figure]":
        """Its charts as Plotly figures, by name."""
        return notebook.figures(self._outcome.result)

    def _repr_html_(self) -> str | None:
        return notebook.html(self._outcome)

    def __repr__(self) -> str:
        return f"<Result: {self.headline}>"


class DryRun(Result[summaries.DryRun]):
    """What a job would do. Its `summary` has the `prompts`, and the number of `images` to generate."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.kind, self.settings, self.items = "plan", {}, []
        self.summary = as_record(plan, exclude={"notes"})
        self.notes = [note.model_dump() for note in plan.notes]
        self.headline = plan.cost

    def _export(self, form: str, **options: Any) -> str:
        if form != "json":
            raise DepictedError("A dry run has no results to export; ask for “json”, or run the job.")
        return self._plan.model_dump_json()

    def to_pandas(self) -> "pandas.DataFrame":
        return notebook.prompts_frame(self._plan)

    def shares(self, of: str | Sequence[str], by: str | Sequence[str] = ()) -> "pandas.DataFrame":
        raise DepictedError("A dry run has no pictures to count; run the job.")

    def figures(self) -> "dict[str, Figure]":
        return {}

    def _repr_html_(self) -> None:
        return None


class OverLimit(Exception):
    """A figure is clearly over `max_gap` or `max_change`. The run went well: it is saved, and is this error's `result`."""

    result: Result
