"""What every source of papers gives back."""

from dataclasses import dataclass, field
from typing import Any

from crawler.markup import Markup


@dataclass(slots=True)
class PaperRecord:
    line: int  # Where the record starts in its file, from 1. It is 0 if the file is one paper.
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
    file: str = ""  # Within a zip.
    markup: Markup | None = None  # From another tool. It becomes `labels` once it is mapped.

    @property
    def is_whole_file(self) -> bool:
        return not self.line

    @property
    def place(self) -> str:
        return _place(self)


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
    file: str = ""

    @property
    def place(self) -> str:
        return _place(self)


class UnreadableFile(ValueError):
    """The file cannot be read, or read any further. The message names the cause and the remedy."""


class UnreadablePaper(UnreadableFile):
    """This PDF or TEI file is at fault. Others may still be read."""


class ReaderUnavailable(UnreadableFile):
    """The GROBID server is at fault. The same file may be read later."""


NO_ABSTRACT = "No abstract was found in the file."
SCANNED = "The PDF has no text to read, so it may be a scan. Run OCR on it first."


def _place(record: PaperRecord | Refusal) -> str:
    if not record.line:
        return record.file or "the file"
    line = f"line {record.line} of {record.file}" if record.file else f"line {record.line}"
    return f"{line}, entry {record.entry}" if record.entry else line
