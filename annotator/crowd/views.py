from urllib.parse import urlencode

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from annotator.crowd.attempts import standing_attempts
from annotator.crowd.forms import NONE, USES, MarkForm, WorkerForm
from annotator.crowd.marking import MOST_MARKED, count_candidates
from annotator.crowd.models import Attempt
from annotator.crowd.report import check_papers, shortcomings, side_by_side, worker_rows
from annotator.jobs.models import JobKind, JobState, latest_job
from annotator.papers.models import Check
from annotator.projects.access import Seat, take_seat
from annotator.projects.actions import update_project
from annotator.projects.models import Role
from annotator.projects.presets import CROWD, PRESETS
from annotator.web.forms import cleaned
from annotator.web.templatetags.paperlight import counted
from modeling.errors import InvalidInput

PAGE_SIZE = 50
_DONE = {
    "pause": "{} is paused.",
    "resume": "{} may work again.",
    "set_aside": "The answers of {} are set aside.",
    "restore": "The answers of {} count again.",
}


def checks_page(request: HttpRequest, slug: str) -> HttpResponse:
    seat = take_seat(request, slug, Role.MANAGER)
    if request.method == "POST":
        update_project(seat, **PRESETS[CROWD])
        messages.success(request, "The project is set up for a crowd.")
        return redirect("checks", slug)
    query = request.GET.get("q", "").strip().casefold()
    rows = [row for row in worker_rows(seat) if query in row.name.casefold()]
    papers = check_papers(seat)
    context = {
        "seat": seat,
        "page": Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page")),
        "marked": {kind: sum(p["used_as"] == kind for p in papers) for kind in Check.values},
        "shortcomings": shortcomings(seat.project, papers),
        "preset": PRESETS[CROWD],
    }
    return render(request, "crowd/checks.html", context | _job_in_view(seat))


def papers_page(request: HttpRequest, slug: str) -> HttpResponse:
    seat = take_seat(request, slug, Role.MANAGER)
    if request.method == "POST" and _mark(request, seat):
        return redirect("check_papers", slug)
    papers = check_papers(seat)
    context = {
        "seat": seat,
        "page": Paginator(papers, PAGE_SIZE).get_page(request.GET.get("page")),
        "shortcomings": shortcomings(seat.project, papers),
        "candidates": count_candidates(seat.project),
        "most": MOST_MARKED,
        "kinds": Check.choices,
        "uses": USES,
    }
    return render(request, "crowd/papers.html", context)


@require_POST
def mark_paper(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    seat = take_seat(request, slug, Role.MANAGER)
    _mark(request, seat, ids=[get_object_or_404(seat.project.papers, pk=number).key])
    return redirect("paper", slug, number)


def worker_page(request: HttpRequest, slug: str) -> HttpResponse:
    """The name is in the query, since an imported one may hold any character."""
    seat = take_seat(request, slug, Role.MANAGER)
    if request.method == "POST":
        return _act_on_worker(request, seat)
    if "name" not in request.GET:
        return redirect("checks", slug)
    row = next((row for row in worker_rows(seat) if row.name == request.GET["name"]), None)
    if row is None:
        raise Http404("No such worker in this project.")
    attempts = standing_attempts(seat.project, *Check).filter(annotation__worker=row.name)
    shown = attempts.select_related("assignment__paper").defer("assignment__paper__details")
    page = Paginator(shown.order_by("-pk"), PAGE_SIZE).get_page(request.GET.get("page"))
    context = {"seat": seat, "row": row, "page": page}
    return render(request, "crowd/worker.html", context | _job_in_view(seat))


def attempt_page(request: HttpRequest, slug: str, attempt_id: int) -> HttpResponse:
    seat = take_seat(request, slug, Role.MANAGER)
    attempt = get_object_or_404(Attempt, project=seat.project, pk=attempt_id)
    context = {"seat": seat, "attempt": attempt, "rows": side_by_side(attempt, seat.project)}
    return render(request, "crowd/attempt.html", context)


def _mark(request: HttpRequest, seat: Seat, **fixed: object) -> bool:
    form = MarkForm(request.POST.dict() | fixed)
    try:
        kind = cleaned(form)["used_as"]
        papers = counted(form.apply(seat), "paper")
    except InvalidInput as error:
        messages.error(request, str(error))
        return False
    done = f"Put {papers} back among the others." if kind == NONE else f"Marked {papers} as {kind}."
    messages.success(request, done)
    return True


def _act_on_worker(request: HttpRequest, seat: Seat) -> HttpResponse:
    form = WorkerForm(request.POST)
    try:
        data = cleaned(form)
        if form.apply(seat) is None:
            messages.success(request, _DONE[data["action"]].format(data["worker"]))
    except InvalidInput as error:
        messages.error(request, str(error))
        return redirect("checks", seat.project.slug)
    page = reverse("checked_worker", args=[seat.project.slug])
    return redirect(f"{page}?{urlencode({'name': data['worker']})}")


def _job_in_view(seat: Seat) -> dict[str, object]:
    job = latest_job(seat.project, JobKind.SET_ASIDE)
    return {"job": job} if job and (job.is_active or job.state == JobState.FAILED) else {}
