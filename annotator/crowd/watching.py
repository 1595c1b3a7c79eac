"""Judges a worker as they go: the qualification test, gold papers and speed."""

from django.db.models import Q, QuerySet

from annotator.annotation.models import WORK, Annotation, Assignment, AssignmentState
from annotator.crowd.attempts import rescore, standing_attempts, taken_over
from annotator.crowd.dealing import work_of
from annotator.crowd.standing import Stage, qualification_score, standing_of
from annotator.papers.models import Check
from annotator.projects.models import Membership, Project
from modeling import checking

# A pause that always followed a gold paper would give that paper away.
JUDGED_EVERY = 3


def is_watched(project: Project) -> bool:
    return bool(project.gold_every or project.fastest_reading)


def is_rushed(assignment: Assignment, annotation: Annotation, project: Project) -> bool:
    """By the server's clock, from the lease to the first submission."""
    if not project.fastest_reading or assignment.is_practice:
        return False
    answered = {answer["question"] for answer in annotation.labels["answers"] if answer["spans"]}
    share = len(answered & taken_over(annotation)) / len(answered) if answered else 0
    fewest = checking.fewest_seconds(assignment.paper.abstract, project.fastest_reading, share)
    return (annotation.created_at - assignment.created_at).total_seconds() < fewest


def mark_test(member: Membership) -> None:
    """Passes or fails a worker who has answered all of the test that there is."""
    if member.qualified is not None or not member.project.qualification_papers:
        return
    score = qualification_score(member)
    if score is not None and standing_of(member).stage != Stage.QUALIFYING:
        undecided = Membership.objects.filter(pk=member.pk, qualified=None)
        undecided.update(qualified=round(100 * score, 6) >= member.project.pass_mark)
        member.refresh_from_db(fields=["qualified"])


def reason_to_pause(member: Membership) -> str:
    """Empty if there is none."""
    finished = Q(submitted_at__isnull=False) | Q(state=AssignmentState.SKIPPED)
    work = work_of(member).filter(finished, used_as__in=WORK, created_at__gte=member.checked_since)
    return _too_fast(work, member.project) or _under_the_bar(work, member.project)


def _too_fast(work: QuerySet[Assignment], project: Project) -> str:
    if not project.fastest_reading:
        return ""
    timed = work.filter(submitted_at__isnull=False).order_by("-pk")[: checking.RECENT_TIMED]
    rushed = list(timed.values_list("rushed", flat=True))
    if sum(rushed) < checking.RUSHED_TO_PAUSE:
        return ""
    return (
        f"You submitted {sum(rushed)} of your last {len(rushed)} papers"
        " faster than they can be read."
    )


def _under_the_bar(work: QuerySet[Assignment], project: Project) -> str:
    if not project.gold_every or work.count() % JUDGED_EVERY:
        return ""
    gold = work.filter(used_as=Check.GOLD, paper__used_as=Check.GOLD)
    attempts = standing_attempts(project, Check.GOLD).filter(assignment__in=gold)
    rescore(attempts, project)
    scores = list(attempts.values_list("score", flat=True))
    dodged = checking.count_dodged(len(scores), gold.filter(state=AssignmentState.SKIPPED).count())
    known = [score for score in scores if score is not None]
    score = checking.recent_gold_score(known, dodged, project.gold_minimum)
    if score is None or round(100 * score, 6) >= project.gold_bar:
        return ""
    return (
        "Some papers have known answers. On recent ones, your highlights overlapped those by"
        f" {int(100 * score)}%, and this project asks for {project.gold_bar}%."
        + (" You skipped so many that some of them count as wrong." if dodged else "")
    )
