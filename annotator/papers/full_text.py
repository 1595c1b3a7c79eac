"""Reads a PDF or TEI file in the way that the operator has chosen."""

from django.conf import settings

from crawler import fulltext
from crawler.records import PaperRecord


def read_paper(data: bytes) -> PaperRecord:
    """Raises `UnreadablePaper` if the file is at fault, and `ReaderUnavailable` if GROBID is."""
    return fulltext.read_paper(data, settings.GROBID_URL)
