"""The many wordings of a programme committee's decision, as four classes."""

import re
from typing import NamedTuple

_ACCEPTED = r"(?:accept(?:ed)?|oral|spotlight|poster|talk|notable)"
# Anchored at the start, so that "Not accepted" and "Weak accept" (a review's score) match nothing.
_WORDINGS = {
    "desk_reject": re.compile(r"desk ?reject(?:ed|ion)?\b"),
    "withdrawn": re.compile(r"withdraw(?:n|al)?\b"),
    "reject": re.compile(
        rf"reject(?:ed|ion)?\b|(?:{_ACCEPTED} |invited? )?(?:(?:to|as|for|the) )*workshop\b"
    ),
    "accept": re.compile(rf"{_ACCEPTED}\b"),
}


class Decision(NamedTuple):
    name: str  # As `parse_decision` gives it.
    raw: str


def parse_decision(text: str) -> str:
    """Return accept, reject, withdrawn or desk_reject, or "" for a wording that is not known."""
    words = " ".join(re.findall("[a-z]+", text.lower())).removeprefix("iclr ")
    return next((name for name, wording in _WORDINGS.items() if wording.match(words)), "")
