from collections.abc import Mapping
from statistics import fmean
from typing import NamedTuple

from modeling.consensus import agreement, vote_on_answers
from modeling.labels import Answer
from modeling.questionnaire import Question


class Merged(NamedTuple):
    answer: Answer
    confidence: float  # The word F1 that it is expected to have with the true answer.


class Merger:
    def merge(self, answers: Mapping[str, Answer], text: str, question: Question) -> Merged:
        given = list(answers.values())
        answer = vote_on_answers(given, text, question.max_spans)
        return Merged(answer, fmean([0.5, *(agreement(answer, each) for each in given)]))
