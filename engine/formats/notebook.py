"""A result in a notebook: as a cell's output, as a DataFrame, and as Plotly figures."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import jinja2

from ..core.plan import Plan
from ..core.result import AnyResult, Outcome
from ..errors import DepictedError
from ..features import feature_of
from ..labelling.average_faces import averages
from ..labelling.shares import SHARE_COLUMNS, share_records
from .csv import flat_rows
from .html import ASSETS, data_uris

if TYPE_CHECKING:
    import pandas
    from plotly.graph_objects import Figure

MAX_ROWS, MAX_PICTURES, MAX_FACES = 50, 24, 6


def frame(result: AnyResult) -> "pandas.DataFrame":
    import pandas

    return pandas.DataFrame(flat_rows(result))


def shares_frame(result: AnyResult, of: str | Sequence[str], by: str | Sequence[str]) -> "pandas.DataFrame":
    import pandas

    groups_of = feature_of(result).groups
    if not groups_of or not (groups := groups_of(result)):
        raise DepictedError(
            "This result has no table of people to take shares of; use to_pandas() for its rows."
        )
    of, by = ([names] if isinstance(names, str) else list(names) for names in (of, by))
    return pandas.DataFrame(share_records(groups, of, by), columns=[*by, *of, *SHARE_COLUMNS])


def prompts_frame(plan: Plan) -> "pandas.DataFrame":
    import pandas

    return pandas.DataFrame([one.model_dump() for one in plan.sets] or {"prompt": plan.prompts})


def figures(result: AnyResult) -> "dict[str, Figure]":
    from plotly.graph_objects import Figure

    blocks = feature_of(result).view(result).blocks
    return {
        block.id: Figure(block.figure).update_layout(template="simple_white")
        for block in blocks
        if block.figure
    }


def html(outcome: Outcome) -> str:
    """Render a result for a notebook's cell.

    It has no script, so it also shows in a notebook that is not trusted, or is only being read.
    """
    result, feature = outcome.result, feature_of(outcome.result)
    view = feature.view(result)
    shown = {
        picture: data
        for block in view.blocks
        for picture in block.all_pictures[:MAX_PICTURES]
        if (data := outcome.pictures.get(picture))
    }
    shown |= averages([face for block in view.blocks for face in block.faces[:MAX_FACES]], outcome.pictures)
    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(ASSETS), autoescape=True, trim_blocks=True)
    return templates.get_template("notebook.html").render(
        view=view,
        sentences=feature.sentences(result),
        notes=result.notes,
        pictures=data_uris(shown),
        most_rows=MAX_ROWS,
    )
