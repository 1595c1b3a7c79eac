import json

import pytest

from crawler.records import Refusal, UnreadableFile

A, B = '{"abstract": "Lark parses."}', '{"abstract": "Wren tags."}'


@pytest.mark.parametrize("name", ["a.json", "a.jsonl", "a.csv", "upload"])
@pytest.mark.parametrize(
    ("content", "places"),
    [
        (f"{A}\n{B}", ["line 1", "line 2"]),
        (f"\r\n{A}\r\n \r\n{B}\r\n", ["line 2", "line 4"]),
        (f"{A}\r{B}\r", ["line 1", "line 2"]),
        (f"\ufeff{A}\n\ufeff{B}\n", ["line 1", "line 2"]),
        (f"[{A},{B}]", ["line 1, entry 1", "line 1, entry 2"]),
        (f"[\n{A},\n{B}\n]", ["line 2, entry 1", "line 3, entry 2"]),
        (f'{{"tags": [1], "hits": [{A},\n{B}], "n": 2}}', ["line 1, entry 1", "line 2, entry 2"]),
        (json.dumps([json.loads(A), json.loads(B)], indent=1), ["line 2", "line 5"]),
        ((A + "\n" + B).replace("{", "{\n").replace("}", "\n}"), ["line 1", "line 4"]),
    ],
)
def test_every_layout_is_read_under_any_name(read, content, places, name):
    papers = read(content, name)
    assert [paper.abstract for paper in papers] == ["Lark parses.", "Wren tags."]
    assert [paper.place for paper in papers] == places


def test_the_references_of_one_paper_are_not_papers(read):
    [paper] = read(f'{{"references": [{B}], "abstract": "Lark parses."}}')
    assert paper.details == {"references": [json.loads(B)]}


@pytest.mark.parametrize("line", [1, 2, 7, 8])
@pytest.mark.parametrize("bad", ['{"abstract": "cut', '{"id": 1,', "oops", "[1]", '{"a": "\0"}'])
def test_a_bad_line_costs_only_itself(read, line, bad):
    lines = [A] * 8
    lines[line - 1] = bad
    records = read("\n".join(lines))
    assert len(records) == 8
    assert [each.line for each in records if isinstance(each, Refusal)] == [line]


def test_a_bad_item_of_a_list_costs_only_itself(read):
    *refusals, paper = read(f'{{"papers": [3, {{"abstract": NaN}}, {{"text": "x"}}, {A}]}}')
    assert [each.entry for each in refusals] == [1, 2, 3]
    assert "only ['text']" in refusals[2].reason
    assert paper.entry == 4


@pytest.mark.parametrize(
    "content", [f"[\n{A}\n{B}]", f'[\n{A},\n{{"abstract": "cut', f"[\n{A},\n", f"[\n{A}]\n<p>"]
)
def test_broken_json_stops_the_file_at_its_line(read, content):
    with pytest.raises(UnreadableFile, match="not valid on line 3"):
        read(content)


@pytest.mark.parametrize("content", ["[]", '{"papers": []}', '{"data": [\n]}'])
def test_an_empty_list_is_said_to_hold_no_papers(read, content):
    with pytest.raises(UnreadableFile, match="no papers"):
        read(content)


def test_lines_stay_right_in_a_document_larger_than_the_buffer(read):
    papers = [{"id": str(n), "abstract": "Lark parses. " * 1000} for n in range(1000)]
    records = read(json.dumps({"papers": papers}, indent=1))
    assert [(each.id, each.line) for each in records] == [(str(n), 3 + 4 * n) for n in range(1000)]


@pytest.mark.parametrize("layout", ["{}", "[{}]", "{}\n" + B.replace("{", "{{").replace("}", "}}")])
def test_a_paper_with_a_very_long_full_text_is_read(read, layout):
    record = json.dumps({"body": "word " * 600_000, "abstract": "Lark parses."})
    assert read(layout.format(record))[0].abstract == "Lark parses."
