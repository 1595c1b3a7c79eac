"""Crawls of the stand-in for OpenReview, as a manager makes them."""

from datetime import timedelta

import pytest
from django.db.models import F

from annotator.jobs.models import Job, JobKind, JobState
from annotator.jobs.running import run_job
from annotator.sources.crawling import continue_crawls
from annotator.sources.models import Crawl
from tests.openreview import OpenReview

TOKEN = {"token": "ready.token"}


@pytest.fixture
def openreview(settings, monkeypatch):
    server = OpenReview()
    settings.OPENREVIEW_V1_URL, settings.OPENREVIEW_V2_URL = f"{server.url}/v1", f"{server.url}/v2"
    monkeypatch.setattr("crawler.openreview.api.PAUSE_SECONDS", 0)
    monkeypatch.setattr("crawler.openreview.listing.PAGE_SIZE", 3)
    monkeypatch.setattr("crawler.http.FIRST_BACKOFF_SECONDS", 0)
    yield server
    server.close()


def start(team, years, login=TOKEN, **options):
    reply = team.manager.post("crawls/openreview/", {"years": years, **login, **options})
    assert reply.status_code == 202, reply.text
    return reply.json()


def work(team, started):
    """Does what the scheduler and a job worker would, until nothing is due."""
    continue_crawls()
    while job := Job.objects.filter(kind__startswith=JobKind.CRAWL, state=JobState.QUEUED).first():
        run_job(job.pk)
        continue_crawls()
    return team.manager.get(f"crawls/{started['id']}/").json()


def crawl(team, years, login=TOKEN, **options):
    return work(team, start(team, years, login, **options))


def resume(team, stopped, login=TOKEN):
    reply = team.manager.post(f"crawls/{stopped['id']}/resume/", login)
    assert reply.status_code == 202, reply.text
    return work(team, stopped)


def pass_time(**length):
    Crawl.objects.update(resume_at=F("resume_at") - timedelta(**length))


def stored(team):
    return {paper["id"]: paper for paper in team.export("papers")}


def decisions(team):
    return {key: (p.get("decision"), p.get("decision_raw")) for key, p in stored(team).items()}
