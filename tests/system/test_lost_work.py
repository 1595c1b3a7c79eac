from playwright.sync_api import expect

from tests.samples import papers, quoted
from tests.system.desk import Desk
from tests.system.installation import wait_until


def test_an_autosave_that_arrives_after_submit_changes_nothing(running, sit_down):
    slug = running.new_project(papers(1))
    desk, held = sit_down(slug), []
    desk.page.route("**/draft/", lambda route: held.append(route))
    desk.drag("Parsers")
    wait_until(lambda: desk.page.wait_for_timeout(50) or held)
    desk.press("p")
    desk.submit()
    assert held[0].fetch().status == 409
    assert quoted(running.export(slug)[0]) == {"objective": ["Parsers fail"]}


def test_an_older_tab_gets_a_visible_conflict(running, sit_down):
    older = sit_down(running.new_project(papers(1)))
    page = older.page.context.new_page()
    page.goto(older.page.url)
    Desk(page).drag("long tables")
    expect(page.locator("#status")).to_have_text("Draft saved")
    older.drag("Parsers")
    expect(older.page.get_by_role("alert")).to_contain_text("another tab")
    older.page.get_by_role("button", name="Reload").click()
    older.expect_quotes("objective", "long tables")


def test_a_lost_reply_to_submit_gives_one_answer(running, sit_down):
    slug = running.new_project(papers(2))
    desk = sit_down(slug)
    desk.page.route("**/submit/", lambda route: (route.fetch(), route.abort()), times=1)
    desk.drag("Parsers fail")
    desk.settle_the_rest()
    desk.press("Enter")
    desk.page.get_by_role("button", name="Try again").click()
    expect(desk.page.locator("#tally")).to_have_text("1 submitted")
    [paper] = running.export(slug, "raw")
    assert [quoted(each) for each in paper["annotations"]] == [{"objective": ["Parsers fail"]}]


def test_a_worker_whose_paper_has_gone_is_told_at_their_next_edit(running, sit_down):
    slug = running.new_project(papers(1))
    desk = sit_down(slug)
    with desk.page.expect_response("**/skip/") as reply:
        desk.press("l 1")
    running.call(running.add_user(slug, "bob")[0], f"projects/{slug}/next/", {})
    desk.page.goto(f"{running.url}/projects/{slug}/work/{reply.value.json()['id']}/")
    desk.wait()
    desk.drag("Parsers")
    expect(desk.page.get_by_role("alert")).to_contain_text("went to another worker")
    desk.page.get_by_role("button", name="Next paper").click()
    expect(desk.page.get_by_text("No papers are left")).to_be_visible()


def test_a_reload_before_the_draft_is_sent_loses_nothing(running, sit_down):
    desk = sit_down(running.new_project(papers(1)))
    desk.page.route("**/draft/", lambda route: route.abort())
    desk.drag("Parsers fail")
    desk.reload()
    desk.expect_quotes("objective", "Parsers fail")


def test_with_the_server_stopped_the_page_says_so_and_keeps_the_spans(running, sit_down):
    slug = running.new_project(papers(1))
    desk = sit_down(slug)
    desk.drag("Parsers fail")
    expect(desk.page.locator("#status")).to_have_text("Draft saved")
    running.stop()
    desk.drag("long tables")
    desk.settle_the_rest()
    desk.press("Enter")
    expect(desk.page.get_by_role("alert")).to_contain_text("cannot be reached")
    desk.expect_quotes("problem", "long tables")
    running.start()
    expect(desk.page.locator("#status")).to_have_text("Draft saved")
    desk.page.evaluate("localStorage.clear()")
    desk.reload()
    desk.submit()
    expected = {"objective": ["Parsers fail"], "problem": ["long tables"]}
    assert quoted(running.export(slug)[0]) == expected
