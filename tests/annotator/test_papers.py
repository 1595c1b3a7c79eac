import pytest

from tests.samples import TEXT, answer, papers


@pytest.fixture
def library(team):
    lark = {"id": "a", "title": "<i>Lark</i>", "abstract": TEXT, "year": 2021, "decision": "Reject"}
    wren = {"id": "b", "title": "Wren", "abstract": "Dense attention is 100% of what you need."}
    team.load([{**lark, "answers": [answer("model", "Lark")]}, wren])
    return team.reviewer


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ({}, "ab"),
        ({"q": "ATTENTION wren"}, "b"),
        ({"q": "%"}, "b"),
        ({"q": "absent"}, ""),
        ({"state": "review"}, "a"),
        ({"question": "model"}, "a"),
        ({"question": "dataset"}, ""),
        ({"decision": "reject", "year": 2021}, "a"),
        ({"year": 2020}, ""),
    ],
)
def test_search_and_filters_find_the_right_papers(library, query, found):
    results = library.get("papers/", **query).json()["results"]
    assert "".join(paper["id"] for paper in results) == found
    assert library.page("papers/", **query).count('class="paper-link"') == len(found)


@pytest.mark.parametrize("query", [{"year": "soon"}, {"q": "a\0b"}])
def test_a_bad_filter_is_refused(library, query):
    assert library.get("papers/", **query).status_code == 400


def test_a_papers_page_shows_its_decision_and_keeps_its_text_as_text(library):
    page = library.page(f"papers/{library.get('papers/').json()['results'][0]['number']}/")
    assert "Decision: Reject" in page
    assert "&lt;i&gt;Lark" in page
    assert "<i>Lark" not in page


def test_the_list_has_pages(team):
    team.load(papers(31))
    assert team.reviewer.page("papers/", page=2).count('class="paper-link"') == 1
