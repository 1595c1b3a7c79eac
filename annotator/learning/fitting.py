"""Keeps what a model says within a questionnaire that may have been edited since it trained."""

from typing import Any

from modeling.questionnaire import Questionnaire


def fit_to_questionnaire(content: dict[str, Any], questionnaire: Questionnaire) -> dict[str, Any]:
    """Takes a prediction's JSON. Drops the types, questions and spans that are no longer asked."""
    asked = {question.key: question for question in questionnaire.in_use}
    return content | {
        "proposes": [kind for kind in content["proposes"] if kind in questionnaire.offered_types],
        "answers": [
            answer | {"spans": answer["spans"][: question.max_spans]}
            for answer in content["answers"]
            if (question := asked.get(answer["question"]))
        ],
    }
