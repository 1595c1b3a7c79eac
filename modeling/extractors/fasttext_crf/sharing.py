"""Which questions learn together."""

from collections import Counter, defaultdict

import torch
from torch import Tensor

from modeling.questionnaire import Questionnaire


def question_groups(questionnaire: Questionnaire) -> Tensor:
    """A (groups, questions) matrix of 0 and 1. A question's weights are the sum of its groups'.

    The groups are all questions, each category, each set of siblings and each question alone.
    Siblings have the same place under different ticks, as `model_basis` and `method_basis` do,
    so one that is rarely asked borrows from the others.
    """
    members: dict[tuple[object, ...], list[int]] = defaultdict(list)
    places: Counter[str] = Counter()
    for index, question in enumerate(questionnaire.questions):
        members["all",].append(index)
        members["category", question.category].append(index)
        members["alone", index].append(index)
        if question.when:
            members["siblings", question.category, places[question.when]].append(index)
            places[question.when] += 1
    groups = dict.fromkeys(map(tuple, members.values()))
    matrix = torch.zeros(len(groups), len(questionnaire.questions))
    for row, group in enumerate(groups):
        matrix[row, list(group)] = 1
    return matrix
