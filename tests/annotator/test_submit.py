import pytest

from annotator.annotation.models import Annotation
from annotator.learning.examples import labelled_examples
from tests.annotator.cast import Team, all_at_once
from tests.samples import TEXT, answer, papers, quoted, span, submission


@pytest.fixture
def task(team):
    team.load(papers(1))
    return team.ann.next()


def with_problem(**fields):
    body = submission()
    body["answers"][1] = {"question": "problem", "status": "answered", **fields}
    return body


def test_repeating_a_submit_stores_one_answer(team, task):
    body = submission(problem="Parsers fail")
    replies = all_at_once([lambda: team.ann.submit(task, body)] * 4)
    assert [reply.status_code for reply in replies] == [200] * 4
    assert Annotation.objects.count() == 1


@pytest.mark.parametrize(
    ("body", "named"),
    [
        (with_problem(spans=[{"start": 130, "end": 999}]), "'problem': Span 130-999 lies outside"),
        (with_problem(spans=[{"start": -1, "end": 4}]), "Span -1-4 lies outside"),
        (with_problem(spans=[{"start": 9, "end": 4}]), "must end after it starts"),
        (with_problem(spans=[{"start": 7, "end": 8}]), "only white space"),
        (with_problem(spans=[{"start": "0", "end": 7}]), "whole numbers"),
        (with_problem(spans=[{"start": 0, "end": 7, "text": "Readers"}]), "different text"),
        (with_problem(spans=[span("Parsers"), span("tables")]), "takes at most 1"),
        (with_problem(spans=[]), "no span"),
        (with_problem(status="no_answer", spans=[span("Parsers")]), "has spans although"),
        (with_problem(status="maybe"), "Unknown status 'maybe'"),
        (with_problem(question="budget"), "Unknown question 'budget'"),
        (with_problem(question="objective", spans=[span("Lark")]), "answered twice"),
        ({**submission(), "answers": submission()["answers"][1:]}, "answer to: objective"),
        ({**submission(), "proposes": ["dataset"]}, "Missing an answer to: dataset"),
        ({**submission(), "proposes": ["robot"]}, "Unknown proposal type 'robot'"),
        ({"answers": submission()["answers"]}, 'Missing "proposes"'),
        ({**submission(), "answers": "none"}, '"answers" must be a list'),
        ({**submission(), "seconds": {"problem": "long"}}, '"seconds"'),
        ("[1]", "must be a JSON object"),
        ("[" * 5000, "not valid JSON"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_a_bad_submission_is_named_and_the_draft_stays(team, task, body, named):
    draft = {"proposes": [], "answers": [answer("problem", "long tables")], "revision": 1}
    assert team.ann.draft(task, draft).status_code == 200
    refused = team.ann.submit(task, body)
    assert refused.status_code == 400
    assert named in refused.json()["detail"]
    kept = team.ann.next()
    assert (kept["id"], kept["state"]) == (task["id"], "open")
    assert kept["draft"]["answers"][0]["spans"][0]["start"] == TEXT.index("long tables")
    assert team.ann.submit(task, submission()).status_code == 200


def test_a_stray_space_is_not_stored(team):
    text = "ResNet beats VGG"
    team.load([{"abstract": text}])
    team.ann.submit(team.ann.next(), with_problem(spans=[{"start": 0, "end": 7}]))
    assert team.export("consensus")[0]["answers"][1]["spans"] == [span("ResNet", text)]


def test_answers_behind_an_unticked_box_reach_neither_review_nor_export_nor_training(team, task):
    body = submission(["model"], model="Lark, a model", problem="Parsers fail")
    assert team.ann.submit(task, {**body, "proposes": []}).status_code == 200
    only_problem = {"problem": ["Parsers fail"]}
    assert quoted(team.reviewer.next_to_review()["annotations"][0]) == only_problem
    assert quoted(team.export("raw")[0]["annotations"][0]) == only_problem
    [example] = labelled_examples(team.project).training
    assert "model" not in example.labels.answers
    assert example.labels.ticks["model"] is False


def test_a_delayed_autosave_does_not_undo_the_submission(team, task):
    stamp = {"tab": "one", "base": 0}
    team.ann.submit(task, {**submission(problem="Parsers fail"), **stamp, "revision": 2})
    late = team.ann.draft(task, {**submission(problem="tables"), **stamp, "revision": 1})
    assert late.status_code == 409
    stored = team.ann.reload(task)
    assert (stored["draft"], quoted(stored["submitted"])) == (None, {"problem": ["Parsers fail"]})


def test_a_tab_that_is_behind_can_neither_save_nor_submit(team, task):
    newer = {**submission(), "tab": "new", "base": 0}
    assert team.ann.draft(task, {**newer, "revision": 1}).status_code == 200
    older = {**submission(), "tab": "old", "base": 0, "revision": 7}
    assert team.ann.draft(task, older).status_code == 409
    assert team.ann.submit(task, older).status_code == 409
    assert team.ann.submit(task, {**newer, "revision": 2}).status_code == 200


def test_a_draft_is_private(team, task):
    team.ann.draft(task, {**submission(problem="Parsers fail"), "revision": 1})
    assert team.export("raw") == []
    assert team.reviewer.next_to_review() is None
    assert labelled_examples(team.project).training == []


def test_a_worker_amends_until_the_review_and_the_first_answer_is_kept(team, task):
    team.ann.submit(task, submission(problem="Parsers"))
    assert team.ann.submit(task, submission(problem="Parsers fail")).status_code == 200
    assert Annotation.objects.count() == 2
    review = team.reviewer.next_to_review()
    assert [quoted(each) for each in review["annotations"]] == [{"problem": ["Parsers fail"]}]
    team.reviewer.judge(review)
    assert team.ann.submit(task, submission(problem="tables")).status_code == 409
    assert team.ann.submit(task, submission(problem="Parsers fail")).status_code == 200
    assert not team.ann.reload(task)["editable"]
    assert "6 accepted" in team.ann.page("work/")


def test_in_a_project_for_one_person_submitting_validates_and_can_be_amended():
    alone = Team("alone", solo=True)
    alone.load(papers(1))
    task = alone.manager.annotate(problem="Parsers")
    assert alone.manager.submit(task, submission(problem="Parsers fail")).status_code == 200
    assert quoted(alone.export()[0]) == {"problem": ["Parsers fail"]}
    assert alone.manager.next_to_review() is None


def test_a_worker_learns_nothing_of_other_answers_or_the_decision(team):
    team.set(annotations_per_paper=2)
    team.load([{"title": "Lark", "abstract": TEXT, "decision": "Accept (Oral)"}])
    before = team.bob.next()
    theirs = team.ann.annotate(problem="fail on long")
    assert team.bob.next() == before
    pages = "".join(team.bob.page(path) for path in ("", "annotate/", "work/"))
    for secret in ("fail on long", "Oral", '"ann"'):
        assert secret not in pages.replace(TEXT, "") + str(before).replace(TEXT, "")
    assert team.bob.get(f"assignments/{theirs['id']}/").status_code == 404
    team.bob.annotate(problem="long tables")
    seen = [quoted(each) for each in team.reviewer.next_to_review()["annotations"]]
    assert seen == [{"problem": ["fail on long"]}, {"problem": ["long tables"]}]
