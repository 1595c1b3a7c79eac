"""One turn of a crawl. It ends rather than wait long, so it never holds a job worker."""

import time
from contextlib import closing
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.utils import timezone

from annotator.jobs.running import Run
from annotator.sources.logins import hosts, renewed_token
from annotator.sources.models import UNDER_WAY, Crawl, CrawlState
from annotator.sources.openreview import progress_of, take_step
from annotator.sources.sealing import seal, unseal
from crawler.http import Http, RateLimited, ServiceError, Unavailable
from crawler.openreview import api as openreview
from crawler.openreview.api import Api, LoginNeeded

TURN_SECONDS = 30
# Where the service does not say how long to stay away.
REST_SECONDS = 300
MAX_SETBACKS = 36
_PURPOSE = "token"


def keep_token(crawl: Crawl, token: str) -> None:
    crawl.sealed_token = seal(token, _PURPOSE)


def set_state(crawl: Crawl, state: CrawlState, reason: str = "", rest: float | None = None) -> None:
    """Hold the project's lock. `rest` is the seconds until its next turn, if none is queued."""
    crawl.state, crawl.reason = state, reason
    crawl.resume_at = None if rest is None else timezone.now() + timedelta(seconds=rest)
    if state not in UNDER_WAY:
        crawl.sealed_token = ""
    crawl.save(update_fields=["state", "reason", "resume_at", "sealed_token", "setbacks", "job"])


def run_turn(run: Run) -> None:
    crawl = run.job.project.crawls.get(pk=run.job.arguments["crawl"])
    state, reason, rest = _outcome(crawl, run)
    with transaction.atomic():
        crawl.project.lock()
        run.finish()
        set_state(crawl, state, reason, rest)


def _outcome(crawl: Crawl, run: Run) -> tuple[CrawlState, str, float | None]:
    http = Http(
        openreview.SERVICE,
        partial(_wait, crawl, run),
        pause=openreview.PAUSE_SECONDS,
        asked=openreview.seconds_to_reset,
    )
    try:
        with closing(http):
            api = Api(http, hosts(), unseal(crawl.sealed_token, _PURPOSE))
            deadline = time.monotonic() + TURN_SECONDS
            while _step(crawl, api, run):
                run.progress(*progress_of(crawl))
                if time.monotonic() >= deadline:
                    return CrawlState.RUNNING, "", 0
    except RateLimited as error:
        return CrawlState.WAITING, str(error), error.seconds or REST_SECONDS
    except Unavailable as error:
        crawl.setbacks += 1
        # If it never got through, the cause is more likely here than there.
        if not crawl.report or crawl.setbacks > MAX_SETBACKS:
            return CrawlState.FAILED, str(error), None
        return CrawlState.WAITING, str(error), max(error.seconds, REST_SECONDS)
    except LoginNeeded as error:
        return CrawlState.NEEDS_LOGIN, str(error), None
    except ServiceError as error:
        return CrawlState.FAILED, str(error), None
    return CrawlState.DONE, "", None


def _step(crawl: Crawl, api: Api, run: Run) -> bool:
    try:
        if not api.token:
            raise LoginNeeded("Its token cannot be read, because the secret key has changed.")
        return take_step(crawl, api, run)
    except LoginNeeded:
        if not (token := renewed_token(api.http)):
            raise
    api.token = token
    keep_token(crawl, token)
    return take_step(crawl, api, run)


def _wait(crawl: Crawl, run: Run, seconds: float, why: str) -> None:
    """Each report of progress also finds out whether the crawl was stopped."""
    share, step = progress_of(crawl)
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        run.progress(share, why or step)
        time.sleep(min(left, 0.5))
