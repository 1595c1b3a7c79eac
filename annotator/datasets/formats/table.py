"""CSV: a row for each span, and one for each answer or paper that has none."""

from collections.abc import Iterable, Iterator
from typing import Any

from annotator.datasets.formats.flat import DECISION_FIELDS, EMPTY_SHEET, Sheet, sheets
from annotator.datasets.formats.losses import Losses
from annotator.datasets.formats.spreadsheet import csv_lines
from annotator.datasets.selection import Include
from modeling.questionnaire import Questionnaire

_ANSWER = ("id", "title", "question", "question_text", "status", "start", "end", "text")
_BEST = ("validated", "bulk", "confidence")
_RAW = ("worker", "verdict", "reason", "set_aside")
_PAPER = ("proposes", "not_proposed", *DECISION_FIELDS, "abstract")


def write(
    records: Iterable[dict[str, Any]],
    questionnaire: Questionnaire,
    include: Include,
    losses: Losses,
) -> Iterator[bytes]:
    header = (*_ANSWER, *(_RAW if include == Include.RAW else _BEST), *_PAPER)
    rows = (
        [row.get(name) for name in header]
        for record in records
        for sheet in sheets(record, include) or [EMPTY_SHEET]
        for row in _rows(record, sheet, questionnaire)
    )
    return csv_lines(header, rows)


def _rows(
    record: dict[str, Any], sheet: Sheet, questionnaire: Questionnaire
) -> Iterator[dict[str, Any]]:
    shared = {name: record.get(name) for name in ("id", "title", "abstract", *DECISION_FIELDS)}
    shared |= {name: "; ".join(kinds) for name, kinds in sheet.ticks.items()}
    shared |= {"worker": sheet.worker, "set_aside": sheet.set_aside}
    if not sheet.answers:
        yield shared
    for answer in sheet.answers:
        key = answer["question"]
        own = {"question_text": questionnaire.by_key[key].text, "bulk": False}
        for span in answer["spans"] or [{}]:
            yield shared | own | sheet.standing.get(key, {}) | answer | span
