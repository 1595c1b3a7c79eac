import json

import pytest

CONTEXT = "We  propose 🤗 Lark."
LARK = {"text": "Lark", "answer_start": 14}


def squad(*qas, indent=None, **paragraph):
    paragraphs = [{"context": CONTEXT, "qas": qas, **paragraph}, {"context": "Wren tags."}]
    articles = [{"title": "Empty", "paragraphs": []}, {"paragraphs": paragraphs, "title": "Birds"}]
    return json.dumps({"version": "v2.0", "data": articles}, indent=indent)


def test_each_paragraph_is_a_paper_under_its_articles_title(read):
    papers = read(squad(id="p1"))
    assert [(each.id, each.title, each.abstract, each.place) for each in papers] == [
        ("p1", "Birds", CONTEXT, "line 1, entry 1"),
        ("", "Birds", "Wren tags.", "line 1, entry 2"),
    ]


def test_a_paragraph_has_its_own_line(read):
    assert [each.line for each in read(squad(indent=1))] == [10, 14]


@pytest.mark.parametrize("start", [14, 14.0, "14"])
def test_a_span_that_workers_repeat_is_given_once(read, start):
    qa = {"question": "What?", "answers": [LARK, {**LARK, "answer_start": start}]}
    spans = [{"start": 14, "end": 18, "text": "Lark"}]
    assert read(squad(qa))[0].labels == {
        "answers": [{"question": "What?", "status": "answered", "spans": spans}]
    }


def test_an_impossible_question_has_no_answer(read):
    qa = {"question": "Why?", "is_impossible": True, "answers": [], "plausible_answers": [LARK]}
    assert read(squad(qa))[0].labels == {
        "answers": [{"question": "Why?", "status": "no_answer", "spans": []}]
    }


def test_a_withheld_answer_is_unknown(read):
    assert read(squad({"question": "Why?", "answers": []}, {"question": "How?"}))[0].labels == {}


@pytest.mark.parametrize(
    ("qa", "cause"),
    [
        ("What?", '"qas"'),
        ({"answers": [LARK]}, '"question"'),
        ({"question": "What?", "is_impossible": "false"}, '"is_impossible"'),
        ({"question": "What?", "answers": LARK}, '"answers"'),
        ({"question": "What?", "answers": [{**LARK, "answer_start": -1}]}, '"answer_start"'),
        ({"question": "What?", "answers": [{"answer_start": 1}]}, '"text"'),
        ({"question": "What\0"}, "NUL"),
    ],
)
def test_a_fault_costs_only_its_paragraph(read, qa, cause):
    refusal, paper = read(squad(qa))
    assert cause in refusal.reason
    assert paper.abstract == "Wren tags."
