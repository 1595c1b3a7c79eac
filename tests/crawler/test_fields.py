import json

import pytest

from crawler.records import PaperRecord, Refusal


@pytest.fixture
def one(read):
    def one(**fields):
        [record] = read(json.dumps({"abstract": "We propose Lark.", **fields}))
        return record

    return one


def test_only_the_abstract_is_required(one):
    assert one() == PaperRecord(line=1, abstract="We propose Lark.")


@pytest.mark.parametrize(
    "abstract",
    [
        "ResNet beats VGG",
        "  Aim.\r\nWe  use 𝒩\u2028🤗. ",
        "No abstract syntax",
        "图网络",
        "y" * 20_000,
    ],
    ids=range(5),
)
def test_an_abstract_is_not_altered(one, abstract):
    assert one(abstract=abstract).abstract == abstract


@pytest.mark.parametrize(
    "abstract",
    [None, "", " \n", "\u200b", "-", "1", "N/A", "#N/A", "TBD", "null", "No abstract."]
    + ["[No abstract available]", "Abstract not available", "This article has no abstract."],
)
def test_a_placeholder_is_no_abstract(one, abstract):
    assert "abstract" in one(abstract=abstract).reason


def test_a_long_abstract_is_refused_with_the_limit(one):
    assert "20,001 characters; the limit is 20,000" in one(abstract="x" * 20_001).reason


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("abstract", ["We"]),
        ("title", 7),
        ("id", True),
        ("authors", [1]),
        ("venue", {"name": "ICLR"}),
        ("decision", 1),
        ("year", True),
        ("year", 22),
        ("year", 2022.5),
        ("year", 44634),
        ("year", "2021/2022"),
        ("year", "soon"),
    ],
)
def test_a_wrong_value_is_refused_with_its_field(one, field, value):
    reason = one(**{field: value}).reason
    assert f'"{field}"' in reason
    assert repr(value) in reason


@pytest.mark.parametrize("field", ["id", "doi"])
def test_an_identifier_has_at_most_255_characters(one, field):
    longest = "10.1000/".ljust(255, "a")
    assert getattr(one(**{field: longest}), field) == longest
    assert "255" in one(**{field: longest + "a"}).reason


@pytest.mark.parametrize("literal", ["7", "2401.10000", "123456789012345678901234567890"])
def test_an_unquoted_id_keeps_every_digit(read, literal):
    [paper] = read(f'{{"ID": {literal}, "abstract": "Lark parses."}}')
    assert paper.id == literal


@pytest.mark.parametrize(
    ("fields", "doi", "arxiv_id"),
    [
        ({"id": "2401.00001v2"}, "", "2401.00001"),
        ({"id": "10.1000/A"}, "10.1000/a", ""),
        ({"id": "23549581"}, "", ""),
        ({"URL": "https://arxiv.org/abs/2401.00001"}, "", "2401.00001"),
        ({"doi": "10.48550/arXiv.2401.00001"}, "10.48550/arxiv.2401.00001", "2401.00001"),
        ({"id": "2401.00001", "arxivId": "2401.00002"}, "", "2401.00002"),
    ],
)
def test_identifiers_are_found_and_the_id_is_kept(one, fields, doi, arxiv_id):
    paper = one(**fields)
    assert (paper.id, paper.doi, paper.arxiv_id) == (fields.get("id", ""), doi, arxiv_id)


def test_a_mistyped_doi_is_set_aside(one):
    assert (one(doi="10,1000/a").doi, one(doi="10,1000/a").details) == (
        "",
        {"doi_raw": "10,1000/a"},
    )
    assert one(doi="N/A").details == {}


@pytest.mark.parametrize(
    "year", [2022, 2022.0, "2022", "2022.0", "2,022", "2022-03-14T10:00+1000", "14/03/2022"]
)
def test_a_year_may_be_a_number_or_a_date(one, year):
    assert repr(one(year=year).year) == "2022"


def test_a_missing_year_comes_from_the_date(one):
    assert one(year="n.d.").year is None
    assert one(date="14 Mar 2022").year == 2022
    assert one(date="14 Mar 2022", year=2023).year == 2023


@pytest.mark.parametrize(
    ("authors", "expected"),
    [
        ("Lee, Ann; Wu, Bo", ["Lee, Ann", "Wu, Bo"]),
        ("Lee, Ann", ["Lee, Ann"]),
        ("Lee A., Wu B.", ["Lee A.", "Wu B."]),
        ("Ann Lee, Bo Wu, and Cy\n Dorn", ["Ann Lee", "Bo Wu", "Cy Dorn"]),
        ("['Ann Lee', \"Bo O'Hara\"]", ["Ann Lee", "Bo O'Hara"]),
        ("[No author name available]", []),
        ([{"name": "Ann Lee"}, "Wu, Bo"], ["Ann Lee", "Wu, Bo"]),
    ],
)
def test_authors_become_a_list_of_names(one, authors, expected):
    assert one(authors=authors).authors == expected


@pytest.mark.parametrize(
    ("given", "decision"),
    [
        ("Accept (Poster)", "accept"),
        ("Accept: notable-top-5%", "accept"),
        ("ICLR 2022 Spotlight", "accept"),
        ("REJECTED", "reject"),
        ("Invite to Workshop Track", "reject"),
        ("Accept (Workshop)", "reject"),
        ("Withdraw", "withdrawn"),
        ("Desk Reject", "desk_reject"),
        ("Not accepted", ""),
        ("Submitted to ICLR 2025", ""),
    ],
)
def test_a_decision_is_normalised_and_its_wording_kept(one, given, decision):
    paper = one(decision=given)
    assert (paper.decision, paper.decision_raw) == (decision, given)


def test_a_normalised_decision_comes_back_as_it_went_out(one):
    assert one(decision="desk_reject").decision_raw == ""
    assert one(decision="accept", decision_raw="Talk").decision_raw == "Talk"


def test_unknown_fields_and_labels_pass_through(one):
    paper = one(Title="Lark", Answers="not checked here", MyScore=1.5, _id={"a": [None]})
    assert paper.title == "Lark"
    assert paper.labels == {"answers": "not checked here"}
    assert paper.details == {"MyScore": 1.5, "_id": {"a": [None]}}


def test_the_exact_name_wins_over_another_spelling(one):
    paper = one(TITLE="Other", title="Lark")
    assert (paper.title, paper.details) == ("Lark", {"TITLE": "Other"})


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"abstract": "We\0 do"}, "NUL"),
        ({"answers": [{"note": "\0"}]}, "NUL"),
        ({"extra": {"\0": 1}}, "NUL"),
        ({"title": "\ud83d"}, "surrogate"),
        ({"venue": "\udcff"}, "surrogate"),
        ({"counts": {"figures": float("nan")}}, "NaN"),
        ({"score": float("-inf")}, "Infinity"),
    ],
)
def test_what_a_database_cannot_store_is_refused(one, fields, cause):
    assert cause in one(**fields).reason


def test_text_about_nul_is_not_nul(one):
    assert one(title=r"\u0000").title == r"\u0000"


def test_a_nul_in_full_text_is_replaced(one):
    paper = one(sections=[{"heading": "1", "paragraphs": ["a\0b"]}])
    assert paper.details["sections"] == [{"heading": "1", "paragraphs": ["a\ufffdb"]}]


def test_a_place_names_the_entry_only_where_there_is_one():
    assert Refusal(7, "").place == "line 7"
    assert PaperRecord(1, "Lark", entry=12).place == "line 1, entry 12"
