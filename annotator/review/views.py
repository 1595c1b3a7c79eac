from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotator.errors import Conflict
from annotator.projects.access import take_seat
from annotator.projects.models import Role
from annotator.review.auditing import error_left
from annotator.review.batches import list_batches
from annotator.review.bulk import preview, queue_batch, queue_undo, widen_audit
from annotator.review.forms import BatchForm
from annotator.review.queue import count_waiting
from modeling.audit import FEWEST_PAPERS


@never_cache
def review(request: HttpRequest, slug: str, number: int | None = None) -> HttpResponse:
    seat = take_seat(request, slug, Role.REVIEWER)
    if number is not None:
        get_object_or_404(seat.project.papers.only("pk", "project"), pk=number)
    data = {
        "project": slug,
        "paper": number,
        "questionnaire": seat.project.questionnaire.to_json(),
        "waiting": count_waiting(seat),
    }
    return render(request, "review/review.html", {"seat": seat, "data": data})


def bulk_accept(request: HttpRequest, slug: str) -> HttpResponse:
    seat = take_seat(request, slug, Role.MANAGER)
    is_preview = request.method != "POST"
    form = BatchForm(request.GET if is_preview else request.POST, is_preview=is_preview)
    if form.is_valid() and not is_preview:
        try:
            queue_batch(seat, **form.cleaned_data)
        except Conflict as error:
            messages.error(request, str(error))
        return redirect(f"{request.path}?threshold={form.cleaned_data['threshold']}")
    batches = list_batches(seat)
    context: dict[str, Any] = {
        "seat": seat,
        "form": form,
        "batches": batches,
        "is_busy": any(batch["job"] and batch["job"].is_active for batch in batches),
        "error_left": error_left(seat.project),
        "fewest_papers": FEWEST_PAPERS,
    }
    if "threshold" in form.cleaned_data:
        shown = context["preview"] = preview(seat, form.cleaned_data["threshold"])
        context["bars"] = _bars(shown["histogram"])
    return render(request, "review/bulk.html", context)


def _bars(histogram: list[dict[str, Any]]) -> list[dict[str, Any]]:
    tallest = max(1, *(each["answers"] for each in histogram))
    return [
        each
        | {
            "x": f"{each['from']:.2%}",
            "width": f"{0.9 * (each['to'] - each['from']):.2%}",
            "height": f"{each['answers'] / tallest:.2%}",
            "taken_height": f"{each['taken'] / tallest:.2%}",
        }
        for each in histogram
    ]


@require_POST
def undo_batch(request: HttpRequest, slug: str, batch_id: int) -> HttpResponse:
    queue_undo(take_seat(request, slug, Role.MANAGER), batch_id)
    return redirect("bulk_accept", slug)


@require_POST
def audit_more(request: HttpRequest, slug: str, batch_id: int) -> HttpResponse:
    try:
        widen_audit(take_seat(request, slug, Role.MANAGER), batch_id, FEWEST_PAPERS)
    except Conflict as error:
        messages.error(request, str(error))
    return redirect("bulk_accept", slug)
