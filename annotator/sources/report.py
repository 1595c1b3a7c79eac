"""What a crawl has brought so far."""

from dataclasses import dataclass, field
from typing import Any

from annotator.sources.models import Crawl

# The counts stay exact beyond this; only the list stops growing.
MAX_NOTES = 300
MAX_WARNINGS = 30


@dataclass
class CrawlReport:
    added: int = 0
    known: int = 0  # Papers that the project had already.
    decisions_added: int = 0  # To known papers.
    decisions_changed: int = 0
    refused: int = 0
    not_public: int = 0
    # Of the listing that is being read: what OpenReview says that it holds, and what has come.
    listed: int = 0
    read: int = 0
    pdfs_wanted: int = 0
    pdfs_failed: int = 0
    texts: dict[str, int] = field(default_factory=dict)  # By `text_version`.
    warnings: list[str] = field(default_factory=list)
    notes: list[dict[str, Any]] = field(default_factory=list)

    @classmethod
    def of(cls, crawl: Crawl) -> "CrawlReport":
        return cls(**crawl.report)

    @property
    def pdfs_read(self) -> int:
        return sum(self.texts.values())

    @property
    def pdfs_tried(self) -> int:
        return self.pdfs_read + self.pdfs_failed

    @property
    def notes_left_out(self) -> int:
        return self.refused + self.pdfs_failed - len(self.notes)

    def note(self, paper: str, year: int, reason: str) -> None:
        if len(self.notes) < MAX_NOTES:
            self.notes.append({"id": paper[:100], "year": year, "reason": reason})

    def warn(self, warning: str) -> None:
        if warning not in self.warnings and len(self.warnings) < MAX_WARNINGS:
            self.warnings.append(warning)

    def __str__(self) -> str:
        papers = f"{self.added:,} added, {self.known:,} already here, {self.refused:,} refused"
        decisions = f"{self.decisions_added:,} new, {self.decisions_changed:,} changed"
        parts = [papers, f"decisions of stored papers: {decisions}"] if self.known else [papers]
        if self.pdfs_wanted:
            parts.append(f"PDFs: {self.pdfs_read:,} of {self.pdfs_wanted:,} read")
        return "; ".join(parts)
