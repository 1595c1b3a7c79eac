"""Why there is no paper for someone. Other apps add their reasons and wording here."""

from dataclasses import dataclass
from pkgutil import resolve_name

from annotator.projects.access import Seat

# Each takes a Seat, and gives a Stop if it may not have a new paper.
GATES: tuple[str, ...] = ("annotator.studies.finishing:quota_gate",)
# Each takes a Seat and a Stop, and gives the Stop as that person should see it.
REWORDINGS: tuple[str, ...] = ("annotator.studies.finishing:with_code",)


@dataclass(frozen=True)
class Stop:
    code: str
    heading: str
    message: str
    link: str = ""  # Where to go from here.
    link_text: str = ""


NO_PAPERS = Stop(
    "no_papers",
    "No papers are left for you",
    "Each paper has its annotations, is with another worker, or has been with you already.",
)


def closed_gate(seat: Seat) -> Stop | None:
    return next(filter(None, (resolve_name(gate)(seat) for gate in GATES)), None)


def reworded(seat: Seat, stop: Stop) -> Stop:
    for rewording in REWORDINGS:
        stop = resolve_name(rewording)(seat, stop)
    return stop
