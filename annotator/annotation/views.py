from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache

from annotator.annotation.history import (
    own_progress,
    own_verdicts,
    own_work,
    verdict_counts,
    work_summary,
)
from annotator.annotation.leasing import own_assignments
from annotator.projects.access import take_seat


@never_cache
def annotate(request: HttpRequest, slug: str, assignment_id: int | None = None) -> HttpResponse:
    """The page leases its paper through the API, so that a prefetched link leases nothing."""
    seat = take_seat(request, slug)
    if assignment_id is not None:
        get_object_or_404(own_assignments(seat), pk=assignment_id)
    data = {
        "project": slug,
        "assignment": assignment_id,
        "questionnaire": seat.project.questionnaire.to_json(),
        "submitted": work_summary(seat)["submitted"],
        # Tells this installation's drafts from those of another that once used this address.
        "storageKey": f"draft:{seat.project.created_at.timestamp()}",
    }
    return render(request, "annotation/annotate.html", {"seat": seat, "data": data})


def my_work(request: HttpRequest, slug: str) -> HttpResponse:
    seat = take_seat(request, slug)
    page = Paginator(own_work(seat), 50).get_page(request.GET.get("page"))
    rows = [(assignment, verdict_counts(assignment)) for assignment in page]
    context = {"seat": seat, "page": page, "rows": rows, "verdicts": own_verdicts(seat)}
    return render(request, "annotation/my_work.html", context | {"progress": own_progress(seat)})
