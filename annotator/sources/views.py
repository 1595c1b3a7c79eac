from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotator.errors import Conflict
from annotator.projects.access import Seat, take_seat
from annotator.projects.models import Role
from annotator.sources.crawling import resume_crawl, start_crawl, stop_crawl
from annotator.sources.decisions import count_by_year
from annotator.sources.forms import CrawlForm, LoginForm
from annotator.sources.logins import CodeNeeded, Login, operator_login
from annotator.sources.models import Crawl
from annotator.sources.openreview import progress_of
from annotator.sources.report import CrawlReport
from annotator.web.forms import cleaned, posted
from modeling.errors import InvalidInput

CRAWLS_SHOWN = 30


def decisions_page(request: HttpRequest, slug: str) -> HttpResponse:
    seat = take_seat(request, slug, Role.REVIEWER)
    context = {"seat": seat, "table": count_by_year(seat.project)}
    return render(request, "sources/decisions.html", context)


@never_cache
def crawls_page(request: HttpRequest, slug: str) -> HttpResponse:
    seat = take_seat(request, slug, Role.MANAGER)
    form = CrawlForm(**posted(request))
    crawls = seat.project.crawls.order_by("-pk")[:CRAWLS_SHOWN]
    context = {"seat": seat, "form": form, "crawls": [(c, CrawlReport.of(c)) for c in crawls]}

    def start(login: Login) -> Crawl:
        return start_crawl(seat, **form.cleaned_data, login=login)

    return _with_login(request, "sources/crawls.html", context, start if form.is_valid() else None)


@never_cache
def crawl_page(request: HttpRequest, slug: str, crawl_id: int) -> HttpResponse:
    seat, crawl = find_crawl(request, slug, crawl_id)
    share, step = progress_of(crawl)
    context = {"seat": seat, "crawl": crawl, "report": CrawlReport.of(crawl)}
    context |= {"share": share, "step": crawl.job and crawl.job.step or step}
    return _with_login(
        request, "sources/crawl.html", context, lambda login: resume_crawl(seat, crawl, login)
    )


@require_POST
def stop(request: HttpRequest, slug: str, crawl_id: int) -> HttpResponse:
    with suppress(Conflict):  # It finished first, as its page will say.
        stop_crawl(*find_crawl(request, slug, crawl_id))
    return redirect("crawl", slug, crawl_id)


def find_crawl(request: HttpRequest, slug: str, crawl_id: int) -> tuple[Seat, Crawl]:
    seat = take_seat(request, slug, Role.MANAGER)
    return seat, get_object_or_404(seat.project.crawls, pk=crawl_id)


def _with_login(
    request: HttpRequest,
    template: str,
    context: dict[str, Any],
    act: Callable[[Login], Crawl] | None,
) -> HttpResponse:
    """A page whose form logs in to OpenReview, in one step or two, and then acts."""
    form = LoginForm(**posted(request))
    context |= {"login": form, "has_account": operator_login() is not None}
    context["pending"] = request.POST.get("pending", "")  # A mistyped code can be tried again.
    if act and form.is_bound:
        try:
            crawl = act(Login(**cleaned(form)))
            return redirect("crawl", crawl.project.slug, crawl.pk)
        except CodeNeeded as step:
            context |= {"pending": step.pending, "prompt": str(step)}
        except (InvalidInput, Conflict) as error:
            context["error"] = str(error)
    return render(request, template, context)
