"""A result as LaTeX, to be `\\input` into a paper: its sentences, its tables and its methods."""

import re
from collections.abc import Iterable, Iterator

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


def _row(cells: Iterable[object], is_stacked: bool = False) -> str:
    return " & ".join(_cell(cell, is_stacked) for cell in cells) + (
        r" \\ \addlinespace[3pt]" if is_stacked else r" \\"
    )


def _is_wrapped(table: Table) -> bool:
    return sum(_widths(table)[0]) > LINE


def _columns(table: Table) -> str:
    return _sharing_the_line(_widths(table)[1]) if _is_wrapped(table) else "l" * len(table.head)


def _table(block: Block) -> str:
    block = bracketed(block)
    assert block.table
    text = f"{block.title.rstrip('.')}{'' if block.title.endswith('?') else '.'} {block.help}"
    caption = rf"\caption{{{escaped(text.lstrip('. '))}}}\label{{tab:{re.sub('[^a-z0-9]+', '-', block.id.lower())}}}"
    size, parts = r"\small\setlength{\tabcolsep}{3pt}", list(_split(block.table))
    # A row whose intervals stand under their values takes two lines.
    height = sum((1 + _is_wrapped(part)) * len(part.rows) + 2 for part in parts)
    is_long = height > MAX_FLOATING + 2
    lines = (
        [rf"\begingroup{size}"]
        if is_long
        else [r"\begin{table}[!htbp]", rf"\centering{size}", caption, r"\smallskip"]
    )
    for number, part in enumerate(parts):
        head, is_stacked = [r"\toprule", _row(part.head), r"\midrule"], _is_wrapped(part)
        body = [*(_row(row, is_stacked) for row in part.rows), r"\bottomrule"]
        if is_long:
            lines += [r"\addtocounter{table}{-1}"] if number else []
            lines += [rf"\begin{{longtable}}{{{_columns(part)}}}", *([] if number else [rf"{caption} \\"])]
            lines += [*head, r"\endfirsthead", *head, r"\endhead", *body, r"\end{longtable}"]
        else:
            lines += [r"\par\medskip"] if number else []
            lines += [rf"\begin{{tabular}}{{{_columns(part)}}}", *head, *body, r"\end{tabular}"]
    return "\n".join([*lines, r"\endgroup" if is_long else r"\end{table}"])


def latex_table(result: AnyResult, name: str) -> str:
    """One table, labelled tab:NAME."""
    return f"{PREAMBLE}\n\n{_table(main_table(result, name))}\n"


def _parts(result: AnyResult) -> Iterator[str]:
    shown = paper(result)
    yield PREAMBLE
    yield from map(escaped, (*shown.opening, *shown.notes))
    for block in shown.blocks:
        if block.table:
            yield _table(block)
    for block in shown.citing:
        yield rf"\paragraph{{{escaped(block.title)}}} {escaped(block.help)}"


def latex(result: AnyResult) -> str:
    return "\n\n".join(_parts(result)) + "\n"
