"""A paper's full text in the one shape that every reader gives."""

import re
import unicodedata
from typing import NamedTuple

from crawler.records import PaperRecord

REFERENCES = re.compile(
    r"(?i)(?:(?:\d+|[IVX]+)\.?\s+)?(?:references?(?: and notes| cited)?|bibliography"
    r"|literature cited|works cited):?$"
)
APPENDIX = re.compile(
    r"(?:[A-Z\d]{1,4}\.?\s+)?(?i:appendi(?:x|ces)|supplementa(?:ry|l) (?:material|information))"
)


class Section(NamedTuple):
    heading: str
    paragraphs: list[str]


class Outline(NamedTuple):
    title: str
    authors: list[str]
    abstract: str
    main: list[Section]
    references: list[str]
    appendices: list[Section]
    # In the main text only, so that an appendix does not make two versions of a paper differ.
    figures: int
    tables: int
    formulas: int
    arxiv_id: str = ""

    def record(self) -> PaperRecord:
        """Whatever the paper calls them, "References" and "Appendix" mark where its text ends."""
        sections = [section for section in self.main if section.heading or section.paragraphs]
        if self.references:
            sections.append(Section("References", self.references))
        if self.appendices and not self.appendices[0].heading.lower().startswith("appendi"):
            sections.append(Section("Appendix", []))
        counts = {"figures": self.figures, "tables": self.tables, "formulas": self.formulas}
        # With no bibliography found, the number of references is unknown rather than none.
        counts |= {"references": len(self.references)} if self.references else {}
        return PaperRecord(
            line=0,
            title=self.title,
            authors=self.authors,
            abstract=self.abstract,
            arxiv_id=self.arxiv_id,
            details={
                "sections": [section._asdict() for section in sections + self.appendices],
                "counts": counts,
            },
        )


def fold_title(title: str) -> str:
    """The same for one title in a PDF, in a table and in TeX, as far as letters go."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", title).casefold()))
