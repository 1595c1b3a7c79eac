from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.annotation.models import Annotation
from annotator.errors import Conflict
from annotator.jobs.models import JobKind, JobState, Lane, active_jobs, lane_is_alive, latest_job
from annotator.learning import planning
from annotator.learning.actions import cancel_training, pin_version, queue_training, unpin_version
from annotator.learning.examples import FEWEST_TEST_ANSWERS
from annotator.learning.models import ModelVersion, Pretrained, Version, serving_version
from annotator.learning.pretrained import configured, find_outage
from annotator.learning.serving import listed_versions
from annotator.projects.access import take_seat
from annotator.projects.models import Project, Role
from modeling.errors import InvalidInput
from modeling.extractors import EXTRACTORS, QUICK, TRANSFORMER
from modeling.outcomes import Outcome

RECENT_SUBMISSIONS = 200
VERSIONS_SHOWN = 12
_CHOICES = {QUICK: "quick, alone (seconds)", TRANSFORMER: "transformer (minutes)"}


def models_page(request: HttpRequest, slug: str) -> HttpResponse:
    seat = take_seat(request, slug, Role.MANAGER)
    project = seat.project
    if request.method == "POST":
        with refusals_shown(request):
            queue_training(seat, request.POST.get("model"))
        return redirect("models", slug)
    serving, long_model = serving_version(project), planning.long_model(project)
    has_encoder = bool(configured(Pretrained.ENCODER))
    context = {
        "seat": seat,
        "worker_is_alive": all(map(lane_is_alive, Lane)),
        "choices": {n: _CHOICES.get(n, n) for n in EXTRACTORS if has_encoder or n != TRANSFORMER},
        "serving": serving,
        "refit": lane_state(project, JobKind.REFIT),
        "long_run": lane_state(project, JobKind.TRAIN),
        "trains_by_itself": planning.trains_by_itself(project),
        "refits": planning.refits(project),
        "long_model": long_model,
        "answers_until_refit": planning.answers_until_refit(project),
        "answers_until_long_run": long_model and planning.answers_until_long_run(project),
        "has_papers": project.papers.exists(),
        "outages": {role.value: find_outage(project, role) for role in Pretrained},
        "suggesting": latest_job(project, JobKind.SUGGEST),
        "versions": listed_versions(project.versions.select_related("base"), VERSIONS_SHOWN),
        "question_scores": _question_scores(serving) if serving else [],
        "fewest_test_answers": FEWEST_TEST_ANSWERS,
        "outcomes": _recent_outcomes(project),
        "recent_submissions": RECENT_SUBMISSIONS,
    }
    return render(request, "learning/models.html", context)


def version_page(request: HttpRequest, slug: str, version: int) -> HttpResponse:
    seat = take_seat(request, slug, Role.MANAGER)
    found = get_object_or_404(seat.project.versions, number=version)
    context = {"seat": seat, "version": found, "question_scores": _question_scores(found)}
    return render(request, "learning/version.html", context)


@require_POST
def pin(
    request: HttpRequest, slug: str, version: int, kind: type[Version] = ModelVersion
) -> HttpResponse:
    with refusals_shown(request):
        pin_version(take_seat(request, slug, Role.MANAGER), kind, version)
    return redirect(kind.LIST_PAGE, slug)


@require_POST
def unpin(
    request: HttpRequest, slug: str, version: int, kind: type[Version] = ModelVersion
) -> HttpResponse:
    unpin_version(take_seat(request, slug, Role.MANAGER), kind, version)
    return redirect(kind.LIST_PAGE, slug)


@require_POST
def cancel(request: HttpRequest, slug: str, job_id: int) -> HttpResponse:
    seat = take_seat(request, slug, Role.MANAGER)
    with refusals_shown(request):
        cancel_training(seat, job_id)
    is_acceptance = seat.project.jobs.filter(pk=job_id, kind=JobKind.ACCEPTANCE).exists()
    return redirect("acceptance" if is_acceptance else "models", slug)


@contextmanager
def refusals_shown(request: HttpRequest) -> Iterator[None]:
    try:
        yield
    except (InvalidInput, Conflict) as error:
        messages.error(request, str(error))


def lane_state(project: Project, kind: JobKind) -> dict[str, Any]:
    """The job under way, or how the last one ended if a manager should know."""
    if active := active_jobs(project, kind).first():
        return {"active": active}
    last = latest_job(project, kind)
    if last is None or last.result.keys() & {planning.SUPERSEDED, planning.UNAVAILABLE}:
        return {}
    return {
        "error": last.error if last.state == JobState.FAILED else "",
        "was_cancelled": last.state == JobState.CANCELLED,
    }


def _question_scores(version: ModelVersion) -> list[dict[str, Any]]:
    overlap = version.scores.get("overlap", {}).get("questions", {})
    best_span = version.scores["questions"]
    return [
        {"text": question.text, **best_span.get(key, {}), **overlap.get(key, {})}
        for key, question in version.project.questionnaire.by_key.items()
        if key in overlap or key in best_span
    ]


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
