"""A year's submissions, a page at a time."""

from dataclasses import dataclass

from crawler.http import ServiceError
from crawler.openreview.api import Api
from crawler.openreview.notes import clean, public_notes
from crawler.openreview.submissions import Submission, read_submission
from crawler.openreview.years import Edition

# OpenReview allows 1,000, but each note comes with its reviews.
PAGE_SIZE = 200


@dataclass(frozen=True)
class Page:
    submissions: list[Submission]
    notes: int  # With those that are not public. Only a page with none ends a listing.
    last: str  # The next page comes after this id.
    total: int  # In the whole listing, if this is its first page.


def read_page(api: Api, edition: Edition, invitation: str, after: str = "") -> Page:
    """Pages by id, because an offset would skip a paper whenever an earlier one is withdrawn."""
    query = {"invitation": invitation, "details": "directReplies", "sort": "id", "limit": PAGE_SIZE}
    if after:
        query["after"] = after
    elif edition.is_v2:
        query["count"] = "true"
    data = api.get_list(edition, "/notes", "notes", **query)
    notes, total = data["notes"], data.get("count")
    ids = [clean(note.get("id")) for note in notes if isinstance(note, dict)]
    last = next(filter(None, reversed(ids)), "")
    if notes and (not last or (after and after in ids)):
        raise ServiceError(f"OpenReview’s pages of {invitation} do not go on from each other.")
    submissions = [read_submission(note, edition) for note in public_notes(notes)]
    return Page(submissions, len(notes), last, total if type(total) is int and not after else 0)
