"""A crawl's logins, waits and failures, and how it goes on after each."""

import gzip
import html
import re
from datetime import datetime, timedelta
from email.utils import format_datetime

import pytest
from django.core.management import CommandError
from django.utils import timezone

from annotator.jobs.models import ARRIVALS, Job, JobKind, active_jobs
from annotator.jobs.queueing import recover_jobs
from annotator.jobs.running import run_job
from annotator.sources.crawling import continue_crawls
from annotator.sources.models import Crawl
from crawler.fulltext import ReaderUnavailable
from tests.annotator.cast import all_at_once
from tests.annotator.crawls import TOKEN, crawl, pass_time, resume, start, stored, work
from tests.openreview import (
    CHALLENGE_ERROR,
    CHALLENGE_PAGE,
    CODE,
    HANG_UP,
    PASSWORD,
    USERNAME,
    error,
    submission,
)

LOGIN = {"username": USERNAME, "password": PASSWORD}
KEYS = list("abcdefg")


@pytest.fixture(autouse=True)
def _papers(openreview):
    openreview.add(*(submission(2024, key, "Reject") for key in KEYS))


def in_an_hour():
    return timezone.now() + timedelta(hours=1)


def limited():
    return error(429, "RateLimitError", resetTime=in_an_hour().isoformat().replace("+00:00", "Z"))


def pages_asked(openreview):
    return [query.get("after") for query in openreview.asked("/notes") if "invitation" in query]


@pytest.mark.parametrize(
    "refusal", [CHALLENGE_PAGE, CHALLENGE_ERROR, error(401, "TokenExpiredError")]
)
def test_an_expired_login_is_never_no_papers_and_a_new_one_goes_on(team, openreview, refusal):
    openreview.fail("/notes", None, refusal)
    stopped = crawl(team, 2024)
    assert (stopped["state"], stopped["report"]["added"]) == ("needs_login", 3)
    assert Crawl.objects.get().sealed_token == ""
    done = resume(team, stopped, LOGIN)
    assert (done["state"], done["report"]["added"], done["report"]["known"]) == ("done", 7, 0)
    assert pages_asked(openreview) == [None, "c", "c", "f", "g"]
    assert team.manager.post(f"crawls/{done['id']}/resume/", TOKEN).status_code == 409


def test_the_operators_account_logs_in_again_by_itself(team, openreview, settings):
    settings.OPENREVIEW_LOGIN = LOGIN
    openreview.fail("/notes", None, openreview.tokens.clear)
    assert crawl(team, 2024, login={})["state"] == "done"
    assert len(openreview.asked("/login")) == 2
    openreview.fail("/notes", *[CHALLENGE_PAGE] * 2)
    assert crawl(team, 2024, login={})["state"] == "needs_login"


@pytest.mark.parametrize("method", ["totp", "emailOtp"])
def test_two_factors_on_the_api(team, openreview, method):
    openreview.second_factors = ["passkey", method]
    asked = team.manager.post("crawls/openreview/", {"years": 2024, **LOGIN}).json()
    assert asked["code"] == "two_factor"
    assert len(openreview.asked("/mfa/challenge")) == (method == "emailOtp")
    step = {"years": 2024, "pending": asked["pending"], "code": CODE}
    assert "Wrong code" in team.manager.post("crawls/openreview/", step | {"code": "1"}).text
    assert "expired" in team.add("olga", "manager").post("crawls/openreview/", step).text
    assert work(team, team.manager.post("crawls/openreview/", step).json())["state"] == "done"


def test_two_factors_on_the_page(team, openreview):
    openreview.second_factors = ["totp"]
    url = "/projects/lark/crawls/"
    page = team.manager.browser.post(url, {"years": "2024", **LOGIN}).text
    assert "authenticator app" in page
    pending = html.unescape(re.search('name="pending" value="(.*?)"', page)[1])
    done = team.manager.browser.post(url, {"years": "2024", "pending": pending, "code": CODE})
    assert work(team, {"id": Crawl.objects.get().pk})["state"] == "done"
    assert "See the decisions" in team.manager.browser.get(done.url).text


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ({"years": 2016, **TOKEN}, "from 2017"),
        ({"years": "2024-2023", **TOKEN}, "from 2017"),
        ({"years": [2024, None], **TOKEN}, "from 2017"),
        ({"years": 2024}, "needs a username"),
        ({"years": 2024, "token": "two\nlines"}, "not an OpenReview token"),
        ({"years": 2024, "pending": "mäde up", "code": CODE}, "expired"),
        ({"years": 2024, **LOGIN}, "passkey"),
    ],
)
def test_bad_input_starts_nothing(team, openreview, body, says):
    openreview.second_factors = ["passkey"]
    reply = team.manager.post("crawls/openreview/", body)
    assert (reply.status_code, says in reply.text) == (400, True)
    assert team.manager.get("crawls/").json() == []


def test_no_secret_is_stored_logged_or_shown(team, openreview, caplog):
    caplog.set_level("DEBUG")
    wrong = {"years": 2024, "username": USERNAME, "password": "a wrong guess"}
    seen = [
        team.manager.post("crawls/openreview/", wrong).text,
        team.manager.browser.post("/projects/lark/crawls/", wrong | {"username": "x"}).text,
    ]
    assert all("refused the login" in text for text in seen)
    started = start(team, 2024, LOGIN)
    [token] = openreview.tokens - {TOKEN["token"]}
    seen.append(repr([*Job.objects.values(), *Crawl.objects.values()]))
    openreview.fail("/notes", None, error(400, "Error", f"Bad header: Bearer {token}"))
    failed = work(team, started)
    assert "Bad header" in failed["reason"]
    seen += [repr([failed, *Job.objects.values(), *Crawl.objects.values(), stored(team)])]
    seen += [team.manager.page(f"crawls/{failed['id']}/"), caplog.text]
    for secret in (USERNAME, PASSWORD, "a wrong guess", token):
        assert secret not in html.unescape("".join(seen))


@pytest.mark.parametrize(
    "refusal",
    [
        limited,
        lambda: error(429, "RateLimitError", headers={"Retry-After": "3600"}),
        lambda: error(429, "Error", headers={"Retry-After": format_datetime(in_an_hour())}),
        lambda: error(429, "Error", headers={"ratelimit-reset": "3600"}),
        lambda: error(503, "Error", headers={"Retry-After": "3600"}),
    ],
)
def test_a_long_wait_holds_no_job_and_ends_by_itself(team, openreview, refusal):
    openreview.fail("/notes", None, refusal)
    waiting = crawl(team, 2024)
    assert waiting["state"] == "waiting"
    assert abs(datetime.fromisoformat(waiting["resume_at"]) - in_an_hour()) < timedelta(minutes=5)
    assert not active_jobs(team.project, JobKind.CRAWL)
    assert "goes on by itself" in team.manager.page(f"crawls/{waiting['id']}/")
    pass_time(minutes=50)
    assert work(team, waiting)["state"] == "waiting"
    pass_time(minutes=11)
    assert work(team, waiting)["state"] == "done"
    assert pages_asked(openreview) == [None, "c", "c", "f", "g"]
    assert Job.objects.filter(kind=JobKind.CRAWL).count() == 1


def test_the_limit_on_pdfs_delays_no_abstract_and_loses_no_pdf(team, openreview):
    openreview.fail("/attachment", None, limited)
    waiting = crawl(team, 2024, pdfs=True)
    assert (waiting["state"], waiting["step"]) == ("waiting", "PDFs: 1 of 7")
    assert list(stored(team)) == KEYS
    pass_time(hours=1)
    continue_crawls()
    assert Job.objects.get(state="queued").kind not in ARRIVALS  # Which training waits for.
    assert work(team, waiting)["state"] == "done"
    assert [query["id"] for query in openreview.asked("/attachment")] == list("abbcdefg")


def test_a_pdf_waits_while_its_reader_is_down(team, openreview, monkeypatch):
    def down(data):
        raise ReaderUnavailable("GROBID is down.")

    monkeypatch.setattr("annotator.sources.openreview.read_paper", down)
    openreview.files["a", "pdf"] = b"%PDF"
    waiting = crawl(team, 2024, pdfs=True)
    assert (waiting["reason"], waiting["step"]) == ("GROBID is down.", "PDFs: 0 of 7")


def test_passing_faults_are_tried_again(team, openreview):
    cut_off = (200, {"Content-Length": 999}, b'{"notes": [')
    gateway = (502, {"Content-Type": "text/html"}, b"<h1>Bad gateway</h1>")
    openreview.fail("/notes", HANG_UP, cut_off, gateway, None, error(429, "RateLimitError"))
    assert crawl(team, 2024)["report"]["added"] == 7


def test_an_outage_is_waited_out_but_not_for_ever(team, openreview, monkeypatch):
    monkeypatch.setattr("annotator.sources.turns.MAX_SETBACKS", 1)
    openreview.fail("/notes", *[HANG_UP] * 4, None, *[HANG_UP] * 8)
    unreachable = crawl(team, 2024)
    assert (unreachable["state"], "cannot be reached" in unreachable["reason"]) == ("failed", True)
    assert resume(team, unreachable)["state"] == "waiting"
    pass_time(hours=1)
    assert work(team, unreachable)["state"] == "failed"


@pytest.mark.parametrize(
    ("reply", "says"),
    [
        ((200, {}, {"error": "none"}), "not a list of notes"),
        ((200, {}, b"[" * 5000), "not a list of notes"),
        ((200, {}, {"notes": [submission(2024, "c")]}), "do not go on"),
        ((302, {"Location": "/v2/elsewhere"}, b""), "HTTP 302"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(b" " * 20_001)), "more than 20,000"),
    ],
)
def test_a_reply_that_makes_no_sense_stops_the_crawl(team, openreview, monkeypatch, reply, says):
    monkeypatch.setattr("crawler.http.MAX_REPLY_BYTES", 20_000)
    openreview.fail("/notes", None, reply)
    failed = crawl(team, 2024)
    assert (failed["state"], says in failed["reason"]) == ("failed", True)
    assert resume(team, failed)["report"]["added"] == 7


def test_missing_papers_are_reported(team, openreview):
    assert "lists no submissions" in crawl(team, 2025)["reason"]
    openreview.fail("/notes", None, (200, {}, {"notes": []}))
    short, empty = crawl(team, "2024-2025")["report"]["warnings"]
    assert ("lists 7 papers, but 3 came" in short, "ICLR 2025" in empty) == (True, True)


def test_a_stopped_crawl_stores_nothing_more_and_can_go_on(team, openreview):
    started = start(team, 2024)

    def stop():
        all_at_once([lambda: team.manager.post(f"crawls/{started['id']}/stop/")])

    openreview.fail("/notes", None, stop, limited)
    assert (work(team, started)["state"], len(stored(team))) == ("stopped", 3)
    assert resume(team, started)["state"] == "waiting"
    team.manager.browser.post(f"/projects/lark/crawls/{started['id']}/stop/")
    pass_time(days=1)
    assert work(team, started)["state"] == "stopped"
    assert Crawl.objects.get().sealed_token == ""
    team.manager.browser.post(f"/projects/lark/crawls/{started['id']}/", TOKEN)
    assert work(team, started)["report"]["added"] == 7


def test_each_turn_is_handed_out_once(team, monkeypatch):
    monkeypatch.setattr("annotator.sources.turns.TURN_SECONDS", 0)
    all_at_once([lambda: start(team, 2024)] * 2)
    run_job(active_jobs(team.project, JobKind.CRAWL).get().pk)
    all_at_once([continue_crawls] * 3)
    assert active_jobs(team.project, JobKind.CRAWL).count() == 1
    done = work(team, team.manager.get("crawls/").json()[0])
    assert (done["report"]["added"], done["report"]["known"]) == (7, 0)


def test_the_server_takes_over_from_a_command_that_is_gone(team, openreview):
    openreview.fail("/notes", limited)
    waiting = crawl(team, 2024)
    Job.objects.update(foreground=True)
    pass_time(minutes=60)
    assert work(team, waiting)["state"] == "waiting"  # A command that is alive goes first.
    pass_time(minutes=2)
    assert work(team, waiting)["state"] == "done"


def test_a_crawl_whose_job_keeps_dying_fails(team):
    started = start(team, 2024)
    Job.objects.update(state="running", runner="gone", attempts=3)
    recover_jobs()
    assert "stopped" in work(team, started)["reason"]
    assert Crawl.objects.get().sealed_token == ""


def test_the_command_waits_and_goes_on_where_it_stopped(
    team, openreview, command, settings, monkeypatch
):
    line = ("crawl", "openreview", "--project", "lark", "--years", "2024")
    with pytest.raises(CommandError, match="PAPERLIGHT_OPENREVIEW_USERNAME"):
        command(*line)
    settings.OPENREVIEW_LOGIN = LOGIN
    waits = iter([lambda: pass_time(hours=1), lambda: (_ for _ in ()).throw(KeyboardInterrupt)])
    monkeypatch.setattr("annotator.sources.crawling.time.sleep", lambda seconds: next(waits)())
    openreview.fail("/notes", limited, None, limited)
    with pytest.raises(KeyboardInterrupt):
        command(*line)
    assert Crawl.objects.get().state == "stopped"
    assert "ICLR 2024: 7 added, 0 already here" in command(*line)
    assert pages_asked(openreview) == [None, None, "c", "c", "f", "g"]
    assert "in the background" in command(*line, "--background")
    assert work(team, team.manager.get("crawls/").json()[0])["report"]["known"] == 7
