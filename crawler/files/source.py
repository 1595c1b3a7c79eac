"""A file as a stream of text, whether or not it is gzipped."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from itertools import chain
from pathlib import PurePath
from typing import BinaryIO, cast

import webencodings

from crawler.files import limits
from crawler.records import UnreadableFile

SAVE_AS_UTF8 = 'Save the file as UTF-8 (in Excel: "CSV UTF-8").'
HEAD_CHARS = 1_000_000
# No valid text decodes to a lone surrogate, so one can stand for bytes that are not valid.
BAD_BYTES = "\udcff"
ZIP = b"PK\x03\x04"

_CHUNK_BYTES = 1 << 16
_GZIP = b"\x1f\x8b"
_OTHER_KINDS = {
    ZIP: "a zip archive that is packed again. Unpack it",
    b"\xd0\xcf\x11\xe0": "an Excel or Word document. Save it as CSV UTF-8",
    b"PAR1\x15": "a Parquet table. Save it as JSONL or CSV",
    b"BZh9": "packed with bzip2. Unpack it, or use gzip",
    b"\xfd7zXZ": "packed with xz. Unpack it, or use gzip",
    b"\x28\xb5\x2f\xfd": "packed with zstd. Unpack it, or use gzip",
    _GZIP: "gzipped twice. Unpack it",
}

# The built-in "surrogateescape" does the same, but raises on damaged UTF-16.
_MARK_BAD_BYTES = "paperlight.mark"
codecs.register_error(
    _MARK_BAD_BYTES, lambda error: (BAD_BYTES, cast(UnicodeDecodeError, error).end)
)


class EmptyFile(UnreadableFile):
    """In a zip, that is no fault."""


class Source:
    """Text to be read once, as `chunks` or `lines`. `head` shows its start without using it up.

    Bytes that are not valid come through as `BAD_BYTES`, so that only their record is refused.
    """

    def __init__(self, stream: BinaryIO, name: str) -> None:
        self.suffix = PurePath(name.lower().removesuffix(".gz")).suffix
        chunks = unpack(stream)
        first = next(chunks, b"")
        _refuse_other_kinds(first)
        rest, _ = webencodings.iter_decode(chain([first], chunks), "utf-8", errors=_MARK_BAD_BYTES)
        self.head = ""
        self._damage: UnreadableFile | None = None
        try:
            while len(self.head) < HEAD_CHARS and (chunk := next(rest, "")):
                self.head += chunk
        except UnreadableFile as error:
            if not self.head:
                raise
            self._damage = error  # The records before the damage still count.
        self._rest = rest
        if not self.head or (self.head.isspace() and len(self.head) < HEAD_CHARS):
            raise EmptyFile("The file is empty.")
        if self.head.count("\0", 0, 1000) > min(len(self.head), 1000) // 4:
            raise UnreadableFile(f"Line 1 is full of NUL bytes and is not text. {SAVE_AS_UTF8}")

    def chunks(self) -> Iterator[str]:
        yield self.head
        if self._damage:
            raise self._damage
        yield from self._rest

    def lines(self) -> Iterator[str]:
        """Each line with its ending: LF, CRLF or CR, but no other line break of Unicode."""
        count = 0
        last = ""  # Held back because the next chunk may go on with it, if only by an LF.
        for chunk in self.chunks():
            lines = io.StringIO(chunk, newline="").readlines()
            if last.endswith("\n") or (last.endswith("\r") and lines[0] != "\n"):
                lines.insert(0, last)
            else:
                lines[0] = last + lines[0]
            if len(lines[0]) > limits.MAX_RECORD_CHARS:
                raise too_large(count + 1)
            last = lines.pop()
            count += len(lines)
            yield from lines
        yield last


def too_large(line: int) -> UnreadableFile:
    return UnreadableFile(
        f"The record on line {line} has more than {limits.MAX_RECORD_CHARS:,} characters. "
        "Split it or remove it."
    )


def unpack(stream: BinaryIO) -> Iterator[bytes]:
    start = stream.tell()
    packed = stream.read(len(_GZIP)) == _GZIP
    stream.seek(start)
    read = gzip.GzipFile(fileobj=stream, mode="rb").read1 if packed else stream.read
    size = 0
    try:
        while chunk := read(_CHUNK_BYTES):
            size += len(chunk)
            refuse_excess(size, stream.tell() - start)
            yield chunk
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise UnreadableFile(
            "The gzip file is cut short or damaged. Download or pack it again."
        ) from error


def _refuse_other_kinds(start: bytes) -> None:
    for signature, kind in _OTHER_KINDS.items():
        if start.startswith(signature):
            raise UnreadableFile(f"The file is {kind}.")
    if start[257:263] in (b"ustar\0", b"ustar "):
        raise UnreadableFile("The file is a tar archive. Unpack it and import the files in it.")


def refuse_excess(unpacked: int, packed: int) -> None:
    if unpacked > limits.MAX_UNPACKED_BYTES:
        raise UnreadableFile(
            f"The file holds more than {limits.MAX_UNPACKED_BYTES:,} bytes. Split it."
        )
    if unpacked > max(limits.SMALL_UNPACKED_BYTES, packed * limits.MAX_PACKING_RATIO):
        raise UnreadableFile(
            f"The file unpacks to more than {limits.MAX_PACKING_RATIO} times its size, "
            "which no list of papers does. Check it, and import it unpacked."
        )
