"""Finds the blocks that head a section."""

import re
from collections.abc import Container

from crawler.outline import APPENDIX, REFERENCES
from crawler.pdf.layout import Block, Layout
from crawler.pdf.pages import Style

_NUMBERED = re.compile(
    r"(?P<chapter>\d\d?|[IVX]+(?=\.)|[A-Z])(?P<rest>(?:\.\d\d?)*)\.?\s+(?P<name>[^a-z\s].*|\S+ .*)"
)
_USUAL = re.compile(
    r"(?i)(?:introduction|background|related works?|(?:materials and )?methods?|results|discussion"
    r"|experiments|conclusions?|limitations|ac?knowledge?ments?"
    r"|(?:ethics|reproducibility|impact) statement)[.:]?"
)
_NO_HEADING = re.compile(r"(?:Theorem|Lemma|Definition|Proof|Proposition|Corollary|Remark)\b")
_MAX_CHARS = 160


def is_usual(text: str) -> bool:
    """Whether the words alone show that it is a heading."""
    numbered = _NUMBERED.fullmatch(text)
    return bool(_USUAL.fullmatch(numbered["name"] if numbered else text) or REFERENCES.match(text))


def find_headings(blocks: list[Block], prose: Container[Block], layout: Layout) -> set[Block]:
    """`blocks` are those that are in no table or caption."""
    candidates = [block for block in blocks if _looks_like_one(block, layout)]
    headings = {b for b in candidates if is_usual(b.text) or APPENDIX.match(b.text)}
    headings |= _numbered(candidates, layout)
    known = {_look(block) for block in headings}
    numbered = any(_NUMBERED.fullmatch(block.text) for block in headings)
    possible = set(candidates)
    for block, below in reversed(list(zip(blocks, blocks[1:], strict=False))):
        if block not in possible or block in headings:
            continue
        text, has_known_look = block.text, _look(block) in known
        leads = below in prose or below in headings or block.first.size > 1.05 * layout.em
        if has_known_look and _NUMBERED.fullmatch(text) and text[0].isalpha():
            headings.add(block)  # An appendix may hold nothing but tables.
        elif (
            leads
            and (has_known_look or not numbered)
            and text[0].isupper()
            and text[-1] not in ".,:;"
            and not _NO_HEADING.match(text)
            and not layout.is_full(block.lines[-1])
        ):
            headings.add(block)
    return headings


def _look(block: Block) -> tuple[Style, bool]:
    return block.first.style, block.first.in_capitals


def _looks_like_one(block: Block, layout: Layout) -> bool:
    line, text = block.first, block.text
    indent, shortfall = layout.indent(line), layout.shortfall(line)
    is_centred = abs(indent - shortfall) < 1.5
    is_named = is_usual(text) or (is_centred and indent > 3 and bool(_NUMBERED.fullmatch(text)))
    return (
        len(block.lines) < 4
        and len(text) < _MAX_CHARS
        and line.size > 0.78 * layout.em
        and "\t" not in text[10:]
        and bool(re.search(r"[^\W\d_]{3}", text))
        and ("=" not in text or bool(_NUMBERED.fullmatch(text)))
        and (layout.stands_out(line) or (is_named and not text[0].islower() and text[-1] != "."))
        and (-4 < indent < 1.6 or is_centred or is_named)
    )


def _numbered(candidates: list[Block], layout: Layout) -> set[Block]:
    """Chapters look alike and count up, and sections are in their chapter. List items do not."""
    found: set[Block] = set()
    looks: dict[bool, set[tuple[Style, bool]]] = {True: set(), False: set()}
    chapter = ""
    for block in candidates:
        number = _NUMBERED.fullmatch(block.text)
        if not number or block.first.size < 0.85 * layout.em:
            continue
        label, is_chapter = number["chapter"], not number["rest"]
        # A heading may have a few words in another type, such as a system's name.
        types = {style for style, _ in looks[is_chapter]} - {layout.style}
        is_alike = _look(block) in looks[is_chapter] or not types.isdisjoint(block.first.styles)
        if is_alike or is_usual(block.text):
            fits = True
        elif not is_chapter:
            fits = label in (chapter, _after(chapter)) or label.isalpha()
        elif not chapter:
            fits = label in ("0", "1", "I") and block.text[-1] not in ".,"
        elif label == _after(chapter):
            fits = block.first.size > 1.05 * layout.em
        else:  # Under Roman numerals, sections have letters.
            fits = label == "A" and chapter[0] in "IVX"
        if fits:
            found.add(block)
            looks[is_chapter].add(_look(block))
            chapter = label if is_chapter else chapter
    return found


def _after(chapter: str) -> str:
    return str(int(chapter) + 1) if chapter.isdecimal() else ""
