from django import forms
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator.annotation.history import answers_with_origins
from annotator.annotation.models import AssignmentState
from annotator.annotation.payloads import text_payload
from annotator.jobs.models import JobKind
from annotator.papers.importing import queue_import
from annotator.papers.listing import PaperFilter
from annotator.projects.access import take_seat
from annotator.projects.models import Role
from annotator.web.forms import posted

PAGE_SIZE = 30


class UploadForm(forms.Form):
    file = forms.FileField(help_text="JSONL, JSON, CSV or SQuAD, gzipped or not, up to 1 GB.")
    validated = forms.BooleanField(
        label="The answers in this file are already reviewed",
        required=False,
        help_text="Otherwise they wait in the review queue.",
    )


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
    return render(request, "papers/paper.html", context)


def import_page(request: HttpRequest, slug: str) -> HttpResponse:
    seat = take_seat(request, slug, Role.MANAGER)
    form = UploadForm(**posted(request))
    if form.is_valid():
        data = form.cleaned_data
        job = queue_import(seat, data["file"], validated=data["validated"])
        return redirect("import_report", slug, job.pk)
    imports = seat.project.jobs.filter(kind=JobKind.IMPORT).order_by("-pk")[:10]
    return render(request, "papers/import.html", {"seat": seat, "form": form, "imports": imports})


def import_report(request: HttpRequest, slug: str, job_id: int) -> HttpResponse:
    seat = take_seat(request, slug, Role.MANAGER)
    job = get_object_or_404(seat.project.jobs, pk=job_id, kind=JobKind.IMPORT)
    return render(request, "papers/report.html", {"seat": seat, "job": job})
