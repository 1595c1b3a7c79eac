import json

import pytest
from django.db import connection

from annotator.consensus.refitting import refresh_consensus
from tests.annotator.cast import Team, all_at_once
from tests.samples import TEXT, answer, correction, crowded, papers, quoted, submission

CROWD = {"w1": "Parsers fail on long", "w2": "fail on long tables", "w3": "Parsers fail on long"}


def problem_of(paper):
    return quoted(paper).get("problem")


def rulings(team, question="problem"):
    """The verdict that stands on each worker's answer to the first paper."""
    return {
        each["worker"]: {v["question"]: v["verdict"] for v in each.get("verdicts", ())}.get(
            question
        )
        for each in team.export("raw")[0]["annotations"]
    }


@pytest.fixture
def review(team):
    team.load([crowded("p", **CROWD, w4="three archives")])
    return team.reviewer.next_to_review()


def test_the_queue_starts_with_the_most_doubtful_of_the_finished_papers(team):
    team.set(annotations_per_paper=3)
    agreed = dict.fromkeys(CROWD, "long tables")
    apart = {"w1": "Parsers", "w2": "Lark is fast", "w3": "three archives"}
    team.load([crowded("agreed", **agreed), crowded("unfinished", w1="Parsers", w2="small")])
    team.load([crowded("apart", **apart)])
    order = []
    while review := team.reviewer.next_to_review():
        order.append(review["paper"]["id"])
        assert team.reviewer.accept(review).json() == {"state": "validated"}
    assert order == ["apart", "agreed", "unfinished"]


def test_the_queue_is_read_off_its_index(team, review):
    queries = []  # With their parameters apart, which SQLite plans for differently.
    with connection.execute_wrapper(lambda run, *query: queries.append(query) or run(*query)):
        team.manager.next_to_review()
    sql, parameters, *_ = next(query for query in queries if '"doubt" DESC' in query[0])
    is_sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        if not is_sqlite:  # It would sort a table of one row.
            cursor.execute("SET enable_sort = off")
        cursor.execute(f"EXPLAIN {'QUERY PLAN' * is_sqlite} {sql}", parameters)
        plan = str(cursor.fetchall())
    connection.close()
    assert "review_queue" in plan
    assert "TEMP B-TREE" not in plan


def test_one_call_validates_the_consensus_and_traces_it(team, review):
    given = [each["answers"] for each in team.export("raw")[0]["annotations"]]
    assert 0 < review["consensus"]["provenance"]["problem"]["confidence"] < 1
    assert team.reviewer.accept(review).json() == {"state": "validated"}
    [paper] = team.export()
    assert paper["answers"] == review["consensus"]["answers"]
    assert paper["provenance"]["problem"] == {
        "validated": True,
        "sources": [*({"worker": w} for w in CROWD), {"reviewer": "ravi", "verdict": "accepted"}],
    }
    assert rulings(team) == {**dict.fromkeys(CROWD, "merged"), "w4": "overruled"}
    raw = team.export("raw")
    assert [each["answers"] for each in raw[0]["annotations"]] == given
    team.reviewer.accept(review)
    assert team.export("raw") == raw


def test_the_reviewer_sees_how_reliable_each_worker_is(team):
    team.load([crowded(n, **CROWD, w4="three archives") for n in range(5)])
    refresh_consensus(team.seat)
    annotations = team.reviewer.next_to_review()["annotations"]
    scores = {each["worker"]: each["reliability"]["score"] for each in annotations}
    assert min(scores, key=scores.get) == "w4"


def test_what_was_shown_is_stored_whatever_has_happened_since(team, review):
    team.load([crowded("p", **{f"late{n}": "Lark is fast" for n in range(9)})])
    assert problem_of(team.export("consensus")[0]) == ["Lark is fast"]
    assert team.reviewer.accept(review).json() == {"state": "review"}
    assert team.export()[0]["answers"] == review["consensus"]["answers"]
    assert rulings(team)["late0"] is None
    assert team.reviewer.accept(team.reviewer.next_to_review()).json() == {"state": "validated"}
    assert rulings(team)["late0"] == "overruled"


def test_a_worker_is_told_how_close_they_came_and_nothing_of_others(team):
    team.set(annotations_per_paper=2)
    team.load(papers(1))
    task = team.ann.annotate(problem="Parsers fail on long")
    team.bob.annotate(problem="Parsers fail on long tables")
    review = team.reviewer.next_to_review()
    team.reviewer.judge_consensus(review, correction("problem", "Parsers fail on long tables"))
    submitted = team.ann.reload(task)["submitted"]
    [verdict] = submitted["verdicts"]
    assert verdict["verdict"] == "merged"
    assert verdict["reason"] == "It overlaps the validated answer by 85%."
    assert not any(word in json.dumps(submitted) for word in ("bob", "tables"))


def test_one_worker_can_be_sent_back_while_the_consensus_is_validated(team):
    team.set(annotations_per_paper=2)
    team.load(papers(1))
    task = team.ann.annotate(problem="Parsers")
    team.bob.annotate(problem="Parsers fail")
    review = team.reviewer.next_to_review()
    back = {"annotation": review["annotations"][0]["id"], "verdict": "returned", "reason": "Why"}
    fixed = correction("problem", "Parsers fail on")
    team.reviewer.judge_consensus(review, fixed, back | {"question": "problem"})
    assert rulings(team) == {"ann": "returned", "bob": "merged"}
    assert team.ann.submit(task, submission(problem="tables")).status_code == 200
    assert problem_of(team.export()[0]) == ["Parsers fail on"]
    assert team.reviewer.accept(review).status_code == 409


def test_the_latest_decision_stands_and_the_earlier_are_kept(team, review):
    team.reviewer.accept(review)
    team.manager.judge(review, 3)
    assert problem_of(team.export()[0]) == ["three archives"]
    team.reviewer.judge_consensus(review, correction("problem", "tables"))
    assert problem_of(team.export()[0]) == ["tables"]
    rejection = {"question": "problem", "verdict": "rejected", "reason": "Why"}
    team.manager.judge_consensus(review, rejection)
    assert problem_of(team.export("consensus")[0]) is None
    assert set(rulings(team).values()) == {"rejected"}
    history = team.export("raw")[0]["imported_answers"]
    on_problem = [v for each in history for v in each["verdicts"] if v["question"] == "problem"]
    assert [v["verdict"] for v in on_problem] == ["accepted", "corrected", "rejected"]


def test_an_outvoted_type_takes_its_answers_with_it(team):
    record = crowded("p", **CROWD)
    record["annotations"][0] |= submission(["model"], model="Lark")
    team.load([record])
    assert team.reviewer.accept(team.reviewer.next_to_review()).json() == {"state": "validated"}
    assert (team.export()[0]["proposes"], rulings(team, "model")["w1"]) == ([], "rejected")


def test_nobody_validates_a_consensus_that_they_are_part_of(team):
    team.load([crowded("p", **CROWD, Ravi="Parsers fail on long")])
    assert team.reviewer.next_to_review()["consensus"] is None
    assert team.reviewer.accept(team.manager.next_to_review()).status_code == 403
    assert team.export() == []


def test_answers_that_are_set_aside_have_no_part_in_review(team, review):
    team.set_aside("w1")
    assert team.reviewer.accept(review).status_code == 409
    review = team.reviewer.next_to_review()
    assert [each["worker"] for each in review["annotations"]] == ["w2", "w3", "w4"]
    assert team.reviewer.accept(review).json() == {"state": "validated"}
    assert rulings(team)["w1"] is None


def test_a_token_that_is_missing_or_of_another_paper_is_refused(team, review):
    team.load([crowded("other", **CROWD)])
    other = team.manager.next_to_review()
    for token in (None, 7, "🤗:", other["consensus"]["token"]):
        refused = team.reviewer.accept(review | {"consensus": {"token": token}})
        assert (refused.status_code, '"token"' in refused.json()["detail"]) == (400, True)
    back = {"question": "problem", "verdict": "returned", "reason": "Why"}
    assert team.reviewer.judge_consensus(review, back).status_code == 400
    assert team.export() == []


def test_a_double_click_stores_one_consensus(team, review):
    all_at_once([lambda: team.reviewer.accept(review)] * 2)
    assert len(team.export("raw")[0]["imported_answers"]) == 1


@pytest.mark.parametrize("include", ["validated", "raw"])
def test_a_validated_consensus_survives_the_round_trip_and_undoes_nothing(team, include):
    marks = [answer("problem", "Parsers fail on long"), answer("model", "Lark")]
    workers = [{"worker": name, "answers": marks} for name in CROWD]
    team.load([{"id": "p", "abstract": TEXT, "answers": marks, "annotations": workers}])
    review = team.reviewer.next_to_review()
    team.reviewer.accept(review)
    old = team.download(include=include)
    fixes = correction("problem", "Parsers"), correction("dataset", "three archives")
    assert team.manager.judge_consensus(review, *fixes).status_code == 200
    everything = team.export("papers")
    copy = Team("copy")
    copy.load(team.download(include=include))
    assert copy.export(include) == team.export(include)
    assert copy.reviewer.next_to_review() is None
    team.load(old)
    assert team.export("papers") == everything
