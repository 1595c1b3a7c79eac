"""Has a GROBID server turn a PDF into TEI. Users see these messages, so none holds its address."""

import time
from http import HTTPStatus

import httpx

from crawler.fulltext.limits import MAX_TEI_BYTES
from crawler.records import SCANNED, ReaderUnavailable, UnreadablePaper

TIMEOUT = httpx.Timeout(120, connect=10)
BUSY_WAITS = (5, 5, 10, 10, 10)  # Seconds. GROBID's manual advises 5 to 10.

_DAMAGED = "GROBID cannot open the PDF. It may be encrypted, cut short or damaged."
_TOO_LONG = "The PDF is too long for GROBID. Save the paper's own pages as a file."
_NOT_PARSED = "GROBID failed on this PDF. Print the paper to a new PDF, and try that."
_CAUSES = {
    "NO_BLOCKS": SCANNED,
    "BAD_INPUT_DATA": _DAMAGED,
    "PDFALTO_CONVERSION_FAILURE": _DAMAGED,
    "TOO_MANY_BLOCKS": _TOO_LONG,
    "TOO_MANY_TOKENS": _TOO_LONG,
    "TIMEOUT": _TOO_LONG,
    "PARSING_ERROR": _NOT_PARSED,
    "TAGGING_ERROR": _NOT_PARSED,
    "GENERAL": _NOT_PARSED,
}


def convert(pdf: bytes, url: str) -> bytes:
    status, body = _post(pdf, url)
    for seconds in BUSY_WAITS:
        if status == HTTPStatus.SERVICE_UNAVAILABLE:
            time.sleep(seconds)
            status, body = _post(pdf, url)
    if status == HTTPStatus.OK and b"<TEI" in body[:4096]:
        return body
    if status == HTTPStatus.NO_CONTENT:
        raise UnreadablePaper(SCANNED)
    if status == HTTPStatus.SERVICE_UNAVAILABLE:
        raise ReaderUnavailable("The GROBID server is busy. Try again later.")
    if status == HTTPStatus.INTERNAL_SERVER_ERROR:
        for cause, message in _CAUSES.items():
            if cause.encode() in body:
                raise UnreadablePaper(message)
    raise ReaderUnavailable(
        f"The GROBID server answered {status}, with no TEI. Check PAPERLIGHT_GROBID_URL."
    )


def _post(pdf: bytes, url: str) -> tuple[int, bytes]:
    try:
        with httpx.stream(
            "POST",
            f"{url.rstrip('/')}/api/processFulltextDocument",
            files={"input": ("paper.pdf", pdf, "application/pdf")},
            # By default GROBID sends the title to CrossRef, and a draft must stay private.
            data={"consolidateHeader": "0", "includeRawCitations": "1"},
            timeout=TIMEOUT,
        ) as reply:
            body = bytearray()
            for chunk in reply.iter_bytes():
                body += chunk
                if len(body) > MAX_TEI_BYTES:
                    raise UnreadablePaper(_TOO_LONG)
            return reply.status_code, bytes(body)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise ReaderUnavailable(
            f"The GROBID server did not answer ({type(error).__name__}). Check that it is running."
        ) from error
