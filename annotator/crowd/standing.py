"""How far a worker has come, and whether they may work."""

from collections import Counter, defaultdict
from statistics import fmean
from typing import NamedTuple

from django.db import models
from django.db.models import Count, QuerySet

from annotator.annotation.models import Assignment
from annotator.annotation.stops import Stop
from annotator.crowd.attempts import rescore, standing_attempts
from annotator.crowd.dealing import check_queue, work_of
from annotator.papers.models import Check
from annotator.projects.models import Membership, Project, Role


class Stage(models.TextChoices):
    TUTORIAL = "tutorial", "In the tutorial"
    QUALIFYING = "qualifying", "Taking the test"
    FAILED = "failed", "Failed the test"
    PAUSED = "paused", "Paused"
    WORKING = "working", "Working"


class Standing(NamedTuple):
    stage: Stage
    reason: str = ""  # Why they may not work, in words for the worker.

    @property
    def stop(self) -> Stop | None:
        heading = _HEADINGS.get(self.stage)
        return Stop(self.stage.value, heading, self.reason) if heading else None


# The papers that come before any work, in order.
PRACTICE = {Stage.TUTORIAL: Check.TUTORIAL, Stage.QUALIFYING: Check.QUALIFICATION}
_HEADINGS = {
    Stage.PAUSED: "Your work is paused",
    Stage.FAILED: "You did not pass the qualification test",
}


def barred(member: Membership) -> Standing | None:
    """Makes no query."""
    if member.role != Role.WORKER:
        return None
    if member.pause_reason:
        return Standing(Stage.PAUSED, member.pause_reason)
    if member.qualified is False and member.project.qualification_papers:
        return Standing(Stage.FAILED, "Your highlights overlapped the expected ones too little.")
    return None


def standing_of(member: Membership) -> Standing:
    """Makes no query in a project with neither tutorial nor test."""
    project = member.project
    practises = project.tutorial_papers or project.qualification_papers
    done = _practice_done(work_of(member))[member.user_id] if practises else Counter()
    return _standing(member, done, set(Check))


def standings(project: Project) -> dict[int, Standing]:
    """By user id. It makes one more query only for each who has practice papers to come."""
    done = _practice_done(Assignment.objects.filter(project=project))
    on_offer = {kind for kind in PRACTICE.values() if check_queue(project, kind, None).exists()}
    members = project.memberships.select_related("user")
    return {each.user_id: _standing(each, done[each.user_id], on_offer) for each in members}


def papers_wanted(project: Project, kind: str) -> int:
    return project.tutorial_papers if kind == Check.TUTORIAL else project.qualification_papers


def qualification_score(member: Membership) -> float | None:
    attempts = standing_attempts(member.project, Check.QUALIFICATION)
    own = attempts.filter(assignment__worker=member.user_id)
    rescore(own, member.project)
    scores = [score for score in own.values_list("score", flat=True) if score is not None]
    return fmean(scores) if scores else None


def _standing(member: Membership, done: Counter[str], on_offer: set[Check]) -> Standing:
    """A stage that lacks papers is passed over, so that nobody is stuck in it."""
    project = member.project
    if standing := barred(member):
        return standing
    if member.role != Role.WORKER or member.qualified:
        return Standing(Stage.WORKING)
    for stage, kind in PRACTICE.items():
        wanted = kind in on_offer and done[kind] < papers_wanted(project, kind)
        if wanted and check_queue(project, kind, member.user).exists():
            return Standing(stage)
    return Standing(Stage.WORKING)


def _practice_done(assignments: QuerySet[Assignment]) -> defaultdict[int, Counter[str]]:
    practice = assignments.filter(used_as__in=PRACTICE.values(), submitted_at__isnull=False)
    done: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for worker, kind, count in practice.values_list("worker", "used_as").annotate(Count("pk")):
        done[worker][kind] = count
    return done
