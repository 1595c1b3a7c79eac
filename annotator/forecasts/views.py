from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotator.forecasts.report import MOST_ANSWERS, forecast_report
from annotator.forecasts.stand_ins import FOLDS
from annotator.jobs.models import JobKind, active_jobs
from annotator.projects.access import take_seat
from annotator.projects.actions import update_project
from annotator.projects.forms import FORECASTS
from annotator.projects.models import Project, Role
from annotator.web.forms import posted
from modeling.forecast_scores import FEWEST_FOR_INTERVAL

_GROUPS = {
    "blind": "Blind: the model’s answer was withheld",
    "assisted": "Assisted: its answer was the suggestion",
    "without_model": "Before the model had an answer",
}


def forecasts_page(request: HttpRequest, slug: str) -> HttpResponse:
    seat = take_seat(request, slug, Role.MANAGER)
    form = forms.Form(initial=forms.model_to_dict(seat.project, FORECASTS), **posted(request))
    form.fields = forms.fields_for_model(Project, FORECASTS)
    if form.is_valid():
        update_project(seat, **form.cleaned_data)
        messages.success(request, "The settings are saved.")
        return redirect("forecasts", slug)
    report = forecast_report(seat)
    groups = [(title, report[name]) for name, title in _GROUPS.items() if report[name]["answers"]]
    context = {
        "seat": seat,
        "form": form,
        "groups": groups,
        "training": active_jobs(seat.project, JobKind.STAND_INS).first(),
        "folds": FOLDS,
        "most": MOST_ANSWERS,
        "fewest": FEWEST_FOR_INTERVAL,
    }
    return render(request, "forecasts/forecasts.html", report | context)
