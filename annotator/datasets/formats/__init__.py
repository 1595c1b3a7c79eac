"""Export formats. Each turns records of our JSONL into a stream of bytes."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from annotator.datasets.formats import conll, doccano, jsonl, label_studio, paperqa, squad, table
from annotator.datasets.formats.losses import Losses
from annotator.datasets.selection import Include
from modeling.questionnaire import Questionnaire


class Format(NamedTuple):
    write: Callable[[Iterable[dict[str, Any]], Questionnaire, Include, Losses], Iterator[bytes]]
    extension: str
    label: str
    media_type: str = "application/json"


_LINES = "application/x-ndjson"
FORMATS = {
    "jsonl": Format(
        jsonl.write, "jsonl", "JSONL: one paper a line, imports again without loss", _LINES
    ),
    "paperqa": Format(paperqa.write, "json", "PaperQA: each abstract with its answered questions"),
    "squad": Format(squad.write, "json", "SQuAD 2.0: with unanswerable questions"),
    "csv": Format(
        table.write, "csv", "CSV: one span a row, for spreadsheets", "text/csv; charset=utf-8"
    ),
    "conll": Format(
        conll.write,
        "conll",
        "CoNLL: one token a line, with a column of tags for each question",
        "text/plain; charset=utf-8",
    ),
    "label-studio": Format(label_studio.write, "json", "Label Studio: tasks with annotations"),
    "doccano": Format(doccano.write, "jsonl", "doccano: JSONL for sequence labelling", _LINES),
}
