"""The acceptance model's part of the Models page."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.acceptance.actions import queue_training
from annotator.acceptance.models import AcceptanceVersion
from annotator.acceptance.planning import decisions_so_far, decisions_until_training, is_arriving
from annotator.jobs.models import JobKind, Lane, lane_is_alive, latest_job
from annotator.learning.models import Pretrained
from annotator.learning.pretrained import configured, find_outage
from annotator.learning.serving import listed_versions
from annotator.learning.views import VERSIONS_SHOWN, lane_state, refusals_shown
from annotator.projects.access import take_seat
from annotator.projects.models import Role
from modeling.acceptance import LEXICAL, MODELS
from modeling.acceptance.metrics import FEWEST_TO_BEAT_CHANCE


def model_page(request: HttpRequest, slug: str) -> HttpResponse:
    seat = take_seat(request, slug, Role.MANAGER)
    project = seat.project
    if request.method == "POST":
        with refusals_shown(request):
            queue_training(seat, request.POST.get("model"))
        return redirect("acceptance", slug)
    encoder = configured(Pretrained.MHM_ENCODER)
    context = {
        "seat": seat,
        "worker_is_alive": all(map(lane_is_alive, Lane)),
        "encoder": encoder,
        "choices": list(MODELS) if encoder else [LEXICAL],
        "serving": AcceptanceVersion.serving(project),
        "training": lane_state(project, JobKind.ACCEPTANCE),
        "has_decisions": bool(decisions_so_far(project)),
        "decisions_until_training": decisions_until_training(project),
        "is_arriving": is_arriving(project),
        "outage": find_outage(project, Pretrained.MHM_ENCODER),
        "scoring": latest_job(project, JobKind.SCORE),
        "versions": listed_versions(AcceptanceVersion.of(project), VERSIONS_SHOWN),
        "fewest": FEWEST_TO_BEAT_CHANCE,
    }
    return render(request, "acceptance/model.html", context)


def version_page(request: HttpRequest, slug: str, version: int) -> HttpResponse:
    seat = take_seat(request, slug, Role.MANAGER)
    found = get_object_or_404(seat.project.acceptance_versions, number=version)
    return render(request, "acceptance/version.html", {"seat": seat, "version": found})
