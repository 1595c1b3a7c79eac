"""SQuAD 1.1 and 2.0: each paragraph is a paper, and each question is named by its wording."""

import re
from collections.abc import Iterator
from typing import Any

from crawler.files.fields import build_paper
from crawler.files.json_cursor import Cursor
from crawler.files.values import BadRecord, parse_json, parse_with_literal_numbers, wrong_type
from crawler.records import PaperRecord, Refusal

_OURS = ("venue", "year", "decision", "decision_raw")  # Our export adds them to a paragraph.
_OFFSET = re.compile(r"([0-9]{1,9})(?:\.0)?")  # Converters also write "11" and 11.0.


def is_article(value: object) -> bool:
    """A section of a paper has paragraphs too, but those are texts."""
    fields = _lower(value) if isinstance(value, dict) else {}
    paragraphs = fields.get("paragraphs")
    if not isinstance(paragraphs, list):
        return False
    return any(isinstance(each, dict) for each in paragraphs) if paragraphs else "title" in fields


def read_article(text: str, line: int, entries: Iterator[int]) -> Iterator[PaperRecord | Refusal]:
    cursor = Cursor([text], line)
    title = '""'
    paragraphs = []  # Gathered first, because the title may come after them.
    for name in cursor.members():
        if name.lower() == "paragraphs" and cursor.peek() == "[":
            paragraphs += [(cursor.line, cursor.take()[1]) for _ in cursor.items()]
        elif name.lower() == "title":
            title = cursor.take()[1]
        else:
            cursor.take()
    for (start, paragraph), entry in zip(paragraphs, entries, strict=False):
        try:
            yield build_paper(_paper_fields(paragraph, parse_json(title)), start, entry)
        except BadRecord as error:
            yield Refusal(start, str(error), entry)


def _paper_fields(text: str, title: object) -> dict[str, Any]:
    paragraph = _object("paragraphs", parse_json(text))
    if not isinstance(paragraph.get("context"), str):
        raise wrong_type("context", "text", paragraph.get("context"))
    fields = {"id": paragraph.get("id"), "title": title, "abstract": paragraph["context"]}
    fields |= {name: paragraph[name] for name in _OURS if name in paragraph}
    if isinstance(fields["id"], float):
        fields["id"] = _lower(parse_with_literal_numbers(text))["id"]
    if answers := [answer for qa in _objects(paragraph, "qas") if (answer := _answer(qa))]:
        fields["answers"] = answers
    return fields


def _answer(qa: dict[str, Any]) -> dict[str, Any] | None:
    question, impossible = qa.get("question"), qa.get("is_impossible")
    if not isinstance(question, str):
        raise wrong_type("question", "text", question)
    if impossible not in (True, False, None):
        raise wrong_type("is_impossible", "true or false", impossible)
    if impossible:
        return {"question": question, "status": "no_answer", "spans": []}
    # A dev set repeats a span for each worker who chose it.
    spans = dict.fromkeys(_span(answer) for answer in _objects(qa, "answers"))
    if not spans:
        return None  # A test set withholds its answers: they are unknown, not absent.
    return {
        "question": question,
        "status": "answered",
        "spans": [{"start": at, "end": at + len(text), "text": text} for at, text in spans],
    }


def _span(answer: dict[str, Any]) -> tuple[int, str]:
    start, text = answer.get("answer_start"), answer.get("text")
    if not (offset := _OFFSET.fullmatch(str(start))):
        raise wrong_type("answer_start", "a whole number from 0", start)
    if not isinstance(text, str):
        raise wrong_type("text", "text", text)
    return int(offset[1]), text


def _objects(parent: dict[str, Any], name: str) -> list[dict[str, Any]]:
    values = parent.get(name)
    if values is not None and not isinstance(values, list):
        raise wrong_type(name, "a list of objects", values)
    return [_object(name, value) for value in values or []]


def _object(list_name: str, value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise wrong_type(list_name, "a list of objects", [value])
    return _lower(value)


def _lower(value: dict[str, Any]) -> dict[str, Any]:
    return {name.lower(): item for name, item in value.items()}
