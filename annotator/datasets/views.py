from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header

from annotator.datasets.exporting import ExportForm, export_dataset
from annotator.datasets.selection import Include, count_answers
from annotator.datasets.statistics import dataset_statistics
from annotator.projects.access import Seat, take_seat
from annotator.projects.models import Role


def download(seat: Seat, choices: dict[str, Any]) -> StreamingHttpResponse:
    export = export_dataset(seat, **choices)
    is_lines = export.filename.endswith(".jsonl")
    return StreamingHttpResponse(
        export.chunks,
        content_type="application/x-ndjson" if is_lines else "application/json",
        headers={
            "Content-Disposition": content_disposition_header(True, export.filename) or "",
            "X-Answers-Left-Out": str(export.left_out),
        },
    )


def export_page(request: HttpRequest, slug: str) -> HttpResponseBase:
    seat, form = take_seat(request, slug, Role.MANAGER), ExportForm(request.GET)
    if "download" in request.GET and form.is_valid():
        return download(seat, form.cleaned_data)
    context = {"seat": seat, "form": form, "counts": count_answers(seat.project)}
    return render(request, "datasets/export.html", context)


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
