"""Each edit to a questionnaire, against the answers that people have given."""

import json
import re
from html import unescape

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from modeling.questionnaire import make_key
from tests.annotator.cast import Team, all_at_once
from tests.samples import TEXT, answer, papers, quoted, submission

PICO = {
    "proposal_types": [],
    "questions": [{"key": "participants", "text": "Who took part?", "max_spans": 50}],
}


def current(team):
    return team.manager.get("questionnaire/").json()


def question(team, key):
    return next((q for q in current(team)["questions"] if q["key"] == key), None)


def keys(team):
    return [q["key"] for q in current(team)["questions"]]


def put(team, data, person=None):
    url = f"/api/v1/projects/{team.project.slug}/questionnaire/"
    return (person or team.manager).program.put(url, data, "application/json")


def change(team, key, **fields):
    data = current(team)
    data["questions"] = [q | fields if q["key"] == key else q for q in data["questions"]]
    return put(team, data)


def delete(team, key):
    data = current(team)
    return put(team, data | {"questions": [q for q in data["questions"] if q["key"] != key]})


def post(team, path, **fields):
    return team.manager.browser.post(f"/projects/{team.project.slug}/questionnaire/{path}", fields)


def hidden_fields(page):
    found = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page)
    return {name: unescape(value) for name, value in found}


def open_form(team, key, kind="question"):
    """Gives a function that sends the form as it was when opened, with some fields changed."""
    page = team.manager.page(f"questionnaire/{kind}/", key=key)
    shown = {"text": key} if kind == "type" else question(team, key) or {"max_spans": 1}
    shown |= hidden_fields(page)
    return lambda **fields: post(team, f"{kind}/?key={key}", **shown | fields)


def replace_all(team, **fields):
    preview = post(team, "replace/", **fields)
    assert post(team, "replace/", **hidden_fields(preview.text)).status_code == 302
    return preview.text


def as_file(data):
    return SimpleUploadedFile("questions.json", json.dumps(data).encode())


def assert_round_trip(team):
    """The download and the export make a new project that exports the same."""
    copy = Team("copy")
    replace_all(copy, file=as_file(json.loads(team.manager.page("questionnaire/download/"))))
    assert current(copy) == current(team)
    copy.load(team.download(include="raw"))
    assert copy.export("raw") == team.export("raw") != []


@pytest.mark.parametrize(
    ("wording", "key"),
    [
        ("What is the sample size?", "sample_size"),
        ("What was the DOSE?", "dose_2"),
        ("Proposes?", "proposes_2"),
        ("Who?", "who"),
        ("???", "question"),
        ("谁参加了试验？", "谁参加了试验"),
        ("x" * 300, "x" * 40),
    ],
)
def test_a_key_is_made_from_the_wording(wording, key):
    assert make_key(wording, ["Dose"]) == key


def test_a_manager_adds_a_type_and_a_question_and_workers_must_answer_it(team):
    team.load(papers(1))
    open_form(team, "", "type")(text="A new drug")
    fields = {"when": "new_drug", "max_spans": 2, "guideline": "With its unit.", "example": "[5 g]"}
    assert open_form(team, "")(text="What dose?", category="care", **fields).status_code == 302
    assert question(team, "dose").items() >= {**fields, "category": "care"}.items()
    assert "if “A new drug” is ticked" in team.ann.page("guidelines/")
    task, body = team.ann.next(), submission(["new_drug"])
    assert "Missing an answer to: dose" in team.ann.submit(task, body).text
    body["answers"].append(answer("dose", "three"))
    assert team.ann.submit(task, body).status_code == 200


def test_rewording_and_reordering_keep_the_answers(team):
    team.load(papers(1))
    team.ann.annotate(["model"], objective="Parsers fail", model="Lark")
    before = team.export("raw")[0]["annotations"]
    open_form(team, "objective")(text="What is it for?")
    open_form(team, "model", "type")(text="architecture")
    post(team, "", list="question", key="objective", move="down")
    post(team, "", list="type", key="model", move="up")
    post(team, "", list="type", key="model", move="up")
    assert keys(team)[:2] == ["problem", "objective"]
    assert current(team)["proposal_types"][:2] == ["model", "method"]
    assert current(team)["type_wording"] == {"model": "architecture"}
    assert team.export("raw")[0]["annotations"] == before
    [paper] = json.loads(team.download(include="consensus", format="paperqa"))
    assert ("What is it for?", "Parsers fail") in [
        (q["question"], q["answer"]) for q in paper["qas"]
    ]


def amended_away(team):
    team.ann.submit(team.ann.annotate(["model"], model_basis="attention"), submission())


def rejected(team):
    team.ann.annotate(["model"], model_basis="attention")
    team.reviewer.judge(team.reviewer.next_to_review(), model_basis="rejected")


def only_in_a_correction(team):
    team.ann.annotate()
    review = team.reviewer.next_to_review()
    fix = {"verdict": "corrected", "correction": {"answers": [answer("model_basis")]}}
    assert team.reviewer.judge(review, model_basis=fix).status_code == 200


def only_in_a_draft(team):
    body = {"proposes": [], "answers": [answer("model_basis", "attention")], "revision": 1}
    assert team.ann.draft(team.ann.next(), body).status_code == 200


def imported(team):
    team.load([{"id": "p0", "abstract": TEXT, "answers": [answer("model_basis", "attention")]}])


@pytest.mark.parametrize(
    "answered", [amended_away, rejected, only_in_a_correction, only_in_a_draft, imported]
)
def test_a_question_with_any_answer_is_neither_deleted_nor_given_a_new_condition(team, answered):
    team.load(papers(1))
    answered(team)
    assert "Retire it instead" in delete(team, "model_basis").json()["detail"]
    assert "Retire it instead" in open_form(team, "model_basis")(delete="").text
    assert "Delete this" not in team.manager.page("questionnaire/question/", key="model_basis")
    assert "would hide" in change(team, "model_basis", when="method").json()["detail"]
    assert question(team, "model_basis")["when"] == "model"
    assert change(team, "model_basis", when="").status_code == 200
    assert change(team, "method_basis", when="model").status_code == 200
    assert open_form(team, "method_basis")(delete="").status_code == 302
    assert question(team, "method_basis") is None


def test_answers_are_found_under_a_key_beyond_ascii(team):
    put(team, {"questions": [{"text": "Größe?"}, {"text": "Who?"}]})
    team.load(papers(1))
    team.ann.draft(team.ann.next(), {"answers": [answer("größe", "small")], "revision": 1})
    assert delete(team, "größe").status_code == 400
    assert delete(team, "who").status_code == 200


def test_a_suggestion_in_a_draft_and_another_projects_answer_do_not_count(team):
    other = Team("other")
    other.load(papers(1))
    other.ann.annotate(problem="Parsers")
    team.load(papers(1))
    body = {"proposes": [], "answers": [answer("problem", "Parsers")], "unconfirmed": ["problem"]}
    assert team.ann.draft(team.ann.next(), body | {"revision": 1}).status_code == 200
    assert delete(team, "problem").status_code == 200


def test_a_retired_question_is_not_asked_but_is_reviewed_amended_and_exported(team):
    team.load(papers(3))
    task = team.ann.annotate(problem="Parsers fail")
    open_form(team, "problem")(retired="on")
    assert "What problem" not in team.bob.page("guidelines/")
    body = submission(objective="Lark")
    body["answers"] = [each for each in body["answers"] if each["question"] != "problem"]
    assert team.bob.submit(team.bob.next(), body).status_code == 200
    assert team.ann.submit(task, submission(problem="long tables")).status_code == 200
    while review := team.reviewer.next_to_review():
        assert team.reviewer.judge(review).status_code == 200
    assert {"problem": ["long tables"]} in map(quoted, team.export())
    assert_round_trip(team)
    open_form(team, "problem")(retired="")
    assert "Missing an answer to: problem" in team.bob.submit(team.bob.next(), body).text


def test_a_type_that_someone_left_empty_can_only_be_retired_and_is_then_unknown(team):
    team.load(papers(2))
    assert "This type opens" in open_form(team, "dataset", "type")(delete="").text
    team.ann.annotate()
    delete(team, "dataset")
    assert "Retire it instead" in open_form(team, "dataset", "type")(delete="").text
    open_form(team, "dataset", "type")(retired="on")
    team.bob.annotate()
    empty = {p["annotations"][0]["worker"]: p["not_proposed"] for p in team.export("raw")}
    assert ("dataset" in empty["ann"], "dataset" in empty["bob"]) == (True, False)
    assert_round_trip(team)


def test_a_type_without_ticks_or_questions_is_deleted(team):
    delete(team, "dataset")
    assert open_form(team, "dataset", "type")(delete="").status_code == 302
    assert "dataset" not in current(team)["proposal_types"]


def test_a_box_that_a_person_never_saw_is_not_a_no(team):
    team.load(papers(2))
    boxes = current(team)["proposal_types"]
    team.ann.annotate()
    review, task = team.reviewer.next_to_review(), team.bob.next()
    open_form(team, "", "type")(text="drug")
    reply = team.bob.submit(task, submission() | {"not_proposed": boxes})
    assert (reply.status_code, "drug" in reply.text) == (400, True)
    fix = {"verdict": "corrected", "correction": {"proposes": boxes, "not_proposed": []}}
    assert team.reviewer.judge(review, proposes=fix).status_code == 200
    [paper] = team.export()
    assert (paper["proposes"], paper.get("not_proposed")) == (boxes, None)
    assert_round_trip(team)


def test_a_new_question_is_unknown_on_papers_that_are_done(team):
    team.load(papers(1))
    team.ann.annotate(objective="Lark")
    team.reviewer.judge(team.reviewer.next_to_review())
    before = team.export()
    open_form(team, "")(text="Who paid?")
    assert "paid" in keys(team)
    assert (team.export(), team.bob.next(), team.reviewer.next_to_review()) == (before, None, None)
    assert_round_trip(team)


def test_the_limit_on_spans_goes_no_lower_than_the_answers_that_count(team):
    team.load(papers(1))
    team.ann.annotate(result=["fast", "small"])
    review = team.reviewer.next_to_review()
    for quotes in (["fast", "small", "Lark"], ["fast", "Lark"]):
        fix = {"verdict": "corrected", "correction": {"answers": [answer("result", *quotes)]}}
        team.reviewer.judge(review, result=fix)
    assert "Allow at least 2" in change(team, "result", max_spans=1).text
    assert change(team, "result", max_spans=2).status_code == 200
    assert_round_trip(team)


def test_a_deleted_key_is_not_given_to_another_question(team):
    open_form(team, "")(text="What dose?")
    delete(team, "dose")
    open_form(team, "")(text="How is it a dose?")
    data = current(team)
    assert data["questions"][-1]["key"] == "dose_2"
    unrelated = [{"key": "dose", "text": "Who paid?"}]
    assert "deleted question “What dose?”" in put(team, {"questions": unrelated}).json()["detail"]
    data["questions"] += [{"text": "What dose?"}, {"text": "Which dose?"}]
    assert [q["key"] for q in put(team, data).json()["questions"][-2:]] == ["dose", "dose_3"]


def test_three_typed_questions_replace_the_defaults_in_one_go(team):
    lines = "Who took part?\r\n\r\n What was measured? \r\nWho paid?"
    before = current(team)
    assert post(team, "replace/", lines=lines).text.count(">Deleted<") == 18 + 5
    assert current(team) == before
    replace_all(team, lines=lines)
    assert keys(team) == ["took_part", "measured", "paid"]
    assert current(team)["proposal_types"] == []


def test_a_file_replaces_the_questions_and_retires_what_has_answers(team):
    team.load(papers(2))
    team.ann.annotate(["model"], model="Lark")
    before = team.export("raw")
    assert replace_all(team, file=as_file(PICO)).count(">Retired<") == 8 + 5
    assert team.export("raw") == before
    body = {"answers": [answer("participants", "We", "Lark")]}
    assert team.bob.submit(team.bob.next(), body).status_code == 200
    assert_round_trip(team)


@pytest.mark.parametrize("meanwhile", ["answer", "edit"])
def test_a_replacement_does_only_what_was_shown(team, meanwhile):
    team.load(papers(1))
    shown = hidden_fields(post(team, "replace/", file=as_file(PICO)).text)
    team.ann.annotate() if meanwhile == "answer" else open_form(team, "")(text="Who paid?")
    again = post(team, "replace/", **shown)
    assert "Nothing is replaced yet" in again.text
    assert "participants" not in keys(team)
    post(team, "replace/", **hidden_fields(again.text))
    assert keys(team)[0] == "participants"


def test_two_managers_edits_to_different_questions_add_up(team):
    forms = [open_form(team, key) for key in ("objective", "problem", "")]
    all_at_once([lambda n=n, send=send: send(text=f"Text {n}?") for n, send in enumerate(forms)])
    texts = [question(team, key)["text"] for key in ("objective", "problem", "text_2")]
    assert texts == ["Text 0?", "Text 1?", "Text 2?"]


def test_the_slower_of_two_managers_is_shown_both_versions(team):
    stale, send = current(team), open_form(team, "problem")
    change(team, "problem", text="Theirs?")
    assert put(team, stale).status_code == 409
    assert "Someone else changed" in send(delete="").text
    page = send(text="Mine?").text
    assert ('value="Mine?"' in page, "Theirs?" in page) == (True, True)
    assert question(team, "problem")["text"] == "Theirs?"
    send(text="Mine?", **hidden_fields(page))
    assert question(team, "problem")["text"] == "Mine?"


def test_an_edit_to_a_question_that_was_deleted_meanwhile_can_be_saved_as_new(team):
    send = open_form(team, "problem")
    delete(team, "problem")
    page = send(text="Who paid?").text
    assert "Someone else deleted" in page
    send(text="Who paid?", **hidden_fields(page))
    assert ("paid" in keys(team), "problem" in keys(team)) == (True, False)


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"text": " "}, "required"),
        ({"max_spans": 0}, "greater than or equal to 1"),
        ({"when": "drug"}, "valid choice"),
        ({"text": "what is the OBJECTIVE/aim of this paper"}, "is there already"),
        ({"example": "x" * 2**20}, "at most 1 MB"),
    ],
)
def test_a_refused_form_keeps_what_was_typed(team, fields, named):
    before = current(team)
    page = open_form(team, "")(
        **{"text": "Who?", "guideline": "<b>Long</b> thought", **fields}
    ).text
    assert named in page
    assert "&lt;b&gt;Long&lt;/b&gt; thought" in page
    assert current(team) == before


@pytest.mark.parametrize(
    ("data", "named"),
    [
        ([], "JSON object"),
        ({"questions": [{"text": "A\ud800?"}]}, "plain text"),
        ({"questions": [{"text": "A?", "retired": "yes"}]}, "true or false"),
        ({"questions": [{"text": "A?", "retired": True}]}, "no question to ask"),
        ({"questions": [{"text": "A?"}, {"text": "a"}]}, "is there already"),
        ({**PICO, "retired_types": [["drug"]]}, "reworded or retired"),
        ({**PICO, "proposal_types": ["a"], "type_wording": {"a": 1}}, "plain text"),
        ({**PICO, "proposal_types": ["a", "b"], "type_wording": {"a": "B"}}, "is there already"),
    ],
)
def test_a_bad_file_is_named_and_changes_nothing(team, data, named):
    before = current(team)
    assert named in post(team, "replace/", file=as_file(data)).text
    assert put(team, json.dumps(data)).status_code == 400
    assert current(team) == before


def test_members_read_it_and_only_managers_change_it(team):
    assert team.ann.get("questionnaire/").json() == current(team)
    assert put(team, PICO, team.reviewer).status_code == 403
    assert put(team, PICO).status_code == 200
    assert "only question" in open_form(team, "participants")(delete="").text
