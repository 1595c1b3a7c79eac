"""Reads the PaperQA files as an import would, and scores predictions on them as SQuAD does."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from crawler.files import read_papers
from crawler.records import Refusal
from modeling.extractors.base import Example, Prediction
from modeling.metrics import score_answer
from modeling.parsing import parse_labels
from modeling.questionnaire import paperqa_questionnaire

RESAMPLES = 2000
_QUESTIONNAIRE = paperqa_questionnaire()


class Abstract(NamedTuple):
    text: str
    entries: list[dict[str, Any]]  # One for each of its `qas` entries; questions may repeat.

    @property
    def example(self) -> Example:
        return Example(
            self.text, parse_labels({"answers": self.entries}, self.text, _QUESTIONNAIRE)
        )


class Score(NamedTuple):
    f1: float
    exact: float
    confidence: float


def read_paperqa(*paths: Path) -> list[Abstract]:
    """The files repeat an abstract for each of its answers. Here it comes once, with them all."""
    entries: dict[str, list[dict[str, Any]]] = defaultdict(list)
    for path in paths:
        with path.open("rb") as stream:
            for record in read_papers(stream, path.name):
                if isinstance(record, Refusal):
                    raise ValueError(f"{path}, {record.place}: {record.reason}")
                entries[record.abstract] += record.labels["answers"]
    return [Abstract(text, own) for text, own in entries.items()]


def score_entries(abstract: Abstract, prediction: Prediction) -> list[Score]:
    scores = []
    for entry in abstract.entries:
        guess = prediction.guesses[_QUESTIONNAIRE.find(entry["question"]).key]
        golds = [span["text"] for span in entry["spans"]]
        scores.append(
            Score(*score_answer(guess.spans[0].of(abstract.text), golds), guess.confidence)
        )
    return scores


def summarize(by_abstract: Sequence[Sequence[Score]], seed: int) -> str:
    """The interval resamples whole abstracts, whose answers are not independent."""
    totals = np.array([sum(score.f1 for score in scores) for scores in by_abstract])
    counts = np.array([len(scores) for scores in by_abstract])
    draws = np.random.default_rng(seed).integers(len(counts), size=(RESAMPLES, len(counts)))
    low, high = np.percentile(100 * totals[draws].sum(1) / counts[draws].sum(1), [2.5, 97.5])
    exact = 100 * np.mean([score.exact for scores in by_abstract for score in scores])
    return (
        f"F1 {100 * totals.sum() / counts.sum():.1f} (95% interval {low:.1f} to {high:.1f}),"
        f" exact match {exact:.1f}, {counts.sum()} answers"
    )
