from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotator.accounts.actions import signed_in_user
from annotator.annotation.history import own_progress
from annotator.crowd.report import check_papers, shortcomings
from annotator.crowd.secrecy import visible_counts
from annotator.learning.models import serving_version
from annotator.papers.importing import queue_import
from annotator.projects.access import find_seat, may_create_projects, take_seat, visible_projects
from annotator.projects.actions import create_project, delete_project, update_project
from annotator.projects.forms import NewProjectForm, SettingsForm
from annotator.projects.models import Role
from annotator.projects.presets import PRESETS
from annotator.projects.sample import open_sample_project
from annotator.web.forms import errors_shown_on, posted


def home(request: HttpRequest) -> HttpResponse:
    user = signed_in_user(request)
    seats = (find_seat(user, pk=pk) for pk in visible_projects(user).values_list("pk", flat=True))
    context = {
        "projects": [(seat.project, visible_counts(seat)) for seat in seats],
        "may_create": may_create_projects(user),
    }
    return render(request, "projects/home.html", context)


def new_project(request: HttpRequest) -> HttpResponse:
    user = signed_in_user(request)
    if not may_create_projects(user):
        raise PermissionDenied("Only the owner and managers can create projects.")
    form = NewProjectForm(**posted(request))
    if "upload" in request.GET:
        form.fields["papers"].required = True
        form.order_fields(["papers"])
    if form.is_valid():
        with errors_shown_on(form):
            data = form.cleaned_data
            options = PRESETS.get(data["team"], {"solo": data["team"] == "solo"})
            seat = create_project(
                user, data["name"], questionnaire=data["questionnaire"], **options
            )
            if data["papers"]:
                job = queue_import(seat, data["papers"])
                return redirect("import_report", seat.project.slug, job.pk)
            return redirect(seat.project)
    return render(request, "projects/new.html", {"form": form})


@require_POST
def sample_project(request: HttpRequest) -> HttpResponse:
    return redirect(open_sample_project(signed_in_user(request)))


def overview(request: HttpRequest, slug: str) -> HttpResponse:
    seat = take_seat(request, slug)
    context = {
        "seat": seat,
        "counts": visible_counts(seat),
        "progress": own_progress(seat),
        "shortcomings": seat.can_manage and shortcomings(seat.project, check_papers(seat)),
        "version": serving_version(seat.project),
    }
    return render(request, "projects/overview.html", context)


def guidelines(request: HttpRequest, slug: str) -> HttpResponse:
    return render(request, "projects/guidelines.html", {"seat": take_seat(request, slug)})


def project_settings(request: HttpRequest, slug: str) -> HttpResponse:
    seat = take_seat(request, slug, Role.MANAGER)
    form = SettingsForm(seat.project, **posted(request))
    if form.is_valid():
        with errors_shown_on(form):
            update_project(seat, **form.cleaned_data)
            messages.success(request, "The settings are saved.")
            return redirect("settings", slug)
        seat.project.refresh_from_db()
    return render(request, "projects/settings.html", {"seat": seat, "form": form})


@require_POST
def delete(request: HttpRequest, slug: str) -> HttpResponse:
    seat = take_seat(request, slug, Role.MANAGER)
    if request.POST.get("confirm", "").strip() != slug:
        messages.error(request, f"Nothing was deleted. Type {slug} to confirm.")
        return redirect("settings", slug)
    delete_project(seat)
    messages.success(request, f"{seat.project} is deleted.")
    return redirect("home")
