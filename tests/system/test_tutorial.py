from playwright.sync_api import expect

from tests.annotator.known import RIGHT
from tests.annotator.puzzles import puzzles
from tests.system.desk import serious_findings


def test_a_worker_gets_feedback_in_the_tutorial_and_is_told_of_a_pause(running, sit_down):
    known = puzzles(1, "known", **RIGHT, provenance={"problem": {"validated": True}})
    slug = running.new_project(known + puzzles(1), "--tutorial-papers", 1)
    token = running.add_user(slug, "mona", "manager")[0]
    marking = {"used_as": "tutorial", "ids": ["known0"], "note": "Mark the <verb> too."}
    running.call(token, f"projects/{slug}/checks/papers/", marking)
    desk = sit_down(slug)
    page = desk.page
    desk.choose("problem")
    desk.drag("Parsers")
    desk.submit()
    expect(page.locator("#practice")).to_contain_text("by 67%.Mark the <verb> too.")
    desk.expect_drawn("problem", "Parsers")
    desk.expect_drawn("expected problem", "Parsers fail")
    assert serious_findings(page) == []
    page.get_by_role("button", name="Continue").click()
    expect(page.locator("#tally")).to_have_text("0 submitted")
    pause = {"worker": f"ann.{slug}", "action": "pause", "reason": "Please write to us."}
    running.call(token, f"projects/{slug}/checks/workers/", pause)
    desk.choose("problem")
    desk.drag("Parsers")
    expect(page.locator("#finished")).to_contain_text("Your work is paused Please write to us.")
