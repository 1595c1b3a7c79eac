"""Where paragraphs and the entries of a bibliography begin, across columns, pages and floats."""

import re
from collections.abc import Callable
from itertools import pairwise

from crawler.pdf.layout import Layout
from crawler.pdf.lines import Line
from crawler.pdf.roles import BULLET

_ENDED = re.compile(r"(?<!\bal)(?<!\be\.g)(?<!\bi\.e)[.!?:□∎][)”\"’]*$")
_ITEM = re.compile(r"\(?\d\d?[.)]\s+[A-Z]")
_LABELS = (re.compile(r"\[[^\]]{1,12}\]\s"), re.compile(r"\d{1,3}\.\s"))


def has_ended(line: Line) -> bool:
    return bool(_ENDED.search(line.text))


def paragraphs(lines: list[Line], layout: Layout) -> list[list[str]]:
    def begins(above: Line, line: Line) -> bool:
        if BULLET.match(line.text):
            return True
        if line.text[0].islower():
            return False
        adjacent = layout.is_next(above, line)
        # With a ragged margin, a line is short only if the next word would have fitted.
        room = min(layout.shortfall(above), (width - above.right + above.left) / layout.em)
        short = room > 0.55 * len(line.text.split()[0]) + 1.5
        if not has_ended(above):
            return short and not adjacent and line.text[0].isupper()
        if not adjacent:
            same_column = above.page == line.page and 0 < line.y - above.y < 3 * layout.leading
            return same_column or layout.shortfall(above) > 0.6 or layout.indent(line) > 0.5
        hangs = BULLET.match(above.text) or _ITEM.match(above.text)
        indented = line.left - above.left > 0.5 * layout.em and not hangs
        return indented or bool(_ITEM.match(line.text)) or short

    width = max((line.right - line.left for line in lines), default=0)
    return _split(lines, begins)


def entries(lines: list[Line], layout: Layout) -> list[list[str]]:
    """Entries have labels, or hang, or else have space between them."""
    if not lines:
        return []

    def column(line: Line) -> tuple[int, bool]:
        return line.page % 2, line.left > layout.middle - 10

    # A bibliography may have two columns where the text has one.
    margins = {column(line): line.left for line in sorted(lines, key=lambda line: -line.left)}

    def indent(line: Line) -> float:
        return (line.left - margins[column(line)]) / layout.em

    if label := next((each for each in _LABELS if each.match(lines[0].text)), None):
        return _split(lines, lambda _, line: bool(label.match(line.text)) and indent(line) < 1.2)
    if any(indent(line) > 0.4 for line in lines):
        return _split(lines, lambda _, line: indent(line) < 0.4)
    return _split(
        lines,
        lambda above, line: (
            has_ended(above) and (layout.shortfall(above) > 3 or not layout.is_next(above, line))
        ),
    )


def _split(lines: list[Line], begins: Callable[[Line, Line], bool]) -> list[list[str]]:
    groups = [[line.text] for line in lines[:1]]
    for above, line in pairwise(lines):
        if begins(above, line):
            groups.append([])
        groups[-1].append(line.text)
    return groups
