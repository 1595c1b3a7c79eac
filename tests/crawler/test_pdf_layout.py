"""The built-in reader on typeset pages. It is called in this process, which is quicker."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from crawler.pdf.pages import Page, Piece, Style
from crawler.pdf.reading import read_outline
from crawler.pdf.spelling import Spelling, with_ligatures_spelled
from crawler.records import UnreadablePaper
from modeling.acceptance.base import Document
from modeling.acceptance.cleaning import clean
from tests.pdfs import AUTHORS, BODY, BOLD, LEFT, SECTIONS, TITLE, Typesetter, paper_pdf, prose
from tests.samples import TEXT

HEAD = "Under review as a conference paper at ICLR 2031"
ENTRIES = [
    f"Ann Writer and Ben Scribe. On the reading of {topic}, and on what a parser should keep of"
    " them when it has little room to spare. In Transactions on Tables, 2030."
    for topic in ("rows", "cells", "borders")
]


def started(**layout):
    paper = Typesetter(**layout)
    paper.front()
    paper.section(*SECTIONS[0])
    return paper


def body(outline):
    return [tuple(section) for section in outline.main]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("numbered_lines", [False, True])
@pytest.mark.parametrize("columns", [1, 2])
def test_paragraphs_come_back_whole_over_columns_and_pages(columns, numbered_lines, seed):
    chance = random.Random(seed)
    sections = [
        (f"{number} {name}", [prose(name.lower(), chance.randint(1, 14)) for _ in range(4)])
        for number, name in enumerate(("Introduction", "Rows", "Cells", "Borders", "Outlook"), 1)
    ]
    layout = {"columns": columns, "numbered_lines": numbered_lines, "head": HEAD}
    outline = read_outline(paper_pdf(sections=sections, **layout))
    assert (outline.title, outline.authors, outline.abstract) == (TITLE, list(AUTHORS), TEXT)
    assert body(outline) == sections


def test_two_columns_that_are_drawn_row_by_row_are_read_one_after_the_other():
    paper = Typesetter(columns=2)
    paper.front()
    paper.heading("1 Introduction")
    rows = [f"the cell in row {number}a is read with some care before" for number in range(24)]
    for row in range(12):
        y = paper.y
        for paper.column in (0, 1):
            paper.y = y
            paper.line(rows[row + 12 * paper.column], justified=True)
    assert body(read_outline(paper.pdf())) == [("1 Introduction", [" ".join(rows)])]


def test_small_capitals_get_their_case_back():
    def small_capitals(text, size):
        x = LEFT
        for letter in text:
            x = paper.put(letter.upper(), x, paper.y, BODY, size * (0.8 if letter.islower() else 1))
        paper.y -= 1.2 * size

    paper = Typesetter()
    small_capitals("LARK: Semi-Sparse Atten-", 17)
    small_capitals("tion for tables", 17)
    paper.y -= 30
    small_capitals("Abstract", 12)
    paper.paragraph(TEXT, first=0)
    for heading, size in (("1 Reading by Rows", 12), ("1.1 What Is Kept", 10)):
        paper.y -= 12
        small_capitals(heading, size)
        paper.paragraph(prose("row"), first=0)
    outline = read_outline(paper.pdf())
    assert (outline.title, outline.abstract) == ("LARK: Semi-Sparse Attention for tables", TEXT)
    assert [heading for heading, _ in outline.main] == ["1 Reading by Rows", "1.1 What Is Kept"]


def test_floats_formulas_and_footnotes_are_counted_and_leave_their_paragraph_whole():
    paper = started()
    opening = (
        "A parser that keeps few cells must choose which of them it is to keep, and so it weighs"
    )
    paper.line(opening, indent=10, justified=True)
    paper.y -= 30
    paper.line("cells that are kept for each of the rows", "Helvetica", 7, indent=100)
    paper.y -= 10
    paper.paragraph(f"Figure 1: {prose('picture', 2)}", first=0)
    paper.y -= 20
    paper.canvas.line(LEFT, paper.y + 12, 400, paper.y + 12)
    paper.line("the words in this cell read like any sentence.")
    paper.canvas.line(LEFT, paper.y + 6, 400, paper.y + 6)
    paper.y -= 10
    paper.line("Table 1: Cells kept.", indent=150)
    paper.y -= 20
    paper.line("each one by")
    for number in (1, 2):
        paper.y -= 8
        paper.put(f"({number})", LEFT + paper.width - 12, paper.y)
        paper.line(f"w = {number} x + y", "Times-Italic", indent=200)
    paper.y -= 8
    end = paper.put("where x is its width", LEFT, paper.y)
    paper.put(".", paper.put("1", end, paper.y + 4, size=7), paper.y)
    paper.put("1 A footnote has smaller type than the text that it belongs to.", LEFT, 95, size=8)
    paper.next_column()
    paper.paragraph("Table 1 shows that few cells are kept by the parser.")
    outline = read_outline(paper.pdf())
    assert outline.main[0].paragraphs[2:] == [
        f"{opening} each one by where x is its width.",
        "Table 1 shows that few cells are kept by the parser.",
    ]
    assert (outline.figures, outline.tables, outline.formulas) == (1, 1, 2)


@pytest.mark.parametrize("labels", ["", "[{}] ", "{}. "])
@pytest.mark.parametrize("appendix_comes_first", [False, True])
def test_references_and_appendices_are_set_apart_and_no_model_reads_them(
    labels, appendix_comes_first
):
    entries = [labels.format(number) + entry for number, entry in enumerate(ENTRIES, 1)]

    def references():
        paper.heading("References")
        for entry in entries:
            paper.paragraph(entry, size=9, first=0, others=12)

    def appendix():
        paper.section("A Proofs", [prose("proof")])
        paper.y -= 20
        paper.line("Figure 1: A proof.", indent=50)

    paper = started(columns=2)
    paper.section(*SECTIONS[1])
    plain = read_outline(paper_pdf(sections=SECTIONS[:2])).record()
    for part in (appendix, references) if appendix_comes_first else (references, appendix):
        part()
    record = read_outline(paper.pdf()).record()
    assert record.details["sections"][2:] == [
        {"heading": "References", "paragraphs": entries},
        {"heading": "Appendix", "paragraphs": []},
        {"heading": "A Proofs", "paragraphs": [prose("proof")]},
    ]
    assert record.details["counts"] == plain.details["counts"] | {"references": 3}
    read, expected = (
        clean(Document.from_json(r.details | {"abstract": TEXT})) for r in (record, plain)
    )
    assert read.body == expected.body != []


def test_a_bold_item_of_a_list_is_no_heading():
    paper = started()
    paper.y -= 10
    paper.line("2. Keep the header of every table", BOLD)
    paper.paragraph(prose("item"), first=0)
    paper.section(*SECTIONS[1])
    assert [heading for heading, _ in read_outline(paper.pdf()).main] == [
        "1 Introduction",
        "2 Method",
    ]


def test_headings_need_no_numbers_and_an_abstract_no_heading():
    paper = Typesetter()
    paper.front(abstract="")
    paper.paragraph(prose("summary"), size=9, first=0)
    sections = [("Why Tables", [prose("row")] * 2), ("Results", [prose("cell")] * 2)]
    for section in sections:
        paper.section(*section)
    outline = read_outline(paper.pdf())
    assert (outline.abstract, body(outline)) == (prose("summary"), sections)


def test_a_manuscript_with_no_space_around_its_headings_is_read():
    paper = Typesetter()
    paper.front()
    sections = [("Method", []), ("Raters", [prose("row")] * 2), ("Design", [prose("cell")] * 2)]
    for heading, paragraphs in sections:
        paper.line(heading, BOLD, indent=0 if paragraphs else 217)
        for text in paragraphs:
            paper.paragraph(text)
    assert body(read_outline(paper.pdf())) == sections


@pytest.mark.parametrize("authors", [[], ["Ada Quill", "Table University"], ["a.quill@lark.test"]])
def test_doubtful_authors_are_left_out(authors):
    assert read_outline(paper_pdf(authors=authors)).authors == []


@pytest.mark.parametrize(
    ("lines", "elsewhere", "text"),
    [
        (["a convolu-", "tional net"], "", "a convolutional net"),
        (["pre-", "training"], "we use pre-training", "pre-training"),
        (["pre-", "training"], "pretraining, and training", "pretraining"),
        (["graph-", "based"], "a graph is based on", "graph-based"),
        (["learn-", "ing"], "learn", "learning"),
        (["CIFAR-", "10 and non-", "English"], "", "CIFAR-10 and non-English"),
        (["row-", "and cell-wise"], "", "row- and cell-wise"),
        (["M¨uller at https://", "lark.test"], "", "Müller at https://lark.test"),
        (["\ud835\udc65 and \ud835 \0"], "", "𝑥 and"),
    ],
)
def test_lines_are_joined_as_the_rest_of_the_paper_spells(lines, elsewhere, text):
    assert Spelling([*lines, elsewhere]).join(lines) == text


def test_ligatures_are_spelled_out_even_where_the_font_does_not_name_them():
    words = ["ﬂow", "\ue000rst", "\ue000t", "di\x0ber", "cli\x0b", "\ue000"]
    pieces = [Piece(word, 0, 0, 0, Style(BODY, 10), True) for word in words]
    [page] = with_ligatures_spelled([Page(612, 792, "", pieces, [])])
    assert [p.text for p in page.pieces] == ["flow", "first", "fit", "differ", "cliff", "\ue000"]


_WORDS = (
    "Abstract",
    "References",
    "1 Introduction",
    "A Proofs",
    "[1] A",
    "(1)",
    "7",
    "-",
    "*",
    "´",
)


@settings(max_examples=80, derandomize=True, deadline=None)
@given(
    st.lists(
        st.tuples(
            st.sampled_from((*_WORDS, "Figure 1:", "Abstract:", TITLE, TEXT, prose("row", 1))),
            st.sampled_from((-50, LEFT, 84, 300, 320, 530)),
            st.sampled_from((-30, 0, 3, 12, 40, None)),
            st.sampled_from((BODY, BOLD)),
            st.sampled_from((0.01, 7, 10, 12, 90)),
        ),
        max_size=30,
    )
)
def test_any_arrangement_of_text_is_read_or_refused(pieces):
    paper = Typesetter()
    for text, x, step, font, size in pieces:
        if step is None:
            paper.next_column()
        paper.y -= step or 0
        paper.put(text, x, paper.y, font, size)
    try:
        sections = read_outline(paper.pdf()).record().details["sections"]
    except UnreadablePaper:
        return
    assert all(text == " ".join(text.split()) != "" for s in sections for text in s["paragraphs"])
