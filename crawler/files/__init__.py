"""Papers from the files that people upload."""

from collections.abc import Iterator
from dataclasses import replace
from typing import BinaryIO

from crawler.files import archive, doccano, json_formats, single_paper, table
from crawler.files.limits import MAX_REFUSALS_IN_A_ROW
from crawler.files.single_paper import PaperReader
from crawler.files.source import EmptyFile, Source
from crawler.records import PaperRecord, Refusal, UnreadableFile, UnreadablePaper

__all__ = ["read_papers"]

# Each has `recognises(source)` and `read(source)`. Any other file is tried as a table.
FORMATS = (json_formats,)
_BUILT_IN = PaperReader()


def read_papers(
    stream: BinaryIO, name: str, reader: PaperReader = _BUILT_IN
) -> Iterator[PaperRecord | Refusal]:
    """Yield each record of a file, or the reason why it cannot be used, in flat memory.

    The stream must be seekable and is left open. `UnreadableFile` may come after some records.
    """
    record = None
    refusals_in_a_row = 0
    is_zip = archive.recognises(stream)
    for record in _read_zip(stream, reader) if is_zip else _read_file(stream, name, reader):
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


def _read_file(stream: BinaryIO, name: str, reader: PaperReader) -> Iterator[PaperRecord | Refusal]:
    if single_paper.recognises(stream, name):
        yield reader.read(stream, name)
        return
    source = Source(stream, name)
    read = next((each.read for each in FORMATS if each.recognises(source)), table.read)
    for record in read(source):
        if isinstance(record, PaperRecord) and record.markup:
            doccano.credit(record.markup, name)
        yield record


def _read_zip(stream: BinaryIO, reader: PaperReader) -> Iterator[PaperRecord | Refusal]:
    try:
        for content, name in archive.files(stream):
            try:
                yield from (replace(each, file=name) for each in _read_file(content, name, reader))
            except UnreadablePaper as error:
                yield Refusal(0, str(error), file=name)
            except EmptyFile:
                continue  # That of an annotator who has confirmed nothing.
            except UnreadableFile as error:
                raise UnreadableFile(f"{name}: {error}") from error
    except archive.DAMAGE as error:
        raise UnreadableFile(
            "The file is a zip archive or an Excel workbook, and is cut short or damaged."
        ) from error
