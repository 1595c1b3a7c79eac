"""One paper's PDF or TEI file as a record, with its sections and counts in `details`."""

import re

import webencodings

from crawler.files.limits import MAX_ABSTRACT_CHARS
from crawler.fulltext import built_in, grobid, limits, tei
from crawler.records import PaperRecord, ReaderUnavailable, UnreadablePaper

__all__ = ["ReaderUnavailable", "UnreadablePaper", "is_paper", "read_paper"]

_TEI = re.compile(r"\s*(?:<[?!].*?>\s*)?<(?:\w+:)?(?:TEI|teiCorpus)\b", re.DOTALL)


def is_paper(start: bytes) -> bool:
    """Whether a file that starts so is a PDF or TEI."""
    return start.startswith(b"%PDF-") or _is_tei(start)


def read_paper(data: bytes, grobid_url: str = "") -> PaperRecord:
    """Its title or abstract is empty if none was found. `grobid_url` must be the operator's."""
    if len(data) > limits.MAX_BYTES:
        raise UnreadablePaper(
            f"The file is larger than {limits.MAX_BYTES >> 20} MB. Save it with smaller images."
        )
    if _is_tei(data):
        outline = tei.read_outline(data)
    elif b"%PDF-" not in data[:1024]:  # Readers allow that much before it.
        raise UnreadablePaper(
            "The file is neither a PDF nor TEI. If it was downloaded, it may be an error page."
            if data
            else "The file is empty."
        )
    elif grobid_url:
        outline = tei.read_outline(grobid.convert(data, grobid_url))
    else:
        outline = built_in.read_outline(data)
    if not (outline.abstract or any(section.paragraphs for section in outline.main)):
        raise UnreadablePaper("Neither an abstract nor any running text was found in the file.")
    if len(outline.abstract) > MAX_ABSTRACT_CHARS:
        outline = outline._replace(abstract="")  # Whatever that is, it is no abstract.
    return outline.record()


def _is_tei(data: bytes) -> bool:
    return bool(_TEI.match(webencodings.decode(data[:4096], "utf-8")[0]))
