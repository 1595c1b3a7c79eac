"""Label Studio's tasks, and the labelling config that shows them."""

from collections.abc import Iterable, Iterator
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from annotator.datasets.formats.flat import Sheet, decision_of, json_array, sheets
from annotator.datasets.formats.losses import Losses
from annotator.datasets.selection import Include
from modeling.questionnaire import Questionnaire

_TEXT, _SPANS, _WORKER = "text", "label", "annotated_by"


def write(
    records: Iterable[dict[str, Any]],
    questionnaire: Questionnaire,
    include: Include,
    losses: Losses,
) -> Iterator[bytes]:
    yield from json_array(_task(record, include) for record in records)
    yield b"\n"


def labelling_config(questionnaire: Questionnaire) -> bytes:
    questions = {question.key: question.text for question in questionnaire.questions}
    boxes = {box.key: box.text for box in questionnaire.boxes.values()}
    view = Element("View")

    def control(tag: str, name: str, option: str, hints: dict[str, str], **more: str) -> None:
        parent = SubElement(view, tag, more, name=name, toName=_TEXT)
        for key, hint in hints.items():
            printable = "".join(each if each.isprintable() else " " for each in hint)
            SubElement(parent, option, value=key, hint=printable)

    SubElement(view, "Header", value="$title")
    control("Labels", _SPANS, "Label", questions)
    SubElement(view, "Text", name=_TEXT, value=f"${_TEXT}")
    for name, heading, hints in (
        ("proposes", "Proposed", boxes),
        ("not_proposed", "Not proposed", boxes),
        ("no_answer", "No answer", questions),
        ("nonsensical", "The question makes no sense here", questions),
    ):
        if hints:
            SubElement(view, "Header", value=heading, size="5")
            control("Choices", name, "Choice", hints, choice="multiple", showInline="true")
    SubElement(view, "Header", value="Annotated by", size="5")
    SubElement(view, "TextArea", name=_WORKER, toName=_TEXT, maxSubmissions="1")
    indent(view)
    return f"{tostring(view, 'unicode')}\n".encode()


def _task(record: dict[str, Any], include: Include) -> dict[str, Any]:
    own = sheets(record, include)
    # Not `id`, which Label Studio's JSON-MIN overwrites with the number of the task.
    data = {"paper_id": record["id"], "title": record.get("title", ""), _TEXT: record["abstract"]}
    data |= decision_of(record)
    meta = {"standing": own[0].standing} if own and include != Include.RAW else {}
    return {"data": data, "meta": meta, "annotations": [_annotation(sheet) for sheet in own]}


def _annotation(sheet: Sheet) -> dict[str, Any]:
    results = []
    for answer in sheet.answers:
        standing = sheet.standing.get(answer["question"], {})
        for span in answer["spans"]:
            region = _result(_SPANS, "labels", **span, labels=[answer["question"]])
            if "confidence" in standing:
                region["score"] = standing["confidence"]
            if note := _note(standing):
                region["meta"] = {"text": [note]}
            results.append(region)
    for name, keys in (sheet.ticks | sheet.without_span()).items():
        if keys:
            results.append(_result(name, "choices", choices=keys))
    if sheet.worker:  # Label Studio refuses a `completed_by` who has no account there.
        results.append(_result(_WORKER, "textarea", text=[sheet.worker]))
    notes = {_note(sheet.standing.get(answer["question"], {})) for answer in sheet.answers}
    return {
        "result": [{"id": f"r{number}", **each} for number, each in enumerate(results, 1)],
        "ground_truth": notes == {"validated"},  # Label Studio takes a missing one as true.
        "was_cancelled": sheet.set_aside,
    }


def _result(control: str, kind: str, **value: object) -> dict[str, Any]:
    return {"from_name": control, "to_name": _TEXT, "type": kind, "value": value}


def _note(standing: dict[str, Any]) -> str:
    if standing.get("validated"):
        return "accepted in bulk" if standing.get("bulk") else "validated"
    return ": ".join(standing[name] for name in ("verdict", "reason") if name in standing)
