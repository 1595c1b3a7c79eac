from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from annotator.dashboard.charts import curve_chart, interval_chart, progress_chart, worker_chart
from annotator.dashboard.counting import queue_census
from annotator.dashboard.curve import queue_curve
from annotator.dashboard.sections import dashboard_sections
from annotator.dashboard.worker_table import worker_table
from annotator.projects.access import take_seat
from annotator.projects.models import Role


def dashboard_page(request: HttpRequest, slug: str) -> HttpResponse:
    seat = take_seat(request, slug, Role.MANAGER)
    if request.method == "POST":
        queue = queue_census if request.POST.get("action") == "count" else queue_curve
        queue(seat)
        return redirect("dashboard", slug)
    sections = dashboard_sections(seat)
    for contrast in (sections["arms"]["time_saved"], sections["arms"]["drift"]):
        contrast["chart"] = contrast["effect"] and interval_chart(contrast["effect"])
    if (measured := sections["curve"]["measured"]) and measured["points"]:
        measured["chart"] = curve_chart(measured["points"])
    for stage in (sections["progress"] or {}).values():
        stage["chart"] = progress_chart(stage, timezone.now())
    context = {
        "seat": seat,
        "shared": [row for row in sections["agreement"] if row["papers"]],
        "unshared": [row["question"] for row in sections["agreement"] if not row["papers"]],
        "worker_chart": worker_chart(sections["workers"]),
        **worker_table(sections["workers"], request.GET),
        **sections,
    }
    return render(request, "dashboard/dashboard.html", context)
