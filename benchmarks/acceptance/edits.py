"""Invented edits that make a paper look camera-ready or anonymous, and change nothing else."""

from collections.abc import Callable
from dataclasses import replace

from modeling.acceptance.base import Document, Section

Edit = Callable[[Document], Document]

AUTHORS = [
    "Ines Moravec, Tomas Adeyemi & Wen Haldane",
    "Department of Computing, University of Eastmere",
    "{ines,tomas}@eastmere.example",
]
THANKS = (
    "We thank Ada Lindqvist for her patient reading. The cluster was lent by the Eastmere Trust."
)
HEAD = "Published as a conference paper at ICLR 2022"
CODE = "Our code is available at https://github.com/eastmere/lark."
PROOF = "The bound follows when we apply the second lemma twice and sum over all of the layers."


def _with_first(*sections: Section) -> Edit:
    return lambda paper: replace(paper, sections=[*sections, *paper.sections])


def _before_references(*added: Section) -> Edit:
    def edit(paper: Document) -> Document:
        names = [section.heading.lower() for section in paper.sections]
        end = names.index("references") if "references" in names else len(names)
        return replace(paper, sections=[*paper.sections[:end], *added, *paper.sections[end:]])

    return edit


def _in_abstract(change: Callable[[str], str]) -> Edit:
    return lambda paper: replace(paper, abstract=change(paper.abstract))


def _in_each_section(change: Callable[[str], str]) -> Edit:
    """Changes the first paragraph of each, if it is prose."""

    def edited(section: Section) -> Section:
        first = [change(text) if len(text) > 80 else text for text in section.paragraphs[:1]]
        return Section(section.heading, [*first, *section.paragraphs[1:]])

    return lambda paper: replace(paper, sections=list(map(edited, paper.sections)))


def _in_the_middle(added: str) -> Callable[[str], str]:
    def change(text: str) -> str:
        middle = text.rfind(" ", 0, len(text) // 2) + 1
        return f"{text[:middle]}{added} {text[middle:]}"

    return change


def _after_a_sentence(added: str) -> Callable[[str], str]:
    return lambda text: f"{text} {added}" if text.rstrip().endswith(".") else text


EDITS: dict[str, Edit] = {
    "authors": _with_first(Section("", AUTHORS)),
    "anonymous authors": _with_first(
        Section("", ["Anonymous authors Paper under double-blind review"])
    ),
    "acknowledgments": _before_references(Section("Acknowledgments", [THANKS])),
    "acknowledgments, run in": _in_each_section(_after_a_sentence(f"Acknowledgments. {THANKS}")),
    "statements": _before_references(
        Section("9 Ethics Statement", [PROOF]), Section("Author Contributions", [PROOF])
    ),
    "head on the first page": _with_first(Section("", [HEAD])),
    "head in mid-paragraph": _in_each_section(_in_the_middle(HEAD)),
    "head in the abstract": _in_abstract(lambda text: f"{HEAD} {text}"),
    "appendix": lambda paper: replace(
        paper, sections=[*paper.sections, Section("Appendix A: Proofs", [PROOF] * 12)]
    ),
    "code sentence in the abstract": _in_abstract(lambda text: f"{text} {CODE}"),
    "code sentence in the body": _in_each_section(_after_a_sentence(CODE)),
    "bare link in the abstract": _in_abstract(lambda text: f"{text} https://lark.example/code"),
    "link in brackets": _in_abstract(_in_the_middle("(code: https://lark.example/code)")),
}
