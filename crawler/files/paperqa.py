"""Our `paperqa` export, whose records hold `qas` where others hold `answers`."""

from typing import Any

from crawler.files.values import wrong_type


def with_answers(fields: dict[str, Any]) -> dict[str, Any]:
    """The pairs become answers, or a worker's annotation where they name one."""
    fields = dict(fields)
    pairs = fields.pop("qas")
    if not isinstance(pairs, list) or not all(isinstance(pair, dict) for pair in pairs):
        raise wrong_type("qas", "a list of objects", pairs)
    by_worker: dict[str, list[dict[str, Any]]] = {}
    for pair in pairs:
        span = {"start": pair.get("start"), "end": pair.get("end"), "text": pair.get("answer")}
        answer = {"question": pair.get("key") or pair.get("question"), "spans": [span]}
        by_worker.setdefault(str(pair.get("worker") or ""), []).append(answer)
    answers = by_worker.pop("", [])
    annotations = [{"worker": worker, "answers": own} for worker, own in by_worker.items()]
    return fields | {"answers": answers, "annotations": annotations}
