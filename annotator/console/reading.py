"""Reads the files that a model is asked about."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from django.conf import settings

from crawler.files import read_papers
from crawler.files.single_paper import PaperReader, stem
from crawler.records import PaperRecord, Refusal, UnreadableFile
from modeling.errors import InvalidInput


def usable_records(
    stream: BinaryIO, file: Path, warn: Callable[[str], None]
) -> Iterator[PaperRecord]:
    """A PDF or TEI file has no id of its own, and takes the file's name."""
    found = False
    try:
        for record in read_papers(stream, file.name, PaperReader(settings.GROBID_URL)):
            if isinstance(record, Refusal):
                warn(f"{record.place}: refused. {record.reason}")
            else:
                found = True
                yield record if record.line else replace(record, id=stem(record.file))
    except UnreadableFile as error:
        raise InvalidInput(f"{file}: {error}") from error
    if not found:
        raise InvalidInput(f"{file} holds no paper with an abstract.")
