"""What a manager sees of the checks: the papers, what is missing, and each worker's standing."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.db.models import Avg, Count, F, Q

from annotator.annotation.history import in_words
from annotator.annotation.models import WORK, Annotation, Assignment
from annotator.crowd.attempts import expected_labels, gold_scores, taken_over
from annotator.crowd.dealing import marked_papers, with_validated_answers
from annotator.crowd.models import Attempt
from annotator.crowd.secrecy import gold_known_to
from annotator.crowd.standing import Stage, standings
from annotator.learning.models import serving_version
from annotator.papers.models import Check
from annotator.projects.access import Seat
from annotator.projects.models import Project, Role
from annotator.web.templatetags.paperlight import counted
from modeling.checking import question_scores
from modeling.contributions import FINAL
from modeling.labels import Labels


@dataclass
class WorkerRow:
    name: str
    stage: Stage | None = None  # None for all but members who are workers.
    reason: str = ""
    papers: int = 0  # Ordinary ones that they have answered.
    set_aside: int = 0
    rushed: int = 0
    test_score: float | None = None
    gold_score: float | None = None
    gold_papers: int = 0

    @property
    def is_stopped(self) -> bool:
        return self.stage in (Stage.PAUSED, Stage.FAILED)


def worker_rows(seat: Seat) -> list[WorkerRow]:
    """Members and imported names. Those who are stopped come first, then the lowest scores."""
    seat.require(Role.MANAGER)
    project = seat.project
    answers = Annotation.objects.filter(paper__project=project, is_current=True)
    by_name = answers.exclude(worker=FINAL).order_by().values_list("worker")
    counts = by_name.annotate(
        papers=Count("paper", distinct=True),
        aside=Count("paper", distinct=True, filter=Q(is_set_aside=True)),
    )
    rows = {name: WorkerRow(name, papers=papers, set_aside=aside) for name, papers, aside in counts}
    stages = standings(project)
    workers = project.memberships.filter(role=Role.WORKER)
    for user, name in workers.values_list("user", "user__username"):
        if user in stages:  # Otherwise they have joined this moment.
            row = rows.setdefault(name, WorkerRow(name))
            row.stage, row.reason = stages[user]
    rushed = Assignment.objects.filter(project=project, rushed=True, used_as__in=WORK)
    hurried = dict(rushed.values_list("worker__username").annotate(Count("pk")))
    gold, tests = gold_scores(project), gold_scores(project, Check.QUALIFICATION)
    for name, row in rows.items():
        row.rushed = hurried.get(name, 0)
        row.test_score = tests[name].score if name in tests else None
        row.gold_score, row.gold_papers = gold.get(name, (None, 0))
    return sorted(rows.values(), key=_urgency)


def check_papers(seat: Seat) -> list[dict[str, Any]]:
    seat.require(Role.MANAGER)
    papers = marked_papers(seat.project)
    usable = set(with_validated_answers(papers, seat.project).values_list("pk", flat=True))
    scored = Q(assignments__used_as=F("used_as"), assignments__attempt__score__isnull=False)
    figures = papers.values_list("pk").annotate(
        answers=Count("assignments__attempt", filter=scored),
        score=Avg("assignments__attempt__score", filter=scored),
    )
    results = {pk: {"attempts": answers, "score": score} for pk, answers, score in figures}
    order = Check.values
    rows = papers.values_list("pk", "key", "title", "used_as", "marking__note")
    return [
        {"number": pk, "id": key, "title": title, "used_as": kind, "note": note or ""}
        | {"usable": pk in usable, **results.get(pk, {})}
        for pk, key, title, kind, note in sorted(rows, key=lambda r: (order.index(r[3]), r[0]))
    ]


def side_by_side(attempt: Attempt, project: Project) -> list[dict[str, Any]]:
    """For each question that was scored, the worker's answer and the expected one."""
    paper, asked = attempt.assignment.paper, project.questionnaire
    given, expected = Labels.from_json(attempt.annotation.labels), expected_labels(paper, project)
    return [
        {
            "text": asked.by_key[key].text,
            "score": score,
            "given": in_words(given, key, paper.abstract, asked),
            "expected": in_words(expected, key, paper.abstract, asked),
            "suggested": key in taken_over(attempt.annotation),
        }
        for key, score in question_scores(paper.abstract, given, expected, asked).items()
    ]


def shortcomings(project: Project, papers: list[dict[str, Any]]) -> list[str]:
    """What keeps a check that is turned on from doing its job, and what happens meanwhile."""
    have = Counter(paper["used_as"] for paper in papers if paper["usable"])
    needs = [
        (Check.TUTORIAL, project.tutorial_papers, "the tutorial is skipped", "it is shorter"),
        (
            Check.QUALIFICATION,
            project.qualification_papers,
            "everyone may work untested",
            "workers pass or fail on fewer",
        ),
        (
            Check.GOLD,
            project.gold_minimum if project.gold_every else 0,
            "nobody is scored",
            "nobody can be paused for a low score",
        ),
    ]
    notes = []
    for kind, wanted, without_any, with_few in needs:
        noun = f"{kind.value} paper"
        if wanted and not have[kind]:
            notes.append(f"There are no {noun}s yet, so {without_any}.")
        elif have[kind] < wanted:
            notes.append(f"With {counted(have[kind], noun)} of the {wanted} needed, {with_few}.")
        elif have[kind] and not wanted:
            notes.append(f"That check is off, so nobody gets the {counted(have[kind], noun)}.")
    if unusable := len(papers) - have.total():
        notes.append(f"Left out for want of a validated answer: {counted(unusable, 'paper')}.")
    if have[Check.GOLD] and project.gold_every:
        notes += _gold_shortcomings(project, have[Check.GOLD])
    return notes


def _gold_shortcomings(project: Project, gold: int) -> list[str]:
    notes = []
    held = Assignment.objects.filter(
        project=project, paper__in=marked_papers(project).filter(used_as=Check.GOLD)
    )
    if done := held.values("worker").annotate(held=Count("pk")).filter(held__gte=gold).count():
        notes.append(
            f"No gold paper is left for {counted(done, 'worker')}, who can go on unscored."
            " Mark more."
        )
    version = serving_version(project)
    if version and (known := gold_known_to(version).count()):
        notes.append(
            f"The model in service may have trained on {counted(known, 'gold paper')}. Until a"
            " newer one serves, its suggestions there avoid the right answer."
        )
    return notes


def _urgency(row: WorkerRow) -> tuple[object, ...]:
    gold = 2 if row.gold_score is None else row.gold_score
    return not row.is_stopped, row.stage is None, gold, -row.papers, row.name
