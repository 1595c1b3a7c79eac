"""doccano's JSONL for sequence labelling. It keeps our other fields as metadata."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from annotator.datasets.formats.flat import DECISION_FIELDS, EMPTY_SHEET, Sheet, sheets
from annotator.datasets.formats.losses import Loss, Losses
from annotator.datasets.selection import Include
from modeling.offsets import ASTRAL
from modeling.questionnaire import Questionnaire


def write(
    records: Iterable[dict[str, Any]],
    questionnaire: Questionnaire,
    include: Include,
    losses: Losses,
) -> Iterator[bytes]:
    for record in records:
        for sheet in sheets(record, include) or [EMPTY_SHEET]:
            # In ASCII, because doccano guesses the encoding, and has taken UTF-8 for Turkish.
            yield f"{json.dumps(_row(record, sheet, losses))}\n".encode()


def _row(record: dict[str, Any], sheet: Sheet, losses: Losses) -> dict[str, Any]:
    """Every row has every field, because doccano reads a missing one as NaN."""
    text = record["abstract"]
    spans = [
        (span["start"], span["end"], answer["question"])
        for answer in sheet.answers
        for span in answer["spans"]
    ]
    astral = ASTRAL.search(text)
    shifted = [(start, end) for start, end, _ in spans if astral and astral.start() < end]
    for start, end in shifted:
        losses.add(Loss.SHIFTED, record["id"], text[start:end])
    return {
        "id": record["id"],
        "title": record.get("title", ""),
        **{name: record.get(name, "") for name in DECISION_FIELDS},
        "text": text,
        "label": spans,
        # Tells these from spans that doccano's page adds later, in UTF-16 units.
        "in_code_points": shifted,
        "annotated_by": sheet.worker or "",
        "set_aside": sheet.set_aside,
        **sheet.ticks,
        **sheet.without_span(),
        "standing": sheet.standing,
    }
