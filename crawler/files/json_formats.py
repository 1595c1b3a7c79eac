"""JSONL and JSON, told apart by what they hold, because each gets saved under the other's name."""

import re
from collections.abc import Iterator
from itertools import count, islice
from typing import Any

from crawler.files import doccano, label_studio, squad
from crawler.files.fields import build_paper, respell
from crawler.files.json_cursor import Cursor
from crawler.files.source import HEAD_CHARS, Source, too_large
from crawler.files.values import BadRecord, parse_json, parse_with_literal_numbers, show
from crawler.records import PaperRecord, Refusal

_START = re.compile(r'\s*(?:\[\s*)?(?:\{\s*["}]|\]\s*$)')
_LINE = re.compile(r"\S[^\r\n]*")
_LIST_OF_OBJECTS = re.compile(r"\[\s*\{")
_MAY_HOLD_PAPERS = re.compile(r"^\[|[\[,]\s*\{|\[\s*\]")
# A list under another name counts only if it opens with a paper.
_LIST_NAMES = ("data", "papers", "records", "items", "results")
# Each has `recognises(fields)` and `read(fields, line, entry)`.
_TOOLS = (label_studio, doccano)


def recognises(source: Source) -> bool:
    return source.suffix in (".json", ".jsonl", ".ndjson") or bool(_START.match(source.head))


def read(source: Source) -> Iterator[PaperRecord | Refusal]:
    if _has_a_record_per_line(source.head):
        return _read_lines(source)
    return _read_document(Cursor(source.chunks()))


def _has_a_record_per_line(head: str) -> bool:
    lines = [match[0].rstrip() for match in islice(_LINE.finditer(head), 20)]
    if not lines or lines[0].endswith("[") or _LIST_OF_OBJECTS.match(lines[0]):
        return False
    if len(lines) == 1:
        return len(head) < HEAD_CHARS and not _MAY_HOLD_PAPERS.search(lines[0])
    # A vote, because any one line of JSONL may be broken in any way.
    whole = sum(line[0] + line[-1] == "{}" and line.count("[") >= line.count("]") for line in lines)
    continued = sum(line[0] in ",]" or line[-1] in ",[{" for line in lines)
    return whole >= max(continued, 1)


def _read_lines(source: Source) -> Iterator[PaperRecord | Refusal]:
    for line, text in enumerate(source.lines(), 1):
        if not text.isspace():
            # Files that were joined end to end have a byte-order mark at each seam.
            yield _read_record(text.removeprefix("\ufeff"), line)


def _read_record(text: str, line: int, entry: int = 0) -> PaperRecord | Refusal:
    try:
        fields = parse_json(text)
        if not isinstance(fields, dict):
            raise BadRecord(f"A paper must be a JSON object, not {show(fields)}.")
        if float in map(type, fields.values()):
            fields = _with_literal_ids(fields, text)
        read = next((tool.read for tool in _TOOLS if tool.recognises(fields)), build_paper)
        return read(fields, line, entry)
    except BadRecord as error:
        return Refusal(line, str(error), entry)


def _with_literal_ids(fields: dict[str, Any], text: str) -> dict[str, Any]:
    """As a float, the unquoted id 2401.10000 would lose its zeros."""
    fields = respell(fields)
    for name in ("id", "arxiv_id"):
        if isinstance(fields.get(name), float):
            fields[name] = respell(parse_with_literal_numbers(text))[name]
    return fields


def _read_document(cursor: Cursor) -> Iterator[PaperRecord | Refusal]:
    entries = count(1)
    while mark := cursor.peek():  # More than one value is what `cat` and `jq` write.
        if mark == "[":
            yield from _read_list(cursor, entries)
        elif mark == "{" and not _is_item(cursor.preview()):
            yield from _read_wrapper(cursor, entries)
        else:
            yield from _read_item(cursor, entries)


def _read_wrapper(cursor: Cursor, entries: Iterator[int]) -> Iterator[PaperRecord | Refusal]:
    line = cursor.line
    has_list = is_one_paper = False
    names: list[str] = []
    for name in cursor.members():
        if cursor.peek() == "[" and (
            name.lower() in _LIST_NAMES or _is_item(cursor.preview_first_item())
        ):
            has_list = True
            yield from _read_list(cursor, entries)
        else:
            cursor.take()
            is_one_paper = is_one_paper or _is_paper({name: None})
            if len(names) < 10:
                names.append(name)
    if is_one_paper:  # It was too large to be previewed.
        raise too_large(line)
    if not has_list:
        reason = f'There is no "abstract" field and no list of papers, only {show(names)}.'
        yield Refusal(line, reason)


def _read_list(cursor: Cursor, entries: Iterator[int]) -> Iterator[PaperRecord | Refusal]:
    for _ in cursor.items():
        yield from _read_item(cursor, entries)


def _read_item(cursor: Cursor, entries: Iterator[int]) -> Iterator[PaperRecord | Refusal]:
    line = cursor.line
    value, text = cursor.take()
    if squad.is_article(value) and not _is_paper(value):
        yield from squad.read_article(text, line, entries)
    else:
        entry = next(entries)
        # A record that is spread over lines is found by its line alone.
        yield _read_record(text, line, 0 if cursor.line > line else entry)


def _is_item(value: object) -> bool:
    is_from_tool = isinstance(value, dict) and any(tool.recognises(value) for tool in _TOOLS)
    return is_from_tool or _is_paper(value) or squad.is_article(value)


def _is_paper(value: object) -> bool:
    return isinstance(value, dict) and "abstract" in respell(value)
