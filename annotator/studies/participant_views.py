"""The pages that a participant sees."""

from django import forms
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from annotator.accounts.actions import signed_in_user
from annotator.accounts.tokens import new_secret
from annotator.annotation.leasing import why_no_paper
from annotator.projects.access import find_seat
from annotator.studies import finishing
from annotator.studies.joining import RETURN_IT, TurnedAway, check_entry, join, terms
from annotator.studies.models import Participant, Study
from annotator.studies.prolific import Arrival, completion_url
from annotator.studies.resuming import may_resume, resume_path, resumed_by
from annotator.web.forms import errors_shown_on, posted
from annotator.web.links import full_url


class ConsentForm(forms.Form):
    terms = forms.CharField()
    ticket = forms.CharField(min_length=len(new_secret()))


@login_not_required
@never_cache
def enter(request: HttpRequest, secret: str) -> HttpResponse:
    """Someone who is signed in sees the page but cannot agree, so no account changes hands."""
    study = Study.objects.select_related("project").filter(secret=secret).first()
    if study is None:
        return _message(request, 404, "This study does not exist", RETURN_IT)
    arrival, form = Arrival.from_query(request.GET), ConsentForm(**posted(request))
    try:
        if request.user.is_authenticated:
            own = finishing.participation(signed_in_user(request))
            if own and _is_back(own, study, arrival):
                return redirect("participation")
        elif request.POST.get("answer") == "no":
            return _declined(request, study)
        elif request.POST.get("answer") == "yes" and form.is_valid():
            with errors_shown_on(form):
                given = form.cleaned_data
                login(request, join(study, arrival, given["terms"], given["ticket"]).user)
                return redirect("participation")
        else:
            check_entry(study, arrival)
    except TurnedAway as refusal:
        return _message(request, refusal.status, refusal.heading, refusal.message)
    context = {"study": study, "form": form, "terms": terms(study), "ticket": new_secret()}
    return render(request, "studies/consent.html", context)


@never_cache
def participation(request: HttpRequest) -> HttpResponse:
    user = signed_in_user(request)
    own = finishing.participation(user)
    if own is None:
        return redirect("home")
    if not user.memberships.filter(project=own.project_id).exists():
        advice = "If that is a surprise, message the researcher on Prolific."
        return _message(request, 403, "You are no longer in this study", advice)
    seat = find_seat(user, pk=own.project_id)
    # A paper that a reviewer sends back must not hide a code that has been earned.
    finished = finishing.has_finished(own)
    stop = finishing.ending(own, finishing.FINISHED) if finished else why_no_paper(seat)
    context = {
        "seat": seat,
        "participant": own,
        "done": finishing.papers_done(own),
        "stop": stop,
        "link": may_resume(own) and full_url(resume_path(own), request),
    }
    return render(request, "studies/participation.html", context)


@login_not_required
@never_cache
def resume(request: HttpRequest, participant_id: int, secret: str) -> HttpResponse:
    """It asks first, so that neither a link preview nor another site signs anyone in."""
    participant = resumed_by(request.path, participant_id)
    if participant is None:
        advice = "Message the researcher on Prolific, who can send you a new one."
        return _message(request, 404, "This link no longer works", advice)
    if request.method == "POST":
        login(request, participant.user)
        return redirect("participation")
    return render(request, "studies/resume.html", {"participant": participant})


def _is_back(own: Participant, study: Study, arrival: Arrival) -> bool:
    same_id = arrival.pid.lower() in ("", own.prolific_pid.lower())
    return same_id and own.study_id == study.pk and own.released_at is None


def _declined(request: HttpRequest, study: Study) -> HttpResponse:
    code = study.no_consent_code
    advice = f"Your code for Prolific is {code}." if code else RETURN_IT
    heading = "You have chosen not to take part"
    link = code and completion_url(code)
    return _message(request, 200, heading, f"Nothing about you was stored. {advice}", link)


def _message(
    request: HttpRequest, status: int, heading: str, message: str, link: str = ""
) -> HttpResponse:
    context = {"heading": heading, "message": message, "link": link}
    return render(request, "studies/message.html", context, status=status)
