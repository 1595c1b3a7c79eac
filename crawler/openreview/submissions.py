"""A submission's note as a paper with its decision."""

import re
from dataclasses import dataclass

from crawler.decisions import Decision, parse_decision
from crawler.files.fields import build_paper
from crawler.files.values import BadRecord, show
from crawler.openreview.notes import Note, clean
from crawler.openreview.years import REMOVED, Edition
from crawler.records import PaperRecord, Refusal

# A note's own `venue`, such as "ICLR 2024 poster", is its decision. It goes in `decision_raw`.
VENUE = "ICLR"
_ID = re.compile(r"[\w-]{1,100}", re.ASCII)
_STATUS_ON_V2 = {"": "accept", "/Rejected_Submission": "reject"} | {
    f"/{name}": decision for name, decision in REMOVED.items()
}
# Every year on API v1 is decided, so a paper that is still only "submitted" was rejected.
_REJECTED_ON_V1 = re.compile(r"Submitted to ICLR \d+|ICLR \d+ Submitted")
_LONGEST_NOTICE = 150
_NOTICE = re.compile(r"\b(?:withdra?w(?:n|al|ing)?|withdrew|retracted)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Submission:
    """It has a decision even if its text is refused, as authors who withdraw often blank that."""

    id: str
    decision: Decision
    paper: PaperRecord | Refusal


def read_submission(note: Note, edition: Edition) -> Submission:
    decision = _decision(note, edition)
    try:
        paper: PaperRecord | Refusal = _paper(note, edition, decision)
    except BadRecord as error:
        paper = Refusal(0, str(error))
    return Submission(note.id, decision, paper)


def _paper(note: Note, edition: Edition, decision: Decision) -> PaperRecord:
    if not _ID.fullmatch(note.id):
        raise BadRecord(f"Its id is {show(note.id)}, which is not one of OpenReview’s.")
    abstract = note.text("abstract")
    if len(abstract) <= _LONGEST_NOTICE and _NOTICE.search(abstract):
        raise BadRecord(f"There is no abstract, only {show(abstract)}.")
    authors = note.value("authors")
    fields = {
        "id": note.id,
        "title": " ".join(note.text("title").split()),
        "abstract": abstract,
        "authors": _texts(authors) if isinstance(authors, list) else clean(authors),
        "venue": VENUE,
        "year": edition.year,
        "url": f"https://openreview.net/forum?id={note.id}",
    }
    extras = {"keywords": _texts(note.value("keywords")), "license": clean(note.raw.get("license"))}
    paper = build_paper(fields | {name: value for name, value in extras.items() if value}, 0)
    # A stand-in would keep a later crawl from filling in the names.
    paper.authors = [a for a in paper.authors if "@" not in a and not a.startswith("Anonymous")]
    paper.decision, paper.decision_raw = decision
    return paper


def _texts(values: object) -> list[str]:
    return list(filter(None, map(clean, values))) if isinstance(values, list) else []


def _decision(note: Note, edition: Edition) -> Decision:
    """What became of the paper outranks the committee's note, which a withdrawal leaves behind."""
    said, venue = _committee_said(note, edition), note.text("venue")
    ruled = parse_decision(said)
    if edition.is_v2:
        venue_id = note.text("venueid")
        status = _STATUS_ON_V2.get(venue_id.removeprefix(edition.venue_id)) if venue_id else None
        if status and not (said and ruled in (status, "") and status not in REMOVED.values()):
            return Decision(status, venue or venue_id)
        return Decision(status or ruled, said)
    listing = note.invitations[0].rpartition("/")[2]
    if listing in REMOVED:
        return Decision(REMOVED[listing], listing)
    # Never `venueid`: on API v1 rejected papers have the same one as accepted papers.
    shown = "reject" if _REJECTED_ON_V1.fullmatch(venue) else parse_decision(venue)
    return Decision(ruled or shown, said or (venue if shown else ""))


def _committee_said(note: Note, edition: Edition) -> str:
    decisions = [
        reply
        for reply in note.replies
        if any(map(edition.is_decision, reply.invitations)) and reply.text(edition.decision_field)
    ]
    latest = max(decisions, key=lambda reply: reply.time("tcdate", "cdate"), default=None)
    return latest.text(edition.decision_field) if latest else ""
