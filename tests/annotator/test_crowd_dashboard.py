import re
from datetime import datetime, timedelta

import pytest
from django.db.models import F
from django.utils import timezone

from annotator.annotation.models import Annotation
from annotator.consensus.models import Reliability
from annotator.dashboard import counting
from annotator.jobs.models import Job, JobKind
from annotator.jobs.schedule import tick
from annotator.papers.models import Check, Paper
from annotator.projects.models import Membership
from tests.annotator.cast import Team, run_queued_jobs
from tests.annotator.known import RIGHT, add_known, kind_of, work
from tests.annotator.puzzles import puzzles
from tests.samples import TEXT, answer, papers, submission


def counted(team):
    assert team.manager.post("dashboard/census/").status_code == 202
    run_queued_jobs()
    found = team.manager.get("dashboard/").json()
    assert found["census"]["state"] == "done", found["census"]
    return found


def by(worker, **quotes):
    return {"worker": worker, "answers": [answer(key, quote) for key, quote in quotes.items()]}


def paper(name, *annotations):
    return {"id": name, "title": name, "abstract": f"{TEXT} {name}", "annotations": annotations}


def agreement(found, key):
    row = next(row for row in found["agreement"] if row["question"] == key)
    return row["papers"], row["f1"], row["alpha"]


def test_workers_with_no_paper_in_common_get_no_number(team):
    team.load([paper("p1", by("a", problem="Parsers")), paper("p2", by("b", problem="Parsers"))])
    assert agreement(counted(team), "problem") == (0, None, None)
    page = team.manager.page("dashboard/")
    assert "No shared papers" in page
    assert "Span F1</th>" not in page


def test_the_same_nested_spans_submitted_in_opposite_order_agree_fully(team):
    team.set(annotations_per_paper=2)
    team.load(papers(1))
    team.ann.annotate(["model"], result=["Lark is fast and it is small", "it is small"])
    team.bob.annotate(["model"], result=["it is small", "Lark is fast and it is small"])
    found = counted(team)
    assert agreement(found, "result") == agreement(found, "proposes") == (1, 1, 1)
    assert found["disagreement"]["questions"] == []
    assert "1.00" in team.manager.page("dashboard/")


def test_it_leads_to_the_worst_questions_and_papers_but_never_to_gold(team):
    same = {"result": "Lark is fast"}
    team.load(
        [
            paper(
                "<near>", by("a", problem="Parsers fail", **same), by("b", problem="fail", **same)
            ),
            paper("far", by("a", problem="Parsers"), by("b", problem="tables")),
            paper("once", by("a", objective="Parsers"), by("b", objective="tables")),
            paper("gold", by("a", result="Parsers"), by("b", result="tables")),
        ]
    )
    Paper.objects.filter(key="gold").update(used_as=Check.GOLD)
    worst, second = counted(team)["disagreement"]["questions"]
    assert (worst["question"], worst["disputed"], second["question"]) == ("problem", 1, "objective")
    assert worst["share"] == pytest.approx(4 / 7)
    assert [each["id"] for each in worst["most_disputed"]] == ["far", "<near>"]
    page = team.manager.page("dashboard/")
    assert f'papers/{worst["most_disputed"][0]["number"]}/">far<' in page
    assert "&lt;near&gt;" in page


def test_the_finish_follows_from_work_by_hand_and_not_from_imports(team):
    team.load(puzzles(20) + puzzles(30, "imported", **submission(problem="Parsers fail")))
    stage = counted(team)["progress"]["annotation"]
    assert (stage["done"], stage["left"], stage["finish"]) == (30, 20, None)
    now = timezone.now()
    for hours_ago in (100, 99, 10, 8, 6, 4, 2, 0):
        task = team.ann.annotate()
        rows = Annotation.objects.filter(assignment=task["id"])
        rows.update(created_at=now - timedelta(hours=hours_ago))
    team.bob.next()
    stage = counted(team)["progress"]["annotation"]
    assert (stage["done"], stage["left"], stage["history"][-1]["done"]) == (38, 12, 38)
    assert stage["per_hour"] == pytest.approx(0.5, rel=0.01)
    hours_to_go = (datetime.fromisoformat(stage["finish"]) - now) / timedelta(hours=1)
    assert hours_to_go == pytest.approx(24, rel=0.01)
    assert "Done by about" in team.manager.page("dashboard/")


def test_review_has_a_pace_of_its_own(team):
    answered = submission(["model"], problem="Parsers fail")
    team.load(puzzles(7, "trusted", **answered), validated=True)
    team.load(puzzles(8, **answered))
    assert counted(team)["progress"]["review"]["per_hour"] is None
    for _ in range(6):
        assert team.reviewer.judge(team.reviewer.next_to_review()).status_code == 200
    stage = counted(team)["progress"]["review"]
    assert (stage["done"], stage["left"], stage["recent"]) == (13, 2, 5)
    assert stage["finish"]


def test_members_and_imported_workers_share_a_table_that_sorts(team):
    timed = by("w01", problem="Parsers") | {"provenance": {"problem": {"seconds": 7}}}
    odd = by("w02", problem="Parsers") | {"provenance": {"problem": {"seconds": "long"}}}
    crowd = [by(f"w{number:02}", problem="Parsers") for number in range(3, 21)]
    team.load([paper("p", timed, odd, *crowd), *puzzles(2)])
    for seconds in (10, 20, 600):
        team.ann.submit(team.ann.next(), submission() | {"seconds": {"problem": seconds}})
    Membership.objects.filter(user=team.ann.user).update(pause_reason="Too quick.")
    counted(team)
    Reliability.objects.all().delete()
    for name, score in (("w20", 0.1), ("ann", 0.9)):
        Reliability.objects.create(
            project=team.project, worker=name, score=score, papers=1, parameters={}
        )
    ann, first, second, *_ = team.manager.get("dashboard/").json()["workers"]
    assert ann == {
        "name": "ann",
        "papers": 3,
        "seconds": 20,
        "reliability": 0.9,
        "standing": "paused",
        "gold_score": None,
        "gold_papers": 0,
    }
    assert (first["seconds"], second["seconds"], first["standing"]) == (7, None, None)

    def names(**query):
        page = team.manager.page("dashboard/", **query).partition('id="workers"')[2]
        return re.findall(r"worker/\?name=(\w+)", page)

    assert names(sort="reliability")[:3] == ["w20", "ann", "w01"]
    assert names(sort="-reliability")[:3] == ["ann", "w20", "w01"]
    assert names(sort="-name", page=2) == ["w05", "w04", "w03", "w02", "w01", "ann"]
    assert names(sort="nonsense", page="x") == names()


def test_gold_papers_give_a_score_and_count_towards_nothing_else(team):
    add_known(team, "gold", 1)
    team.load(puzzles(2))
    team.set(gold_every=1)
    assert sorted(map(kind_of, work(team.ann, RIGHT, 2))) == ["easy", "gold"]
    found = counted(team)
    [ann] = found["workers"]
    assert (ann["papers"], ann["gold_score"], ann["gold_papers"]) == (1, 1, 1)
    assert [(stage["done"], stage["left"]) for stage in found["progress"].values()] == [
        (1, 1),
        (0, 2),
    ]
    assert "Gold score" in team.manager.page("dashboard/")


def test_the_scheduler_counts_again_only_after_a_change_and_a_rest(team):
    def is_counted_after(seconds):
        earlier = timedelta(seconds=seconds)
        times = ("created_at", "delivered_at", "finished_at")
        Job.objects.update(**{name: F(name) - earlier for name in times})
        Paper.objects.update(settled_at=F("settled_at") - earlier)
        tick()
        queued = Job.objects.filter(kind=JobKind.AGREEMENT, state="queued").exists()
        run_queued_jobs()
        return queued

    team.set(retrain_after=0)
    team.load(puzzles(3))
    assert not is_counted_after(60)
    team.ann.annotate()
    assert is_counted_after(60)
    assert not is_counted_after(60)
    team.load(puzzles(1, "more"))
    assert is_counted_after(60)
    team.ann.annotate()
    assert not is_counted_after(1)
    slow = Job.objects.filter(kind=JobKind.AGREEMENT)
    slow.update(delivered_at=F("delivered_at") - timedelta(seconds=20))
    assert not is_counted_after(60)
    assert is_counted_after(200)
    assert team.manager.get("dashboard/").json()["progress"]["annotation"]["done"] == 2
    assert slow.count() == 2


def test_a_failed_count_keeps_the_last_on_the_page(team, monkeypatch):
    team.load([paper("p1", by("a", problem="Parsers"))])
    counted(team)
    monkeypatch.setattr(counting, "Census", lambda *_: 1 / 0)
    team.manager.browser.post("/projects/lark/dashboard/", {"action": "count"})
    run_queued_jobs()
    page = team.manager.page("dashboard/")
    assert "The last count failed" in page
    assert "1 annotation done" in page


def test_an_empty_and_a_solo_project_say_only_what_applies():
    solo = Team("solo", solo=True)
    assert "Nothing counted yet" in solo.manager.page("dashboard/")
    counted(solo)
    assert "Not begun" in solo.manager.page("dashboard/")
    solo.load(papers(1))
    solo.manager.annotate()
    counted(solo)
    page = solo.manager.page("dashboard/")
    assert "Finished" in page
    assert not re.search("Do workers agree|<h3>Review|disagreement", page)
