import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from annotator.papers.models import Paper
from annotator.projects.models import Project
from tests.annotator.cast import Person, run_queued_jobs
from tests.samples import answer, papers, to_jsonl

OWN = {"questions": [{"key": "who", "text": "Who took part?", "max_spans": 2}]}
SETTINGS = {
    "name": "Lark",
    "annotations_per_paper": 1,
    "most_annotations_per_paper": 0,
    "lease_minutes": 5,
    "retrain_after": 9,
    "model_name": "quick",
    "blind_percent": 20,
    "queue_order": "random",
}


def test_a_project_with_its_own_questionnaire_needs_no_ticks(team):
    fields = {
        "name": "Trials & tests",
        "team": "solo",
        "papers": SimpleUploadedFile("papers.jsonl", to_jsonl(papers(1))),
        "questionnaire": SimpleUploadedFile("questions.json", json.dumps(OWN).encode("utf-16")),
    }
    assert (
        "/projects/trials-tests/import/" in team.manager.browser.post("/new/", fields)["Location"]
    )
    run_queued_jobs()
    alone = Person(team.manager.user, "trials-tests")
    assert alone.submit(alone.next(), {"answers": [answer("who", "We", "Lark")]}).status_code == 200
    assert alone.get("statistics/").json()["pairs"] == 2


@pytest.mark.parametrize(
    ("questionnaire", "named"),
    [
        ("{", "not valid JSON"),
        ({"questions": []}, "between 1 and"),
        ({"questions": [{"key": "a"}]}, 'needs a "key" and a "text"'),
        ({"questions": [{"key": "a", "text": "A?"}] * 2}, "used twice"),
        ({"questions": [{"key": "a", "text": "A?", "when": "drug"}]}, "'drug'"),
        ({"questions": [{"key": "a", "text": "A?", "max_spans": "2"}]}, "whole number"),
        ({"questions": [{"key": "a", "text": "A?", "maxspans": 2}]}, "unknown field 'maxspans'"),
    ],
)
def test_a_bad_questionnaire_is_named(command, tmp_path, questionnaire, named):
    path = tmp_path / "questions.json"
    path.write_text(questionnaire if isinstance(questionnaire, str) else json.dumps(questionnaire))
    with pytest.raises(CommandError, match=re.escape(named)):
        command("project", "create", "trials", "--questionnaire", path)
    assert not Project.objects.exists()


@pytest.mark.parametrize(("slug", "named"), [("lark", "already exists"), ("a/b", "valid")])
def test_a_bad_slug_is_named(team, command, slug, named):
    with pytest.raises(CommandError, match=named):
        command("project", "create", slug)


def test_a_team_cannot_be_turned_into_a_project_for_one_person(team):
    refused = team.manager.browser.post("/projects/lark/settings/", {**SETTINGS, "solo": "on"})
    assert "several members" in refused.text
    team.manager.browser.post("/projects/lark/settings/", SETTINGS)
    assert (SETTINGS | {"solo": False}).items() <= team.ann.get("").json().items()


def test_nobody_else_joins_a_project_for_one_person(command):
    command("project", "create", "alone", "--solo")
    command("user", "add", "ada", "--project", "alone", "--role", "manager")
    with pytest.raises(CommandError, match="for one person"):
        command("user", "add", "bob", "--project", "alone")


def test_deleting_a_project_needs_its_name(team, settings):
    team.load(papers(2))
    team.upload(papers(3))
    team.ann.annotate()
    team.manager.browser.post("/projects/lark/delete/", {"confirm": "yes"})
    assert Paper.objects.count() == 2
    team.manager.browser.post("/projects/lark/delete/", {"confirm": "lark"})
    assert not Paper.objects.exists()
    assert not list((settings.MEDIA_ROOT / "uploads").iterdir())


def test_the_sample_is_marked_as_invented_and_is_made_once(team):
    for _ in range(2):
        page = team.manager.browser.post("/sample/", follow=True).text
    assert "invented" in page
    assert "model-labelled" in page
    counts = Person(team.manager.user, "sample-project").get("").json()["papers"]
    assert (counts["validated"], counts["unreviewed"], counts["new"]) == (28, 3, 11)
    assert Project.objects.filter(is_sample=True).count() == 1


def test_the_models_need_no_new_migration(command):
    assert "No changes" in command("makemigrations", "--check", "--dry-run")


def test_the_command_sets_how_a_project_learns(command):
    command(
        "project",
        "create",
        "own",
        "--model",
        "quick",
        "--blind-percent",
        "0",
        "--queue-order",
        "random",
    )
    project = Project.objects.get(slug="own")
    assert (project.model_name, project.blind_percent, project.queue_order) == (
        "quick",
        0,
        "random",
    )
