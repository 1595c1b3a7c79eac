import json
from collections.abc import Iterable, Iterator
from typing import Any

import orjson

from annotator.datasets.formats.losses import Losses
from annotator.datasets.selection import Include
from modeling.questionnaire import Questionnaire


def write(
    records: Iterable[dict[str, Any]],
    questionnaire: Questionnaire,
    include: Include,
    losses: Losses,
) -> Iterator[bytes]:
    return map(json_line, records)


def json_line(record: dict[str, Any]) -> bytes:
    """Escapes the three characters that JSON allows raw but `str.splitlines` breaks at."""
    try:
        line = orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)
    except orjson.JSONEncodeError:  # PostgreSQL gives 1e22 back as an integer of over 64 bits.
        line = f"{json.dumps(record)}\n".encode()
    if not line.isascii():
        for separator in "\x85\u2028\u2029":
            line = line.replace(separator.encode(), b"\\u%04x" % ord(separator))
    return line
