import pytest

from crawler.identifiers import parse_arxiv_id, parse_doi


@pytest.mark.parametrize(
    "text",
    [
        " 10.1109/MCSE.2013.95 ",
        "doi:10.1109/MCSE.2013.95",
        "DOI 10.1109/MCSE.2013.95",
        "https://doi.org/10.1109/MCSE.2013.95?via=mail",
        "http://dx.doi.org/10.1109%2FMCSE.2013.95",
        "https://dl.acm.org/doi/abs/10.1109/MCSE.2013.95",
    ],
)
def test_every_spelling_of_a_doi_gives_the_same(text):
    assert parse_doi(text) == "10.1109/mcse.2013.95"


@pytest.mark.parametrize(
    "text", ["", "N/A", "10.1109/", "10.5/3", "see 10.1109/x", "https://doi.org/10.1109/a%00b"]
)
def test_other_text_is_no_doi(text):
    assert parse_doi(text) == ""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2401.10000", "2401.10000"),
        ("0704.0001v2", "0704.0001"),
        ("arXiv:2202.11316 [cs, stat]", "2202.11316"),
        ("https://arxiv.org/pdf/2202.11316v3.pdf", "2202.11316"),
        ("oai:arXiv.org:2202.11316", "2202.11316"),
        ("10.48550/arXiv.2206.06292", "2206.06292"),
        ("http://arxiv.org/abs/quant-ph/0201082v1", "quant-ph/0201082"),
        ("math.GT/0309136", "math/0309136"),
    ],
)
def test_an_arxiv_id_loses_its_prefix_and_version(text, expected):
    assert parse_arxiv_id(text) == expected


@pytest.mark.parametrize(
    "text",
    ["", "2401.1000", "1401.10000", "2413.10000", "0601.0001", "dev/0201082", "x.org/2401.10000"],
)
def test_a_lookalike_is_no_arxiv_id(text):
    assert parse_arxiv_id(text) == ""
