"""A file that is one paper: a PDF or TEI."""

from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import BinaryIO

from crawler import fulltext
from crawler.files.source import unpack
from crawler.fulltext.limits import MAX_BYTES
from crawler.records import NO_ABSTRACT, PaperRecord, UnreadablePaper

SUFFIXES = (".pdf", ".xml", ".tei")


def recognises(stream: BinaryIO, name: str) -> bool:
    start = stream.tell()
    head = next(unpack(stream), b"")
    stream.seek(start)
    return fulltext.is_paper(head) or name.lower().endswith(SUFFIXES)


def stem(name: str) -> str:
    """`papers/2401.00001v2.grobid.tei.xml` gives `2401.00001v2`."""
    path = PurePosixPath(name)
    while path.suffix.lower() in (*SUFFIXES, ".gz", ".grobid"):
        path = PurePosixPath(path.stem)
    return path.name


@dataclass(frozen=True)
class PaperReader:
    grobid_url: str = ""
    needs_abstract: bool = True  # One that joins a stored paper does not.

    def read(self, stream: BinaryIO, name: str) -> PaperRecord:
        data = bytearray()
        for chunk in unpack(stream):
            data += chunk
            if len(data) > MAX_BYTES:
                break  # That is enough for it to be refused.
        record = fulltext.read_paper(bytes(data), self.grobid_url)
        if self.needs_abstract and not record.abstract:
            raise UnreadablePaper(NO_ABSTRACT)
        record.file = name
        return record
