"""From the bytes of a PDF to a paper's outline."""

import re
from dataclasses import dataclass, field

from crawler.identifiers import parse_arxiv_id
from crawler.outline import APPENDIX, REFERENCES, Outline, Section
from crawler.pdf import front, roles
from crawler.pdf.headings import find_headings
from crawler.pdf.layout import Block, Layout, is_wordy, same_size
from crawler.pdf.lines import Line, read_lines
from crawler.pdf.pages import Page, read_pages
from crawler.pdf.paragraphs import entries, paragraphs
from crawler.pdf.spelling import Spelling, with_ligatures_spelled
from crawler.records import SCANNED, UnreadablePaper

_ARXIV_STAMP = re.compile(r"(arXiv:\S+v\d+)\s+\[[\w.-]+\]\s+\d\d? [A-Z][a-z]{2} \d{4}")
_FIRST_APPENDIX = re.compile(r"A(?:\.1)?\.?\s")
_FEWEST_CHARS = 100  # On a page that counts as having text.


@dataclass
class _Part:
    heading: Block | None
    blocks: list[Block] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.heading.text if self.heading else ""


def read_outline(data: bytes) -> Outline:
    pages, claimed_title = read_pages(data)
    lines = read_lines(with_ligatures_spelled(pages))
    _refuse_without_text(lines)
    return _Paper(pages, lines).outline(claimed_title)


def _refuse_without_text(pages: list[list[Line]]) -> None:
    texts = [" ".join(line.text for line in lines) for lines in pages]
    written = [text for text in texts if len(text) > _FEWEST_CHARS]
    if len(written) <= len(pages) // 5:
        raise UnreadablePaper(SCANNED)
    if sum(map(is_wordy, written)) <= len(written) // 5:
        raise UnreadablePaper(
            "The PDF's text is not readable: its fonts may not say which letters they draw."
            " Run OCR on it, or export it again."
        )


def _without_front_matter(main: list[_Part]) -> list[_Part]:
    """Keywords, and what the first page says of copyright and funding."""
    named = [part for part in main[1:] if not front.AFTER_ABSTRACT.match(part.name)]
    is_introduced = named and "introduction" in named[0].name.lower()
    return named if is_introduced or not main[0].blocks else [main[0], *named]


class _Paper:
    def __init__(self, pages: list[Page], lines: list[list[Line]]) -> None:
        every_line = [line for on_page in lines for line in on_page]
        self.first_page = pages[0]
        self.layout = layout = Layout(every_line, pages[0].width)
        self.spelling = Spelling(line.text for line in every_line)
        self.blocks: list[Block] = []
        ruled: set[Block] = set()
        for page, on_page in zip(pages, lines, strict=True):
            blocks = layout.blocks(page, on_page)
            self.blocks += blocks
            ruled.update(roles.between_rules(blocks, page, layout))
        self.captions = roles.find_captions(self.blocks, layout)
        self.floats = ruled | set(self.captions)
        self.prose = {
            block: found
            for block in self.blocks
            if block not in self.floats and (found := roles.prose_lines(block, layout))
        }

    def outline(self, claimed_title: str) -> Outline:
        title = front.find_title(self.blocks, claimed_title, self.layout)
        blocks = self.blocks[self.blocks.index(title) + 1 :] if title else self.blocks
        unruled = [block for block in blocks if block not in self.floats]
        headings = find_headings(unruled, self.prose, self.layout)
        abstract, start, end = front.find_abstract(blocks, headings, self.layout)
        start = start if abstract else next((i for i, b in enumerate(blocks) if b in headings), 0)
        byline = [b for b in blocks[:start] if title and b.first.page == 0]
        main, bibliography, appendices = self._parts(blocks[max(start, end) :], headings)
        captions = self._main_captions(main + bibliography, appendices)
        stamp = _ARXIV_STAMP.search(self.first_page.text)
        join = self.spelling.join
        return Outline(
            title=join(line.text for line in title.lines).rstrip("*∗†‡ ") if title else "",
            authors=front.find_authors(byline, join),
            abstract=join(line.text for line in abstract),
            main=[self._section(part) for part in _without_front_matter(main)],
            references=[join(entry) for part in bibliography for entry in self._entries(part)],
            appendices=[self._section(part) for part in appendices],
            figures=sum(caption.kind == "fig" for caption in captions),
            tables=sum(caption.kind == "tab" for caption in captions),
            formulas=sum(map(self._formulas, main)),
            arxiv_id=parse_arxiv_id(stamp[1]) if stamp else "",
        )

    def _parts(
        self, blocks: list[Block], headings: set[Block]
    ) -> tuple[list[_Part], list[_Part], list[_Part]]:
        """The main text, the bibliography and the appendices."""
        main, bibliography, appendices = parts = [_Part(None)], list[_Part](), list[_Part]()
        is_named = any(REFERENCES.match(block.text) for block in headings)
        current, numbered, roman = main, False, False
        for block in blocks:
            text = block.text
            if block in headings:
                lettered = numbered and _FIRST_APPENDIX.match(text)
                if REFERENCES.match(text) and not bibliography:
                    current = bibliography
                elif bibliography or lettered or APPENDIX.match(text):
                    current = appendices
                numbered = numbered or (text[0].isdigit() and not roman)
                roman = roman or text.startswith("I.")
                current.append(_Part(block))
            elif not (is_named or bibliography) and text.startswith("[1] ") and len(main) > 1:
                current = bibliography
                current.append(_Part(None, [block]))
            else:
                current[-1].blocks.append(block)
        return parts

    def _section(self, part: _Part) -> Section:
        lines = [line for block in part.blocks for line in self.prose.get(block, ())]
        join = self.spelling.join
        return Section(
            join(line.text for line in part.heading.lines) if part.heading else "",
            list(filter(None, map(join, paragraphs(lines, self.layout)))),
        )

    def _entries(self, part: _Part) -> list[list[str]]:
        blocks = [block for block in part.blocks if block not in self.floats]
        lines = [
            line
            for block in blocks
            if same_size(block.first.size, blocks[0].first.size)
            and (len(block.text) > 30 or self.layout.indent(block.first) < 4)
            for line in block.lines
        ]
        return [entry for entry in entries(lines, self.layout) if re.search(r"\w{3}", entry[0])]

    def _main_captions(self, parts: list[_Part], appendices: list[_Part]) -> set[roles.Caption]:
        """A float may drift into the bibliography, and an appendix's may come above its heading."""
        opening = appendices[0].heading if appendices else None
        last = parts[-1].heading
        is_new_page = opening and last and opening.first.page > last.first.page
        return {
            caption
            for part in parts
            for block in part.blocks
            if not (opening and is_new_page and REFERENCES.match(part.name))
            or block.first.page != opening.first.page
            for caption in self.captions.get(block, ())
            if not re.match(r"[A-Z]\.?\d", caption.number)
        }

    def _formulas(self, part: _Part) -> int:
        gaps = [roles.Gap()]
        for block in part.blocks:
            if block in self.floats:
                gaps[-1].has_float = True
                continue
            prose = set(map(id, self.prose.get(block, ())))
            for line in block.lines:
                if id(line) in prose:
                    gaps.append(roles.Gap())
                else:
                    gaps[-1].lines.append(line)
        return sum(gap.count_formulas(self.layout) for gap in gaps)
