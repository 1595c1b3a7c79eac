from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotator.dashboard.charts import curve_chart, interval_chart
from annotator.dashboard.curve import queue_curve
from annotator.dashboard.sections import dashboard_sections
from annotator.projects.access import take_seat
from annotator.projects.models import Role


def dashboard_page(request: HttpRequest, slug: str) -> HttpResponse:
    seat = take_seat(request, slug, Role.MANAGER)
    if request.method == "POST":
        queue_curve(seat)
        return redirect("dashboard", slug)
    sections = dashboard_sections(seat)
    for contrast in (sections["arms"]["time_saved"], sections["arms"]["drift"]):
        contrast["chart"] = contrast["effect"] and interval_chart(contrast["effect"])
    if (measured := sections["curve"]["measured"]) and measured["points"]:
        measured["chart"] = curve_chart(measured["points"])
    return render(request, "dashboard/dashboard.html", {"seat": seat, **sections})
