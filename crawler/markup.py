"""Annotations as another tool has them: under its own labels, and in its own offsets."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple


class Mark(NamedTuple):
    label: str
    start: int
    end: int
    quote: str | None = None
    origin: str = ""  # Label Studio's: `manual`, `prediction` or `prediction-changed`.
    fault: str = ""  # Why it cannot be used. That costs its record only if the label is wanted.


class Choice(NamedTuple):
    group: str
    value: str


@dataclass(slots=True)
class Work:
    """One annotator's, on one text."""

    worker: str = ""  # Empty if the file gives it as the text's final answer.
    marks: list[Mark] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)
    seconds: float | None = None
    is_ground_truth: bool = False
    is_named_by_file: bool = False


@dataclass(slots=True)
class Markup:
    works: list[Work] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)  # What is no label, by its kind.
