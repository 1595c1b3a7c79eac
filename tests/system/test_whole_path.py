"""From the first start to the downloaded dataset, as manager, worker and reviewer."""

import json
import re

from playwright.sync_api import expect

from tests.samples import ALWAYS_ASKED, MODEL_QUESTIONS, TEXT, to_jsonl
from tests.system.desk import Desk, serious_findings, sign_up
from tests.system.installation import wait_until

ANSWERS = {
    "problem": "Parsers fail on long tables",
    "model": "Lark, a model with sparse attention",
    "experiment": "test it on three archives",
}


def first_start(installation, page):
    sign_up(page, re.search(r"http\S+/setup/\S+", installation.start().log)[0], "mona")


def invite(manager, page, role, name):
    manager.get_by_role("link", name="People").click()
    manager.get_by_label("Role", exact=True).select_option(role)
    manager.get_by_role("button", name="Make a link").click()
    sign_up(page, manager.get_by_label("Invitation link").input_value(), name)


def wait_for_suggestions(installation, version):
    script = f"print(Suggestion.objects.filter(version__number={version}).count())"
    wait_until(lambda: int(installation.run("shell", "-c", script).split()[-1]) > 0)


def answer_by_hand(desk):
    """Gives ANSWERS and no others, whatever is suggested."""
    for kind in ("method", "model", "algorithm", "framework", "dataset"):
        desk.step("proposes").get_by_label(kind).set_checked(kind == "model")
    for key in ALWAYS_ASKED + MODEL_QUESTIONS:
        desk.choose(key)
        if key in ANSWERS:
            if desk.step(key).locator("q").count():
                desk.press("Delete")
            desk.drag(ANSWERS[key])
        else:
            desk.press("n")


def test_a_team_makes_a_dataset(fresh, new_page):
    manager, worker, reviewer = new_page(), new_page(), new_page()
    first_start(fresh, manager)
    manager.get_by_role("link", name="Upload a file").click()
    records = [{"id": f"p{n}", "title": f"Is it paper {n}?", "abstract": TEXT} for n in range(6)]
    upload = {"name": "papers.jsonl", "mimeType": "text/plain", "buffer": to_jsonl(records)}
    manager.get_by_label("Papers").set_input_files(upload)
    manager.get_by_label("Name").fill("Parsers")
    manager.get_by_label("A team").check()
    manager.get_by_role("button", name="Create project").click()
    expect(manager.locator(".figures")).to_contain_text("Added6")
    invite(manager, worker, "worker", "ann")
    invite(manager, reviewer, "reviewer", "ravi")

    manager.get_by_role("link", name="Settings").click()
    manager.get_by_label("New answers").fill("32")
    manager.get_by_role("button", name="Save").last.click()

    # A cold start suggests before anyone has answered, and four papers' answers bring a refit.
    wait_for_suggestions(fresh, version=1)
    worker.get_by_role("link", name="Start annotating").click()
    desk = Desk(worker)
    expect(worker.locator(".chip-suggested").first).to_be_visible()
    for done in range(5):
        expect(worker.locator("#tally")).to_have_text(f"{done} submitted")
        if done == 4:
            wait_for_suggestions(fresh, version=2)
        answer_by_hand(desk)
        desk.submit()
    expect(worker.locator("#tally")).to_have_text("5 submitted")
    expect(desk.step("experiment")).to_contain_text("Suggested")
    expect(desk.step("proposes").get_by_label("model")).to_be_checked()
    desk.expect_drawn("experiment?", ANSWERS["experiment"])
    worker.get_by_role("button", name="Submit").click()
    expect(worker.get_by_text("still to answer or confirm")).to_be_visible()
    desk.submit()
    expect(worker.get_by_text("No papers are left for you")).to_be_visible()

    reviewer.get_by_role("link", name="Open the review queue").click()
    board = Desk(reviewer)
    board.choose("problem")
    board.press("b")
    reviewer.get_by_label("Another reason").fill("Just the failure, please")
    board.press("Enter")
    expect(board.step("problem")).to_contain_text("Sent back")
    board.choose("result")
    board.press("b 4")
    expect(board.step("result")).to_contain_text("Sent back")
    board.press("Shift+A Enter")
    for waiting in range(5, 0, -1):
        expect(reviewer.locator("#tally")).to_have_text(f"{waiting} waiting")
        board.press("Shift+A Enter")
    expect(reviewer.get_by_text("Nothing more to review")).to_be_visible()

    desk.reload()
    expect(desk.step("problem")).to_contain_text("Sent back by ravi: Just the failure, please")
    desk.press("o o o Enter")
    expect(worker.locator("#prompt")).to_contain_text("What does the result")
    desk.submit()
    board.reload()
    expect(board.step("problem")).to_contain_text("Very short")
    board.press("Enter Enter Enter")
    expect(reviewer.get_by_text("Nothing more to review")).to_be_visible()

    manager.get_by_role("link", name="Models").click()
    expect(manager.locator("tr.serving")).to_contain_text("The newest serves")
    expect(manager.locator(".figures")).to_contain_text(re.compile("Accepted[1-9]"))
    manager.get_by_role("button", name="Put in service (version 1)").click()
    expect(manager.locator("tr.serving")).to_contain_text("cold start")
    manager.get_by_role("button", name="Unpin").click()
    expect(manager.get_by_text("is pinned")).to_have_count(0)
    manager.get_by_role("link", name="Export").click()
    manager.get_by_label("PaperQA").check()
    manager.get_by_role("button", name="Export").click()
    with manager.expect_download() as download:
        manager.get_by_role("link", name="Download").click()
    dataset = json.loads(download.value.path().read_text())
    answers = [{pair["key"]: pair["answer"] for pair in paper["qas"]} for paper in dataset]
    assert answers == [{**ANSWERS, "problem": "Parsers fail"}] + [ANSWERS] * 5

    # The accepted suggestion has the very offsets of the five spans that were marked by hand.
    experiments = [
        pair for paper in dataset for pair in paper["qas"] if pair["key"] == "experiment"
    ]
    start = TEXT.index(ANSWERS["experiment"])
    assert {(pair["start"], pair["end"]) for pair in experiments} == {(start, start + 25)}
    assert "Traceback" not in fresh.log


def test_the_sample_suggests_by_itself_and_every_page_passes_axe(fresh, new_page):
    page = new_page()
    first_start(fresh, page)
    findings = serious_findings(page)
    page.get_by_role("button", name="Open the sample").click()
    page.get_by_role("link", name="Settings").click()
    page.get_by_label("without suggestions").fill("0")  # Or the first paper might be blind.
    page.get_by_role("button", name="Save").last.click()
    page.get_by_role("link", name="Annotate", exact=True).click()
    desk = Desk(page)
    expect(
        page.get_by_text("suggestions have arrived").or_(page.locator(".chip-suggested")).first
    ).to_be_visible(timeout=120_000)

    # Keys alone: dismiss a suggestion, mark three words, extend by one, say "no answer", submit.
    desk.press("Enter")
    active = page.locator("#steps > [aria-current]")
    while "suggested" not in active.get_attribute("class"):
        desk.press("n")
    marked = active.get_attribute("data-key")
    desk.press("Delete")
    desk.expect_quotes(marked)
    desk.press("Shift+ArrowRight Shift+ArrowRight Shift+ArrowRight Enter k p Enter")
    unanswerable = active.get_attribute("data-key")
    desk.press("n")
    desk.settle_the_rest()
    desk.press("Enter")
    expect(page.locator("#tally")).to_have_text("1 submitted")
    [paper] = [p for p in fresh.export("sample-project", "raw") if "'mona'" in str(p["provenance"])]
    answers = {answer["question"]: answer for answer in paper["answers"]}
    four_words = re.match(r"(\s*(\w+|\S)){4}", paper["abstract"])[0]
    assert answers[marked]["spans"][0]["text"] == four_words
    assert answers[unanswerable]["status"] == "no_answer"
    [source] = paper["provenance"][marked]["sources"]
    assert source["suggestion"]["outcome"] != "accepted"
    assert "seconds" in source

    paths = ["", "work/", "papers/", "papers/30/", "import/", "import/1/", "statistics/", "models/"]
    paths += ["models/1/", "dashboard/", "questionnaire/"]
    paths += ["export/", "people/", "guidelines/", "settings/", "../../account/", "../../new/"]
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        for path in ("annotate/", "review/"):
            page.goto(f"{fresh.url}/projects/sample-project/{path}")
            desk.wait()
            desk.press("Enter Enter")
            findings += serious_findings(page)
            for dialog in ("?", "g"):
                desk.press(dialog)
                expect(page.get_by_role("dialog")).to_be_visible()
                findings += serious_findings(page)
                desk.press("Escape")
            desk.press("z z")
        for path in paths:
            assert page.goto(f"{fresh.url}/projects/sample-project/{path}").ok
            findings += serious_findings(page)
    assert findings == []
