"""The measures of a paper's running text, and its lines as blocks in reading order."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from crawler.pdf.lines import Line
from crawler.pdf.pages import Page, Style

_LONG = 30  # Characters in a line that tells something about the running text.
_NUMBER = re.compile(r"(?:\d\d?(?:\.\d\d?)*\.?|[IVX]+\.)\s+[A-Z]")
_WORD = re.compile(r"[^\W\d_]{3,}")


@dataclass(slots=True, eq=False)
class Block:
    lines: list[Line]

    @property
    def first(self) -> Line:
        return self.lines[0]

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @property
    def left(self) -> float:
        return min(line.left for line in self.lines)

    @property
    def right(self) -> float:
        return max(line.right for line in self.lines)


def is_wordy(text: str) -> bool:
    return sum(map(len, _WORD.findall(text))) > 0.45 * len(text.replace(" ", ""))


def same_size(one: float, other: float) -> bool:
    return abs(one - other) <= 0.045 * other


class Layout:
    def __init__(self, lines: list[Line], width: float) -> None:
        long = [line for line in lines if len(line.text) > _LONG and "\t" not in line.text] or lines
        # A long bibliography in small type must not pass for the running text.
        opening = long[: max(len(long) * 2 // 3, 60)]
        self.style: Style = Counter(line.style for line in opening).most_common(1)[0][0]
        self.em, self.middle = self.style.size, width / 2
        body = [line for line in long if line.style == self.style]
        steps = Counter(round(below.y - above.y, 1) for above, below in pairwise(body))
        usual = (step for step, _ in steps.most_common() if self.em <= step < 3 * self.em)
        self.leading = next(usual, 1.2 * self.em)
        # Facing pages may have different margins.
        sides = [[line for line in body if line.page % 2 == side] for side in (0, 1)]
        self._columns = [
            _columns(side if len(side) > 40 else body, self.em, width) for side in sides
        ]

    def column(self, line: Line) -> tuple[float, float]:
        """The margins of the narrowest column that holds the line, or else of the nearest."""

        def misfit(column: tuple[float, float]) -> float:
            left, right = column
            return 20 * (max(left - line.left, 0) + max(line.right - right, 0)) + right - left

        return min(self._columns[line.page % 2], key=misfit)

    def indent(self, line: Line) -> float:
        """In ems."""
        return (line.left - self.column(line)[0]) / self.em

    def shortfall(self, line: Line) -> float:
        """The ems that are left empty at its end."""
        return (self.column(line)[1] - line.right) / self.em

    def is_full(self, line: Line) -> bool:
        return -0.5 < self.indent(line) < 2.6 and abs(self.shortfall(line)) < 0.6

    def stands_out(self, line: Line) -> bool:
        return line.in_capitals or line.styles[self.style] < 0.1 * line.styles.total()

    def is_next(self, above: Line, line: Line) -> bool:
        """Whether it follows with no more space than lines of one paragraph have."""
        step = max(self.leading / self.em, 1.15) * line.size
        return (
            above.page == line.page
            and 0.6 * line.size < line.y - above.y < 1.27 * step
            and line.left < above.right
            and above.left < line.right
        )

    def blocks(self, page: Page, lines: list[Line]) -> list[Block]:
        blocks: list[Block] = []
        for line in lines:
            # Not only the last, as two columns may be drawn row by row.
            block = next((b for b in blocks[:-4:-1] if self._goes_on(b, line)), None)
            if block:
                block.lines.append(line)
            else:
                blocks.append(Block([line]))
        blocks.sort(key=lambda block: block.first.y)
        has_second_column = any(
            line.left > page.width / 2 - 10 and len(line.text) > _LONG and is_wordy(line.text)
            for line in lines
        ) or any(left > page.width / 2 - 10 for left, _ in self._columns[0])
        return list(_by_column(blocks, page.width / 2)) if has_second_column else blocks

    def _goes_on(self, block: Block, line: Line) -> bool:
        above = block.lines[-1]
        if not (self.is_next(above, line) and same_size(above.size, line.size)):
            return False
        # From here on, it is about headings that have no space around them.
        if not (len(block.lines) < 4 and all(map(self.stands_out, block.lines))):
            is_after_text = above.text.endswith(".") or self.shortfall(above) > 8
            is_alone = self.shortfall(line) > 3 and line.text[0].isupper() and line.text[-1] != "."
            is_heading = self.stands_out(line) and (is_alone or _NUMBER.match(line.text))
            return not (is_after_text and is_heading)
        differs = (line.style, line.in_capitals) != (above.style, above.in_capitals)
        shift = line.left - above.left
        aligned = -1 < shift < 4 * self.em or abs(shift + line.right - above.right) < self.em
        return self.shortfall(above) < 1.5 or (
            aligned and not differs and not _NUMBER.match(line.text)
        )


def _columns(body: list[Line], em: float, width: float) -> list[tuple[float, float]]:
    """Each left margin that many lines share, with the right margins that go with it."""
    columns: list[tuple[float, float]] = []
    for left in _common((line.left for line in body), max(len(body) / 25, 3)):
        rights = sorted(line.right for line in body if abs(line.left - left) < 1.5)
        justified = _common(rights, max(len(rights) / 6, 3))
        columns += [(left, right) for right in justified or [rights[len(rights) * 19 // 20]]]
    # Indented lines, and lines beside a figure, are still in the column around them.
    outer: list[tuple[float, float]] = []
    for left, right in columns:
        if not any(_is_in(left, right, other, em) for other in outer):
            outer = [each for each in outer if not _is_in(*each, (left, right), em)]
            outer.append((left, right))
    if outer and all(right < width / 2 for _, right in outer):  # The other holds only references.
        outer += [(width - right, width - left) for left, right in outer]
    return outer or [(Block(body).left, Block(body).right)]


def _is_in(left: float, right: float, column: tuple[float, float], em: float) -> bool:
    start, end = column
    return start - em / 2 < left and right < end + em / 2 and right - left > 0.55 * (end - start)


def _common(values: Iterable[float], least: float) -> list[float]:
    return [value for value, count in Counter(map(round, values)).most_common() if count >= least]


def _by_column(blocks: list[Block], middle: float) -> Iterator[Block]:
    """Between two blocks that span the page's middle, the left half comes before the right."""
    right: list[Block] = []
    for block in blocks:
        if block.left > middle - 10:
            right.append(block)
            continue
        if block.right > middle + 20 and block.left < middle - 20:
            yield from right
            right = []
        yield block
    yield from right
