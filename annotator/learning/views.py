from collections import Counter
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotator.annotation.models import Annotation
from annotator.jobs.models import JobKind, Lane, lane_is_alive, latest_job
from annotator.learning.models import ModelVersion, serving_version
from annotator.learning.training import answers_until_training, queue_training
from annotator.projects.access import take_seat
from annotator.projects.models import Project, Role
from modeling.errors import InvalidInput
from modeling.outcomes import Outcome

RECENT_SUBMISSIONS = 200


def models_page(request: HttpRequest, slug: str) -> HttpResponse:
    seat = take_seat(request, slug, Role.MANAGER)
    project = seat.project
    if request.method == "POST":
        try:
            queue_training(seat)
        except InvalidInput as error:
            messages.error(request, str(error))
        return redirect("models", slug)
    version = serving_version(project)
    context = {
        "seat": seat,
        "worker_is_alive": all(map(lane_is_alive, Lane)),
        "training": latest_job(project, JobKind.TRAIN),
        "suggesting": latest_job(project, JobKind.SUGGEST),
        "answers_needed": answers_until_training(project),
        "versions": project.versions.all()[:20],
        "serving": version,
        "question_scores": _question_scores(version) if version else [],
        "outcomes": _recent_outcomes(project),
        "recent_submissions": RECENT_SUBMISSIONS,
    }
    return render(request, "learning/models.html", context)


def _question_scores(version: ModelVersion) -> list[dict[str, Any]]:
    scores = version.scores["questions"]
    questions = version.project.questionnaire.questions
    return [{"text": q.text, **scores[q.key]} for q in questions if q.key in scores]


def _recent_outcomes(project: Project) -> dict[str, int]:
    submitted = Annotation.objects.filter(assignment__project=project, is_current=True)
    recent = submitted.order_by("-pk").values_list("provenance", flat=True)[:RECENT_SUBMISSIONS]
    counts = Counter(
        origin["suggestion"]["outcome"]
        for provenance in recent
        for origin in provenance.values()
        if "suggestion" in origin
    )
    return {outcome.value: counts[outcome] for outcome in Outcome} if counts else {}
