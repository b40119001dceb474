"""A memo of two pages, for someone who will read nothing else."""

import functools
import html
import io
from collections.abc import Iterator
from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from reportlab.lib import colors
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import Flowable, Image, KeepInFrame, PageBreak, Paragraph, SimpleDocTemplate, Table

from ..core.blocks import Block, View
from ..core.feature import Memo
from ..core.phrases import count
from ..core.result import AnyResult, Outcome
from ..features import feature_of
from ..labelling import plain_method, readings_view
from . import contact_sheets, figures
from .paper import chosen, is_flagged, one_line

MARGIN = 50
WIDTH, HEIGHT = A4[0] - 2 * MARGIN - 12, A4[1] - 2 * MARGIN - 12
"""Of the text, in points. A frame has a padding of its own."""
MOST_POINTS, MOST_FACES, MOST_ROWS, MOST_WARNINGS = 7, 6, 16, 3
FONTS = {"DejaVu": "DejaVuSans.ttf", "DejaVu-Bold": "DejaVuSans-Bold.ttf"}
BODY = ParagraphStyle("body", fontName="DejaVu", fontSize=9.5, leading=13.5, spaceAfter=4)
TITLE = ParagraphStyle("title", BODY, textColor=colors.dimgrey, spaceAfter=8)
FINDING = ParagraphStyle("finding", BODY, fontName="DejaVu-Bold", fontSize=13, leading=17.5, spaceAfter=9)
POINT = ParagraphStyle("point", BODY, leftIndent=12, bulletFontName="DejaVu", spaceAfter=3)
HEADING = ParagraphStyle("heading", BODY, fontName="DejaVu-Bold", fontSize=10.5, spaceBefore=10)
SMALL = ParagraphStyle("small", BODY, fontSize=8, leading=11)
STRONG = ParagraphStyle("strong", SMALL, fontName="DejaVu-Bold")


@functools.cache
def _load_fonts() -> None:
    """These come with matplotlib, so the text and the figures match."""
    for name, file in FONTS.items():
        pdfmetrics.registerFont(TTFont(name, Path(matplotlib.get_data_path(), "fonts", "ttf", file)))


def _text(text: object, style: ParagraphStyle = BODY, bullet: str | None = None) -> Paragraph:
    """A paragraph reads markup, and users' text must stay text."""
    return Paragraph(html.escape(one_line(text)), style, bulletText=bullet)


def _image(figure: Figure, most_high: float) -> Image:
    return Image(io.BytesIO(figures.saved(figure, "png")), WIDTH, most_high, kind="bound", hAlign="LEFT")


def _words(result: AnyResult, view: View) -> Memo:
    feature = feature_of(result)
    if feature.memo:
        return feature.memo(result)
    headline, *lines = feature.sentences(result)
    groups = feature.groups(result) if feature.groups else ()
    method = (
        plain_method.paragraph(groups) if groups else " ".join([*feature.methods(result), *feature.limits])
    )
    return Memo(view.source or "What Depicted found", headline, lines, method)


def _faces(view: View, outcome: Outcome) -> Iterator[Flowable]:
    first = next((block.faces for block in view.blocks if block.faces), ())
    faces, pictures = contact_sheets.made(first[:MOST_FACES], outcome.pictures)
    if faces:
        yield _text("The average face" if len(faces) == 1 else "The average faces", HEADING)
        has_typical = any(picture in pictures for face in faces for picture in face.typical)
        beside = " Beside it are the four most typical pictures." if has_typical else ""
        yield _text(f"Each is the average of the faces that look towards the camera.{beside}", SMALL)
        yield _image(contact_sheets.faces_figure(faces, pictures, 2 if len(faces) < 3 else 3), HEIGHT / 3)


def _figure(view: View) -> Iterator[Flowable]:
    if drawn := [block for block in view.blocks if block.figure or block.panels]:
        block = chosen(drawn, None, view.main_figure, "figure")
        yield _text(block.title or "The share, with its likely range", HEADING)
        yield _text(block.help, SMALL)
        yield _image(figures.of_block(block), 0.38 * HEIGHT)


def _main_table(result: AnyResult, view: View) -> Block | None:
    """A result about people has all its readings in one table, unless it has words of its own for a memo."""
    feature = feature_of(result)
    if (
        feature.groups
        and not feature.memo
        and (found := next(readings_view.table(feature.groups(result)), None))
    ):
        return found
    tables = [block for block in view.blocks if block.table]
    return chosen(tables, None, view.main_table, "table") if tables else None


def _table(block: Block | None) -> Iterator[Flowable]:
    if not (block and block.table):
        return
    head, rows = block.table.head, block.table.rows[:MOST_ROWS]
    cells = [
        [_text(title, STRONG) for title in head],
        *([_text(cell, STRONG if is_flagged(cell) else SMALL) for cell in row] for row in rows),
    ]
    lengths = [
        4 + min(28, max(len(str(cell)) for cell in column)) for column in zip(head, *rows, strict=True)
    ]
    rules = [("LINEBELOW", (0, 0), (-1, -1), 0.3, colors.lightgrey), ("VALIGN", (0, 0), (-1, -1), "TOP")]
    rules += [(f"{side}PADDING", (0, 0), (-1, -1), 2) for side in ("LEFT", "RIGHT", "TOP", "BOTTOM")]
    left_out = len(block.table.rows) - len(rows)
    yield _text(block.title, HEADING)
    yield _text(block.help + (f" The report has {count(left_out, 'more row')}." if left_out else ""), SMALL)
    yield Table(cells, [WIDTH * length / sum(lengths) for length in lengths], style=rules)


def _method(result: AnyResult, words: Memo) -> Iterator[Flowable]:
    warnings = [note.text for note in result.notes if note.warning and note.code != "study_warnings"]
    yield _text("Method and limits", HEADING)
    said = [words.method, *warnings[:MOST_WARNINGS], result.settings.credit]
    yield _text(" ".join([*said, f"The full report has more. Made with Depicted {result.settings.version}."]))


def memo(outcome: Outcome) -> bytes:
    """Set the finding, the faces and a figure on the first page, and a table and the method on the second."""
    _load_fonts()
    result = outcome.result
    view = feature_of(result).view(result)
    words = _words(result, view)
    with figures.styled():
        first = [
            _text(words.title, TITLE),
            _text(words.finding, FINDING),
            *(_text(point, POINT, "•") for point in words.points[:MOST_POINTS]),
            *_faces(view, outcome),
            *_figure(view),
        ]
        second = [*_table(_main_table(result, view)), *_method(result, words)]
    file = io.BytesIO()
    margins = {f"{side}Margin": MARGIN for side in ("left", "right", "top", "bottom")}
    pages = [KeepInFrame(WIDTH, HEIGHT, first), PageBreak(), KeepInFrame(WIDTH, HEIGHT, second)]
    SimpleDocTemplate(file, pagesize=A4, title=one_line(words.title), invariant=True, **margins).build(pages)
    return file.getvalue()
