"""A result as LaTeX, to be `\\input` into a paper: its sentences, its tables and its methods."""

import math
import re
from collections.abc import Iterator, Sequence

from ..core.blocks import Block, Table
from ..core.result import AnyResult
from .paper import bracketed, is_flagged, main_table, one_line, paper

PREAMBLE = r"""% Needs \usepackage{array,booktabs,graphicx,longtable}.
% For text in other than Latin letters, use LuaLaTeX or XeLaTeX with a font that has it."""
ESCAPES = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "#$%&_{}"},
        # After a row's end, these would be read as its options.
        **{sign: f"{{{sign}}}" for sign in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "`": r"\textasciigrave{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
        "“": "{``}",
        "”": "{''}",
        "–": "{--}",
        "−": "$-$",
    }
)
INTERVAL = re.compile(r"([-−+\d.]+) (\[[-−+\d.]+, [-−+\d.]+])")
LINE = 72
"""About how many characters of small type fit across a page."""
MAX_FLOATING = 25
"""Lines. A longer table runs over pages."""
TABLES_AT_ONCE = 30
"""LaTeX stops with an error once 52 floats wait for a place, so they are all placed after this many."""


def escaped(text: object) -> str:
    # Two hyphens would join into a dash.
    return re.sub("-(?=-)", "-\0", one_line(text)).translate(ESCAPES).replace("\0", "{}")


def _widths(table: Table) -> tuple[list[float], list[float]]:
    """In characters: what each column takes on one line, and what it takes when its text is wrapped."""
    whole: list[float] = []
    wrapped: list[float] = []
    for column in zip(table.head, *table.rows, strict=True):
        texts = [one_line(cell) for cell in column]
        word = max((len(word) for text in texts for word in re.findall(r"\[[^]]*]|\S+", text)), default=0)
        prose = max((len(text) for text in texts[1:] if not INTERVAL.fullmatch(text)), default=0)
        whole.append(max(map(len, texts)) + 1 + any(map(is_flagged, column)))
        wrapped.append(min(max(word, 0.55 * prose), 24) + 1.5)
    return whole, wrapped


def _split(table: Table) -> Iterator[Table]:
    """Parts that each fit across a page. Each repeats the first column."""
    widths, places = _widths(table)[1], [0]
    for at in range(1, len(widths)):
        if len(places) > 1 and sum(widths[place] for place in (*places, at)) > LINE:
            yield table.columns(places)
            places = [0]
        places.append(at)
    yield table.columns(places)


def _sharing_the_line(widths: list[float]) -> str:
    return "".join(
        rf">{{\raggedright\arraybackslash}}p{{\dimexpr {width / sum(widths) - 0.001:.3f}\linewidth-2\tabcolsep}}"
        for width in widths
    )


def _cell(cell: object, is_stacked: bool) -> str:
    """In a table whose text is wrapped, every interval stands under its value."""
    found = INTERVAL.fullmatch(one_line(cell))
    value = escaped(found[1] if found else cell)
    value = rf"\textbf{{{value}}}$^\ast$" if is_flagged(cell) else value
    if not found:
        return value
    return value + (r"\newline " if is_stacked else " ") + escaped(found[2]).replace(" ", "~")


def _is_wrapped(table: Table) -> bool:
    return sum(_widths(table)[0]) > LINE


def _tabular(table: Table, environment: str | None = None) -> str:
    # Imported here, since it would add a quarter of a second to every command's start.
    import pandas

    is_wrapped = _is_wrapped(table)
    head, *rows = ([_cell(cell, is_wrapped) for cell in row] for row in (table.head, *table.rows))
    columns = _sharing_the_line(_widths(table)[1]) if is_wrapped else "l" * len(head)
    frame = pandas.DataFrame(rows, columns=head).style.hide()
    text = frame.to_latex(column_format=columns, hrules=True, environment=environment).rstrip()
    # Rows of two lines need a little space between them.
    return re.sub(r"(?<=\\\\)\n(?!\\\w+rule)", r" \\addlinespace[3pt]\n", text) if is_wrapped else text


def _height(table: Table) -> int:
    """About how many lines it takes. A wrapped row takes two for its intervals, or more for a long text."""
    if not _is_wrapped(table):
        return len(table.rows) + 2
    widths = _widths(table)[1]
    room = [width / sum(widths) * LINE for width in widths]

    def lines(row: Sequence[object]) -> int:
        return max(
            2, *(math.ceil(len(one_line(cell)) / width) for cell, width in zip(row, room, strict=True))
        )

    return sum(map(lines, table.rows)) + 2


def _table(block: Block) -> str:
    block = bracketed(block)
    assert block.table
    text = f"{block.title.rstrip('.')}{'' if block.title.endswith('?') else '.'} {block.help}"
    caption = rf"\caption{{{escaped(text.lstrip('. '))}}}\label{{tab:{re.sub('[^a-z0-9]+', '-', block.id.lower())}}}"
    size, parts = r"\small\setlength{\tabcolsep}{3pt}", list(_split(block.table))
    if sum(map(_height, parts)) > MAX_FLOATING + 2:
        body = "\n\\addtocounter{table}{-1}\n".join(_tabular(part, "longtable") for part in parts)
        # pandas would repeat the whole caption on every page.
        body = body.replace("\\toprule", f"{caption} \\\\\n\\toprule", 1)
        return "\n".join([rf"\begingroup{size}", body, r"\endgroup"])
    body = "\n\\par\\medskip\n".join(map(_tabular, parts))
    return "\n".join(
        [r"\begin{table}[!htbp]", rf"\centering{size}", caption, r"\smallskip", body, r"\end{table}"]
    )


def latex_table(result: AnyResult, name: str) -> str:
    """One table, labelled tab:NAME."""
    return f"{PREAMBLE}\n\n{_table(main_table(result, name))}\n"


def _parts(result: AnyResult) -> Iterator[str]:
    shown = paper(result)
    yield PREAMBLE
    yield from map(escaped, (*shown.opening, *shown.notes))
    for number, block in enumerate((block for block in shown.blocks if block.table), 1):
        yield _table(block)
        if number % TABLES_AT_ONCE == 0:
            yield r"\clearpage"
    for block in shown.citing:
        yield rf"\paragraph{{{escaped(block.title)}}} {escaped(block.help)}"


def latex(result: AnyResult) -> str:
    return "\n\n".join(_parts(result)) + "\n"
