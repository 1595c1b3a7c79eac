"""Reads the PaperQA files as an import would, and scores predictions on them as SQuAD does."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from crawler.files import read_papers
from crawler.records import Refusal
from modeling.extractors.base import Example
from modeling.intervals import Groups, mean_of
from modeling.labels import Answer
from modeling.metrics import overlap, score_answer
from modeling.parsing import parse_labels
from modeling.questionnaire import paperqa_questionnaire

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
    overlap: float  # F1 over words by their place, which is what `confidence` foretells.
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


def score_entries(abstract: Abstract, predicted: dict[str, Any]) -> list[Score]:
    """`predicted` is as `paperlight predict` writes it."""
    text, answers = abstract.text, {answer["question"]: answer for answer in predicted["answers"]}
    scores = []
    for entry in abstract.entries:
        answer = answers[_QUESTIONNAIRE.find(entry["question"]).key]
        spans = Answer.from_json(answer).spans
        [gold] = Abstract(text, [entry]).example.labels.answers.values()
        squad = score_answer(spans[0].of(text), [span["text"] for span in entry["spans"]])
        scores.append(Score(*squad, overlap(text, spans, gold.spans), answer["confidence"]))
    return scores


def summarize(papers: Sequence[Sequence[Score]]) -> str:
    f1 = with_interval([[100 * score.f1 for score in own] for own in papers])
    exact = with_interval([[100 * score.exact for score in own] for own in papers])
    return f"F1 {f1}, exact match {exact}, {sum(map(len, papers))} answers"


def with_interval(groups: Groups) -> str:
    return "{:.1f} ({:.1f} to {:.1f})".format(*mean_of(groups))
