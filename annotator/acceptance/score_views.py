"""Scores on a paper's page, and the pages of private drafts."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from annotator.acceptance.attention import attention_context
from annotator.acceptance.drafts import delete_draft, own_drafts, upload_draft
from annotator.acceptance.models import AcceptanceVersion, Step
from annotator.acceptance.payloads import State, draft_payload, paper_score
from annotator.annotation.payloads import text_payload
from annotator.jobs.models import JobKind, Lane, lane_is_alive
from annotator.jobs.queueing import queue_unless_under_way
from annotator.papers.models import Paper
from annotator.projects.access import Seat, take_seat
from annotator.projects.models import Role
from annotator.web.forms import errors_shown_on, posted
from crawler.fulltext.limits import MAX_BYTES


class DraftForm(forms.Form):
    file = forms.FileField(
        label="Your draft",
        help_text=f"A PDF with its text in it, not a scan, of up to {MAX_BYTES // 1024**2} MB.",
        widget=forms.FileInput({"accept": ".pdf,application/pdf"}),
    )


def score_context(seat: Seat, paper: Paper) -> dict[str, Any]:
    """For `acceptance/score.html` and `acceptance/attention.html` on a paper's page."""
    score = paper_score(seat, paper)
    return {
        "score": score,
        "attention": attention_context(score, paper.to_json()),
        "awaited": _awaited(score),
    }


def paper_poll(request: HttpRequest, slug: str, number: int) -> HttpResponse:
    seat = take_seat(request, slug, Role.REVIEWER)
    paper = get_object_or_404(seat.project.papers.only("project"), pk=number)
    return _reload_on_news(request, _awaited(paper_score(seat, paper)))


@never_cache
def drafts_page(request: HttpRequest, slug: str) -> HttpResponse:
    seat = take_seat(request, slug)
    own, form = own_drafts(seat), DraftForm(**posted(request))
    if form.is_valid():
        with errors_shown_on(form, "file"):
            return redirect("draft", slug, upload_draft(seat, form.cleaned_data["file"]).pk)
    version = AcceptanceVersion.serving(seat.project)
    if version and version.beats_chance:  # The model loads while they choose a file.
        queue_unless_under_way(seat.project, JobKind.DRAFTS)
    drafts = own.defer("text", "forecast", "answers")
    context = {"seat": seat, "form": form, "drafts": drafts, "version": version}
    return render(request, "acceptance/drafts.html", context)


@never_cache
def draft_page(request: HttpRequest, slug: str, draft_id: int) -> HttpResponse:
    seat = take_seat(request, slug)
    draft = draft_payload(seat, draft_id)
    score, paper = draft["score"], draft["paper"]
    is_under_way = not draft["error"] and draft["state"] != Step.DONE.label
    awaited = _awaited(score, is_under_way)
    if "awaited" in request.GET:
        return _reload_on_news(request, awaited)
    context = {"seat": seat, "draft": draft, "score": score, "awaited": awaited}
    if paper:
        rows = _answer_rows(seat, draft["extracted"]) if draft["extracted"] else []
        data = text_payload(Paper(abstract=paper["abstract"])) | {
            "answers": [row for row in rows if row["suggested"]],
            "questionnaire": seat.project.questionnaire.to_json(),
        }
        context |= {"rows": rows, "data": data, "attention": attention_context(score, paper)}
    return render(request, "acceptance/draft.html", context)


@require_POST
def delete(request: HttpRequest, slug: str, draft_id: int) -> HttpResponse:
    delete_draft(take_seat(request, slug), draft_id)
    messages.success(request, "The draft was deleted.")
    return redirect("drafts", slug)


def _awaited(score: dict[str, Any], is_under_way: bool = False) -> str:
    """What the page is waiting for, if anything."""
    what = "score" if score["state"] == State.WAITING else "answers" if is_under_way else ""
    return what and (what if lane_is_alive(Lane.SHORT) else "worker")


def _reload_on_news(request: HttpRequest, awaited: str) -> HttpResponse:
    is_unchanged = awaited == request.GET.get("awaited")
    return HttpResponse(status=204) if is_unchanged else HttpResponseClientRefresh()


def _answer_rows(seat: Seat, extracted: dict[str, Any]) -> list[dict[str, Any]]:
    """The questions that the draft's kind of proposal calls for, and that it seems to answer."""
    answers = {answer["question"]: answer for answer in extracted["answers"] if answer["spans"]}
    return [
        answers[question.key] | {"text": question.text}
        for question in seat.project.questionnaire.asked(extracted["proposes"])
        if question.key in answers
    ]
