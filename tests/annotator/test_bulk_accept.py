import pytest
from django.core.management import CommandError

from annotator.consensus.refitting import refresh_consensus
from annotator.jobs.models import Job, JobState
from annotator.jobs.running import Run
from annotator.review import bulk
from modeling.questionnaire import Question, Questionnaire
from tests.annotator.cast import Team, run_queued_jobs
from tests.samples import TEXT, answer, correction, crowded, quoted

ONE_QUESTION = Questionnaire((Question("problem", "What is the problem?"),))
SURE = "Parsers fail on long tables"


def paper(key, **quotes):
    workers = [{"worker": w, "answers": [answer("problem", q)]} for w, q in quotes.items()]
    return {"id": key, "abstract": TEXT, "annotations": workers}


def agreed(key, workers=("w1", "w2", "w3")):
    return paper(key, **dict.fromkeys(workers, SURE))


def accept(team, threshold=0.01, **options):
    reply = team.manager.post("review/bulk/", {"threshold": threshold, **options})
    assert reply.status_code == 202, reply.text
    run_queued_jobs()
    assert team.job(reply.json()["job"]["id"])["state"] == "done"
    return reply.json()["id"]


def undo(team, batch):
    assert team.manager.post(f"review/bulk/{batch}/undo/").status_code == 202
    run_queued_jobs()


def status(team, **query):
    return team.manager.get("review/bulk/", **query).json()


def in_bulk(team):
    return [p["id"] for p in team.export() if p["provenance"]["problem"].get("bulk")]


@pytest.fixture
def team():
    return Team("lark", questionnaire=ONE_QUESTION, annotations_per_paper=3)


def test_it_takes_what_the_preview_counts_and_marks_it(team):
    apart = paper("apart", w1="Parsers", w2="Lark is fast", w3="three archives")
    unfinished, own = agreed("unfinished", ["w1", "w2"]), agreed("own", ["w1", "w2", "mona"])
    team.load([agreed("sure"), apart, unfinished, own])
    assert status(team)["preview"]["provisional"]
    refresh_consensus(team.seat)
    before = team.export("consensus")[0]
    confidence = before["provenance"]["problem"]["confidence"]
    preview = status(team, threshold=confidence)["preview"]
    assert (preview["answers"], preview["papers"], preview["candidates"]) == (1, 1, 2)
    assert not preview["provisional"]
    [taken] = [each for each in preview["histogram"] if each["taken"]]
    assert taken["from"] <= confidence <= taken["to"]
    accept(team, confidence)
    [accepted] = team.export()
    assert accepted["answers"] == before["answers"]
    marks = {"validated": True, "bulk": True}
    assert accepted["provenance"] == {"problem": before["provenance"]["problem"] | marks}
    assert team.manager.get("papers/", state="validated").json()["count"] == 1


def test_an_accepted_answer_is_frozen(team):
    team.load([agreed("p")])
    accept(team)
    accepted = team.export()
    team.load([paper("p", **{f"late{n}": "Lark is fast" for n in range(9)})])
    refresh_consensus(team.seat)
    assert team.export() == accepted


def test_the_checkbox_goes_with_the_answers_only_if_nobody_disputes_it():
    team = Team("ticks")
    same, disputed = (crowded(key, w1=SURE, w2=SURE, w3=SURE) for key in ("same", "disputed"))
    disputed["annotations"][0] |= {"proposes": ["dataset"]}
    team.load([same, disputed])
    accept(team)
    assert ["proposes" in each["provenance"] for each in team.export()] == [True, False]
    while review := team.reviewer.next_to_review():
        assert team.reviewer.accept(review).json() == {"state": "validated"}
    assert (in_bulk(team), status(team)["error_left"]["audited_answers"]) == ([], 10)


@pytest.mark.parametrize("include", ["validated", "raw"])
def test_the_mark_survives_the_round_trip_and_an_old_export_undoes_no_undo(team, include):
    team.load([agreed("p")])
    batch = accept(team)
    exported = team.download(include=include)
    copy = Team("copy", questionnaire=ONE_QUESTION)
    copy.load(exported)
    assert (copy.export(include), in_bulk(copy)) == (team.export(include), ["p"])
    left = status(copy)["error_left"]
    assert (left["bulk_answers"], left["enough"]) == (1, False)
    undo(team, batch)
    team.load(exported)
    assert team.export() == []


def test_a_reviewer_outranks_it_and_undoing_leaves_their_verdict(team):
    team.load([agreed(n) for n in range(3)])
    batch = accept(team)
    team.reviewer.judge_consensus(team.reviewer.next_to_review(), correction("problem", "tables"))
    review = team.reviewer.next_to_review()
    one = {"annotation": review["annotations"][0]["id"], "question": "problem"}
    team.reviewer.judge_consensus(review, one | {"verdict": "accepted"})
    assert len(in_bulk(team)) == 1
    undo(team, batch)
    assert sorted(quoted(each)["problem"] for each in team.export()) == [[SURE], ["tables"]]
    assert status(team)["error_left"]["bulk_answers"] == 0
    assert "Undone" in team.manager.page("review/bulk/")
    accept(team)
    assert len(in_bulk(team)) == 1


def test_it_falls_with_a_worker_that_it_rests_on(team):
    team.set(annotations_per_paper=2)
    team.load([agreed("with"), agreed("without", ["w2", "w3"])])
    first = accept(team)
    team.set_aside("w1")
    assert [each["id"] for each in team.export()] == ["without"]
    assert status(team)["error_left"]["bulk_answers"] == 1
    assert team.manager.get("papers/", state="review").json()["count"] == 1
    copy = Team("copy", questionnaire=ONE_QUESTION)
    copy.load(team.download(include="raw"))
    assert in_bulk(copy) == ["without"]
    team.set_aside("w1", "restore")
    assert in_bulk(team) == ["with", "without"]
    team.set_aside("w1")
    accept(team)
    undo(team, first)
    team.set_aside("w1", "restore")
    assert in_bulk(team) == ["with"]


def test_a_batch_that_is_stopped_goes_on_where_it_was(team, monkeypatch):
    team.load([agreed(n) for n in range(5)])
    monkeypatch.setattr(bulk, "CHUNK", 2)

    def stop_half_way(run, share, step):
        if run.job.kind == "accept" and share and run.job.attempts == 1:
            Job.objects.filter(pk=run.job.pk).update(state=JobState.QUEUED)

    monkeypatch.setattr(Run, "progress", stop_half_way)
    team.manager.post("review/bulk/", {"threshold": 0.01})
    run_queued_jobs()
    assert len(in_bulk(team)) == 2
    assert team.manager.post("review/bulk/", {"threshold": 0.5}).status_code == 409
    run_queued_jobs()
    [batch] = status(team)["batches"]
    assert (batch["answers"], batch["audit"]["waiting_papers"], len(in_bulk(team))) == (5, 5, 5)


def test_the_audit_comes_first_and_estimates_the_error_left(team):
    team.load([*(agreed(n) for n in range(40)), paper("doubtful", w1="Parsers", w2="small")])
    batch = accept(team, audit_papers=20)
    for done in range(20):
        if done == 19:
            assert status(team)["error_left"]["changed"] is None
            assert "Not enough audited yet" in team.manager.page("review/bulk/")
        review = team.reviewer.next_to_review()
        assert review["consensus"]["audit"]
        if done < 4:  # Four of its five words are left: an F1 of 8/9.
            team.reviewer.judge_consensus(review, correction("problem", "Parsers fail on long"))
        elif done == 4:
            rejection = {"question": "problem", "verdict": "rejected", "reason": "Why"}
            team.reviewer.judge_consensus(review, rejection)
        else:
            team.reviewer.accept(review)
    assert team.reviewer.next_to_review()["paper"]["id"] == "doubtful"
    # A paper that a reviewer chose for themselves is no part of a random sample.
    chosen = team.project.papers.get(key=in_bulk(team)[0]).pk
    review = team.reviewer.get(f"review/{chosen}/").json()
    team.reviewer.judge_consensus(review, correction("problem", "small"))
    left = status(team)["error_left"]
    assert (left["bulk_answers"], left["audited_papers"], left["changed_answers"]) == (19, 20, 5)
    assert left["changed"]["low"] < left["changed"]["value"] == 0.25 < left["changed"]["high"]
    assert left["lost_overlap"]["value"] == pytest.approx((4 / 9 + 1) / 20)
    assert "would change 25%" in team.manager.page("review/bulk/")
    wider = team.manager.post(f"review/bulk/{batch}/audit/", {"papers": 3}).json()
    assert wider["audit"]["waiting_papers"] == 3


def test_nobody_audits_their_own_work(team):
    team.load([agreed("p", ["w1", "w2", "ravi"])])
    accept(team)
    assert team.reviewer.next_to_review() is None
    assert team.manager.next_to_review()["consensus"]["audit"]


def test_bad_settings_are_named_and_start_nothing(team):
    team.load([agreed("p")])
    bodies = [{}, *({"threshold": bad} for bad in (90, 0, "nan", [1]))]
    for body in (*bodies, {"threshold": 1, "audit_papers": 3}):
        refused = team.manager.post("review/bulk/", body)
        assert refused.status_code == 400, body
        assert refused.json()["detail"].startswith(("threshold", "audit_papers"))
    page = team.manager.browser.post("/projects/lark/review/bulk/", {"threshold": "much"})
    assert "Lowest confidence: Enter a number" in page.text
    assert status(team)["batches"] == []


def test_the_page_and_the_command_do_the_same(team, command):
    team.load([agreed("p")])
    options = ("accept", "--project", "lark", "--threshold", 0.01)
    assert "would accept 1 answer on 1 paper" in command(*options, "--dry-run")
    assert team.export() == []
    assert "accepted 1 answer on 1 paper" in command(*options)
    batch = status(team)["batches"][0]["id"]
    team.manager.browser.post(f"/projects/lark/review/bulk/{batch}/undo/")
    run_queued_jobs()
    assert team.export() == []
    team.manager.browser.post("/projects/lark/review/bulk/", {"threshold": 0.01})
    run_queued_jobs()
    assert in_bulk(team) == ["p"]
    command("accept", "--project", "lark", "--undo", status(team)["batches"][0]["id"])
    assert team.export() == []
    with pytest.raises(CommandError, match="no batch 0"):
        command("accept", "--project", "lark", "--undo", 0)
