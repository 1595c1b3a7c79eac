"""Reasons to look twice at an answer. A flag is a hint for the reviewer and decides nothing."""

import re
from collections.abc import Sequence

from modeling.consensus import agreement
from modeling.labels import Labels, Status
from modeling.questionnaire import Question
from modeling.text import tokenize

FEWEST_WORDS = 3
MOST_WORDS = 60
_WORD = re.compile(r"\w+")


def flag_answer(
    question: Question, labels: Labels, others: Sequence[Labels], text: str
) -> list[str]:
    """Flags on the answer in `labels`, given what `others` said about the same paper."""
    answer = labels.answers[question.key]
    lengths = [len(_WORD.findall(span.of(text))) for span in answer.spans]
    edges = [edge for span in answer.spans for edge in span if 0 < edge < len(text)]
    peers = [other.answers[question.key] for other in others if question.key in other.answers]
    checks = {
        "Very short": any(length < FEWEST_WORDS for length in lengths),
        "Very long": any(length > MOST_WORDS for length in lengths),
        "Cuts a word": any(_cuts_word(text[edge - 1 : edge + 1]) for edge in edges),
        "Same text as two other answers": bool(answer.spans)
        and list(labels.answers.values()).count(answer) > 2,
        "Nobody else agrees": bool(peers) and not any(agreement(answer, peer) for peer in peers),
        "Ticked but not marked": question.key == question.when and not answer.spans,
        "Called nonsensical": answer.status is Status.NONSENSICAL,
    }
    return [flag for flag, raised in checks.items() if raised]


def _cuts_word(pair: str) -> bool:
    return pair.isalnum() and len(tokenize(pair)) == 1
