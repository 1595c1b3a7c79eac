"""An assignment as its worker gets it. Nothing here may come from another worker."""

from typing import Any

from annotator.annotation.models import Assignment
from annotator.annotation.submitting import is_editable
from annotator.learning.fitting import fit_to_questionnaire
from annotator.papers.models import Paper
from annotator.projects.access import Seat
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
        "blind": assignment.blind,
        "state": assignment.state,
        "revision": assignment.revision,
        "tab": assignment.tab,
        "draft": assignment.draft,
        "submitted": submitted.to_json(assignment.paper.abstract) if submitted else None,
        "editable": is_editable(assignment, submitted),
    }
