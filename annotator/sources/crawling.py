"""Starts, stops and resumes crawls, and hands out their turns."""

import time
from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from annotator.errors import Conflict
from annotator.jobs.models import Job, JobState
from annotator.jobs.queueing import cancel_jobs, queue_job
from annotator.jobs.running import JobLost, foreground_run
from annotator.projects.access import Seat
from annotator.projects.models import Role
from annotator.sources.logins import Login, token_for
from annotator.sources.models import UNDER_WAY, Crawl, CrawlState
from annotator.sources.openreview import kind_of_turn, progress_of
from annotator.sources.turns import keep_token, run_turn, set_state
from modeling.extractors.base import Progress

MAX_UNDER_WAY = 5
# A command takes its own turns. If it has not for so long, it is gone, and the server goes on.
COMMAND_GRACE = timedelta(minutes=1)


def start_crawl(
    seat: Seat, years: Sequence[int], pdfs: bool, login: Login, *, queue: bool = True
) -> Crawl:
    """From the beginning, in place of any crawl under way that does the same."""
    token = token_for(seat, login)
    with transaction.atomic():
        seat.project.lock()
        for other in same_crawls(seat, years, pdfs).filter(state__in=UNDER_WAY):
            stop_crawl(seat, other)
        crawl = seat.project.crawls.create(years=years, pdfs=pdfs)
        _set_off(seat, crawl, token, queue)
    return crawl


def resume_crawl(seat: Seat, crawl: Crawl, login: Login, *, queue: bool = True) -> Crawl:
    """Goes on where it stopped, at once and with this login, also if it is under way."""
    token = token_for(seat, login)
    with transaction.atomic():
        _lock_unfinished(crawl)
        cancel_jobs(_turn(crawl))
        _set_off(seat, crawl, token, queue)
    return crawl


@transaction.atomic
def stop_crawl(seat: Seat, crawl: Crawl) -> None:
    """What it has stored stays. Stopping twice is harmless."""
    seat.require(Role.MANAGER)
    _lock_unfinished(crawl)
    if crawl.is_under_way:
        cancel_jobs(_turn(crawl))
        set_state(crawl, CrawlState.STOPPED)


def same_crawls(seat: Seat, years: Sequence[int], pdfs: bool) -> QuerySet[Crawl]:
    return seat.project.crawls.filter(years=years, pdfs=pdfs).order_by("-pk")


def continue_crawls() -> None:
    now = timezone.now()
    is_due = Q(resume_at__lte=now - COMMAND_GRACE) | Q(resume_at__lte=now, job__foreground=False)
    needy = Crawl.objects.filter(is_due | Q(job__state=JobState.FAILED), state__in=UNDER_WAY)
    for crawl in needy.select_related("project"):
        with transaction.atomic():
            crawl.project.lock()
            if not (fresh := needy.filter(pk=crawl.pk).first()):
                continue
            if fresh.job and fresh.job.state == JobState.FAILED:
                set_state(fresh, CrawlState.FAILED, fresh.job.error)
            else:
                _hand_over(fresh, _queue_turn(Seat(crawl.project), fresh))


def crawl_here(seat: Seat, crawl: Crawl, watcher: Progress) -> None:
    """Takes its turns until it ends, or until someone hands it to the server."""
    try:
        while crawl.is_under_way and crawl.resume_at:
            if crawl.resume_at <= timezone.now():
                _take_turn(seat, crawl, watcher)
            else:
                share, step = progress_of(crawl)
                until = f"{crawl.resume_at:%Y-%m-%d %H:%M:%S} UTC"
                watcher(share, f"{step}. {crawl.reason} Waiting until {until}")
                time.sleep(min(1, max(0, (crawl.resume_at - timezone.now()).total_seconds())))
            crawl.refresh_from_db()
    except JobLost:
        crawl.refresh_from_db()
    except BaseException:
        if Crawl.objects.filter(pk=crawl.pk, state__in=UNDER_WAY).exists():
            stop_crawl(seat, crawl)
        raise


def _take_turn(seat: Seat, crawl: Crawl, watcher: Progress) -> None:
    with foreground_run(seat, kind_of_turn(crawl), watcher, crawl=crawl.pk) as run:
        with transaction.atomic():
            crawl.project.lock()
            crawl.refresh_from_db()
            if not crawl.resume_at:
                raise JobLost
            _hand_over(crawl, run.job)
        run_turn(run)


def _set_off(seat: Seat, crawl: Crawl, token: str, queue: bool) -> None:
    others = seat.project.crawls.filter(state__in=UNDER_WAY).exclude(pk=crawl.pk)
    if others.count() >= MAX_UNDER_WAY:
        raise Conflict(f"{MAX_UNDER_WAY} crawls are under way in this project. Stop one first.")
    keep_token(crawl, token)
    crawl.setbacks = 0
    _hand_over(crawl, _queue_turn(seat, crawl) if queue else None)


def _queue_turn(seat: Seat, crawl: Crawl) -> Job:
    return queue_job(seat, kind_of_turn(crawl), crawl=crawl.pk)


def _hand_over(crawl: Crawl, job: Job | None) -> None:
    """Only the last turn's job is kept, since a long crawl has thousands."""
    earlier = _turn(crawl)
    crawl.job = job
    set_state(crawl, CrawlState.RUNNING, rest=None if job else 0)
    earlier.delete()


def _turn(crawl: Crawl) -> QuerySet[Job]:
    return Job.objects.filter(pk=crawl.job_id or 0)


def _lock_unfinished(crawl: Crawl) -> None:
    crawl.project.lock()
    crawl.refresh_from_db()
    if crawl.state == CrawlState.DONE:
        raise Conflict("This crawl is finished. Start a new one to bring in later decisions.")
