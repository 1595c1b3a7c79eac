"""Steps through a JSON document of any size, and knows the line that each value starts on."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from crawler.files.limits import MAX_NESTING, MAX_RECORD_CHARS
from crawler.files.source import too_large
from crawler.files.values import show
from crawler.records import UnreadableFile

_LOOKAHEAD = 1_000_000
_SPACE = re.compile(r"[ \t\r\n]*")
_BEFORE_FIRST_OBJECT = re.compile(r"\[\s*(?=\{)")
# Lenient, because it only finds where a value ends: a NaN should cost one record, not the file.
_DECODER = json.JSONDecoder(strict=False, parse_int=str, parse_float=str)


class Cursor:
    def __init__(self, chunks: Iterable[str], line: int = 1) -> None:
        self.line = line
        self._chunks = iter(chunks)
        self._text = ""
        self._at = 0
        self._ended = False
        self._damage: UnreadableFile | None = None

    def peek(self) -> str:
        """Move to the next character that is not white space, and return it; "" at the end."""
        while True:
            self._fill(_LOOKAHEAD)
            space = _SPACE.match(self._text, self._at)
            assert space
            self._move(space.end())
            if self._at < len(self._text):
                return self._text[self._at]
            if self._damage:
                raise self._damage
            if self._ended:
                return ""

    def preview(self, offset: int = 0) -> Any:
        """The next value without moving past it, or None if it is too large or broken."""
        self.peek()
        try:
            return self._decode(offset)[0]
        except (json.JSONDecodeError, RecursionError):
            return None

    def preview_first_item(self) -> Any:
        """The same for the first item of the list that comes next, if that item is an object."""
        self.peek()
        opening = _BEFORE_FIRST_OBJECT.match(self._text, self._at)
        return self.preview(len(opening[0])) if opening else None

    def take(self) -> tuple[Any, str]:
        """Move past the next value. Return it, with numbers as text, and its source."""
        self.peek()
        try:
            value, end = self._decode()
        except json.JSONDecodeError as error:
            cut_off = error.msg.startswith("Unterminated") or error.pos > len(self._text) - 10
            if cut_off and not self._ended:
                raise too_large(self.line) from error
            self._move(error.pos)
            raise self._broken(error.msg.removesuffix(" starting at")) from error
        except RecursionError as error:
            raise self._broken(f"Nested more than {MAX_NESTING} deep") from error
        if end - self._at > MAX_RECORD_CHARS:
            raise too_large(self.line)
        source = self._text[self._at : end]
        self._move(end)
        return value, source

    def items(self) -> Iterator[None]:
        """Stop before each item of the list that comes next. The caller takes the item."""
        return self._steps("[", "]")

    def members(self) -> Iterator[str]:
        """Yield each name of the object that comes next. The caller takes its value."""
        for _ in self._steps("{", "}"):
            if self.peek() != '"':
                raise self._broken("Expecting a name in double quotes")
            name, _source = self.take()
            self._expect(":")
            yield name

    def _steps(self, opening: str, closing: str) -> Iterator[None]:
        self._expect(opening)
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self._expect(",")
        self._expect(closing)

    def _expect(self, mark: str) -> None:
        found = self.peek()
        if found != mark:
            raise self._broken(f"Expecting '{mark}'" if found else "The file ends too soon")
        self._at += 1
        self.peek()

    def _decode(self, offset: int = 0) -> tuple[Any, int]:
        try:
            return _DECODER.raw_decode(self._text, self._at + offset)
        except json.JSONDecodeError:
            self._fill(MAX_RECORD_CHARS)
            return _DECODER.raw_decode(self._text, self._at + offset)

    def _fill(self, wanted: int) -> None:
        size = len(self._text) - self._at
        if size >= wanted or self._ended:
            return
        parts = [self._text[self._at :]]
        try:
            while size < wanted + _LOOKAHEAD:
                parts.append(next(self._chunks))
                size += len(parts[-1])
        except StopIteration:
            self._ended = True
        except UnreadableFile as error:
            self._ended, self._damage = True, error  # The values before the damage still count.
        self._text, self._at = "".join(parts), 0

    def _move(self, to: int) -> None:
        self.line += self._text.count("\n", self._at, to)
        self._at = to

    def _broken(self, reason: str) -> UnreadableFile:
        # A minified file has one line, so only the text itself can show the place.
        near = self._text[self._at : self._at + 30]
        return self._damage or UnreadableFile(
            f"The JSON is not valid on line {self.line}, at {show(near) if near else 'the end'}: "
            f"{reason}. Nothing after this place was read."
        )
