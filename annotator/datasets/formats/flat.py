"""Shared by the formats that hold one flat list of answers for each paper."""

from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from annotator.datasets.selection import Include


def flat_answers(record: dict[str, Any], include: Include) -> list[dict[str, Any]]:
    """For `raw`, every worker's answers, each with its `worker`; otherwise the best ones."""
    if include == Include.RAW:
        return [
            answer | {"worker": annotation.get("worker")}
            for annotation in (*record.get("annotations", ()), *record.get("imported_answers", ()))
            for answer in annotation["answers"]
        ]
    return list(record.get("answers", ()))


def json_array(items: Iterable[dict[str, Any]]) -> Iterator[bytes]:
    """One item a line, so that no more than one is ever in memory."""
    yield b"["
    for position, item in enumerate(items):
        yield (b",\n" if position else b"\n") + orjson.dumps(item)
    yield b"\n]"
