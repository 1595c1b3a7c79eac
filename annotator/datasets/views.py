from django.core.files.storage import default_storage
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from annotator.datasets.exporting import ExportForm, has_file, queue_export
from annotator.datasets.files import EXPORT_DAYS, EXPORTS_KEPT
from annotator.datasets.formats import FORMATS
from annotator.datasets.selection import Include, count_answers
from annotator.datasets.statistics import dataset_statistics
from annotator.errors import Conflict
from annotator.jobs.models import Job, JobKind
from annotator.projects.access import Seat, take_seat
from annotator.projects.models import Role


def find_export(seat: Seat, export_id: int) -> Job:
    return get_object_or_404(seat.project.jobs, pk=export_id, kind=JobKind.EXPORT)


def send_export(job: Job) -> FileResponse:
    if job.is_active:
        raise Conflict("This export is still being written.")
    if not has_file(job):
        raise Conflict(job.error or "This export is no longer kept. Make another.")
    return FileResponse(
        default_storage.open(job.result["file"]),
        as_attachment=True,
        filename=job.result["filename"],
        content_type=FORMATS[job.arguments["format"]].media_type,
    )


def export_page(request: HttpRequest, slug: str) -> HttpResponse:
    seat, form = take_seat(request, slug, Role.MANAGER), ExportForm(request.POST or request.GET)
    if request.method == "POST" and form.is_valid():
        return redirect("export_report", slug, queue_export(seat, **form.cleaned_data).pk)
    context = {
        "seat": seat,
        "form": form,
        "counts": count_answers(seat.project),
        "exports": seat.project.jobs.filter(kind=JobKind.EXPORT).order_by("-pk")[:EXPORTS_KEPT],
    }
    return render(request, "datasets/export.html", context)


def export_report(request: HttpRequest, slug: str, export_id: int) -> HttpResponse:
    seat = take_seat(request, slug, Role.MANAGER)
    job = find_export(seat, export_id)
    context = {
        "seat": seat,
        "job": job,
        "has_file": has_file(job),
        "kept": EXPORTS_KEPT,
        "days": EXPORT_DAYS,
    }
    return render(request, "datasets/export_report.html", context)


def export_file(request: HttpRequest, slug: str, export_id: int) -> HttpResponseBase:
    job = find_export(take_seat(request, slug, Role.MANAGER), export_id)
    return send_export(job) if has_file(job) else redirect("export_report", slug, export_id)


def statistics_page(request: HttpRequest, slug: str) -> HttpResponse:
    seat = take_seat(request, slug, Role.REVIEWER)
    validated_only = request.GET.get("include") != Include.CONSENSUS
    statistics = dataset_statistics(seat, validated_only=validated_only)
    context = {
        "seat": seat,
        "statistics": statistics,
        "validated_only": validated_only,
        "most": max(row["pairs"] for row in statistics["questions"]) or 1,
    }
    return render(request, "datasets/statistics.html", context)
