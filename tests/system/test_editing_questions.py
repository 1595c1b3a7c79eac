"""A manager edits the questionnaire, also while others have their pages open."""

import pytest
from playwright.sync_api import expect

from tests.samples import answer, papers, quoted, submission
from tests.system.desk import Desk, offer, serious_findings, set_assignment


@pytest.fixture
def slug(running):
    return running.new_project(papers(2))


@pytest.fixture
def edit(running, slug, new_page):
    """Changes the questionnaire through the API. A question that is given None is deleted."""
    headers = {"Authorization": f"Token {running.add_user(slug, 'mona', 'manager')[0]}"}
    api = new_page(extra_http_headers=headers).request
    url = f"{running.url}/api/v1/projects/{slug}/questionnaire/"

    def put(changed, added=(), **rest):
        data = api.get(url).json()
        kept = (q for q in data["questions"] if changed.get(q["key"], {}) is not None)
        questions = [*(q | changed.get(q["key"], {}) for q in kept), *added]
        reply = api.put(url, data=data | rest | {"questions": questions})
        assert reply.ok, reply.text()

    return put


def expect_told(desk):
    expect(desk.page.locator("#toast")).to_contain_text("has changed the questions")


def test_a_manager_types_three_questions_orders_them_and_answers_them(running, sit_down, slug):
    page = sit_down(slug, "mona", "manager").page
    page.goto(f"{running.url}/projects/{slug}/questionnaire/")
    findings = serious_findings(page)
    page.get_by_role("link", name="Replace all").click()
    page.get_by_label("one a line").fill("What fails?\nWho <b>paid</b>?\nWhat is its name?")
    page.get_by_role("button", name="Show the changes").click()
    findings += serious_findings(page)
    page.get_by_role("button", name="Replace the questions").click()
    rows = page.locator("#question-list > li")
    page.get_by_role("button", name="Move up: What is its name?").focus()
    for place in (1, 0):
        page.keyboard.press("Enter")
        expect(rows.nth(place)).to_contain_text("What is its name?")
        expect(page.locator(".htmx-settling")).to_have_count(0)
    page.get_by_role("link", name="Edit: Who <b>paid</b>?").click()
    findings += serious_findings(page)
    page.get_by_role("button", name="Delete this question").click()
    expect(rows).to_have_count(2)
    page.get_by_role("link", name="Annotate").click()
    desk = Desk(page)
    desk.drag("Lark")
    desk.drag("Parsers")
    desk.submit()
    assert quoted(running.export(slug)[0]) == {"name": ["Lark"], "fails": ["Parsers"]}
    assert findings == []


def test_an_open_tab_follows_an_edit_and_keeps_its_answers(running, sit_down, slug, edit):
    desk = sit_down(slug)
    offers = [offer("problem", ["long tables"]), offer("experiment", ["three archives"])]
    suggestions = {"proposes": ["dataset"], "answers": offers, "model_version": 1}
    set_assignment(running, slug, suggestions=suggestions, blind=False)
    desk.reload()
    desk.drag("Parsers fail")
    expect(desk.page.locator("#status")).to_have_text("Draft saved")
    retired = {"retired": True}
    changed = {"objective": retired, "experiment": retired, "problem": None, "dataset": None}
    edit(changed, proposal_types=["method", "model", "algorithm", "framework"])
    desk.choose("result")
    desk.drag("fast")
    expect_told(desk)
    desk.expect_quotes("objective", "Parsers fail")
    desk.expect_quotes("result", "fast")
    expect(desk.page.locator("#steps > li")).to_have_count(4)
    expect(desk.page.get_by_role("alert")).to_be_hidden()
    desk.submit()
    assert quoted(running.export(slug)[0]) == {"objective": ["Parsers fail"], "result": ["fast"]}
    expect(desk.page.locator("#tally")).to_have_text("1 submitted")
    expect(desk.step("objective")).to_have_count(0)


def test_what_was_added_or_narrowed_meanwhile_is_put_to_the_worker(running, sit_down, slug, edit):
    desk = sit_down(slug)
    desk.choose("result")
    desk.drag("fast")
    desk.drag("small")
    desk.settle_the_rest()
    expect(desk.page.locator("#status")).to_have_text("Draft saved")
    edit(
        {"result": {"max_spans": 1}},
        [{"text": "Who paid?"}],
        proposal_types=["method", "model", "algorithm", "framework", "dataset", "drug"],
        type_wording={"drug": "a new drug"},
    )
    desk.press("Control+Enter")
    expect_told(desk)
    expect(desk.page.locator("#steps > .blank")).to_have_count(2)
    desk.page.get_by_label("a new drug").check()
    desk.settle_the_rest()
    desk.press("Control+Enter")
    expect(desk.page.locator("#toast")).to_contain_text("now takes at most 1")
    desk.press("Delete")
    desk.submit()
    [paper] = running.export(slug)
    assert (paper["proposes"], quoted(paper)) == (["drug"], {"result": ["small"]})
    assert answer("paid") in paper["answers"]


def test_a_reviewers_tab_learns_of_a_new_question(running, sit_down, slug, edit):
    token = running.add_user(slug, "bob")[0]

    def work(body):
        task = running.call(token, f"projects/{slug}/next/", {})
        running.call(token, f"assignments/{task['id']}/submit/", body)

    work(submission())
    board = sit_down(slug, "ravi", "reviewer", "review/")
    edit({}, [{"text": "Who paid?"}])
    work({"proposes": [], "answers": [*submission()["answers"], answer("paid", "three archives")]})
    board.press("Shift+A Enter")
    expect_told(board)
    board.expect_quotes("paid", "three archives")
