"""The paper's own release: every abstract with its non-empty question-answer pairs."""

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
    papers = (_paper(record, questionnaire, include) for record in records)
    yield from json_array(paper for paper in papers if paper["qas"] or include == Include.PAPERS)
    yield b"\n"


def _paper(
    record: dict[str, Any], questionnaire: Questionnaire, include: Include
) -> dict[str, Any]:
    pairs = [
        {
            "key": answer["question"],
            "question": questionnaire.by_key[answer["question"]].text,
            "answer": span["text"],
            "start": span["start"],
            "end": span["end"],
            **({"worker": answer["worker"]} if "worker" in answer else {}),
        }
        for answer in flat_answers(record, include)
        for span in answer["spans"]
    ]
    paper = {"id": record["id"], "title": record.get("title", ""), "abstract": record["abstract"]}
    return paper | decision_of(record) | {"qas": pairs}
