"""The title, authors and abstract, from the blocks of the first pages."""

import re
from collections.abc import Callable, Container
from dataclasses import replace
from itertools import pairwise, takewhile

from crawler.outline import fold_title
from crawler.pdf.headings import is_usual
from crawler.pdf.layout import Block, Layout, is_wordy, same_size
from crawler.pdf.lines import Line
from crawler.pdf.paragraphs import has_ended

_ABSTRACT = re.compile(r"(?i:a ?b ?s ?t ?r ?a ?c ?t|summary)(?:\s*[.:—–-]+\s*|$|\s+(?=[A-Z]))")
AFTER_ABSTRACT = re.compile(
    r"(?i:key ?words|index terms|ccs concepts|acm reference|pacs|additional key words)\b|©"
)
_FIRST = re.compile(r"[1I]\b")
_NAME_PART = r"(?:[^\W\d_a-z][^\W\d_]*[.'’-]{0,2})+"
_NAME = re.compile(rf"{_NAME_PART}(?: (?:van|von|der?|den|d[aiu]|la|le|{_NAME_PART})){{1,4}}")
_NO_NAME = re.compile(
    r"(?i)anonym|author|universi|institut|college|school|department|research|\blab|\binc\b|cent(er|re)"
)
_MAX_ABSTRACT_CHARS = 5000


def find_title(blocks: list[Block], claimed: str, layout: Layout) -> Block | None:
    """The block that says what the file's properties claim, or else the one in the largest type."""
    above_text = takewhile(
        lambda block: not (_ABSTRACT.match(block.text) or is_usual(block.text)),
        sorted((block for block in blocks if block.first.page == 0), key=lambda b: b.first.y),
    )
    possible = [
        block
        for block in above_text
        if len(block.lines) < 6 and is_wordy(block.text) and layout.stands_out(block.first)
    ]
    named = [b for b in possible if len(claimed) > 15 and fold_title(b.text) == fold_title(claimed)]
    return max(named or possible, key=_prominence, default=None)


def _prominence(block: Block) -> tuple[bool, int]:
    """One word alone is more often a paper's number or a journal's logo."""
    return " " in block.text, round(block.first.size)


def find_authors(blocks: list[Block], join: Callable[[list[str]], str]) -> list[str]:
    """From the blocks under the title. None at all, unless their type sets the names apart."""
    lines = sorted((line for block in blocks for line in block.lines), key=lambda line: line.y)
    named = [line for block in blocks for line in block.lines if line.style == lines[0].style]
    rows = [_names(line) for line in named]
    names = [join([name]) for row in rows for name in row]
    # An affiliation under a name, in the same type, can look like a name too.
    stacked = any(
        len(row) == 1 and 0 < line.y - above.y < (2.6 if len(upper) == 1 else 1.6) * line.size
        for (above, upper), (line, row) in pairwise(zip(named, rows, strict=True))
        if not (above.text.endswith((",", " and")) or line.text.startswith("and "))
    )
    are_names = all(_NAME.fullmatch(name) and not _NO_NAME.search(name) for name in names)
    return names if are_names and not stacked else []


def _names(line: Line) -> list[str]:
    text = ",".join(line.text[a:b] for a, b in pairwise([0, *line.pauses, len(line.text)]))
    parts = re.split(r"[\t,;·&*∗†‡§¶⋆♠♣♦♢♡]|\b(?:and|AND|[a-z])\b(?![.'’-])", text)
    return [" ".join(part.split()) for part in parts if part.strip()]


def find_abstract(
    blocks: list[Block], headings: Container[Block], layout: Layout
) -> tuple[list[Line], int, int]:
    """Its lines, and the range of `blocks` that it takes."""
    opening = list(takewhile(lambda b: b.first.page < 2 and not is_usual(b.text), blocks))
    for block in opening:
        if label := _ABSTRACT.match(block.first.text):
            start = opening.index(block)
            rest = block.first.text[label.end() :]
            lines = [replace(block.first, text=rest)] * bool(rest) + block.lines[1:]
            break
    else:
        before = takewhile(lambda b: not (b in headings and _FIRST.match(b.text)), opening)
        unlabelled = [block for block in before if _reads_like_abstract(block)]
        if not unlabelled:
            return [], 0, 0
        start, lines = opening.index(unlabelled[0]), list(unlabelled[0].lines)
    end = start + 1
    for index, block in enumerate(opening[end:], end):
        if not lines and block.right < opening[start].left:
            continue  # Some journals put the keywords beside it.
        if block in headings or AFTER_ABSTRACT.match(block.text):
            break
        if not is_wordy(block.text) or (lines and not same_size(block.first.size, lines[0].size)):
            continue
        if lines and has_ended(lines[-1]) and not _is_more(lines, block, layout):
            break
        lines, end = lines + block.lines, index + 1
    return list(takewhile(lambda line: not AFTER_ABSTRACT.match(line.text), lines)), start, end


def _reads_like_abstract(block: Block) -> bool:
    words = block.text.split()
    in_lower_case = sum(word.islower() for word in words)
    return len(words) > 30 and in_lower_case > 0.6 * len(words) and has_ended(block.lines[-1])


def _is_more(lines: list[Line], block: Block, layout: Layout) -> bool:
    """Another paragraph of the abstract is right below it, between the same margins."""
    abstract = Block(lines)
    return (
        0 < block.first.y - lines[-1].y < 2.2 * layout.leading
        and abs(block.left - abstract.left) < 2 * layout.em
        and block.right < abstract.right + layout.em
        and len(abstract.text + block.text) < _MAX_ABSTRACT_CHARS
    )
