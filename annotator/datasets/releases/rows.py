"""One paper of a release: a record of our JSONL whose fields are the same in every release.

Arrow needs that, so `provenance` is a list here and not an object keyed by question.
"""

from collections.abc import Sequence
from typing import Any

from django.db import models

from annotator.datasets.shapes import ORIGIN, WORK, conform
from modeling.contributions import FINAL, Contribution, Ruling
from modeling.outcomes import Outcome

# It goes up when a field is removed or changes its meaning.
FORMAT_VERSION = 1


class Basis(models.TextChoices):
    REVIEWED = "reviewed", "Validated by a reviewer"
    OWN = "own", "Validated only by its own author"
    IMPORTED = "imported", "Imported as already validated"
    BULK = "bulk", "Consensus, accepted in bulk for its confidence"
    CONSENSUS = "consensus", "Consensus of several workers, not reviewed"
    SINGLE = "single", "From one worker or an imported file, not reviewed"


class Help(models.TextChoices):
    """What a model's suggestion had to do with an answer."""

    UNCHANGED = "unchanged", "A suggestion that a person confirmed as it was"
    EDITED = "edited", "A suggestion that people changed"
    DISMISSED = "dismissed", "Made after dismissing a suggestion"
    NONE = "none", "No suggestion on record"


_ANSWER = {"question": str, "status": str, "spans": [{"start": int, "end": int, "text": str}]}
_TICKS = {"proposes": [str], "not_proposed": [str]}
_LABELS = {**_TICKS, "answers": [_ANSWER]}
_VERDICTS = [
    {"question": str, "verdict": Ruling, "reviewer": str, "reason": str, "correction": _LABELS}
]
_ORIGINS = [{"question": str, **ORIGIN}]
ROW = {
    **dict.fromkeys(("id", "title", "abstract"), str),
    "authors": [str],
    **dict.fromkeys(("doi", "arxiv_id", "venue"), str),
    "year": int,
    **dict.fromkeys(("decision", "decision_raw"), str),
    **_TICKS,
    "answers": [{**_ANSWER, "basis": str, "confidence": float, "suggestion": str}],
    "provenance": _ORIGINS,
    "annotations": [
        {
            "worker": str,
            **_LABELS,
            "set_aside": bool,
            "verdicts": _VERDICTS,
            "provenance": [{"question": str, **WORK}],
        }
    ],
    "imported_answers": [{**_LABELS, "verdicts": _VERDICTS, "provenance": _ORIGINS}],
}
_DTYPES = {int: "int32", float: "float64", bool: "bool"}


def to_row(record: dict[str, Any], contributions: Sequence[Contribution]) -> dict[str, Any]:
    """Takes a record that already has pseudonyms, and the contributions that are in it."""
    for entry in (record, *record.get("annotations", ()), *record.get("imported_answers", ())):
        origins = entry.get("provenance", {})
        entry["provenance"] = [{"question": key, **origin} for key, origin in origins.items()]
    row: dict[str, Any] = conform(record, ROW, fill=True)
    origins = {origin["question"]: origin for origin in row["provenance"]}
    for answer in row["answers"]:
        origin = origins[answer["question"]]
        answer["basis"] = _basis(origin, contributions).value
        answer["confidence"] = origin["confidence"]
        answer["suggestion"] = _help(answer, origin).value
    return row


def features(shape: Any = ROW) -> list[dict[str, Any]]:
    """The shape as Hugging Face's `dataset_info.features`."""
    return [{"name": name, **_feature(part)} for name, part in shape.items()]


def _feature(shape: Any) -> dict[str, Any]:
    if isinstance(shape, dict):
        return {"struct": features(shape)}
    if isinstance(shape, list):
        [item] = _feature(shape[0]).values()
        return {"list": item}
    return {"dtype": _DTYPES.get(shape, "string")}


def _basis(origin: dict[str, Any], contributions: Sequence[Contribution]) -> Basis:
    key, sources = origin["question"], origin["sources"]
    if origin["bulk"]:
        return Basis.BULK
    if origin["validated"]:
        reviews = [source for source in sources if source["reviewer"]]
        if any(source["reviewer"] != source["worker"] for source in reviews):
            return Basis.REVIEWED
        return Basis.OWN if reviews else Basis.IMPORTED
    voters = {
        each.worker for each in contributions if key in each.unreviewed and not each.set_aside
    }
    if FINAL in voters:  # A file's final answer outranks the workers, unless it was their merger.
        merged_from = voters - {FINAL} if origin["confidence"] is not None else set()
        voters = merged_from | {source["worker"] for source in sources}
    return Basis.CONSENSUS if len(voters) > 1 else Basis.SINGLE


def _help(answer: dict[str, Any], origin: dict[str, Any]) -> Help:
    shown = [source["suggestion"] for source in origin["sources"] if source["suggestion"]]
    used = [each for each in shown if each["outcome"] != Outcome.DISMISSED]
    if any(_is_unchanged(suggestion, answer, origin["sources"]) for suggestion in used):
        return Help.UNCHANGED
    return Help.EDITED if used else Help.DISMISSED if shown else Help.NONE


def _is_unchanged(
    suggestion: dict[str, Any], answer: dict[str, Any], sources: list[dict[str, Any]]
) -> bool:
    """A reviewer or a merge may have changed what a worker accepted, so the spans decide."""
    spans, filled_in = _ranges(answer["spans"]), _ranges(suggestion["spans"])
    if chosen := _ranges(suggestion["chosen"]):
        return chosen <= spans <= chosen | filled_in
    if filled_in:
        return spans == filled_in
    # Another tool's file gives the outcome alone.
    is_its_own = len(sources) == 1 and sources[0]["verdict"] != Ruling.CORRECTED
    return is_its_own and suggestion["outcome"] == Outcome.ACCEPTED


def _ranges(spans: list[dict[str, Any]]) -> set[tuple[int, int]]:
    return {(span["start"], span["end"]) for span in spans}
