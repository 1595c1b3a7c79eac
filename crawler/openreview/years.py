"""Where each year of ICLR keeps its submissions and decisions."""

import re
from dataclasses import dataclass

FIRST_YEAR = 2017
FIRST_YEAR_ON_V2 = 2024
# On API v1 these papers have invitations of their own, and on v2 venue ids of the same names.
REMOVED = {"Withdrawn_Submission": "withdrawn", "Desk_Rejected_Submission": "desk_reject"}
# The end of the decision's invitation, and the field that holds it.
_DECISIONS = {
    2017: (r"-/paper\d+/acceptance", "decision"),
    2018: (r"-/Acceptance_Decision", "decision"),
    2019: (r"-/Paper\d+/Meta_Review", "recommendation"),
}
_USUAL_DECISION = (r"(?:Paper|Submission)\d+/-/Decision", "decision")


@dataclass(frozen=True)
class Edition:
    year: int

    @property
    def is_v2(self) -> bool:
        return self.year >= FIRST_YEAR_ON_V2

    @property
    def venue_id(self) -> str:
        return f"ICLR.cc/{self.year}/{'conference' if self.year == 2017 else 'Conference'}"

    @property
    def listings(self) -> list[str]:
        """The invitations that together give every submission, the main one first."""
        if self.is_v2:
            names = ["Submission"]
        elif self.year == 2017:
            names = ["submission"]
        else:
            names = ["Blind_Submission", "Withdrawn_Submission"]
            names += ["Desk_Rejected_Submission"] if self.year >= 2020 else []
        return [f"{self.venue_id}/-/{name}" for name in names]

    @property
    def decision_field(self) -> str:
        return _DECISIONS.get(self.year, _USUAL_DECISION)[1]

    def is_decision(self, invitation: str) -> bool:
        """Other notes, such as an ethics review, may have a field of the same name."""
        end = _DECISIONS.get(self.year, _USUAL_DECISION)[0]
        return bool(re.fullmatch(f"{re.escape(self.venue_id)}/{end}", invitation))
