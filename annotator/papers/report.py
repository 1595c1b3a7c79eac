"""What an import added, merged and refused."""

from dataclasses import dataclass, field
from typing import Any

from crawler.records import PaperRecord, Refusal

# The counts stay exact beyond this; only the lists stop growing.
MAX_NOTES = 2000


@dataclass
class ImportReport:
    added: int = 0
    merged: int = 0
    refused: int = 0
    predictions_left_out: int = 0
    merges: list[dict[str, Any]] = field(default_factory=list)
    refusals: list[dict[str, Any]] = field(default_factory=list)
    # Of another tool's export: its labels with their targets, and counts of what else befell it.
    labels: list[dict[str, Any]] = field(default_factory=list)
    notes: dict[str, int] = field(default_factory=dict)
    awaits_mapping: bool = False

    @property
    def records_read(self) -> int:
        return self.added + self.merged + self.refused

    def merge(self, record: PaperRecord, reason: str) -> None:
        self.merged += 1
        _note(self.merges, record, reason)

    def refuse(self, record: PaperRecord | Refusal, reason: str) -> None:
        self.refused += 1
        _note(self.refusals, record, reason)

    def __str__(self) -> str:
        return f"{self.added} added, {self.merged} merged, {self.refused} refused"


def _note(notes: list[dict[str, Any]], record: PaperRecord | Refusal, reason: str) -> None:
    if len(notes) < MAX_NOTES:
        notes.append({"line": record.line, "place": record.place, "reason": reason})
