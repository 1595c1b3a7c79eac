"""JSON values that any database can store, and the faults that cost one record."""

import json
import reprlib
from typing import Any

import orjson

from crawler.files.limits import MAX_NESTING
from crawler.files.source import BAD_BYTES, SAVE_AS_UTF8

_TOO_DEEP = f"Lists and objects are nested more than {MAX_NESTING} deep."
_BRIEF = reprlib.Repr()
_BRIEF.maxstring, _BRIEF.maxlevel = 60, 2


class BadRecord(ValueError):
    """Becomes the reason of a Refusal."""


def show(value: object) -> str:
    """A value for a message: short, and with whatever cannot be printed or stored escaped."""
    return _BRIEF.repr(value)


def wrong_type(field: str, expected: str, value: object) -> BadRecord:
    return BadRecord(f'"{field}" must be {expected}, not {show(value)}.')


def check_text(text: str, field: str) -> None:
    if BAD_BYTES in text:
        raise BadRecord(f"{field} has bytes that are not valid text. {SAVE_AS_UTF8}")
    if "\0" in text:
        raise BadRecord(f"{field} has a NUL character, which cannot be stored. Remove it.")


def parse_json(text: str) -> Any:
    """Parse one value that has no NUL, lone surrogate, NaN or deep nesting anywhere in it."""
    try:
        value = orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise _explain(text, error) from error
    # The two searches of the text spare nearly every record the walk.
    has_nul = "\\u0000" in text
    if has_nul and isinstance(value, dict) and "sections" in value:
        value["sections"] = _without_nul(value["sections"])
    if has_nul or text.count("{") + text.count("[") > MAX_NESTING:
        _check_storable(value, "The record", 1)
    return value


def parse_with_literal_numbers(text: str) -> Any:
    """Parse JSON that is known to be valid, and keep each number as it is written."""
    return json.loads(text, parse_float=str, parse_int=str)


def _explain(text: str, error: orjson.JSONDecodeError) -> BadRecord:
    check_text(text, "The record")
    if text[error.pos :].lstrip("-").startswith(("NaN", "Infinity")):
        return BadRecord("The record has NaN or Infinity, which is not JSON. Write null instead.")
    if "surrogate" in error.msg:
        return BadRecord("The record has half a character (a lone surrogate such as \\ud83d).")
    if "depth" in error.msg:
        return BadRecord(_TOO_DEEP)
    return BadRecord(f"Not valid JSON: {error.msg} at character {error.pos + 1} of the record.")


def _without_nul(full_text: Any, depth: int = 0) -> Any:
    """PDF parsers write NUL for a glyph they cannot name, and no offset refers to full text."""
    if isinstance(full_text, str):
        return full_text.replace("\0", "\N{REPLACEMENT CHARACTER}")
    if isinstance(full_text, list) and depth < MAX_NESTING:
        return [_without_nul(item, depth + 1) for item in full_text]
    if isinstance(full_text, dict) and depth < MAX_NESTING:
        return {key: _without_nul(item, depth + 1) for key, item in full_text.items()}
    return full_text


def _check_storable(value: Any, field: str, depth: int) -> None:
    if isinstance(value, str):
        check_text(value, field)
    elif isinstance(value, dict | list):
        if depth > MAX_NESTING:
            raise BadRecord(_TOO_DEEP)
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            name = f"The field {show(key)}" if depth == 1 else field
            _check_storable(key, name, depth)
            _check_storable(item, name, depth + 1)
