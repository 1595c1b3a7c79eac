"""Papers from the files that people upload."""

from collections.abc import Iterator
from typing import BinaryIO

from crawler.files import json_formats, table
from crawler.files.limits import MAX_REFUSALS_IN_A_ROW
from crawler.files.source import Source
from crawler.records import PaperRecord, Refusal, UnreadableFile

__all__ = ["read_papers"]

# Each has `recognises(source)` and `read(source)`. Any other file is tried as a table.
FORMATS = (json_formats,)


def read_papers(stream: BinaryIO, name: str) -> Iterator[PaperRecord | Refusal]:
    """Yield each record of a file, or the reason why it cannot be used, in flat memory.

    The stream must be seekable and is left open. `UnreadableFile` may come after some records.
    """
    source = Source(stream, name)
    read = next((each.read for each in FORMATS if each.recognises(source)), table.read)
    record = None
    refusals_in_a_row = 0
    for record in read(source):
        yield record
        if isinstance(record, PaperRecord):
            refusals_in_a_row = 0
        elif (refusals_in_a_row := refusals_in_a_row + 1) == MAX_REFUSALS_IN_A_ROW:
            raise UnreadableFile(
                f"Reading stopped at {record.place}, after {MAX_REFUSALS_IN_A_ROW:,} records "
                f"in a row were refused. The last reason: {record.reason}"
            )
    if record is None:
        raise UnreadableFile("The file holds no papers.")
