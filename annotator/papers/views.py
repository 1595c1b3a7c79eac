from contextlib import suppress

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django_htmx.http import HttpResponseClientRefresh

from annotator.acceptance.score_views import score_context
from annotator.annotation.history import answers_with_origins
from annotator.annotation.models import AssignmentState
from annotator.annotation.payloads import text_payload
from annotator.datasets.formats.label_studio import labelling_config
from annotator.errors import Conflict
from annotator.jobs.models import Job, JobKind, JobState
from annotator.papers.forms import MappingForm, ReadingForm, UploadForm
from annotator.papers.importing import queue_import, resume_import
from annotator.papers.listing import PaperFilter
from annotator.papers.mapping import Label, MovingIn
from annotator.papers.new_questions import may_replace_questions
from annotator.projects.access import Seat, take_seat
from annotator.projects.models import Role
from annotator.web.forms import errors_shown_on, posted

PAGE_SIZE = 30


def paper_list(request: HttpRequest, slug: str) -> HttpResponse:
    seat = take_seat(request, slug, Role.REVIEWER)
    form = PaperFilter(seat, request.GET)
    papers = form.papers() if form.is_valid() else seat.project.papers.none().order_by("pk")
    page = Paginator(papers.defer("details", "best"), PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "papers/list.html", {"seat": seat, "form": form, "page": page})


def paper_page(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    seat = take_seat(request, slug, Role.REVIEWER)
    paper = get_object_or_404(seat.project.papers, pk=number)
    context = {
        "seat": seat,
        "paper": paper,
        "rows": answers_with_origins(paper, seat.project.questionnaire),
        "skips": paper.assignments.filter(state=AssignmentState.SKIPPED).select_related("worker"),
        "data": {
            **text_payload(paper),
            "answers": paper.best.get("answers", []),
            "questionnaire": seat.project.questionnaire.to_json(),
        },
    }
    return render(request, "papers/paper.html", context | score_context(seat, paper))


def import_page(request: HttpRequest, slug: str) -> HttpResponse:
    seat = take_seat(request, slug, Role.MANAGER)
    form, reading = UploadForm(**posted(request)), ReadingForm(**posted(request))
    if form.is_valid() and reading.is_valid():
        data = form.cleaned_data
        how = MovingIn(**reading.cleaned_data)
        with errors_shown_on(form, "file"):
            job = queue_import(seat, *data["file"], validated=data["validated"], how=how)
            return redirect("import_report", slug, job.pk)
    imports = seat.project.jobs.filter(kind=JobKind.IMPORT).order_by("-pk")[:10]
    context = {"seat": seat, "form": form, "reading": reading, "imports": imports}
    return render(request, "papers/import.html", context)


def import_report(request: HttpRequest, slug: str, job_id: int) -> HttpResponse:
    seat = take_seat(request, slug, Role.MANAGER)
    job = get_object_or_404(seat.project.jobs, pk=job_id, kind=JobKind.IMPORT)
    if job.state == JobState.FAILED and job.result.get("awaits_mapping"):
        if "HX-Request" in request.headers:
            return HttpResponseClientRefresh()
        return _mapping_step(request, seat, job)
    return render(request, "papers/report.html", {"seat": seat, "job": job})


def _mapping_step(request: HttpRequest, seat: Seat, job: Job) -> HttpResponse:
    labels = [Label(**label) for label in job.result["labels"]]
    form = MappingForm(labels, seat.project.questionnaire, **posted(request))
    reading = ReadingForm(initial=job.arguments["how"], **posted(request))
    may_replace = may_replace_questions(seat.project)
    replaces = may_replace and "replace" in request.POST
    if (form.is_valid() or replaces) and reading.is_valid():
        how = MovingIn(form.targets(), replaces, **reading.cleaned_data)
        with suppress(Conflict):  # The button was pressed twice.
            resume_import(seat, job, how)
        return redirect(request.path)
    context = {"seat": seat, "job": job, "form": form, "reading": reading}
    return render(request, "papers/mapping.html", context | {"may_replace": may_replace})


def label_studio_config(request: HttpRequest, slug: str) -> HttpResponse:
    """As plain text, because it is pasted into Label Studio's settings."""
    config = labelling_config(take_seat(request, slug, Role.MANAGER).project.questionnaire)
    return HttpResponse(config, "text/plain; charset=utf-8")
