import json
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from annotator.consensus.models import Reliability
from annotator.datasets import snapshot
from annotator.datasets.files import EXPORT_DAYS, EXPORTS_KEPT
from annotator.jobs import running
from annotator.jobs.running import Run, run_job
from annotator.jobs.schedule import tick
from tests.annotator.cast import Team, all_at_once, run_queued_jobs
from tests.samples import TEXT, answer, from_jsonl, papers, quoted


def queue(team, **choices):
    response = team.manager.post("exports/", choices)
    assert response.status_code == 202, response.text
    return response.json()["id"]


def finished(team, **choices):
    run_job(job_id := queue(team, **choices))
    return job_id


def fetch(team, job_id):
    return team.manager.get(f"exports/{job_id}/file/")


def stored_files(settings):
    return sorted(path.name for path in settings.MEDIA_ROOT.glob("*/*/*") if path.is_file())


def test_an_export_is_one_snapshot_while_people_submit(team, monkeypatch):
    team.load(papers(6))
    team.ann.annotate(problem="Parsers")
    before = team.export("papers")
    monkeypatch.setattr(snapshot, "CHUNK", 2)
    monkeypatch.setattr(running, "PROGRESS_SECONDS", 0)
    job_id, shown, report = queue(team, include="papers"), [], Run.progress

    def work():
        team.bob.annotate(problem="long tables")
        team.load([{"id": f"late{len(shown)}", "abstract": TEXT}])
        return team.job(job_id)["step"]

    def report_then_work(run, share, step):
        report(run, share, step)
        if run.job.pk == job_id and "of 6" in step:
            shown.extend(all_at_once([work]))  # On another connection, as a request would be.

    monkeypatch.setattr(Run, "progress", report_then_work)
    run_job(job_id)
    assert shown == ["0 of 6 papers", "2 of 6 papers", "4 of 6 papers"]
    assert from_jsonl(fetch(team, job_id).getvalue()) == before
    assert (len(team.export("papers")), len(team.export("raw"))) == (9, 4)


def test_the_page_returns_at_once_and_offers_the_file_when_a_worker_has_written_it(team):
    team.load([{"id": "p", "abstract": TEXT, "answers": [answer("problem", "Parsers")]}])
    address = team.manager.browser.post("/projects/lark/export/", {"include": "consensus"}).url
    waiting = team.manager.browser.get(address).text
    assert "No job worker is alive" in waiting
    assert "Download" not in waiting
    job_id = queue(team, include="consensus")
    assert address.endswith(f"/{job_id}/")  # A second click joins the first.
    assert fetch(team, job_id).status_code == 409
    run_queued_jobs()
    assert f'href="{address}file/"' in team.manager.browser.get(address).text
    response = team.manager.browser.get(f"{address}file/")
    assert 'filename="lark-consensus.jsonl"' in response["Content-Disposition"]
    assert quoted(json.loads(response.getvalue())) == {"problem": ["Parsers"]}


def test_what_a_format_could_not_hold_is_shown_everywhere(team, command, tmp_path):
    team.load([{"abstract": TEXT, "answers": [answer("problem", "Pars")]}], validated=True)
    job_id = finished(team, format="conll")
    [note] = team.job(job_id)["result"]["notes"]
    assert "widened to whole tokens: 1" in note
    assert "widened to whole tokens: 1" in team.manager.page(f"exports/{job_id}/")
    assert json.loads(team.manager.get("export/", format="conll")["X-Export-Notes"]) == [note]
    assert note in command("export", "--project", "lark", "--format", "conll", "-o", tmp_path / "o")


def test_consensus_is_fitted_before_it_is_exported(team):
    def crowd(number):
        marks = {"good": "long tables", "fine": "long tables", "odd": "three archives"}
        given = [{"worker": w, "answers": [answer("problem", q)]} for w, q in marks.items()]
        return {"id": number, "abstract": TEXT, "annotations": given}

    team.load([crowd(number) for number in range(6)])
    team.export("validated")
    assert not Reliability.objects.exists()
    exported = team.export("consensus")
    assert Reliability.objects.count() == 3
    assert exported[0]["provenance"] == team.project.papers.earliest("pk").best["provenance"]


def test_papers_that_test_workers_are_left_out_and_counted(team):
    answered = [paper | {"answers": [answer("problem", "Parsers")]} for paper in papers(2)]
    team.load(answered, validated=True)
    team.project.papers.filter(key="p0").update(used_as="gold")
    assert [paper["id"] for paper in team.export("consensus")] == ["p1"]
    assert "teach or test workers: 1" in team.manager.get("export/")["X-Export-Notes"]
    assert len(team.export("raw")) == 2


def test_only_new_exports_are_kept(team, settings):
    oldest, expired, *kept = (finished(team) for _ in range(EXPORTS_KEPT + 1))
    waiting = queue(team)
    default_storage.save(f"exports/{team.project.pk}/{waiting}", ContentFile(b"being written"))
    default_storage.save(f"exports/{team.project.pk}/{oldest}", ContentFile(b"left by a crash"))
    tick()
    assert stored_files(settings) == sorted(map(str, (expired, *kept, waiting)))
    long_ago = timezone.now() - timedelta(days=EXPORT_DAYS, minutes=1)
    team.project.jobs.filter(pk__in=(oldest, expired)).update(finished_at=long_ago)
    tick()
    assert [fetch(team, job).status_code for job in (oldest, expired, kept[0])] == [409, 409, 200]
    assert "no longer kept" in team.manager.page(f"exports/{expired}/")


def test_deleting_a_project_deletes_its_exports_and_releases_only(team, settings):
    other = finished(Team("other"))
    team.load([{"abstract": TEXT, "answers": [answer("problem", "Parsers")]}], validated=True)
    finished(team)
    team.manager.post("releases/", {"name": "v1"})
    run_queued_jobs()
    assert len(stored_files(settings)) == 3
    team.manager.browser.post("/projects/lark/delete/", {"confirm": "lark"})
    assert stored_files(settings) == [str(other)]


@pytest.mark.parametrize("body", [{"format": "xml"}, {"include": ["raw"]}, {"include": None}])
def test_a_bad_choice_queues_nothing(team, body):
    assert team.manager.post("exports/", body).status_code == 400
    assert not team.project.jobs.exists()
