"""What every extractor takes and gives. Importing this loads no torch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, Self

from modeling.labels import Answer, Labels, Status
from modeling.questionnaire import Questionnaire
from modeling.text import Span

# Called with the share done, from 0 to 1, and the step under way. It may raise to stop the work.
Progress = Callable[[float, str], None]


@dataclass(frozen=True)
class Example:
    text: str
    labels: Labels


@dataclass(frozen=True)
class Guess:
    """The best answer to one question, given even when the model is unsure."""

    spans: tuple[Span, ...]  # Best first, on token edges; at most the question's `max_spans`.
    confidence: float
    suggested: bool  # Whether it is worth showing to a worker, once the question is asked.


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
    ) -> Self: ...

    @classmethod
    def load(cls, folder: Path) -> Self: ...

    def save(self, folder: Path) -> None: ...

    def predict(self, texts: Sequence[str]) -> list[Prediction]: ...
