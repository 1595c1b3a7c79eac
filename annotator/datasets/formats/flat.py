"""Shared by the formats that hold plain lists of answers, without their history."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import orjson

from annotator.datasets.selection import Include
from modeling.labels import Status
from modeling.parsing import NOT_PROPOSED
from modeling.questionnaire import PROPOSES

# A decision means little without the venue and the year that it is of.
DECISION_FIELDS = ("venue", "year", "decision", "decision_raw")


class Sheet(NamedTuple):
    """One worker's labels on a paper, or its best ones."""

    worker: str | None
    ticks: dict[str, list[str]]  # Under `proposes` and `not_proposed`.
    answers: list[dict[str, Any]]
    # By question: `validated`, `bulk` and `confidence` of a best answer, or the `verdict` on a
    # worker's and its `reason`.
    standing: dict[str, dict[str, Any]]
    set_aside: bool = False

    def without_span(self) -> dict[str, list[str]]:
        """The questions under `no_answer` and `nonsensical`."""
        return {
            status.value: [each["question"] for each in self.answers if each["status"] == status]
            for status in (Status.NO_ANSWER, Status.NONSENSICAL)
        }


EMPTY_SHEET = Sheet(None, {PROPOSES: [], NOT_PROPOSED: []}, [], {})


def sheets(record: dict[str, Any], include: Include) -> list[Sheet]:
    """For `raw`, one for each worker; otherwise the best labels, if the paper has any.

    A consensus that was validated is stored as an annotation, but is no worker's.
    """
    if include == Include.RAW:
        return [
            _sheet(each, {v["question"]: v for v in each.get("verdicts", ())}, "verdict", "reason")
            for each in (*record.get("annotations", ()), *record.get("imported_answers", ()))
            if not any(origin.get("consensus") for origin in each.get("provenance", {}).values())
        ]
    if "answers" not in record:
        return []
    best = _sheet(record, record.get("provenance", {}), "validated", "bulk", "confidence")
    return [best._replace(worker=None, set_aside=False)]  # A paper may have fields so named.


def _sheet(labels: dict[str, Any], facts: dict[str, dict[str, Any]], *names: str) -> Sheet:
    standing = {key: {n: own[n] for n in names if n in own} for key, own in facts.items()}
    ticks = {name: labels.get(name, []) for name in EMPTY_SHEET.ticks}
    return Sheet(labels.get("worker"), ticks, labels["answers"], standing, "set_aside" in labels)


def flat_answers(record: dict[str, Any], include: Include) -> list[dict[str, Any]]:
    """For `raw`, every worker's answers, each with its `worker`; otherwise the best ones."""
    return [
        answer | {"worker": sheet.worker} if include == Include.RAW else answer
        for sheet in sheets(record, include)
        for answer in sheet.answers
    ]


def decision_of(record: dict[str, Any]) -> dict[str, Any]:
    """Those of DECISION_FIELDS that the paper has."""
    return {name: record[name] for name in DECISION_FIELDS if name in record}


def json_array(items: Iterable[dict[str, Any]]) -> Iterator[bytes]:
    """One item a line, so that no more than one is ever in memory."""
    yield b"["
    for position, item in enumerate(items):
        yield (b",\n" if position else b"\n") + orjson.dumps(item)
    yield b"\n]"
