"""SQuAD 2.0. A question that nobody answered is unknown, so it is left out, not impossible."""

from collections.abc import Iterable, Iterator
from typing import Any

from annotator.datasets.formats.flat import decision_of, flat_answers, json_array
from annotator.datasets.formats.losses import Losses
from annotator.datasets.selection import Include
from modeling.questionnaire import Questionnaire


def write(
    records: Iterable[dict[str, Any]],
    questionnaire: Questionnaire,
    include: Include,
    losses: Losses,
) -> Iterator[bytes]:
    yield b'{"version":"v2.0","data":'
    yield from json_array(_article(record, questionnaire, include) for record in records)
    yield b"}\n"


def _article(
    record: dict[str, Any], questionnaire: Questionnaire, include: Include
) -> dict[str, Any]:
    spans: dict[str, list[dict[str, Any]]] = {}
    for answer in flat_answers(record, include):
        spans.setdefault(answer["question"], []).extend(
            {"text": span["text"], "answer_start": span["start"]} for span in answer["spans"]
        )
    qas = [
        {
            "id": f"{record['id']}:{key}",
            "question": questionnaire.by_key[key].text,
            "answers": answers,
            "is_impossible": not answers,
        }
        for key, answers in spans.items()
    ]
    paragraph = {
        "id": record["id"],
        **decision_of(record),
        "context": record["abstract"],
        "qas": qas,
    }
    return {"title": record.get("title", ""), "paragraphs": [paragraph]}
