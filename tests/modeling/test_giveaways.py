from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.acceptance.edits import CODE, EDITS, HEAD, PROOF
from modeling.acceptance import cleaning
from modeling.acceptance.base import Document, Section
from modeling.acceptance.cleaning import clean
from tests.modeling.invented import seeded
from tests.modeling.submissions import submission

PAPER = submission(0)
CLAIM = "We propose a parser that reads long tables"


def abstract_of(text):
    return clean(Document("", text)).abstract


def headings_read(*headings):
    paper = Document("", "", [Section(heading, [PROOF] * 10) for heading in headings])
    places = dict.fromkeys(paragraph.place[0] for paragraph in clean(paper).body)
    return [headings[place] for place in places]


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_changes_nothing_that_is_read(name):
    edited = EDITS[name](PAPER)
    assert edited != PAPER
    assert clean(edited).sentences == clean(PAPER).sentences
    assert len(clean(PAPER).sentences) == 16


@pytest.mark.parametrize(
    "ending",
    [
        ". Code: https://lark.example",
        ". Code and models will be released upon acceptance.",
        ". We make our implementation publicly available.",
        ". See www.lark.example for more.",
        ". Videos can be found on our project page.",
        ". The source code is in the supplementary material.",
        ". Experiments can be rerun from \\url{https://lark.example/run}.",
        ". We provide code to rerun each experiment.",
        ".Code is at github.com/eastmere/lark",
        " Our code is on GitHub.",
        ". The scripts for all of our runs, and their logs, will be released.",
        "; the code is available online.",
        ", and we release the weights.",
        " (https://lark.example).",
        "\\footnote{Code: \\url{https://lark.example}}.",
        " [Code is available here](https://lark.example).",
        ". This work was supported by the Eastmere Trust.",
        ". *Equal contribution. †Work done during an internship.",
        ". Correspondence to: ines@eastmere.example",
        ".\n\nUnder review as a conference paper at ICLR 2021",
        ". Accepted at ICLR 2020.",
        ". Proofs are in Appendix B.",
    ],
)
def test_a_telling_ending_leaves_the_claim_alone(ending):
    assert abstract_of(CLAIM + ending) == [CLAIM]


@pytest.mark.parametrize(
    "innocent",
    [
        "We learn a sparse code for each image",
        "Thanks to this bound, training is stable",
        "Little labelled data is available in practice",
        "Ethical AI is at stake when agents compete",
        "Acceptance rates of the sampler stay high",
        "我们提出了一种新的方法",
    ],
)
def test_an_innocent_sentence_stays(innocent):
    assert abstract_of(f"{innocent}.") == [innocent]


@pytest.mark.parametrize(
    ("before", "main", "after"),
    [
        (["", "ABSTRACT"], ["1 INTRODUCTION", "2 METHOD"], ["REFERENCES", "3 MORE"]),
        (["Lark", "Ines Moravec"], ["Introduction", "A Simple Model"], ["Acknowledgements"]),
        (["", ""], ["1 Overview", "2 Reference Models"], ["A Proofs", "Case one", "B.1 Rates"]),
        ([], ["1 Introduction", "2 Conclusion", "2.1 Scope", "3 Future work"], ["4 Extra runs"]),
        ([], ["1 Introduction", "1.1 Supplementing labels"], ["2 Broader impact", "2.1 Risks"]),
        ([], ["I. INTRODUCTION", "A. Setting", "II. CONCLUSION"], ["Funding", "Proofs"]),
        ([], [""], ["Acknowledgments", "Supplementary Material"]),
    ],
)
def test_only_the_main_sections_are_read(before, main, after):
    assert headings_read(*before, *main, *after) == main


def test_a_heading_among_the_paragraphs_counts_as_one():
    for heading in ("ACKNOWLEDGMENTS", "**References**", "A APPENDIX"):
        last = Section("3 Conclusion", [*PAPER.sections[2].paragraphs, heading, PROOF])
        assert clean(replace(PAPER, sections=[*PAPER.sections[:2], last])) == clean(PAPER)


def test_a_title_page_alone_is_no_body():
    assert clean(replace(PAPER, sections=[Section("", [PROOF])])).body == []


def test_a_huge_paper_is_cut():
    huge = f"{PROOF} " * 1_000
    cleaned = clean(Document("", huge, [Section("1 Introduction", [huge] * 1_000)]))
    assert len(cleaned.abstract) == cleaning.MAX_ABSTRACT_SENTENCES
    assert len(cleaned.body_sentences) == cleaning.MAX_BODY_SENTENCES


@seeded
@given(
    st.lists(st.sampled_from([f"{CLAIM}.", "Él 𝛼 es útil!", "它很好。", CODE, HEAD]), max_size=8),
    st.sampled_from([" ", "\n", "  \n\n"]),
)
def test_offsets_point_into_the_stored_abstract(parts, gap):
    stored = gap + gap.join(parts)
    cleaned = clean(Document("", stored))
    quoted = [span.of(stored) for span in cleaned.spans]
    assert [abstract_of(text) for text in quoted] == [[each] for each in cleaned.abstract]
    assert all(text == text.strip() for text in quoted)
    assert "".join(cleaned.abstract).count(CLAIM) == parts.count(f"{CLAIM}.")


@seeded
@given(st.text(), st.text())
def test_any_text_can_be_cleaned(heading, text):
    spans = clean(Document(text, text, [Section(heading, [text])])).spans
    assert all(0 <= start < end <= len(text) for start, end in spans)
