"""Pieces of text as lines, without line numbers, footnote marks, running heads and page numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from crawler.pdf.pages import Page, Piece, Style

_MARK = re.compile(r"[\d,–]+|[*∗†‡§¶]")
_TAKES_A_MARK = re.compile(r"(?:^|[^\W\d_]{3}|\b[A-Z][a-z]|\d{4}|[.,;:”\"\t])[.)\]]?$")
_PAGE_NUMBER = re.compile(r"(?i)\W*(?:page )?\d{1,5}(?: (?:of|/) \d+)?\W*")
_ACCENT = re.compile(r"[´`¨ˆ˜ˇ¸˘]+")
_EDGE = 0.14  # The share of a page's height, at its top and bottom, where running heads are.


@dataclass(slots=True)
class Line:
    text: str  # A tab stands for a gap that is too wide to be a space.
    page: int
    left: float
    right: float
    y: float
    style: Style  # Of most of its letters.
    styles: Counter[Style]  # The number of letters in each.
    in_capitals: bool
    pauses: list[int]  # Where the text has a footnote mark or a gap, as between two names.

    @property
    def size(self) -> float:
        return self.style.size


def read_lines(pages: list[Page]) -> list[list[Line]]:
    """Each page's lines, in the order in which they are drawn."""
    lines = [list(_lines(page, number)) for number, page in enumerate(pages)]
    at_edges = [
        [line for line in on_page if not _EDGE < line.y / page.height < 1 - _EDGE]
        for page, on_page in zip(pages, lines, strict=True)
    ]
    repeats = Counter(place for on_page in at_edges for place in set(map(_place, on_page)))
    for on_page, at_edge in zip(lines, at_edges, strict=True):
        suspects = {
            id(line)
            for line in at_edge
            if repeats[_place(line)] >= max(2, len(pages) // 4) or _PAGE_NUMBER.fullmatch(line.text)
        }
        others = [line for line in on_page if id(line) not in suspects]
        # A line of the text may recur by chance, but it has neighbours.
        unwanted = {
            id(line)
            for line in at_edge
            if id(line) in suspects
            and not any(line.size / 2 < abs(line.y - other.y) < 1.3 * line.size for other in others)
        }
        on_page[:] = [line for line in on_page if id(line) not in unwanted]
    return lines


def _place(line: Line) -> tuple[str, int]:
    return re.sub(r"[\d\s]+", "", line.text), round(line.y / 4)


def _lines(page: Page, number: int) -> Iterator[Line]:
    above = None
    for row in _rows(_without_line_numbers(page.pieces), page.width / 2):
        above = _line(row, number, above)
        if above.text:
            yield above


def _without_line_numbers(pieces: list[Piece]) -> list[Piece]:
    """They rise down a strip of the page that has little else in it."""
    near = [False, *(_are_neighbours(*pair) for pair in pairwise(pieces)), False]
    numbers = [
        piece
        for index, piece in enumerate(pieces)
        if piece.text.isdecimal() and len(piece.text) < 6 and not (near[index] or near[index + 1])
    ]
    strips: defaultdict[float, list[Piece]] = defaultdict(list)
    x = -100.0
    for piece in sorted(numbers, key=_middle):
        x = x if piece.left <= x else _middle(piece)
        strips[x].append(piece)
    unwanted: set[Piece] = set()
    for x, strip in strips.items():
        values = [int(piece.text) for piece in sorted(strip, key=lambda piece: piece.y)]
        rising = sum(after - before in (1, 5, 10) for before, after in pairwise(values))
        if rising >= max(2, len(strip) / 2):
            crossing = sum(piece.left <= x <= piece.right for piece in pieces)
            if crossing < 2 * len(strip):
                unwanted.update(strip)
    return [piece for piece in pieces if piece not in unwanted] if unwanted else pieces


def _are_neighbours(one: Piece, other: Piece) -> bool:
    return abs(one.y - other.y) < 5 and -2 < other.left - one.right < 0.4 * one.style.size


def _middle(piece: Piece) -> float:
    return (piece.left + piece.right) / 2


def _rows(pieces: list[Piece], middle: float) -> Iterator[list[Piece]]:
    row: list[Piece] = []
    y = size = right = 0.0
    for piece in pieces:
        if row and piece.left < right - size and _ACCENT.fullmatch(piece.text):
            continue  # PDFium gives some accents after the rest of their line.
        em = max(size, piece.style.size)
        level = abs(piece.y - y) < 0.9 * em and piece.left > right - 4 * em
        over_gutter = right < middle + 2 < piece.left + 4 and piece.left - right > 0.95 * em
        # A large initial stands on the paragraph's second line, and belongs to the first.
        initial = len(row) == 1 and len(row[0].text) == 1 and size > 2 * piece.style.size
        if row and (not level or over_gutter):
            yield row
            row = []
        if not row or initial or (piece.style.size > size and piece.text[0].isalnum()):
            y, size = piece.y, piece.style.size
        right = max(right, piece.right) if row else piece.right
        row.append(piece)
    if row:
        yield row


def _line(row: list[Piece], page: int, above: Line | None) -> Line:
    lettered = [piece for piece in row if piece.text[0].isalpha()] or row
    styles: Counter[Style] = Counter()
    for piece in lettered:
        styles[piece.style] += len(piece.text)
    style = max(styles, key=styles.__getitem__)
    y = Counter(piece.y for piece in lettered if piece.style == style).most_common(1)[0][0]
    in_capitals = styles.total() > 3 and "".join(piece.text for piece in row).isupper()
    if in_capitals:
        before = [above.style] if above and above.in_capitals and style in above.styles else []
        tallest = max([*styles, *before], key=lambda each: each.size)
        style = tallest if tallest.size < 1.5 * style.size else style
    text, right, pauses = "", row[0].left, []
    for piece in row:
        size, gap = piece.style.size, (piece.left - right) / style.size
        right = max(right, piece.right)
        if gap > 1.6:
            text += "\t"
        elif gap > 0.15 or (piece.after_space and gap > 0.02):
            text += " "
        raised = size < 0.9 * style.size and piece.y < y - 0.2 * style.size
        if raised or gap > 0.7:
            pauses.append(len(text.lstrip()))
        if raised and _MARK.fullmatch(piece.text) and _TAKES_A_MARK.search(text[-6:].rstrip(" ")):
            continue
        is_small_capital = in_capitals and size < 0.9 * style.size
        text += piece.text.lower() if is_small_capital else piece.text
    return Line(text.strip(), page, row[0].left, right, y, style, styles, in_capitals, pauses)
