"""CSV that a spreadsheet opens without running anything in it."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

# With apostrophes before it too, so that taking one off always gives the text back.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")


def csv_lines(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    """Numbers stay numbers, and None is an empty cell."""
    yield codecs.BOM_UTF8  # Without it, Excel reads the file in a local code page.
    for row in chain([header], rows):
        line = io.StringIO()
        csv.writer(line).writerow(map(_as_text, row))
        yield line.getvalue().encode()


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
