"""What every acceptance model takes and gives. Importing this loads no torch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol, Self

from modeling.errors import InvalidInput
from modeling.extractors.base import Progress, no_progress

DEFAULT_ENCODER = "allenai/scibert_scivocab_uncased"
COUNTS = ("figures", "tables", "formulas", "references")
FEWEST_OF_EACH = 5  # Accepted papers, and rejected ones, that training needs.


class Section(NamedTuple):
    heading: str
    paragraphs: Sequence[str]


@dataclass(frozen=True)
class Document:
    """A paper as it is stored. The models remove its giveaways themselves."""

    title: str
    abstract: str
    sections: Sequence[Section] = ()
    counts: Mapping[str, int] = field(default_factory=dict)
    year: int | None = None  # It weighs a paper in training, and never moves a score.

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Self:
        """`record` is a paper in our JSONL format. Only `abstract` is required."""
        counts = record.get("counts") or {}
        return cls(
            record.get("title") or "",
            record["abstract"],
            [
                Section(section.get("heading") or "", section.get("paragraphs") or ())
                for section in record.get("sections") or ()
            ],
            {name: counts[name] for name in COUNTS if counts.get(name) is not None},
            record.get("year"),
        )


@dataclass(frozen=True)
class Options:
    encoder: str = DEFAULT_ENCODER  # A name on Hugging Face, or a folder.
    tune: bool | None = None  # Whether its last three layers learn. None: only with a GPU.
    cache: Path | None = None  # A folder for a frozen encoder's sentence vectors.
    seed: int = 0


class SentenceWeight(NamedTuple):
    start: int  # Offsets into the stored abstract.
    end: int
    weight: float


class ParagraphWeight(NamedTuple):
    section: int  # Indexes into the stored sections, and into that one's paragraphs.
    paragraph: int
    weight: float


@dataclass(frozen=True)
class Forecast:
    """Each kind of weight sums to 1. Text that the model did not read has none."""

    probability: float  # Calibrated.
    accepted: bool  # Whether the probability reaches the model's threshold.
    length: int  # The words that are left without the giveaways, for the length-only score.
    sentences: tuple[SentenceWeight, ...] = ()
    paragraphs: tuple[ParagraphWeight, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {
            "probability": round(self.probability, 4),
            "accepted": self.accepted,
            "length": self.length,
            "sentences": [[*place, round(weight, 4)] for *place, weight in self.sentences],
            "paragraphs": [[*place, round(weight, 4)] for *place, weight in self.paragraphs],
        }

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return cls(
            stored["probability"],
            stored["accepted"],
            stored["length"],
            tuple(SentenceWeight(*each) for each in stored["sentences"]),
            tuple(ParagraphWeight(*each) for each in stored["paragraphs"]),
        )


def check_enough(accepted: int, rejected: int) -> None:
    if min(accepted, rejected) < FEWEST_OF_EACH:
        raise InvalidInput(
            f"Training needs at least {FEWEST_OF_EACH} accepted and {FEWEST_OF_EACH} rejected "
            f"papers, and has {accepted} and {rejected}. Bring in more decisions."
        )


class AcceptanceModel(Protocol):
    @classmethod
    def train(
        cls,
        documents: Sequence[Document],
        labels: Sequence[bool],
        options: Options,
        progress: Progress = no_progress,
    ) -> Self:
        """A label is true for an accepted paper. Validation papers are taken from these."""

    @property
    def threshold(self) -> float: ...

    @property
    def settings(self) -> dict[str, Any]:
        """What a record of this training should say about how it was done."""

    def save(self, folder: Path) -> None: ...

    @classmethod
    def load(cls, folder: Path) -> Self: ...

    def predict(
        self,
        documents: Sequence[Document],
        cache: Path | None = None,
        progress: Progress = no_progress,
    ) -> list[Forecast]:
        """Without `cache`, nothing about the documents is written anywhere."""
