"""Which questions learn together."""

from collections import Counter, defaultdict
from difflib import SequenceMatcher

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


def families(questionnaire: Questionnaire) -> list[int]:
    """For each question, the index of the first of its siblings, or its own.

    Siblings have the same place under different ticks, as `model_basis` and `method_basis` do,
    so one that is rarely asked borrows from the others.
    """
    places: Counter[str] = Counter()
    firsts: dict[tuple[str, int], int] = {}
    found = []
    for index, question in enumerate(questionnaire.questions):
        place = (question.category, places[question.when])
        found.append(firsts.setdefault(place, index) if question.when else index)
        places[question.when] += 1
    return found


def worded_alike(one: Question, other: Question) -> bool:
    return SequenceMatcher(None, one.text.lower(), other.text.lower()).ratio() >= 0.7
