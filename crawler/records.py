"""What every source of papers gives back."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(slots=True)
class PaperRecord:
    line: int  # Where the record starts in its file, from 1.
    abstract: str
    id: str = ""
    title: str = ""
    doi: str = ""  # Lower case, without a resolver's prefix.
    arxiv_id: str = ""  # Without a version.
    authors: list[str] = field(default_factory=list)
    venue: str = ""
    year: int | None = None
    decision: str = ""
    decision_raw: str = ""
    # Every other field of the source, such as `sections` and `counts`, kept as it came.
    details: dict[str, Any] = field(default_factory=dict)
    # Those of LABEL_FIELDS that the source has. They are checked against a questionnaire later.
    labels: dict[str, Any] = field(default_factory=dict)
    entry: int = 0  # The record's ordinal from 1, where records may share a line.

    @property
    def place(self) -> str:
        return _place(self.line, self.entry)


LABEL_FIELDS = (
    "proposes",
    "not_proposed",
    "answers",
    "annotations",
    "imported_answers",
    "provenance",
)


@dataclass(frozen=True, slots=True)
class Refusal:
    """One record that cannot be used. The rest of its file still can."""

    line: int
    reason: str
    entry: int = 0

    @property
    def place(self) -> str:
        return _place(self.line, self.entry)


class UnreadableFile(ValueError):
    """The file cannot be read, or read any further. The message names the cause and the remedy."""


def _place(line: int, entry: int) -> str:
    return f"line {line}, entry {entry}" if entry else f"line {line}"
