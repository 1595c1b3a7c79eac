"""What every extractor takes and gives. Importing this loads no torch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, Self

from modeling.errors import InvalidInput
from modeling.labels import Answer, Labels, Status
from modeling.questionnaire import Questionnaire
from modeling.text import Span

# Called with the share done, from 0 to 1, and the step under way. It may raise to stop the work.
Progress = Callable[[float, str], None]


def part_of(progress: Progress, start: float, end: float) -> Progress:
    return lambda share, step: progress(start + share * (end - start), step)


def no_progress(share: float, step: str) -> None:
    pass


@dataclass(frozen=True)
class Example:
    text: str
    labels: Labels


DEFAULT_ENCODER = "deepset/tinyroberta-squad2"
DEFAULT_READER = "deepset/roberta-base-squad2"


class ModelUnavailable(InvalidInput):
    """A pretrained model could not be downloaded or read. The message names it and the cause."""


@dataclass(frozen=True)
class Options:
    """Each extractor uses those that concern it. A name is one on Hugging Face, or a folder."""

    encoder: str = DEFAULT_ENCODER  # What the transformer starts from.
    reader: str = ""  # Answers the questions that have few answers yet. Empty for none.
    base: Path | None = None  # A saved transformer for the quick learner to build on.
    unlabelled: Sequence[str] = ()  # Texts on which the reader may teach the transformer.


NO_OPTIONS = Options()


@dataclass(frozen=True)
class Guess:
    """The best answer to one question, given even when the model is unsure."""

    spans: tuple[Span, ...]  # Best first, on token edges; at most the question's `max_spans`.
    confidence: float
    suggested: bool  # Whether it is worth showing to a worker, once the question is asked.
    alternatives: tuple[Span, ...] = ()  # The next best spans, best first.
    uncertainty: float = 0.0  # For choosing what to label. It does not grow with a text's length.
    no_answer: float = 0.0  # The chance that the text does not answer the question.


@dataclass(frozen=True)
class Prediction:
    ticks: dict[str, float]  # The probability of each proposal type.
    guesses: dict[str, Guess]  # One for every question.

    def to_json(self, text: str) -> dict[str, Any]:
        return {
            "proposes": [kind for kind, probability in self.ticks.items() if probability >= 0.5],
            "answers": [
                {
                    "question": key,
                    **Answer(
                        Status.ANSWERED if guess.spans else Status.NO_ANSWER, guess.spans
                    ).to_json(text),
                    "confidence": round(guess.confidence, 4),
                    "suggested": guess.suggested,
                    "no_answer": round(guess.no_answer, 4),
                    "alternatives": [span._asdict() for span in guess.alternatives],
                }
                for key, guess in self.guesses.items()
            ],
        }


class Extractor(Protocol):
    @classmethod
    def train(
        cls,
        examples: Sequence[Example],
        questionnaire: Questionnaire,
        *,
        seed: int,
        progress: Progress,
        options: Options = NO_OPTIONS,
    ) -> Self: ...

    @property
    def settings(self) -> dict[str, Any]:
        """What a record of this training should say about how it was done."""

    @classmethod
    def load(cls, folder: Path) -> Self: ...

    def save(self, folder: Path) -> None: ...

    def predict(self, texts: Sequence[str]) -> list[Prediction]: ...
