"""CSV and TSV, as spreadsheets and reference managers save them."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from crawler.files.columns import find_columns, row_to_fields
from crawler.files.fields import build_paper, plain_name
from crawler.files.limits import MAX_LINES_ABOVE_HEADER, MAX_RECORD_CHARS
from crawler.files.source import BAD_BYTES, SAVE_AS_UTF8, Source
from crawler.files.values import BadRecord, show
from crawler.records import PaperRecord, Refusal, UnreadableFile

_QUOTING = "Put such a cell in double quotes, and double each quote inside it."


@dataclass(frozen=True, slots=True)
class Header:
    line: int
    delimiter: str
    names: list[str]
    columns: dict[str, int]


def read(source: Source) -> Iterator[PaperRecord | Refusal]:
    # The csv module has one limit for the whole process, and a list of references can exceed it.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARS))
    header = _find_header(source)
    for line, row in _rows(islice(source.lines(), header.line, None), header):
        try:
            if row is None:
                raise BadRecord(f"Text follows the closing quote of a cell. {_QUOTING}")
            cells = _without_blank_end(row)
            if cells and cells != header.names:  # Tables that were joined repeat the header.
                _check_width(cells, header)
                yield build_paper(row_to_fields(row, header.columns), line)
        except BadRecord as error:
            yield Refusal(line, str(error))


def _find_header(source: Source) -> Header:
    lines = list(islice(io.StringIO(source.head, newline=""), MAX_LINES_ABOVE_HEADER + 1))
    delimiters = "\t,;|" if source.suffix in (".tsv", ".tab") else ",;\t|"
    if declared := re.match(r'"?sep=([,;\t|])', lines[0], re.IGNORECASE):
        delimiters = declared[1]
    candidates = [
        Header(line, delimiter, names, find_columns(names))
        for line, text in enumerate(lines, 1)
        for delimiter in delimiters
        if (names := _header_names(text, delimiter))
    ]
    headers = [each for each in candidates if "abstract" in each.columns]
    if not headers:
        widest = max((each.names for each in candidates[:20]), key=len, default=[])
        raise UnreadableFile(
            f'No column is named "abstract"; found {show(widest)}. '
            + (SAVE_AS_UTF8 if BAD_BYTES in lines[0] else "Name it so, in a CSV or TSV file.")
        )
    # A title above the table may be the word "Abstracts", but the header names more fields.
    header = max(headers, key=lambda each: len(each.columns))
    _refuse_repeated_columns(header)
    return header


def _header_names(text: str, delimiter: str) -> list[str]:
    return _without_blank_end(next(csv.reader([text], delimiter=delimiter, skipinitialspace=True)))


def _refuse_repeated_columns(header: Header) -> None:
    names = [plain_name(name) for name in header.names]
    for position in header.columns.values():
        if names.count(names[position]) > 1:
            raise UnreadableFile(
                f"The header on line {header.line} has two columns named "
                f"{show(header.names[position])}. Rename or remove one."
            )


def _rows(lines: Iterator[str], header: Header) -> Iterator[tuple[int, list[str] | None]]:
    """Each row with the line that it starts on. A line whose quotes are wrong gives None."""
    start = header.line + 1
    used: list[str] = []  # The lines of the row being read.
    size = 0

    def feed() -> Iterator[str]:
        nonlocal size
        for text in lines:
            used.append(text)
            if (size := size + len(text)) > MAX_RECORD_CHARS:
                raise _unclosed_quote(start)
            yield text

    has_offsets = "answers" in header.columns or "annotations" in header.columns
    reader = csv.reader(
        feed(), delimiter=header.delimiter, strict=True, skipinitialspace=not has_offsets
    )
    while True:
        row: list[str] | None
        try:
            row = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if len(used) > 1 or "end of data" in str(error):
                raise _unclosed_quote(start) from error
            # Most programs write TSV with no quoting at all, so there a quote is plain text.
            row = used[0].rstrip("\r\n").split("\t") if header.delimiter == "\t" else None
        if len(used) > 1 and _are_rows(used, header):
            raise _unclosed_quote(start)
        yield start, row
        start, size = start + len(used), 0
        used.clear()


def _are_rows(lines: list[str], header: Header) -> bool:
    """Whether a stray quote further down closed a cell that was left open.

    Then each line has a row's delimiters, which, unlike a comma of prose, no space follows.
    """
    delimiter = re.compile(re.escape(header.delimiter) + "(?! )")
    expected = len(header.names) - 1
    return expected * (len(lines) - 1) > 1 and all(
        len(delimiter.findall(text)) == expected for text in lines
    )


def _unclosed_quote(line: int) -> UnreadableFile:
    return UnreadableFile(
        f"A quote in the row on line {line} is not closed, so the rows after it were not read. "
        "Close it, and double each quote inside a cell."
    )


def _without_blank_end(row: list[str]) -> list[str]:
    cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _check_width(cells: list[str], header: Header) -> None:
    # Scopus has written one cell too many, to the right of all those that we read.
    from_scopus = header.names[-1] == "EID" and cells[-1].startswith("2-s2.0-")
    if len(cells) > len(header.names) and not from_scopus:
        raise BadRecord(
            f"The row has {len(cells)} cells and the header {len(header.names)}, "
            f"so a cell may have {header.delimiter!r} in it. {_QUOTING}"
        )
