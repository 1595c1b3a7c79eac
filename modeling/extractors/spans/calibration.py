"""Makes a confidence mean what it says: the F1 that such a suggestion has, on average."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Self

import torch
from torch import Tensor, nn

from modeling.extractors.base import Example, Guess, no_progress
from modeling.extractors.linear import fit_linear
from modeling.metrics import overlap
from modeling.questionnaire import Questionnaire

# Below this, reading and dismissing a suggestion costs more than it saves: benchmarks/effort.py.
MIN_CONFIDENCE = 0.4
USUAL_SLOPE = 0.75
PENALTY = 1.5
_OWN_BIAS = 0.4  # A question has fewer answers than all together, so it may stray less.


class Calibration(nn.Module):
    """A logistic curve, which starts as one that suits PaperQA and then follows the answers."""

    def __init__(self, questions: int) -> None:
        super().__init__()
        self.curve = nn.Parameter(torch.zeros(2))
        self.biases = nn.Parameter(torch.zeros(questions))

    def forward(self, expected: Tensor, question: Tensor) -> Tensor:
        slope, bias = self.curve.unbind()
        return (
            expected.logit(eps=1e-3) * USUAL_SLOPE * slope.exp()
            + bias
            + _OWN_BIAS * self.biases[question]
        )

    def apply_to(self, guesses: Sequence[Guess]) -> list[Guess]:
        expected = torch.tensor([guess.confidence for guess in guesses])
        confidences = self.forward(expected, torch.arange(len(guesses))).sigmoid().tolist()
        return [
            replace(
                guess,
                confidence=confidence,
                suggested=confidence >= MIN_CONFIDENCE and guess.no_answer < 0.5,
            )
            for guess, confidence in zip(guesses, confidences, strict=True)
        ]

    @classmethod
    def fit(
        cls,
        examples: Sequence[Example],
        guesses: dict[str, list[Guess]],
        questionnaire: Questionnaire,
    ) -> Self:
        """`guesses`, by text, must be uncalibrated, from a model that never learnt `examples`."""
        keys = questionnaire.by_key
        calibration = cls(len(keys))
        rows = [
            (guess.confidence, index, overlap(example.text, guess.spans, answer.spans))
            for example in examples
            for index, (key, guess) in enumerate(zip(keys, guesses[example.text], strict=True))
            if (answer := example.labels.answers.get(key))
        ]
        if rows:
            expected, question, real = torch.tensor(rows).T

            def loss() -> Tensor:
                return nn.functional.binary_cross_entropy_with_logits(
                    calibration.forward(expected, question.long()), real, reduction="sum"
                )

            fit_linear(calibration, loss, PENALTY, no_progress, "")
        return calibration
