import re

import pytest
from playwright.sync_api import expect

from tests.annotator.known import RIGHT
from tests.annotator.puzzles import puzzles
from tests.samples import TEXT, answer, papers, quoted, span
from tests.system.desk import serious_findings
from tests.system.installation import wait_until


@pytest.mark.parametrize(
    ("text", "quotes"),
    [
        ("We train 𝒩 on 🤗 data with BERT.", ["BERT"]),
        ("Aim.\r\nMethod.\r\nWe use BERT.", ["BERT"]),
        ("We  show\n  that x <y & z holds.", ["show", "holds"]),
    ],
    ids=["emoji", "crlf", "markup"],
)
def test_offsets_count_code_points_and_survive_a_reload(running, sit_down, text, quotes):
    slug = running.new_project([{"abstract": text}])
    desk = sit_down(slug)
    marked = dict(zip(["objective", "problem"], quotes, strict=False))
    for quote in quotes:
        desk.drag(quote)
    expect(desk.page.locator("#status")).to_have_text("Draft saved")
    desk.reload()
    assert desk.page.locator(".passage-text").text_content() == text
    for key, quote in marked.items():
        desk.expect_drawn(key, quote)
    desk.submit()
    [paper] = running.export(slug)
    assert paper["abstract"] == text
    assert paper["answers"][: len(quotes)] == [answer(k, q, text=text) for k, q in marked.items()]


def test_a_drag_snaps_to_whole_words_in_either_direction(running, sit_down):
    desk = sit_down(running.new_project([{"abstract": "ResNet beats VGG"}]))
    x, y = desk.point("ResNet")
    desk.drag_between((x, y), (desk.box("ResNet")["right"] + 1, y))
    desk.expect_quotes("objective", "ResNet")
    desk.drag_between(desk.point("VGG"), desk.point("beats"))
    desk.expect_quotes("problem", "beats VGG")


def test_overlapping_spans_survive_and_each_can_be_removed_alone(running, sit_down):
    desk = sit_down(running.new_project(papers(1)))
    desk.drag("sparse attention")
    desk.drag("a model with sparse")
    desk.expect_drawn("objective", "sparse attention")
    desk.expect_drawn("problem", "a model with sparse")
    desk.page.locator(".mark-tag", has_text="objective").click()
    desk.press("Delete")
    desk.expect_quotes("objective")
    desk.expect_quotes("problem", "a model with sparse")
    desk.page.get_by_role("button", name="Undo").click()
    desk.choose("problem")
    desk.page.get_by_role("button", name="Remove").click()
    desk.expect_quotes("problem")
    desk.expect_quotes("objective", "sparse attention")


def test_handles_move_either_edge_and_result_takes_several_spans(running, sit_down):
    slug = running.new_project(papers(1))
    desk = sit_down(slug)
    desk.drag("fail on")
    for edge, word in [("start", "Parsers"), ("end", "tables")]:
        box = desk.page.locator(f'[data-edge="{edge}"]').bounding_box()
        desk.drag_between((box["x"] + 1, box["y"] + box["height"] + 3), desk.point(word))
    desk.choose("result")
    desk.drag("it is small")
    desk.drag("Lark is fast")
    desk.submit()
    assert quoted(running.export(slug)[0]) == {
        "objective": ["Parsers fail on long tables"],
        "result": ["Lark is fast", "it is small"],
    }


def test_slips_of_the_hand_change_no_answer(running, sit_down):
    desk = sit_down(running.new_project(papers(1)))
    desk.drag_between(desk.point("fail"), (desk.box("tables.")["right"] - 1, desk.point("fail")[1]))
    desk.press("Backspace")
    desk.drag("fail on")  # It starts where the last span's handle is.
    desk.expect_quotes("objective", "fail on long tables")
    desk.expect_quotes("problem", "fail on")
    desk.choose("problem")
    desk.page.mouse.click(*desk.point("archives"))
    desk.press("Enter")
    desk.expect_quotes("problem", "fail on")
    desk.page.get_by_role("button", name="No answer").dblclick()
    expect(desk.page.locator(".no-span")).to_have_count(1)
    desk.press("l")
    desk.page.keyboard.type("too hard")
    expect(desk.page.get_by_label("Another reason")).to_have_value("too hard")


def test_a_long_text_scrolls_with_a_drag_and_stays_where_it_is_marked(running, sit_down):
    desk = sit_down(running.new_project([{"abstract": f"{TEXT}\n" * 30 + "The very end"}]))
    desk.choose("result")
    desk.drag("Parsers fail")
    mouse, scroller = desk.page.mouse, desk.page.locator("#paper-scroller")
    mouse.move(*desk.point("archives"))
    mouse.down()
    mouse.move(800, 995, steps=3)
    wait_until(lambda: desk.box("The very end")["bottom"] < 950)
    desk.press("Escape")
    mouse.up()
    desk.drag("very end")
    desk.expect_quotes("result", "Parsers fail", "very end")
    assert scroller.evaluate("element => element.scrollTop") > 500


def test_taps_on_a_tablet_mark_a_span(running, sit_down):
    tablet = {"viewport": {"width": 820, "height": 1180}, "has_touch": True, "is_mobile": True}
    desk = sit_down(running.new_project(papers(1)), **tablet)
    for word in ("Parsers", "tables", "archives", "archives"):
        desk.page.touchscreen.tap(*desk.point(word))
    desk.expect_quotes("objective", "Parsers fail on long tables")
    desk.expect_quotes("problem", "archives")
    desk.page.get_by_role("button", name="Nonsensical").tap()
    expect(desk.step("experiment")).to_contain_text("Nonsensical")
    assert desk.page.evaluate("document.documentElement.scrollWidth") <= 820


def test_an_unticked_type_takes_its_answers_out_of_the_submission(running, sit_down):
    slug = running.new_project(papers(1))
    desk = sit_down(slug)
    desk.press("2")
    desk.choose("model")
    desk.press("ArrowDown s Enter 2")
    expect(desk.page.locator(".mark-tag")).to_have_count(0)
    desk.press("2")
    desk.expect_quotes("model", "We propose Lark, a model with sparse attention")
    desk.press("2")
    desk.submit()
    assert quoted(running.export(slug)[0]) == {}


def test_a_worker_skips_with_a_reason_and_amends_from_their_work(running, sit_down):
    slug = running.new_project(papers(2))
    desk = sit_down(slug)
    with desk.page.expect_response("**/skip/"):
        desk.press("l 2")
    desk.reload()
    desk.drag("Parsers")
    desk.submit()
    desk.page.get_by_role("link", name="My work").click()
    expect(desk.page.get_by_text("Outside my field")).to_be_visible()
    desk.page.locator("tr", has_text="Submitted").get_by_role("link").click()
    desk.wait()
    desk.choose("objective")
    desk.press("p")
    desk.submit()
    assert quoted(running.export(slug)[0]) == {"objective": ["Parsers fail"]}


def test_a_reviewer_corrects_the_consensus_and_rejects_a_worker_by_keys(running, sit_down):
    def paper(*problems):
        answers = ([answer("problem", p), answer("model", "Lark, a model")] for p in problems)
        workers = [{"worker": f"w{n}", "answers": given} for n, given in enumerate(answers, 1)]
        return {"id": len(problems), "abstract": TEXT, "annotations": workers}

    disputed = paper("Parsers fail on long", "Parsers fail on long", "three archives")
    slug = running.new_project([paper(*["long tables"] * 6), disputed])
    board = sit_down(slug, role="reviewer", path="review/")
    board.press("2 5 Enter")  # It proposes a dataset, not a model.
    expect(board.step("model")).to_have_count(0)
    board.step("problem").get_by_role("button", name="w3").click()
    board.expect_drawn("w3", "three archives")
    expect(board.page.locator("[aria-current]")).to_contain_text(re.compile(r"\+2 −[1-4]"))
    assert serious_findings(board.page) == []
    board.press("r 1")
    board.step("problem").get_by_role("button", name="w1").click()
    board.press("Enter p")
    board.expect_drawn("correction", "Parsers fail on long tables")
    board.press("v")
    expect(board.page.locator("#prompt")).to_contain_text("What dataset")
    board.drag("three archives")
    board.press("v")
    expect(board.page.locator("#tally")).to_have_text("1 waiting")
    board.press("v")
    expect(board.page.get_by_text("Nothing more to review")).to_be_visible()
    agreed, corrected = running.export(slug, "validated")
    assert quoted(agreed) == {"problem": ["long tables"], "model": ["Lark, a model"]}
    assert corrected["proposes"] == ["dataset"]
    assert [each["spans"] for each in corrected["answers"]] == [
        [span("Parsers fail on long tables")],
        [span("three archives")],
    ]
    sources = corrected["provenance"]["problem"]["sources"]
    assert [source.get("worker") for source in sources] == ["w1", "w2", None]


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
