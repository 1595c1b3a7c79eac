"""What a worker is told about their own progress. Nothing here may hint at a gold paper."""

from typing import Any

from annotator.annotation.models import Assignment
from annotator.crowd.attempts import expected_labels
from annotator.crowd.dealing import check_queue
from annotator.crowd.models import Marking
from annotator.crowd.standing import papers_wanted
from annotator.papers.models import Check
from annotator.projects.access import Seat
from annotator.projects.models import Project
from modeling.checking import paper_score, question_scores


def practice_place(assignment: Assignment, seat: Seat) -> dict[str, Any] | None:
    """Which paper of the tutorial or the test it is, and of how many."""
    if not assignment.is_practice:
        return None
    kind = Check(assignment.used_as)
    held = Assignment.objects.filter(project=seat.project, worker=seat.person, used_as=kind)
    number = held.filter(submitted_at__isnull=False, pk__lt=assignment.pk).count() + 1
    reached = number + held.filter(pk__gt=assignment.pk).count()
    to_come = check_queue(seat.project, kind, seat.person).count()
    total = max(reached, min(papers_wanted(seat.project, kind), reached + to_come))
    return {"kind": kind.value, "number": number, "of": total}


def feedback_on(assignment: Assignment, project: Project) -> dict[str, Any] | None:
    """Only while the paper is in the tutorial, since it may have become gold."""
    paper = assignment.paper
    is_tutorial = assignment.used_as == paper.used_as == Check.TUTORIAL
    submitted = assignment.submitted() if is_tutorial else None
    if submitted is None:
        return None
    expected = expected_labels(paper, project)
    scores = question_scores(paper.abstract, submitted.labels, expected, project.questionnaire)
    marking = Marking.objects.filter(paper=paper).first()
    return {
        "score": paper_score(scores),
        "scores": scores,
        "expected": expected.to_json(paper.abstract),
        "note": marking.note if marking else "",
    }
