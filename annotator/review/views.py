from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache

from annotator.projects.access import take_seat
from annotator.projects.models import Role
from annotator.review.queue import reviewable


@never_cache
def review(request: HttpRequest, slug: str, number: int | None = None) -> HttpResponse:
    seat = take_seat(request, slug, Role.REVIEWER)
    if number is not None:
        get_object_or_404(seat.project.papers.only("pk", "project"), pk=number)
    data = {
        "project": slug,
        "paper": number,
        "questionnaire": seat.project.questionnaire.to_json(),
        "waiting": reviewable(seat).count(),
    }
    return render(request, "review/review.html", {"seat": seat, "data": data})
