import pytest

from annotator.learning.examples import labelled_examples
from tests.samples import TEXT, correction, papers, quoted, submission


@pytest.fixture
def task(team):
    team.load(papers(1))
    return team.ann.annotate(
        ["model"], problem="Parsers fail on long tables", model="Lark", result="Lark is fast"
    )


def test_verdicts_decide_the_dataset_and_the_workers_answer_stays(team, task):
    assert team.export() == []
    review = team.reviewer.next_to_review()
    reply = team.reviewer.judge(
        review, model=correction("model", "Lark, a model"), result="rejected"
    )
    assert reply.json() == {"state": "validated"}
    [paper] = team.export()
    assert quoted(paper) == {"problem": ["Parsers fail on long tables"], "model": ["Lark, a model"]}
    assert paper["provenance"]["model"]["sources"] == [
        {"worker": "ann", "reviewer": "ravi", "verdict": "corrected"}
    ]
    assert quoted(team.export("raw")[0]["annotations"][0])["model"] == ["Lark"]
    assert "result" not in quoted(team.export("consensus")[0])
    assert "result" not in labelled_examples(team.project).training[0].labels.answers
    assert team.reviewer.next_to_review() is None


def test_a_very_short_answer_is_flagged(team, task):
    assert team.reviewer.next_to_review()["annotations"][0]["flags"] == {"model": ["Very short"]}


def test_a_paper_sent_back_comes_first_and_keeps_its_other_verdicts(team, task):
    team.load([{"id": "other", "abstract": TEXT}])
    team.reviewer.judge(team.reviewer.next_to_review(), model="returned")
    again = team.ann.next()
    assert (again["id"], again["state"], again["editable"]) == (task["id"], "returned", True)
    assert {"model": "Why"}.items() <= {
        verdict["question"]: verdict["reason"] for verdict in again["submitted"]["verdicts"]
    }.items()
    team.ann.annotate(
        ["model"], problem="Parsers fail on long tables", model="Lark, a model", result="is fast"
    )
    assert quoted(team.export()[0]) == {"problem": ["Parsers fail on long tables"]}
    team.reviewer.judge(team.reviewer.next_to_review())
    assert quoted(team.export()[0])["model"] == ["Lark, a model"]


def test_nobody_validates_their_own_work(team):
    team.load(papers(1))
    team.reviewer.annotate(problem="Parsers fail")
    assert team.reviewer.next_to_review() is None
    review = team.manager.next_to_review()
    assert team.reviewer.judge(review).status_code == 403
    assert team.manager.judge(review).status_code == 200


def test_a_verdict_on_an_answer_that_has_since_changed_is_refused(team, task):
    review = team.reviewer.next_to_review()
    team.ann.submit(task, submission(problem="tables"))
    assert team.reviewer.judge(review).status_code == 409
    assert team.export() == []


@pytest.mark.parametrize(
    ("verdicts", "named"),
    [
        ({"result": {"verdict": "rejected"}}, "Give a reason"),
        ({"result": "merged"}, "Unknown verdict 'merged'"),
        ({"result": "fine"}, "Unknown verdict 'fine'"),
        ({"result": {"verdict": "corrected"}}, '"correction" of'),
        ({"model": correction("model", "Lark", "fast")}, "at most 1"),
        ({"dataset": "accepted"}, "no answer to 'dataset'"),
    ],
)
def test_one_bad_verdict_stores_none(team, task, verdicts, named):
    refused = team.reviewer.judge(team.reviewer.next_to_review(), **verdicts)
    assert (refused.status_code, team.export()) == (400, [])
    assert named in refused.json()["detail"]


def test_a_later_verdict_outranks_an_earlier_one_and_both_are_kept(team, task):
    review = team.reviewer.next_to_review()
    team.reviewer.judge(review)
    team.reviewer.judge(review)
    team.manager.judge(review, result="rejected")
    assert "result" not in quoted(team.export()[0])
    verdicts = team.export("raw")[0]["annotations"][0]["verdicts"]
    on_result = [(v["reviewer"], v["verdict"]) for v in verdicts if v["question"] == "result"]
    assert on_result == [("ravi", "accepted"), ("mona", "rejected")]


def test_a_reviewer_can_add_a_type_and_its_answer(team, task):
    ticks = {"verdict": "corrected", "correction": {"proposes": ["model", "dataset"]}}
    dataset = correction("dataset", "three archives")
    team.reviewer.judge(team.reviewer.next_to_review(), proposes=ticks, dataset=dataset)
    [paper] = team.export()
    assert paper["proposes"] == ["model", "dataset"]
    assert quoted(paper)["dataset"] == ["three archives"]


def test_unticking_a_type_takes_its_answers_out_of_the_dataset(team, task):
    ticks = {"verdict": "corrected", "correction": {"proposes": []}}
    team.reviewer.judge(team.reviewer.next_to_review(), proposes=ticks)
    [paper] = team.export()
    assert (paper["proposes"], list(quoted(paper))) == ([], ["problem", "result"])


def test_the_answers_behind_an_unticked_type_need_no_verdict(team, task):
    review = team.reviewer.next_to_review()
    [annotation] = review["annotations"]
    annotation["answers"] = [a for a in annotation["answers"] if "model" not in a["question"]]
    ticks = {"verdict": "corrected", "correction": {"proposes": []}}
    assert team.reviewer.judge(review, proposes=ticks).json() == {"state": "validated"}
    told = {v["question"]: v.get("reason") for v in team.ann.reload(task)["submitted"]["verdicts"]}
    assert told["model"] == "The paper proposes no model"


def test_a_worker_who_adopts_a_correction_leaves_it_validated(team, task):
    model = correction("model", "Lark, a model")
    team.reviewer.judge(team.reviewer.next_to_review(), model=model, problem="returned")
    team.ann.annotate(["model"], model="Lark, a model")
    assert quoted(team.export()[0]) == {"model": ["Lark, a model"]}


def test_accepted_answers_of_two_workers_add_up_only_where_several_spans_are_allowed(team):
    team.set(annotations_per_paper=2)
    team.load(papers(1))
    team.ann.annotate(problem="Parsers fail", result="Lark is fast")
    team.bob.annotate(problem="long tables", result=["is fast", "it is small"])
    review = team.reviewer.next_to_review()
    team.reviewer.judge(review, 0)
    team.reviewer.judge(review, 1)
    expected = {"problem": ["Parsers fail"], "result": ["Lark is fast", "it is small"]}
    assert quoted(team.export()[0]) == expected


def test_two_reviewers_get_different_papers(team):
    team.load(papers(2))
    team.ann.annotate()
    team.ann.annotate()
    first = team.reviewer.next_to_review()
    assert team.manager.next_to_review()["number"] != first["number"]
    assert team.reviewer.next_to_review()["number"] == first["number"]
