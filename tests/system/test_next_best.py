"""Suggestions in the workspace: what is filled in, and the key that tries the next best span."""

import pytest
from playwright.sync_api import expect

from tests.samples import papers, quoted, span
from tests.system.desk import offer, serious_findings, set_assignment


@pytest.fixture
def slug(running):
    return running.new_project(papers(2))


@pytest.fixture
def offered(running, sit_down, slug):
    def sit(*offers, **options):
        desk = sit_down(slug, **options)
        suggestions = {"proposes": [], "answers": offers, "model_version": 1}
        set_assignment(running, slug, suggestions=suggestions, blind=False)
        desk.reload()
        return desk

    return sit


def test_the_key_goes_round_the_spans_and_undo_goes_back(running, slug, offered):
    desk = offered(offer("objective", ["Lark"], ["a model", "sparse attention"]))
    desk.press("Enter d")
    desk.expect_quotes("objective", "a model")
    desk.expect_drawn("objective?", "a model")
    expect(desk.page.locator("#announcer")).to_have_text("Next best, 1 of 2: a model")
    for keys, quote in [
        ("d", "sparse attention"),
        ("d", "Lark"),
        ("z", "sparse attention"),
        ("Shift+D", "a model"),
        ("Delete d d", "sparse attention"),
    ]:
        desk.press(keys)
        desk.expect_quotes("objective", quote)
    expect(desk.page.locator("#status")).to_have_text("Draft saved")
    desk.reload()
    desk.expect_drawn("objective?", "sparse attention")
    assert serious_findings(desk.page) == []
    desk.submit()
    [paper] = running.export(slug)
    assert quoted(paper) == {"objective": ["sparse attention"]}


def test_an_unsure_span_is_not_filled_in_but_comes_first_on_a_tap(offered):
    unsure = offer("objective", ["Lark"], ["a model"], suggested=False)
    desk = offered(unsure, has_touch=True, viewport={"width": 390, "height": 800})
    desk.choose("objective")
    desk.expect_quotes("objective")
    for quotes in (["Lark"], ["a model"], []):
        desk.page.get_by_role("button", name="Next best").tap()
        desk.expect_quotes("objective", *quotes)
    desk.choose("problem")
    expect(desk.page.get_by_role("button", name="Next best")).to_be_disabled()
    desk.press("d")
    expect(desk.page.locator("#toast")).to_contain_text("no suggestions for this question")


def test_going_round_brings_the_workers_own_span_back(offered):
    desk = offered(offer("objective", ["Lark"]))
    desk.drag("long tables")
    desk.choose("objective")
    desk.press("d")
    desk.expect_drawn("objective?", "Lark")
    desk.press("d")
    desk.expect_drawn("objective", "long tables")


def test_among_several_spans_it_adds_one_and_spares_the_workers_own(offered):
    desk = offered(offer("result", ["fast"], ["three archives", "is fast", "small"]))
    desk.choose("result")
    desk.drag("archives")
    desk.press("d")
    desk.expect_quotes("result", "archives", "is fast")
    desk.press("d")
    desk.expect_quotes("result", "archives", "fast", "small")
    desk.press("q")
    desk.expect_quotes("result", "archives", "fast", "is small")
    desk.press("d")
    desk.expect_quotes("result", "archives", "is fast", "is small")


@pytest.mark.parametrize("blind", [True, False])
def test_a_blind_paper_says_so_and_asks_for_no_suggestions(running, sit_down, slug, blind):
    desk, requests = sit_down(slug), []
    set_assignment(running, slug, suggestions=None, blind=blind)
    desk.page.clock.install()
    desk.reload()
    desk.page.on("request", lambda request: requests.append(request.url))
    desk.page.clock.run_for(6000)
    expect(desk.page.get_by_text("no suggestions on purpose")).to_be_visible(visible=blind)
    expect(desk.page.get_by_role("button", name="Next best")).to_be_hidden()
    desk.drag("Parsers")
    expect(desk.page.locator("#status")).to_have_text("Draft saved")
    assert any(url.endswith("/suggestions/") for url in requests) != blind


def test_a_forecast_is_given_by_keys_and_the_cue_is_not_in_the_way(running, sit_down, slug):
    script = f"Project.objects.filter(slug={slug!r}).update(ask_forecast=True, cue_sentences=True)"
    running.run("shell", "-c", script)
    desk = sit_down(slug)
    page, step, before = desk.page, desk.step(":forecast"), desk.box("sparse attention")
    model = {"answer": "accept", "probability": 0.61, "version": 4}
    offer = {"asked": True, "model": model, "cues": [span("Lark, a model with sparse attention.")]}
    set_assignment(running, slug, offer=offer, blind=False)
    desk.reload()
    expect(page.locator("#cues")).to_contain_text("attends to")
    expect(page.locator(".mark.cue")).to_have_count(1)
    assert desk.box("sparse attention")["left"] == before["left"]

    desk.press("Enter")
    desk.drag("sparse attention")
    desk.expect_drawn("objective", "sparse attention")
    desk.press("n n n n Control+Enter")
    expect(page.locator("#toast")).to_have_text("One question is still to answer or confirm.")
    expect(step).to_contain_text("Yes. The model gives it a 61% chance.")
    assert serious_findings(page) == []
    for keys, answer in [("Enter", "Yes"), ("k x", "Pass"), ("z", "Yes"), ("n", "No")]:
        desk.press(keys)
        expect(step.locator(".forecast")).to_have_text(answer)
    expect(page.locator("#status")).to_have_text("Draft saved")
    desk.reload()
    expect(step.locator(".forecast")).to_have_text("No")
    desk.submit()

    page.get_by_role("link", name="Look again", include_hidden=True).dispatch_event("click")
    page.wait_for_url("**/work/*/")
    desk.wait()
    desk.press("k y")
    desk.submit()
    [paper] = running.export(slug, "raw")
    forecast = paper["annotations"][0]["forecast"]
    assert (forecast["answer"], forecast["model"]) == ("accept", model)
    assert quoted(paper) == {"objective": ["sparse attention"]}
