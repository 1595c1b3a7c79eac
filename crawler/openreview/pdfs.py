"""A submission's PDF: as the reviewers got it where that is public, and otherwise the latest."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from crawler.http import RateLimited, Unavailable
from crawler.openreview.api import Api, NotServed
from crawler.openreview.notes import Note, public_notes
from crawler.openreview.years import Edition

_REVIEW = re.compile(r".*/official[_/]review", re.IGNORECASE)


class TextVersion(StrEnum):
    SUBMITTED = "submitted"  # From before the first review.
    CAMERA_READY = "camera_ready"
    LATEST = "latest"  # It may have been revised, and may be camera-ready.


@dataclass(frozen=True)
class Pdf:
    version: TextVersion
    data: bytes = field(repr=False)


class _Source(NamedTuple):
    version: TextVersion
    path: str
    query: dict[str, str]


def fetch_pdf(api: Api, edition: Edition, note_id: str, max_bytes: int) -> Pdf:
    """Reads the note afresh, since it may have been revised in the days since it was listed."""
    found = api.get_list(edition, "/notes", "notes", id=note_id, details="directReplies")["notes"]
    note = next((each for each in public_notes(found) if each.id == note_id), None)
    refusal = NotServed("It has no public PDF.")
    if note is None or not note.text("pdf"):
        raise refusal
    try:
        for version, path, query in _sources(api, edition, note):
            try:
                return Pdf(version, api.get(edition, path, max_bytes=max_bytes, **query).body)
            except NotServed as error:
                refusal = error
    except RateLimited:
        raise
    except Unavailable as error:
        # The note has just come, so the fault is this file's, and it must not hold up the rest.
        refusal = NotServed(str(error))
    raise refusal


def _sources(api: Api, edition: Edition, note: Note) -> Iterator[_Source]:
    """The best first."""
    revisions = [each for each in note.invitations if each.endswith("Revision")]
    latest = {"id": note.id, "name": "pdf"}
    # Organisers can replace an accepted paper's PDF without leaving a revision.
    if edition.is_v2 and not revisions and note.text("venueid") != edition.venue_id:
        yield _Source(TextVersion.SUBMITTED, "/attachment", latest)
        return
    if submitted := _submitted_revision(api, edition, note):
        if edition.is_v2:
            query = {"id": submitted.id, "name": "pdf"}
            yield _Source(TextVersion.SUBMITTED, "/notes/edits/attachment", query)
        else:
            yield _Source(TextVersion.SUBMITTED, "/references/pdf", {"id": submitted.id})
    if note.text("original_pdf"):
        yield _Source(TextVersion.SUBMITTED, "/attachment", latest | {"name": "original_pdf"})
    is_final = any(each.endswith("Camera_Ready_Revision") for each in revisions)
    yield _Source(
        TextVersion.CAMERA_READY if is_final else TextVersion.LATEST, "/attachment", latest
    )


def _submitted_revision(api: Api, edition: Edition, note: Note) -> Note | None:
    """The last upload before the first review. The very first may be a placeholder."""
    path, name, query = (
        ("/notes/edits", "edits", {"note.id": note.id})
        if edition.is_v2
        else ("/references", "references", {"referent": note.id, "original": "true"})
    )
    try:
        revisions = public_notes(api.get_list(edition, path, name, **query)[name])
    except NotServed:
        return None
    deadline = _reviewed_at(note) or note.time("odate", "tcdate")
    early = [each for each in revisions if each.text("pdf") and 0 < each.time("tcdate") <= deadline]
    return max(early, key=lambda each: each.time("tcdate"), default=None)


def _reviewed_at(note: Note) -> int:
    reviews = [each for each in note.replies if any(map(_REVIEW.fullmatch, each.invitations))]
    return min((review.time("tcdate", "cdate") for review in reviews), default=0)
