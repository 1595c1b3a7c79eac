"""Label Studio's JSON export, and its JSON-MIN, which has a record for each annotation."""

import re
from typing import Any

from crawler.files import foreign
from crawler.files.fields import FIELDS
from crawler.files.values import BadRecord, show, wrong_type
from crawler.markup import Markup, Work
from crawler.records import PaperRecord

_USUAL_TEXTS = ("text", "abstract")
_FEWEST_WORDS = 5  # Of a text under any other name, if no span points into it.
_QUOTES_TRIED = 20
_LINK = re.compile(r"(\w+://|/data/)\S+")
# The fields of JSON-MIN that belong to the annotation, by their names in the full export.
_ANNOTATION = {
    "annotator": "completed_by",
    "annotation_id": "id",
    **{name: name for name in ("lead_time", "created_at", "updated_at", "agreement")},
}
_DATA = FIELDS | {*_USUAL_TEXTS, "url", "paper_id"}
_UNPLACED = "possible choices, which stay fields of their paper as only the full JSON can tell"
_OTHER_RESULTS = "results that are neither a labelled span of text nor a choice for the whole text"


def recognises(fields: dict[str, Any]) -> bool:
    if isinstance(fields.get("data"), dict) and "abstract" not in map(str.lower, fields):
        return True
    if "answers" in fields or "annotations" in fields:
        return False
    return ("annotation_id" in fields and "annotator" in fields) or any(
        isinstance(value, list) and value and _is_span(value[0]) for value in fields.values()
    )


def read(task: dict[str, Any], line: int, entry: int) -> PaperRecord:
    markup = Markup()
    if "annotation_id" in task or not isinstance(task.get("data"), dict):
        task = _as_task(task, markup)
    for name in ("predictions", "drafts"):
        markup.left_out[name] += len(foreign.as_list(name, task.get(name)))
    annotations = []
    for each in foreign.as_list(
        "annotations", task.get("annotations", task.get("completions")), dict
    ):
        if each.get("was_cancelled") or each.get("skipped"):
            markup.left_out["cancelled annotations"] += 1
        elif each.get("last_action") == "rejected":
            markup.left_out["annotations that a reviewer rejected"] += 1
        else:
            annotations.append(
                each | {"result": foreign.as_list("result", each.get("result"), dict)}
            )
    fields = dict(task["data"])
    source = _find_text(fields, [result for each in annotations for result in each["result"]])
    for position, annotation in enumerate(annotations, 1):
        work = _work(annotation, fields.keys() - {source}, markup)
        if not work.worker and len(annotations) > 1:
            work.worker = f"label-studio-unnamed-{position}"
        markup.works.append(work)
    text = fields.pop(source)
    if "paper_id" in fields and "id" not in fields:
        fields["id"] = fields.pop("paper_id")
    elif task.get("id") is not None:  # The number of a task, which other projects have too.
        fields["label_studio_id"] = task["id"]
    return foreign.build_marked_paper(fields, text, markup, line, entry)


def _find_text(data: dict[str, Any], results: list[dict[str, Any]]) -> str:
    """The field that was annotated. Its name is the project's own, and the export may not say."""
    spans = [result for result in results if _is_span(result.get("value"))]
    targets = [span.get("to_name") for span in spans]
    quotes = [str(span["value"].get("text") or "\0") for span in spans[:_QUOTES_TRIED]]
    ranks = {}
    for name, text in data.items():
        if isinstance(text, str) and name.lower() != "title" and not _LINK.fullmatch(text):
            quoted = sum(quote in text for quote in quotes)
            signs = (name in targets, quoted, name.lower() in _USUAL_TEXTS)
            if any(signs) or len(text.split()) >= _FEWEST_WORDS:
                ranks[name] = (*signs, len(text))
    if not ranks:
        raise BadRecord(
            f"This Label Studio task has no text, only {show(list(data))}. One of them must hold"
            " the abstract itself, not a link to it."
        )
    return max(ranks, key=ranks.__getitem__)


def _work(annotation: dict[str, Any], other_fields: set[str], markup: Markup) -> Work:
    work = Work(_annotator(annotation), is_ground_truth=annotation.get("ground_truth") is True)
    if type(seconds := annotation.get("lead_time")) in (int, float):
        work.seconds = seconds
    for result in annotation["result"]:
        match result.get("value"):
            case {"start": start, "end": end, "labels": [_, *_] as labels} as value:
                quote, target = value.get("text"), result.get("to_name")
                if not isinstance(quote, str | None):
                    raise wrong_type("text", "text", quote)
                for label in labels:
                    mark = foreign.mark(label, start, end)
                    if isinstance(target, str) and target in other_fields:
                        mark = mark._replace(fault=f"It marks {show(target)}, not the abstract.")
                    work.marks.append(mark._replace(quote=quote, origin=str(result.get("origin"))))
            case {"choices": chosen} as value if "start" not in value:
                work.choices += foreign.choices(result.get("from_name", "choice"), chosen)
            case {"text": [str(worker)]} if result.get("from_name") == foreign.WORKER:
                work.worker = worker
            case _:
                markup.left_out["relations" if "from_id" in result else _OTHER_RESULTS] += 1
    return work


def _annotator(annotation: dict[str, Any]) -> str:
    user = annotation.get("completed_by")
    if isinstance(user, dict):
        user = user.get("email") or user.get("id")
    return f"label-studio-{user:.0f}" if isinstance(user, int | float) else str(user or "")


def _as_task(record: dict[str, Any], markup: Markup) -> dict[str, Any]:
    """JSON-MIN writes the task's data, its `id`, the results, and the facts of the annotation.

    A single choice is a bare string, so only its place tells it from data. Where the data has an
    `id` before its text, or the fields were sorted, that place is lost, and the string stays data.
    """
    names = list(record)
    texts = [name for name in names if isinstance(record[name], str) and name not in _ANNOTATION]
    text = max(texts, key=lambda name: len(record[name]), default=names[0])
    results_between = range(0)
    if "id" in record and "annotator" in record and names.index(text) < names.index("id"):
        results_between = range(names.index("id"), names.index("annotator"))
    data, results = {}, []
    for position, (name, value) in enumerate(record.items()):
        may_be_result = name != text and name.lower() not in _DATA
        is_result = name in foreign.OUR_GROUPS or (may_be_result and position in results_between)
        if name == "id" or name in _ANNOTATION:
            continue
        if name == foreign.WORKER:
            values: list[Any] = [{"text": [value]}]
        elif isinstance(value, str):
            values = [{"choices": [value]}] if is_result and value.strip() else []
        else:
            values = value if isinstance(value, list) else [value]
            if not is_result and not any(_is_span(v) or _has(v, "choices") for v in values):
                values = []
        if values:
            results += [{"from_name": name, "value": each} for each in values]
        else:
            data[name] = value
            if may_be_result and name in texts and not results_between:
                markup.left_out[_UNPLACED] += 1
    annotation = {ours: record.get(name) for name, ours in _ANNOTATION.items()}
    is_annotated = results or annotation["id"]
    annotations = [annotation | {"result": results}] if is_annotated else []
    return {"id": record.get("id"), "data": data, "annotations": annotations}


def _is_span(value: object) -> bool:
    return _has(value, "start") and _has(value, "labels")


def _has(value: object, name: str) -> bool:
    return isinstance(value, dict) and name in value
