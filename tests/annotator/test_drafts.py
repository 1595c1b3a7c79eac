"""Private drafts: what their author gets, and that nobody else gets anything."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.acceptance import draft_job, drafts
from annotator.acceptance.models import Draft
from annotator.accounts.actions import create_user
from annotator.jobs.models import Job
from annotator.jobs.queueing import retire_runner
from annotator.jobs.schedule import tick
from crawler.records import PaperRecord
from tests.annotator import stub_models
from tests.annotator.cast import Person, all_at_once
from tests.annotator.stub_acceptance import (
    enough_to_beat_chance,
    train_acceptance,
    use_acceptance_stub,
)
from tests.annotator.stub_models import Killed, run_jobs
from tests.pdfs import TITLE, paper_pdf, scanned_pdf
from tests.samples import TEXT


@pytest.fixture(autouse=True)
def script(monkeypatch, settings):
    stub_models.use_stubs(monkeypatch)
    return use_acceptance_stub(monkeypatch, settings)


@pytest.fixture
def trained(team, script):
    team.set(retrain_after=0)
    team.load(enough_to_beat_chance())
    train_acceptance(team)
    script.read.clear()
    return team


@pytest.fixture
def _no_pdf_reader(monkeypatch):
    """The file's content is its title. That spares each test a process."""
    monkeypatch.setattr(
        draft_job, "read_paper", lambda data: PaperRecord(0, TEXT, title=data.decode())
    )


def upload(person, content=b"Mine"):
    file = SimpleUploadedFile("secret-name.pdf", content)
    return person.program.post("/api/v1/projects/lark/drafts/", {"file": file})


def finished(person, content=b"Mine"):
    draft_id = upload(person, content).json()["id"]
    run_jobs("drafts")
    return person.get(f"drafts/{draft_id}/").json()


def stored_files(settings):
    return list((settings.MEDIA_ROOT / "drafts").iterdir())


def test_a_worker_gets_the_score_and_the_answers_of_a_pdf(trained, script, settings):
    stub_models.train(trained, "quick")
    file = SimpleUploadedFile("mine.pdf", paper_pdf())
    waiting = trained.ann.browser.post("/projects/lark/drafts/", {"file": file}, follow=True)
    assert "Reading the draft" in waiting.text
    run_jobs("drafts")
    page = trained.ann.browser.get(waiting.redirect_chain[0][0]).text
    for part in (TITLE, ">17%<", "not merit", "1 Introduction", '<p class="says">Lark is fast</p>'):
        assert part in page
    assert "awaited=" not in page
    assert TITLE in trained.ann.page("drafts/")
    assert [cache for _, cache in script.read] == [None]
    assert stored_files(settings) == []


@pytest.mark.usefixtures("_no_pdf_reader")
def test_nobody_else_can_see_it_and_nothing_else_takes_it_in(trained, script):
    draft = f"drafts/{finished(trained.ann)['id']}/"
    job = Job.objects.values().get(kind="drafts")
    assert (job["created_by_id"], job["arguments"], job["result"]) == (None, {}, {})
    owner = Person(create_user("boss", is_owner=True), "lark")
    for person in (trained.bob, trained.manager, owner):
        assert person.get("drafts/").json() == []
        assert "secret-name" not in person.page("drafts/")
        assert person.get(draft).status_code == 404
        assert person.program.delete(f"/api/v1/projects/lark/{draft}").status_code == 404
    job_id = Job.objects.get(kind="drafts").pk
    assert owner.get(f"jobs/{job_id}/").status_code == 404
    assert owner.post(f"jobs/{job_id}/cancel/").status_code == 404
    assert len(trained.export("papers")) == 30
    train_acceptance(trained)
    assert len(script.trainings[-1][0]) == 10
    assert trained.ann.get(draft).json()["title"] == "Mine"


@pytest.mark.usefixtures("_no_pdf_reader")
def test_a_draft_tells_a_worker_nothing_of_a_stored_papers_decision(trained):
    learned = finished(trained.ann, b"Train: ACCEPT 1")
    assert (learned["score"]["state"], set(learned["score"])) == ("withheld", {"state", "model"})
    assert "No score" in trained.ann.page(f"drafts/{learned['id']}/")
    assert finished(trained.reviewer, b"Train: ACCEPT 1")["score"]["trained_on"]
    held_out, unknown = finished(trained.ann, b"test-accept-1"), finished(trained.ann)
    assert held_out["score"] == unknown["score"]
    assert set(held_out["paper"]) == {"title", "abstract"}


@pytest.mark.usefixtures("_no_pdf_reader")
def test_it_catches_up_with_models_that_come_later(team, script):
    draft = finished(team.ann)
    assert (draft["state"], draft["score"]["state"], draft["extracted"]) == (
        "done",
        "no_model",
        None,
    )
    path = f"drafts/{draft['id']}/"
    assert "no acceptance model yet" in team.ann.page(path)
    team.load(enough_to_beat_chance())
    train_acceptance(team)
    stub_models.train(team, "quick")
    assert team.ann.get(path).json()["score"]["state"] == "waiting"
    run_jobs("drafts")
    draft = team.ann.get(path).json()
    assert (draft["score"]["probability"], draft["extracted"]["model_version"]) == (0.17, 1)
    script.word = "Parsers"
    train_acceptance(team)
    team.manager.post("acceptance/models/2/pin/")
    assert "probability" not in team.ann.get(path).json()["score"]


@pytest.mark.usefixtures("_no_pdf_reader")
def test_deleting_leaves_nothing_whenever_it_happens(trained, script, settings):
    def delete(draft_id):
        assert (
            trained.ann.program.delete(f"/api/v1/projects/lark/drafts/{draft_id}/").status_code
            == 204
        )

    delete(upload(trained.ann).json()["id"])
    in_a_job = upload(trained.ann).json()["id"]
    script.meanwhile.append(lambda: delete(in_a_job))
    run_jobs("drafts")
    assert (script.meanwhile, Draft.objects.count()) == ([], 0)
    for person in (trained.ann, trained.bob):
        upload(person)
    trained.manager.browser.post("/projects/lark/people/change/", {"user": trained.ann.user.pk})
    assert (Draft.objects.get().author, len(stored_files(settings))) == (trained.bob.user, 1)
    trained.manager.browser.post("/projects/lark/delete/", {"confirm": "lark"})
    assert stored_files(settings) == []


def test_a_file_that_cannot_be_read_gets_a_reason(team, settings):
    draft = finished(team.ann, scanned_pdf())
    assert (draft["state"], "scan" in draft["error"]) == ("failed", True)
    assert "scan" in team.ann.page(f"drafts/{draft['id']}/")
    assert stored_files(settings) == []


@pytest.mark.usefixtures("_no_pdf_reader")
def test_uploads_are_limited_also_when_they_come_at_once(team, monkeypatch, settings):
    monkeypatch.setattr(drafts, "MAX_BYTES", 10)
    monkeypatch.setattr(drafts, "MOST_UNREAD", 2)
    monkeypatch.setattr(drafts, "MOST_DRAFTS", 3)
    assert "at most 10" in upload(team.ann, b"x" * 11).json()["detail"]
    assert upload(team.ann, b"").status_code == 400
    tabs = [Person(team.ann.user, "lark")] * 3
    replies = all_at_once([lambda tab=tab: upload(tab).status_code for tab in tabs])
    assert (sorted(replies), len(stored_files(settings))) == ([202, 202, 400], 2)
    run_jobs("drafts")
    assert finished(tabs[0])["state"] == "done"
    assert "Delete one first" in upload(tabs[0]).json()["detail"]


@pytest.mark.usefixtures("_no_pdf_reader")
def test_a_draft_that_kills_the_worker_or_the_model_holds_up_no_other(trained, script):
    def die():
        raise Killed

    deadly = upload(trained.ann).json()["id"]
    for _ in range(3):
        script.meanwhile.append(die)
        with pytest.raises(Killed):
            run_jobs("drafts")
        retire_runner(Job.objects.get(kind="drafts").runner, crashed=False)
    script.meanwhile.append(lambda: 1 / 0)
    assert finished(trained.bob)["score"]["state"] == "failed"
    assert finished(trained.bob)["score"]["state"] == "scored"
    assert trained.ann.get(f"drafts/{deadly}/").json()["score"]["state"] == "failed"


def test_the_model_is_loaded_before_the_first_draft_comes(trained, script):
    for _ in range(2):
        tick()
        run_jobs("drafts")
    assert len(script.read) == 1
