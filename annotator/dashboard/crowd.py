"""The dashboard's sections on the crowd: the last census, with what is cheap to read fresh."""

from typing import Any

from django.db.models.functions import Left
from django.utils import timezone

from annotator.consensus.models import Reliability
from annotator.crowd.attempts import gold_scores
from annotator.crowd.standing import standings
from annotator.dashboard.census import DISPUTED_BELOW
from annotator.dashboard.measuring import latest_measurement
from annotator.dashboard.pace import forecast
from annotator.jobs.models import JobKind
from annotator.projects.models import Project
from modeling.questionnaire import PROPOSES

STAGES = ("annotation", "review")
EXCERPT = 120
NOT_SHARED = {"papers": 0, "answers": 0, "f1": None, "alpha": None}


def crowd_sections(project: Project) -> dict[str, Any]:
    done = latest_measurement(project, JobKind.AGREEMENT)
    census = done.result if done else {}
    wording = project.questionnaire.wording
    shared = {key: found for key, found in census.get("questions", {}).items() if key in wording}
    asked = {question.key for question in project.questionnaire.in_use}
    asked |= {PROPOSES} if project.questionnaire.offered_types else set()
    now = timezone.now()
    return {
        "counted_at": done and done.finished_at,
        "progress": done and {name: forecast(census[name], now) for name in STAGES},
        "agreement": [
            {"question": key, "text": text}
            | {name: shared.get(key, NOT_SHARED)[name] for name in NOT_SHARED}
            for key, text in wording.items()
            if key in asked or key in shared
        ],
        "disagreement": {
            "disputed_below": DISPUTED_BELOW,
            "questions": _disagreement(project, shared, wording),
        },
        "workers": _workers(project, census.get("workers", [])),
    }


def _disagreement(
    project: Project, shared: dict[str, dict[str, Any]], wording: dict[str, str]
) -> list[dict[str, Any]]:
    """By the F1 lost over all papers, so that one quarrel over a rare question does not lead."""
    lost = {key: found["papers"] * (1 - found["f1"]) for key, found in shared.items()}
    numbers = {paper["number"] for found in shared.values() for paper in found["most_disputed"]}
    rows = project.papers.filter(pk__in=numbers).values_list(
        "pk", "key", "state", Left("title", EXCERPT), Left("abstract", EXCERPT)
    )
    papers = {
        pk: {"id": key, "state": state, "title": title or opening}
        for pk, key, state, title, opening in rows
    }
    return [
        {
            "question": key,
            "text": wording[key],
            "share": lost[key] / sum(lost.values()),
            "papers": shared[key]["papers"],
            "disputed": shared[key]["disputed"],
            "most_disputed": [
                each | papers[each["number"]] for each in shared[key]["most_disputed"]
            ],
        }
        for key in sorted(lost, key=lambda key: -lost[key])
        if shared[key]["most_disputed"]
    ]


def _workers(project: Project, counted: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Most papers first. Imported workers and removed members have no standing."""
    learned = dict(Reliability.objects.filter(project=project).values_list("worker", "score"))
    gold, by_id = gold_scores(project), standings(project)
    members = project.memberships.values_list("user", "user__username")
    stages = {name: by_id[pk].stage for pk, name in members if pk in by_id}
    return [
        {
            **worker,
            "reliability": learned.get(name := worker["name"]),
            "gold_score": gold[name].score if name in gold else None,
            "gold_papers": gold[name].papers if name in gold else 0,
            "standing": stages.get(name),
        }
        for worker in sorted(counted, key=lambda worker: (-worker["papers"], worker["name"]))
    ]
