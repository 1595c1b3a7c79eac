"""Which questions learn together."""

from collections import defaultdict
from difflib import SequenceMatcher
from functools import lru_cache

import torch
from torch import Tensor

from modeling.questionnaire import Question, Questionnaire


def question_groups(questionnaire: Questionnaire) -> Tensor:
    """A (groups, questions) matrix of 0 and 1. A question's weights are the sum of its groups'.

    The groups are all questions, each category, each set of siblings and each question alone.
    """
    members: dict[tuple[object, ...], list[int]] = defaultdict(list)
    for index, (question, family) in enumerate(
        zip(questionnaire.questions, families(questionnaire), strict=True)
    ):
        members["all",].append(index)
        members["category", question.category].append(index)
        members["alone", index].append(index)
        members["siblings", family].append(index)
    groups = dict.fromkeys(map(tuple, members.values()))
    matrix = torch.zeros(len(groups), len(questionnaire.questions))
    for row, group in enumerate(groups):
        matrix[row, list(group)] = 1
    return matrix


@lru_cache(maxsize=16)
def families(questionnaire: Questionnaire) -> tuple[int, ...]:
    """For each question, the index of the first of its siblings, or its own.

    Siblings ask much the same under different ticks, as `model_basis` and `method_basis` do, so
    one that is rarely asked borrows from the others.
    """
    questions = questionnaire.questions
    ticks_of: dict[int, set[str]] = {}  # By the first question of each family so far.
    found = []
    for index, question in enumerate(questions):
        fitting = (
            first
            for first, ticks in ticks_of.items()
            if question.when
            and question.when not in ticks
            and questions[first].category == question.category
            and worded_alike(questions[first], question)
        )
        found.append(next(fitting, index))
        if question.when:
            ticks_of.setdefault(found[-1], set()).add(question.when)
    return tuple(found)


def worded_alike(one: Question, other: Question) -> bool:
    """Apart from the name of the tick that opens each."""
    return SequenceMatcher(None, _frame(one), _frame(other)).ratio() >= 0.75


def _frame(question: Question) -> list[str]:
    words = question.text.lower().split()
    return ["" if question.when and question.when.lower() in word else word for word in words]
