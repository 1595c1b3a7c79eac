"""The pages that a manager sees."""

from urllib.parse import urlsplit

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from annotator.crowd.report import check_papers, shortcomings
from annotator.datasets.formats.spreadsheet import csv_lines
from annotator.projects.access import take_seat
from annotator.projects.models import Role
from annotator.studies import actions
from annotator.studies.joining import why_no_newcomers
from annotator.studies.models import Study
from annotator.studies.payment import Row, payment_rows
from annotator.studies.prolific import entry_path, with_placeholders
from annotator.web.forms import errors_shown_on, posted
from annotator.web.links import full_url
from modeling.errors import InvalidInput

PAGE_SIZE = 50
StudyForm = forms.modelform_factory(Study, fields=actions.SETTINGS)


def studies(request: HttpRequest, slug: str) -> HttpResponse:
    seat = take_seat(request, slug, Role.MANAGER)
    context = {"seat": seat, "studies": seat.project.studies.all()}
    return render(request, "studies/studies.html", context)


def edit(request: HttpRequest, slug: str, study_id: int | None = None) -> HttpResponse:
    seat = take_seat(request, slug, Role.MANAGER)
    found = None if study_id is None else actions.find_study(seat, study_id)
    form = StudyForm(instance=found, **posted(request))
    if form.is_valid():
        with errors_shown_on(form):
            return redirect(actions.save_study(seat, study_id, **form.cleaned_data))
    return render(request, "studies/edit.html", {"seat": seat, "study": found, "form": form})


def study(request: HttpRequest, slug: str, study_id: int) -> HttpResponse:
    seat = take_seat(request, slug, Role.MANAGER)
    found = actions.find_study(seat, study_id)
    if (action := request.POST.get("action")) in ("open", "close"):
        return redirect(actions.save_study(seat, study_id, is_open=action == "open"))
    rows, entry = payment_rows(found), full_url(entry_path(found), request)
    context = {
        "seat": seat,
        "study": found,
        "link": with_placeholders(entry),
        "refusal": found.is_open and why_no_newcomers(found),
        "shortcomings": shortcomings(seat.project, check_papers(seat)),
        "is_local": urlsplit(entry).hostname in ("localhost", "127.0.0.1", "::1"),
        "page": Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page")),
        "total": {
            name: sum(getattr(row, name) or 0 for row in rows)
            for name in ("papers", "minutes_worked", "pay")
        },
    }
    return render(request, "studies/study.html", context)


def payments(request: HttpRequest, slug: str, study_id: int) -> HttpResponse:
    found = actions.find_study(take_seat(request, slug), study_id)
    return HttpResponse(
        csv_lines(Row._fields, payment_rows(found)),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": f'attachment; filename="{slug}-study-{study_id}.csv"'},
    )


@never_cache
def participant(
    request: HttpRequest, slug: str, study_id: int, participant_id: int
) -> HttpResponse:
    seat, link = take_seat(request, slug), None
    found = actions.find_participant(seat, study_id, participant_id)
    try:
        if request.POST.get("action") == "reset":
            link = full_url(actions.reset_link(seat, study_id, participant_id), request)
        elif request.POST.get("action") == "release":
            actions.release(seat, study_id, participant_id)
            messages.success(request, f"The place and the ID {found.prolific_pid} are free again.")
            return redirect(found.study)
    except InvalidInput as error:
        messages.error(request, str(error))
    [row] = payment_rows(found.study, participant_id)
    context = {"seat": seat, "participant": found, "row": row, "link": link}
    return render(request, "studies/participant.html", context)
