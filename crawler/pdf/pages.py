"""What PDFium finds on each page: pieces of text with their places and types, and rules."""

import math
import re
from collections.abc import Iterator
from ctypes import addressof, c_double, c_float, create_string_buffer
from typing import NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as c

from crawler.pdf import limits
from crawler.records import UnreadablePaper

_LINE_END_HYPHEN = "\x02"  # PDFium gives this, and no line break after it.
# Numbers and marks stand alone, as they may be raised. So do capitals, as they may be small ones.
_PIECE = re.compile(
    r"(?:[^ \t\r\n\xa0\d*∗†‡§¶\x02A-ZÀ-Þ]|[A-ZÀ-Þ](?=[a-z]))+\x02?|\d+(?:[,–]\d+)*|[^ \t\r\n\xa0]"
)
_MAX_DRAWN_OBJECTS = 5000  # More than that on a page is a plot.


class Style(NamedTuple):
    font: str
    size: float


class Piece(NamedTuple):
    """Places are in points, from the page's top left corner."""

    text: str
    left: float
    right: float
    y: float  # Of the baseline.
    style: Style
    after_space: bool


class Rule(NamedTuple):
    left: float
    right: float
    y: float


class Page(NamedTuple):
    width: float
    height: float
    text: str  # With what is written sideways, which `pieces` leaves out.
    pieces: list[Piece]
    rules: list[Rule]


def read_pages(data: bytes) -> tuple[list[Page], str]:
    """The pages, and the title that the file's properties claim."""
    try:
        document = pdfium.PdfDocument(data)
        if len(document) > limits.MAX_PAGES:
            raise UnreadablePaper(
                f"The PDF has {len(document):,} pages; the limit is {limits.MAX_PAGES}."
                " Save the paper's own pages as a file."
            )
        return list(_pages(document)), _claimed_title(document)
    except pdfium.PdfiumError as error:
        if error.err_code in (c.FPDF_ERR_PASSWORD, c.FPDF_ERR_SECURITY):
            raise UnreadablePaper("The PDF is encrypted. Save it without a password.") from None
        raise UnreadablePaper("The PDF is cut short or damaged. Get a new copy of it.") from None


def _claimed_title(document: pdfium.PdfDocument) -> str:
    try:
        return str(document.get_metadata_value("Title"))
    except UnicodeDecodeError:
        return ""


def _pages(document: pdfium.PdfDocument) -> Iterator[Page]:
    chars = 0
    for page in document:
        layer = page.get_textpage()
        chars += layer.count_chars()
        if chars > limits.MAX_CHARS:
            raise UnreadablePaper(
                f"The PDF has more than {limits.MAX_CHARS:,} characters."
                " Save the paper's own pages as a file."
            )
        # The text that PDFium gives in one call is not indexed like its characters.
        codes = [c.FPDFText_GetUnicode(layer.raw, index) for index in range(layer.count_chars())]
        text = "".join([chr(code) if code <= 0x10FFFF else "\0" for code in codes])
        left, bottom, right, top = page.get_bbox()
        pieces = list(_pieces(layer.raw, text, left, top))
        yield Page(right - left, top - bottom, text, pieces, list(_rules(page.raw, left, top)))
        page.close()


def _pieces(layer: object, text: str, left: float, top: float) -> Iterator[Piece]:
    styles: dict[int, Style | None] = {}
    x, y, box = c_double(), c_double(), c.FS_RECTF()
    for found in _PIECE.finditer(text):
        start, end = found.span()
        if not (drawn := c.FPDFText_GetTextObject(layer, start)):
            continue
        if (key := addressof(drawn.contents)) not in styles:
            styles[key] = _style(layer, start)
        if style := styles[key]:
            c.FPDFText_GetCharOrigin(layer, start, x, y)
            c.FPDFText_GetLooseCharBox(layer, end - 1, box)
            written = found[0].replace(_LINE_END_HYPHEN, "-")
            spaced = text[start - 1 : start] in " \t\xa0"
            yield Piece(written, x.value - left, box.right - left, top - y.value, style, spaced)


def _style(layer: object, index: int) -> Style | None:
    """None for text that is not level, such as a watermark or the label of an axis."""
    matrix, name = c.FS_MATRIX(), create_string_buffer(128)
    c.FPDFText_GetMatrix(layer, index, matrix)
    size = abs(c.FPDFText_GetFontSize(layer, index) * matrix.d)
    if abs(matrix.b) > 0.05 * abs(matrix.a) or not math.isfinite(size) or size < 0.1:
        return None
    c.FPDFText_GetFontInfo(layer, index, name, len(name), None)
    return Style(name.value.decode("latin-1").rpartition("+")[2], round(size, 1))


def _rules(page: object, left: float, top: float) -> Iterator[Rule]:
    x0, y0, x1, y1 = (c_float() for _ in range(4))
    for index in range(min(c.FPDFPage_CountObjects(page), _MAX_DRAWN_OBJECTS)):
        drawn = c.FPDFPage_GetObject(page, index)
        if c.FPDFPageObj_GetType(drawn) == c.FPDF_PAGEOBJ_PATH:
            c.FPDFPageObj_GetBounds(drawn, x0, y0, x1, y1)
            if y1.value - y0.value < 3 and x1.value - x0.value > 60:
                yield Rule(x0.value - left, x1.value - left, top - y0.value)
