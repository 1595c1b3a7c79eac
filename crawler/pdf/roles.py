"""Tells running text from captions, tables, formulas, footnotes and the text inside figures."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from crawler.pdf.layout import Block, Layout, is_wordy, same_size
from crawler.pdf.lines import Line
from crawler.pdf.pages import Page

_CAPTION = re.compile(
    r"(?:^|\t)(?P<kind>(?i:fig(?:ure|\.)?|tab(?:le|\.)|algorithm|listing))\s*"
    r"(?P<number>(?:[A-Z]\.?)?\d+(?:\.\d+)?|[IVX]+\b)(?P<mark>\s*[:|—–]|\.(?!\d)|$|\s(?=[A-Z]))"
)
_FORMULA_NUMBER = re.compile(r"(?:^|\s)\(((?:[A-Z]\.?)?\d{1,3}(?:\.\d+)?[a-z]?)\)$")
_RELATION = re.compile(r"[=≤≥≈≡∼∝←≜]")
_UNDER_RUNNING_HEAD = 0.06  # A rule above this share of the page's height is no table's.
BULLET = re.compile(r"[•◦▪●∙‣]\s*|[–∗*-]\s+(?=[A-Z])")


class Caption(NamedTuple):
    kind: str  # Its first three letters.
    number: str


def find_captions(blocks: list[Block], layout: Layout) -> dict[Block, list[Caption]]:
    """A column may also begin with the end of a sentence, such as "Table 2. We then"."""
    found = {block: start for block in blocks if (start := _CAPTION.match(block.first.text))}
    colons = Counter(start["mark"] == ":" for start in found.values())
    small = Counter(block.first.size < 0.95 * layout.em for block in found)
    has_own_form = colons[True] >= colons[False] or small[True] >= small[False]
    return {
        block: [
            Caption(each["kind"][:3].lower(), each["number"])
            for each in _CAPTION.finditer(block.first.text)
        ]
        for block, start in found.items()
        if not (has_own_form and start["mark"] == "." and set(block.first.styles) == {layout.style})
    }


def between_rules(blocks: list[Block], page: Page, layout: Layout) -> Iterator[Block]:
    """The blocks of a page that are in a table or an algorithm."""
    rules = [rule for rule in page.rules if rule.y > _UNDER_RUNNING_HEAD * page.height]
    by_length = sorted(rules, key=lambda rule: (round(rule.left), round(rule.right), rule.y))
    for top, bottom in pairwise(by_length):
        if abs(top.left - bottom.left) + abs(top.right - bottom.right) > 2 or top.y > bottom.y:
            continue
        inside = [
            block
            for block in blocks
            if top.y < block.first.y < bottom.y
            and top.left - 2 < block.left
            and block.right < top.right + 2
        ]
        # Or else these are the last rule of one table and the first of the next.
        if not any(_is_text(block, layout) for block in inside):
            yield from inside


def _is_text(block: Block, layout: Layout) -> bool:
    """A paragraph or a large heading."""
    full = [line for line in block.lines if layout.is_full(line) and "\t" not in line.text]
    return (block.first.size > 1.1 * layout.em and is_wordy(block.text)) or (
        same_size(block.first.size, layout.em)
        and len(full) >= max(1, 0.6 * (len(block.lines) - 1))
        and not _CAPTION.match(block.first.text)
    )


def prose_lines(block: Block, layout: Layout) -> list[Line]:
    """Those of a block's lines that are running text. Most blocks have all or none."""
    if not same_size(block.first.size, layout.em):
        return []
    lines = [line for line in block.lines if not _is_displayed(line, block, layout)]
    unbroken = [line for line in lines if "\t" not in line.text[5:]]
    if not unbroken or len(unbroken) < len(lines) / 2:
        return []
    in_body_type = any(layout.style in line.styles for line in unbroken)
    sentences = [line for line in unbroken if line.text.count(" ") >= 4 and is_wordy(line.text)]
    at_margin = -0.5 < min(map(layout.indent, lines)) < 2.6
    is_prose = (
        any(map(layout.is_full, sentences))
        or (at_margin and bool(sentences) and (in_body_type or len(sentences) > 1))
        or (at_margin and in_body_type and _is_short_line(lines[0], layout))
        or (in_body_type and len(sentences) > 1)
        or (in_body_type and bool(BULLET.match(lines[0].text)) and is_wordy(lines[0].text))
    )
    return lines if is_prose else []


def _is_short_line(line: Line, layout: Layout) -> bool:
    """Such as the last words of a paragraph, or the "where" between two formulas."""
    has_word = re.search(r"\b[A-Za-z][a-z]+\b", line.text)
    is_part = line.text.endswith((".", ":", ",")) or line.text[0].islower()
    return bool(has_word) and (is_part or layout.is_full(line))


def _is_displayed(line: Line, block: Block, layout: Layout) -> bool:
    # Beside a figure, all the lines of a paragraph are far from the margin.
    set_in = layout.indent(line) > 2.6 and (line is block.first or line.left > block.left + 5)
    return bool(formula_number(line, layout)) or (set_in and not is_wordy(line.text))


def formula_number(line: Line, layout: Layout) -> str:
    found = _FORMULA_NUMBER.search(line.text)
    if not found or abs(layout.shortfall(line)) > 1:
        return ""
    set_apart = found[0][0] != " " or layout.indent(line) > 2.6 or not is_wordy(line.text)
    return found[1] if set_apart else ""


@dataclass
class Gap:
    """What lies between two lines of running text."""

    lines: list[Line] = field(default_factory=list)
    has_float: bool = False

    def count_formulas(self, layout: Layout) -> int:
        numbered = {formula_number(line, layout) for line in self.lines} - {""}
        if numbered or self.has_float:  # Tables and figures have equals signs too.
            return len(numbered)
        return any(
            _RELATION.search(line.text)
            and same_size(line.size, layout.em)
            and layout.indent(line) > 1
            for line in self.lines
        )
