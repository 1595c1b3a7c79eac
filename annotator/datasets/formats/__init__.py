"""Export formats. Each turns records of our JSONL into a stream of bytes."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from annotator.datasets.formats import jsonl, paperqa, squad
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
}
