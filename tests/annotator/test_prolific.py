import csv
import re
from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.db import connection
from django.db.models import F
from django.test import Client
from django.test.utils import CaptureQueriesContext

from annotator.accounts.models import User
from annotator.annotation.leasing import expire_leases
from annotator.annotation.models import Assignment
from annotator.projects.models import Membership
from annotator.studies.models import Participant
from tests.annotator.cast import Person, Team, all_at_once
from tests.annotator.known import RIGHT, add_known, kind_of, work
from tests.annotator.puzzles import puzzles
from tests.samples import submission

PID, OTHER = "5f0c1a2b3c4d5e6f70819a2b", "60aa11bb22cc33dd44ee55ff"
STUDY = {
    "name": "Reading round",
    "consent_text": "We <b>publish</b> your answers.",
    "places": 3,
    "papers_each": 2,
    "completion_code": "DONE1",
    "no_consent_code": "NOPE2",
    "screened_out_code": "OUT3",
    "hourly_rate": "12.00",
}


class Study:
    def __init__(self, team, **changes):
        response = team.manager.post("studies/", STUDY | changes)
        assert response.status_code == 201, response.text
        self.manager, self.url = team.manager, response.json()["url"]
        self.path = f"studies/{response.json()['id']}/"

    def change(self, **changes):
        return self.manager.program.patch(self.manager._url(self.path), changes, "application/json")

    def rows(self):
        return self.manager.get(f"{self.path}participants/").json()["participants"]

    def do(self, action, row=0):
        return self.manager.post(f"{self.path}participants/{self.rows()[row]['id']}/{action}/")


class Visitor(Person):
    """Has a browser and no token, as a participant does."""

    def __init__(self, study, pid=PID, browser=None):
        self.slug, self.browser = "lark", browser or Client()
        self.program = self.browser
        self.link = study.url.replace("{{%PROLIFIC_PID%}}", pid).replace("{{%SESSION_ID%}}", "s1")
        self.arrival = self.browser.get(self.link)
        self.form = dict(re.findall(r'name="(terms|ticket)" value="(\w+)"', self.arrival.text))

    def agree(self, answer="yes"):
        return self.browser.post(self.link, self.form | {"answer": answer})

    @property
    def is_signed_in(self):
        return self.browser.get("/api/v1/projects/").status_code == 200

    @property
    def own_page(self):
        return self.browser.get("/study/").text

    @property
    def private_link(self):
        return re.search(r'/resume/[^"]+', self.own_page)[0]


def joined(study, pid=PID):
    visitor = Visitor(study, pid)
    assert visitor.agree().get("Location") == "/study/"
    return visitor


@pytest.fixture
def study(team):
    team.load(puzzles(5))
    return Study(team)


def test_a_participant_consents_works_to_the_quota_and_gets_the_code(team, study):
    assert urlsplit(study.url).query == (
        "PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"
    )
    visitor = Visitor(study)
    assert "We &lt;b&gt;publish" in visitor.arrival.text
    assert not re.search("DONE1|NOPE2|OUT3", visitor.arrival.text)
    assert study.rows() == []
    visitor.agree()
    study.change(consent_text="Other terms.", papers_each=4)
    visitor.annotate()
    assert "1 of 2 papers done" in visitor.own_page
    assert "DONE1" not in visitor.own_page + visitor.get("standing/").text
    visitor.annotate()
    assert visitor.next() is None
    stop = visitor.get("standing/").json()["stop"]
    assert stop["link"] == "https://app.prolific.com/submissions/complete?cc=DONE1"
    assert f'href="{stop["link"]}"' in visitor.own_page
    row = team.manager.get(f"{study.path}participants/{study.rows()[0]['id']}/").json()
    assert (row["status"], row["consent_text"]) == ("finished", STUDY["consent_text"])
    assert (row["prolific_pid"], row["study_id"], row["session_id"]) == (PID, "", "s1")
    raw = team.download(include="raw").decode()
    assert row["worker"] in raw
    assert PID not in raw


def test_declining_stores_nothing_and_gives_its_own_code(study):
    users = User.objects.count()
    assert "complete?cc=NOPE2" in Visitor(study).agree("no").text
    study.change(no_consent_code="")
    assert "return your submission" in Visitor(study).agree("no").text
    assert (User.objects.count(), study.rows()) == (users, [])


def test_nobody_agrees_to_a_text_that_they_have_not_seen(study):
    visitor = Visitor(study)
    study.change(consent_text="Other terms.")
    assert re.search("(?s)has changed.*Other terms", visitor.agree().text)
    assert study.rows() == []


@pytest.mark.parametrize("pid", ["{{%PROLIFIC_PID%}}", "", "=1+1", "a" * 65])
def test_a_link_without_a_usable_id_lets_nobody_in(study, pid):
    visitor = Visitor(study, pid)
    visitor.form = Visitor(study).form
    assert (visitor.arrival.status_code, visitor.agree().status_code) == (400, 400)
    assert study.rows() == []


def test_an_id_opens_an_account_only_in_the_browser_that_has_it(study):
    early = Visitor(study, PID.upper())
    owner = joined(study)
    assert Visitor(study, browser=owner.browser).arrival["Location"] == "/study/"
    assert "already started" in Visitor(study).arrival.text
    assert (early.agree().status_code, early.is_signed_in) == (409, False)
    owner.browser.post("/sign-out/")
    assert Visitor(study, browser=owner.browser).arrival.status_code == 409
    assert joined(study, "mona").get("dashboard/").status_code == 403
    assert all(row["worker"].startswith("participant-") for row in study.rows())


def test_a_double_click_on_agree_does_not_lock_anyone_out(study):
    visitor = joined(study)
    visitor.browser = Client()  # The first reply, with its cookie, never arrived.
    visitor.agree()
    assert (visitor.is_signed_in, len(study.rows())) == (True, 1)
    Participant.objects.update(consented_at=F("consented_at") - timedelta(minutes=5))
    visitor.browser = Client()
    assert (visitor.agree().status_code, visitor.is_signed_in) == (409, False)


def test_someone_signed_in_must_sign_out_first(team, study):
    for browser in (team.manager.browser, joined(study, OTHER).browser):
        visitor = Visitor(study, browser=browser)
        assert "Sign out to take part" in visitor.agree().text
    assert [row["prolific_pid"] for row in study.rows()] == [OTHER]


def test_the_private_link_resumes_until_a_manager_resets_it(study):
    first, second = joined(study), Visitor(study)
    link = first.private_link
    assert second.browser.post(link[:-3] + "xx/").status_code == 404
    assert (second.browser.get(link).status_code, second.is_signed_in) == (200, False)
    second.browser.post(link)
    assert second.next()["id"] == first.next()["id"]
    fresh = study.do("reset").json()["link"]
    assert (first.is_signed_in, second.is_signed_in) == (False, False)
    assert (first.browser.post(link).status_code, first.agree().status_code) == (404, 409)
    first.browser.post(fresh)
    assert "0 of 2 papers done" in first.own_page


def test_no_link_opens_an_account_that_has_gained_other_rights(study):
    link = joined(study).private_link
    Team("elsewhere").add(study.rows()[0]["worker"], "manager")
    assert study.do("reset").status_code == 400
    assert Client().post(link).status_code == 404


def test_releasing_an_impostor_frees_the_id_and_the_place(team, study):
    study.change(places=1)
    impostor = joined(study)
    impostor.annotate()
    link = impostor.private_link
    assert study.do("release").status_code == 204
    assert (impostor.post("next/").status_code, Client().post(link).status_code) == (404, 404)
    assert "no longer in this study" in impostor.own_page
    joined(study)
    assert [(r["status"], r["papers"]) for r in study.rows()] == [("released", 1), ("working", 0)]


@pytest.mark.parametrize(("pids", "places"), [("abcd", 1), ("aaaa", 4)])
def test_the_last_place_and_each_id_go_to_one_of_several_at_once(study, pids, places):
    study.change(places=places)
    visitors = [Visitor(study, pid) for pid in pids]
    replies = all_at_once([visitor.agree for visitor in visitors])
    assert sorted(reply.status_code for reply in replies) == [302, 409, 409, 409]
    assert User.objects.filter(is_participant=True).count() == 1


def test_closing_keeps_newcomers_out_and_lets_the_others_finish(team, study):
    under_way, late = joined(study), Visitor(study, OTHER)
    team.manager.browser.post(f"/projects/lark/{study.path}", {"action": "close"})
    assert "is closed" in late.agree().text
    under_way.annotate()
    study.change(is_open=True)
    assert late.agree().status_code == 302
    assert "earlier round" in Visitor(Study(team)).arrival.text


def test_when_papers_run_out_the_code_is_given_and_no_unpaid_paper_follows(team):
    team.load(puzzles(1))
    study = Study(team)
    visitor = joined(study)
    assert "turned away" not in team.manager.page(study.path)
    visitor.annotate()
    assert "no papers left, so newcomers are turned away" in team.manager.page(study.path)
    assert re.search("No papers are left.*DONE1", visitor.own_page)
    assert "no papers left" in Visitor(study, OTHER).arrival.text
    team.load(puzzles(1, "later"))
    assert visitor.next() is None
    assert team.ann.next()


def test_failing_the_test_or_being_paused_never_shows_the_completion_code(team, study):
    add_known(team, "qualification", 1)
    team.set(qualification_papers=1)
    failing, passing = joined(study), joined(study, OTHER)
    failing.annotate(problem="three archives")
    passing.annotate(problem="Parsers fail")
    passing.annotate()
    assert "OUT3" in failing.own_page
    assert failing.post("next/").status_code == 403
    assert "1 of 2 papers done" in passing.own_page
    paused = Membership.objects.filter(user__username=study.rows()[1]["worker"])
    paused.update(pause_reason="Too quick.")
    for changes, codes in (
        ({}, [{"OUT3"}, {"OUT3"}]),
        ({"paused_code": "HALT4", "screened_out_code": ""}, [set(), {"HALT4"}]),
    ):
        study.change(**changes)
        pages = (failing.own_page, passing.own_page)
        assert [set(re.findall("DONE1|OUT3|HALT4", page)) for page in pages] == codes
    assert [(row["status"], row["practice_papers"]) for row in study.rows()] == [
        ("failed", 1),
        ("paused", 1),
    ]
    paused.update(pause_reason="")
    passing.annotate()
    paused.update(pause_reason="Too quick.")
    assert "DONE1" in passing.get("standing/").text


def test_gold_counts_towards_the_quota_and_the_tutorial_does_not(team, study):
    add_known(team, "tutorial", 1)
    add_known(team, "gold", 1)
    team.set(tutorial_papers=1, gold_every=1)
    visitor = joined(study)
    assert [kind_of(task) for task in work(visitor, RIGHT, 9)] == ["tutorial", "gold", "easy"]
    [row] = study.rows()
    assert (row["papers"], row["practice_papers"], row["gold_score"]) == (2, 1, 1)


def test_pay_is_for_time_that_the_servers_clock_allows(team, study):
    visitor = joined(study, "-A1")
    Participant.objects.update(consented_at=F("consented_at") - timedelta(minutes=30))
    visitor.post(f"assignments/{visitor.next()['id']}/skip/", {"reason": "Not English"})
    for claimed in (120, 80_000):
        task = visitor.next()
        held = Assignment.objects.filter(pk=task["id"])
        held.update(created_at=F("created_at") - timedelta(minutes=8))
        visitor.submit(task, submission() | {"seconds": {"problem": claimed}})
    [row] = study.rows()
    figures = [row[name] for name in ("papers", "skipped", "minutes_worked", "minutes_elapsed")]
    assert figures == pytest.approx([2, 1, 10, 30], abs=0.2)
    assert row["pay"] == pytest.approx(2, abs=0.05)
    download = team.manager.get(f"{study.path}participants.csv").content.decode("utf-8-sig")
    [line] = csv.DictReader(download.splitlines())
    assert (line["prolific_pid"], float(line["pay"])) == ("'-A1", row["pay"])
    assert f"{row['pay']:.2f}" in team.manager.page(study.path)


@pytest.mark.parametrize(
    "fault",
    [{"places": 0}, {"completion_code": "https://x?cc=1"}, {"no_consent_code": "done1"}],
    ids=str,
)
def test_a_bad_setting_is_refused_on_the_page_and_in_the_api(team, fault):
    assert team.manager.post("studies/", STUDY | fault).status_code == 400
    page = team.manager.browser.post("/projects/lark/studies/new/", STUDY | fault)
    assert re.search('errorlist|notice error" role="alert">', page.text)
    assert team.manager.get("studies/").json() == []


def test_other_workers_pay_nothing_for_a_study_and_deleting_the_project_ends_it(team, study):
    visitor = joined(study)
    with CaptureQueriesContext(connection) as queries:
        team.ann.annotate()
    assert queries
    assert not [query for query in queries if "studies_" in query["sql"]]
    team.manager.browser.post("/projects/lark/delete/", {"confirm": "lark"})
    assert not Participant.objects.exists()
    assert Visitor(study).arrival.status_code == 404
    assert visitor.browser.get("/study/")["Location"] == "/"


def lose_a_paper_to(other, visitor):
    lost = visitor.next()
    Assignment.objects.filter(pk=lost["id"]).update(expires_at=F("created_at"))
    expire_leases()
    taken = other.next()
    assert taken["paper"] == lost["paper"]
    return lost, lambda: other.post(f"assignments/{taken['id']}/skip/", {"reason": "Too long"})


def test_a_paper_that_timed_out_does_not_take_anyone_past_their_quota(team, study):
    visitor = joined(study)
    lost, free_it = lose_a_paper_to(team.ann, visitor)
    visitor.annotate()
    last = visitor.next()
    free_it()
    assert visitor.draft(lost, RIGHT | {"revision": 1}).json()["state"] == "expired"
    assert visitor.submit(lost, RIGHT).json()["code"] == "taken"
    assert visitor.submit(last, RIGHT | {"next": True}).json()["next"] is None
    assert "DONE1" in visitor.get("standing/").text
    assert study.rows()[0]["papers"] == 2


def test_a_paper_that_timed_out_is_resumed_within_the_quota(team, study):
    visitor = joined(study)
    lost, free_it = lose_a_paper_to(team.ann, visitor)
    visitor.annotate()
    free_it()
    assert visitor.annotate()["id"] == lost["id"]
