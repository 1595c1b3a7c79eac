import json
from contextlib import suppress
from dataclasses import asdict
from io import BytesIO
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from annotator.errors import Conflict
from annotator.projects.access import Seat, take_seat
from annotator.projects.models import Role
from annotator.questionnaires.actions import change_questionnaire
from annotator.questionnaires.forms import ReplaceForm
from annotator.questionnaires.lists import LISTS, EntryList
from annotator.questionnaires.replacing import from_lines, keeping_answers, list_changes
from annotator.questionnaires.usage import papers_answered
from annotator.web.forms import errors_shown_on, posted
from modeling.questionnaire import Questionnaire, read_questionnaire

_STEPS = {"up": -1, "down": 1}


def overview(request: HttpRequest, slug: str) -> HttpResponse:
    """Lists the questions and types. A POST moves one of them up or down."""
    seat = take_seat(request, slug, Role.MANAGER)
    if request.method == "POST":
        entries = LISTS.get(request.POST.get("list", ""))
        key, step = request.POST.get("key", ""), _STEPS.get(request.POST.get("move", ""))
        if entries and step:
            change_questionnaire(seat, lambda current: entries.moved(current, key, step))
        return redirect("questionnaire", slug)
    questionnaire, answered = seat.project.questionnaire, papers_answered(seat.project)
    questions = [
        {**asdict(q), "box": questionnaire.boxes.get(q.when), "papers": answered.get(q.key, 0)}
        for q in questionnaire.questions
    ]
    boxes = questionnaire.boxes.values()
    context = {
        "seat": seat,
        "questions": [question for question in questions if not question["retired"]],
        "retired_questions": [question for question in questions if question["retired"]],
        "types": [box for box in boxes if not box.retired],
        "retired_types": [box for box in boxes if box.retired],
    }
    return render(request, "questionnaires/overview.html", context)


def edit_entry(request: HttpRequest, slug: str, entries: EntryList[Any]) -> HttpResponse:
    """Changes or deletes the question or type whose key the address gives, or adds one."""
    seat, key = take_seat(request, slug, Role.MANAGER), request.GET.get("key", "")
    questionnaire = seat.project.questionnaire
    entry = entries.entries(questionnaire).get(key)
    if key and entry is None and request.method != "POST":
        raise Http404
    form = entries.form(questionnaire, initial=entry and asdict(entry), **posted(request))
    seen = request.POST.get("seen", entries.state(questionnaire, key))
    theirs = None
    try:
        with errors_shown_on(form):
            if "delete" in request.POST:
                change_questionnaire(seat, lambda current: entries.without(current, key, seen))
                return _done(request, seat, f"The {entries.noun} is deleted.")
            if form.is_valid():
                values = form.cleaned_data
                change_questionnaire(seat, lambda now: entries.saved(now, key, seen, values))
                outcome = "retired" if values.get("retired") else "saved"
                return _done(request, seat, f"“{values['text']}” is {outcome}.")
    except Conflict as conflict:
        form.add_error(None, str(conflict))
        questionnaire = seat.project.questionnaire
        entry = theirs = entries.entries(questionnaire).get(key)
        seen = entries.state(questionnaire, key)
    context = {
        "seat": seat,
        "form": form,
        "list": entries,
        "entry": entry,
        "seen": seen,
        "theirs": theirs and list(entries.form(questionnaire, initial=asdict(theirs))),
        "is_answered": entry and entries.is_answered(seat.project, key),
        "categories": sorted({question.category for question in questionnaire.questions}),
    }
    return render(request, "questionnaires/entry.html", context)


def replace_all(request: HttpRequest, slug: str) -> HttpResponse:
    """First shows what a typed list or a file would change, and then changes it."""
    seat = take_seat(request, slug, Role.MANAGER)
    project, form = seat.project, ReplaceForm(**posted(request))
    context: dict[str, Any] = {"seat": seat, "form": form}
    with errors_shown_on(form):
        if wanted := _wanted(request, form, project.questionnaire):
            new = keeping_answers(project, wanted)
            # A new answer may have changed what is retired, and a new edit what is replaced.
            plan = project.questionnaire.revision + new.revision
            if request.POST.get("plan") == plan:
                with suppress(Conflict):
                    change_questionnaire(seat, lambda _: new, project.questionnaire.revision)
                    return _done(request, seat, "The questions are replaced.")
            context |= {
                "wanted": json.dumps(wanted.to_json(), ensure_ascii=False),
                "plan": plan,
                "changes": list_changes(project.questionnaire, new),
                "is_revised": "plan" in request.POST,
            }
    return render(request, "questionnaires/replace.html", context)


def download(request: HttpRequest, slug: str) -> HttpResponse:
    return HttpResponse(
        take_seat(request, slug, Role.MANAGER).project.questionnaire.to_file(),
        content_type="application/json",
        headers={"Content-Disposition": f'attachment; filename="{slug}-questionnaire.json"'},
    )


def _wanted(request: HttpRequest, form: ReplaceForm, old: Questionnaire) -> Questionnaire | None:
    if "wanted" in request.POST:
        return read_questionnaire(BytesIO(request.POST["wanted"].encode()))
    if not form.is_valid():
        return None
    if upload := form.cleaned_data["file"]:
        return read_questionnaire(upload, old)
    return from_lines(form.cleaned_data["lines"], old)


def _done(request: HttpRequest, seat: Seat, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect("questionnaire", seat.project.slug)
