"""Which tutorial, qualification or gold paper a worker is due."""

from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet
from django.utils.crypto import salted_hmac

from annotator.accounts.models import User
from annotator.annotation.models import Annotation, Assignment, BestAnswer
from annotator.learning.models import Suggestion
from annotator.papers.models import Check, Paper
from annotator.projects.models import Membership, Project

# Until a worker can be judged, gold comes this often, so that a bad one is stopped early.
EVERY_AT_FIRST = 3


def new_to(papers: QuerySet[Paper], worker: User | None) -> QuerySet[Paper]:
    """Those that `worker` has neither held nor answered. To a newcomer, all are."""
    if worker is None:
        return papers
    return papers.exclude(
        Exists(Assignment.objects.filter(paper=OuterRef("pk"), worker=worker))
    ).exclude(
        Exists(Annotation.objects.filter(paper=OuterRef("pk"), worker__iexact=worker.username))
    )


def marked_papers(project: Project) -> QuerySet[Paper]:
    """Spelled as the index of checks is, or SQLite would not use it."""
    return project.papers.filter(~Q(used_as=""))


def with_validated_answers(
    papers: QuerySet[Paper], project: Project, fewest_spans: int = 0
) -> QuerySet[Paper]:
    """By a person. An answer that was accepted in bulk still has a confidence."""
    asked = [question.key for question in project.questionnaire.in_use]
    answers = BestAnswer.objects.filter(paper=OuterRef("pk"), validated=True, question__in=asked)
    return papers.filter(Exists(answers.filter(confidence=None, spans__gte=fewest_spans)))


def check_queue(project: Project, kind: Check, worker: User | None) -> QuerySet[Paper]:
    """The papers of that kind that `worker` would get, in order."""
    papers = with_validated_answers(marked_papers(project).filter(used_as=kind), project)
    return new_to(papers, worker).order_by("rank").defer("details", "best")


def work_of(member: Membership) -> QuerySet[Assignment]:
    return Assignment.objects.filter(project=member.project_id, worker=member.user_id)


def gold_in_place_of(ordinary: Paper, member: Membership) -> Paper | None:
    """Gold waits while its suggestions lag behind those of other papers, which would show."""
    project = member.project
    if not (project.gold_every and _gold_is_due(member)):
        return None
    gold = check_queue(project, Check.GOLD, member.user).first()
    if gold is None:
        return None
    stored = Suggestion.objects.filter(paper__in=[gold, ordinary])
    versions = dict(stored.values_list("paper", "version"))
    serving = project.versions.filter(is_serving=True, pk=versions.get(ordinary.pk, 0))
    lags = versions.get(gold.pk) != versions.get(ordinary.pk) and (
        gold.pk not in versions or serving.exists()
    )
    return None if lags else gold


def _gold_is_due(member: Membership) -> bool:
    """After a secret number of submitted papers. So a skip only brings another of the same kind."""
    project = member.project
    submitted = work_of(member).filter(submitted_at__isnull=False)
    gold = submitted.filter(used_as=Check.GOLD).aggregate(
        last=Max("pk", default=0),
        counted=Count("pk", filter=Q(created_at__gte=member.checked_since)),
    )
    every = project.gold_every
    if gold["counted"] < project.gold_minimum:
        every = min(every, EVERY_AT_FIRST)
    lot = salted_hmac("gold", f"{member.pk}:{gold['last']}", algorithm="sha256").hexdigest()
    gap = int(lot, 16) % (2 * every - 1)
    return submitted.filter(used_as="", pk__gt=gold["last"]).count() >= gap
