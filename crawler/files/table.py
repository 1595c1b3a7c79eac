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
_LONGEST_NAME = 40  # A longer cell is prose, which may also list "title, abstract, year".
# Read as a list of papers, a table with these columns would lose its answers without a word.
_TABLES_OF_SPANS = {
    ("question", "start", "end"): "a table of answers, as Paperlight exports for spreadsheets."
    " Import the JSONL export instead, which has everything",
    ("annotator", "annotationid"): "Label Studio's CSV export. Import its JSON export instead",
}


@dataclass(frozen=True, slots=True)
class Header:
    line: int
    delimiter: str
    names: list[str]
    columns: dict[str, int]
    cell_count: int  # With the blank ones at the end, which `names` leaves out.


def read(source: Source) -> Iterator[PaperRecord | Refusal]:
    # The csv module has one limit for the whole process, and a list of references can exceed it.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_CHARS))
    header = _find_header(source)
    _refuse_repeated_columns(header)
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
    # The tab is first and wins a tie, so that in a table of one column a comma is text.
    delimiters = "\t,;|"
    if declared := re.match(r'"?sep=([,;\t|])', lines[0], re.IGNORECASE):
        delimiters = declared[1]
    rows = [
        # A line's own delimiter is the one that makes sense of it, or else splits it most.
        max((_as_header(line, text, each) for each in delimiters), key=_fit)
        for line, text in enumerate(lines, 1)
    ]
    _refuse_tables_of_spans(rows)
    if header := _choose_header(rows):
        return header
    names = max(rows[:5], key=lambda row: len(row.columns)).names
    remedy = SAVE_AS_UTF8 if BAD_BYTES in lines[0] else "Give that name to the column of abstracts."
    raise UnreadableFile(
        f'The file is not JSON, and as a table it has no "abstract" column, only {show(names)}. '
        + remedy
    )


def _refuse_tables_of_spans(rows: list[Header]) -> None:
    for row in rows:
        for columns, kind in _TABLES_OF_SPANS.items():
            if set(columns) <= set(map(plain_name, row.names)):
                raise UnreadableFile(f"The file is {kind}.")


def _choose_header(rows: list[Header]) -> Header | None:
    lone = None  # "Abstracts" alone on a line is a title if a wider header follows.
    within_table = False
    for row in rows:
        # Within a table, one cell that says "abstract" is a value and not a name.
        if "abstract" in row.columns and (len(row.columns) > 1 or not within_table):
            if len(row.names) == 1:
                lone = lone or row
            elif not lone or max(map(len, row.names)) <= _LONGEST_NAME:
                return row
        within_table = within_table or len(row.names) > 1
    return lone


def _as_header(line: int, text: str, delimiter: str) -> Header:
    cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
    names = _without_blank_end(cells)
    return Header(line, delimiter, names, find_columns(names), len(cells))


def _fit(header: Header) -> tuple[int, int]:
    return len(header.columns), header.cell_count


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

    Then each line opens with a key and has a row's delimiters, which, unlike a comma of prose,
    no space follows. The count alone is not enough: TeX has commas like that.
    """
    delimiter = re.escape(header.delimiter) + "(?! )"
    expected = len(header.names) - 1
    return expected * (len(lines) - 1) > 1 and all(
        re.match(r"[\w./:-]*" + delimiter, text) and len(re.findall(delimiter, text)) == expected
        for text in lines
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
