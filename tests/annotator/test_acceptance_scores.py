"""The score on a stored paper's page."""

import pytest

from annotator.acceptance import predicting
from annotator.acceptance.models import Score
from annotator.jobs.models import Job
from annotator.papers.models import Paper
from tests.annotator.cast import all_at_once
from tests.annotator.stub_acceptance import (
    SECTIONS,
    decided,
    enough_to_beat_chance,
    train_acceptance,
    use_acceptance_stub,
)
from tests.annotator.stub_models import run_jobs


@pytest.fixture(autouse=True)
def script(monkeypatch, settings, team):
    script = use_acceptance_stub(monkeypatch, settings)
    team.load(enough_to_beat_chance())
    train_acceptance(team)
    script.read.clear()
    return script


def path(key="test-accept-0"):
    return f"papers/{Paper.objects.get(key=key).pk}/"


def scored(team, key="test-accept-0"):
    team.reviewer.get(path(key) + "score/")
    run_jobs("score")
    return team.reviewer.get(path(key) + "score/").json()


def test_a_page_asks_for_a_missing_score_and_shows_it_when_a_job_has_stored_it(team, script):
    team.load([decided(1, held_out=True)[0] | {"sections": SECTIONS}])
    assert "Working out the probability" in team.reviewer.page(path())
    replies = all_at_once(
        [lambda p=p: p.get(path() + "score/") for p in (team.reviewer, team.manager)]
    )
    assert [reply.status_code for reply in replies] == [202, 202]
    assert (script.read, Job.objects.filter(kind="score").count()) == ([], 1)
    poll = f"/projects/lark/{path()}score/?awaited=worker"
    assert team.reviewer.browser.get(poll).status_code == 204
    run_jobs("score")
    assert team.reviewer.browser.get(poll)["HX-Refresh"] == "true"
    page = team.reviewer.page(path())
    for part in ("Decision: accept", ">83%<", "It judges wording, not merit", "On 20 papers"):
        assert part in page
    assert '<p class="shade-2">Parsers fail on long tables.</p>' in page
    assert '<p class="shade-2">Cells are &lt;b&gt;many&lt;/b&gt;.</p>' in page
    assert "trained on this very paper" not in page
    assert [cache for _, cache in script.read] == [predicting.vector_cache()]


def test_attention_that_is_nearly_even_is_called_so(team):
    content = scored(team) | {"sentences": [[0, 28, 0.52], [29, 76, 0.48]]}
    Score.objects.update(content=content)
    page = team.reviewer.page(path())
    assert "though only just" in page
    assert '<p class="shade-1">Parsers fail' in page
    assert '<p class="shade-0">We propose' in page


def test_it_says_when_the_model_trained_on_that_very_paper(team):
    assert scored(team, "train-reject-0")["trained_on"]
    assert "trained on this very paper" in team.reviewer.page(path("train-reject-0"))


def test_a_model_that_has_not_beaten_chance_shows_no_score(team, script):
    assert scored(team)["probability"] == 0.83
    script.word = "Parsers"
    train_acceptance(team)
    team.manager.post("acceptance/models/2/pin/")
    score = scored(team)
    assert (score["state"], "probability" in score) == ("not_above_chance", False)
    page = team.reviewer.page(path())
    assert "has not beaten chance" in page
    assert "83%" not in page


def test_a_score_follows_the_version_in_service_and_the_papers_text(team, script):
    assert scored(team)["paragraphs"] == []
    train_acceptance(team)
    assert team.reviewer.get(path() + "score/").json()["state"] == "waiting"
    full_text = [decided(1, held_out=True)[0] | {"sections": SECTIONS}]
    script.meanwhile.append(lambda: team.load(full_text))
    run_jobs("score")  # What it makes of the old text is not kept.
    score = scored(team)
    assert (score["model"]["version"], len(score["paragraphs"])) == (2, 2)


def test_a_version_that_cannot_be_loaded_is_reported_and_replaced(team, script):
    (team.project.acceptance_versions.get().folder / "weights").unlink()
    assert scored(team)["state"] == "failed"
    assert not Job.objects.filter(state="queued").exists()
    assert "could not score it" in team.reviewer.page(path())
    assert "version 1 cannot be loaded" in team.manager.page("acceptance/")
    script.word = "frail"
    assert train_acceptance(team)["result"]["serves"]
