"""An assignment as its worker gets it. Nothing here may come from another worker."""

from typing import Any

from annotator.annotation.models import Assignment
from annotator.annotation.submitting import is_editable
from annotator.crowd.progress import feedback_on, practice_place
from annotator.forecasts.answering import own_forecast
from annotator.forecasts.offering import offer_payload
from annotator.learning.fitting import fit_to_questionnaire
from annotator.papers.models import Paper
from annotator.projects.access import Seat
from modeling.contributions import Contribution
from modeling.text import split_sentences, tokenize


def text_payload(paper: Paper) -> dict[str, Any]:
    """The browser snaps to the server's words, so it cannot disagree with a model on an edge."""
    words = tokenize(paper.abstract)
    return {
        "paper": {"id": paper.key, "title": paper.title, "abstract": paper.abstract},
        "words": words,
        "sentences": [sentence.start for sentence in split_sentences(paper.abstract, words)],
    }


def suggestions_payload(seat: Seat, assignment: Assignment) -> dict[str, Any] | None:
    """The questions may have been edited since the assignment took its copy."""
    shown = assignment.suggestions
    return fit_to_questionnaire(shown, seat.project.questionnaire) if shown else None


def assignment_payload(seat: Seat, assignment: Assignment) -> dict[str, Any]:
    submitted = assignment.submitted()
    return {
        "id": assignment.pk,
        **text_payload(assignment.paper),
        "suggestions": suggestions_payload(seat, assignment),
        **offer_payload(assignment, seat.project),
        "blind": assignment.blind,
        "state": assignment.state,
        "revision": assignment.revision,
        "tab": assignment.tab,
        "draft": assignment.draft,
        "submitted": _own_answers(assignment, submitted) if submitted else None,
        "editable": is_editable(assignment, submitted),
        "practice": practice_place(assignment, seat),
        "feedback": feedback_on(assignment, seat.project),
    }


def _own_answers(assignment: Assignment, submitted: Contribution) -> dict[str, Any]:
    """A correction may be a copy of what others marked, so it is shown only if nobody else did."""
    data = submitted.to_json(assignment.paper.abstract)
    if submitted.forecast:
        data["forecast"] = own_forecast(submitted.forecast)
    corrected = [verdict for verdict in data.get("verdicts", ()) if "correction" in verdict]
    others = assignment.paper.annotations.exclude(assignment=assignment)
    if corrected and others.exists():
        for verdict in corrected:
            del verdict["correction"]
    return data
