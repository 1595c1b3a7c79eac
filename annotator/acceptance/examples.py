"""What an acceptance model learns from, and what it is scored on."""

import math
from typing import NamedTuple

from annotator.acceptance.models import ACCEPT, DECIDED
from annotator.learning.examples import digest
from annotator.papers.hashing import hash_text, hash_title
from annotator.papers.models import Paper
from annotator.projects.models import Project
from modeling.acceptance.base import FEWEST_OF_EACH, Document
from modeling.holdout import HELD_OUT_PERCENT, lot

# A larger project trains on a sample by hash, which bounds the time and the memory that it takes.
MOST_PAPERS = 20_000
MOST_CHARACTERS = 150_000_000
BATCH = 100
# A good model is only a little better than chance, which a few papers cannot show. So a small
# project holds out more lots than the extractors do.
TEST_PAPERS_WANTED = 400
MOST_HELD_OUT_PERCENT = 20


class DecidedPaper(NamedTuple):
    text_hash: str
    document: Document
    accepted: bool


class Sides(NamedTuple):
    training: list[DecidedPaper]
    test: list[DecidedPaper]


def decided_sides(project: Project) -> Sides:
    papers = _decided_papers(project)
    wanted = math.ceil(100 * TEST_PAPERS_WANTED / max(len(papers), 1))
    percent = min(max(HELD_OUT_PERCENT, wanted), MOST_HELD_OUT_PERCENT)
    training = [paper for paper in papers if lot(paper.text_hash) >= percent]
    if min(count_decisions(training)) < FEWEST_OF_EACH:
        return Sides(papers, [])
    return Sides(training, [paper for paper in papers if lot(paper.text_hash) < percent])


def count_decisions(papers: list[DecidedPaper]) -> tuple[int, int]:
    """Accepted, and rejected."""
    accepted = sum(paper.accepted for paper in papers)
    return accepted, len(papers) - accepted


def data_hash(papers: list[DecidedPaper]) -> str:
    return digest([digest(repr(paper)) for paper in papers])


def document_of(paper: Paper) -> Document:
    return Document.from_json(paper.to_json())


def fingerprints(document: Document) -> set[str]:
    """A paper is known again by its title, as a PDF's abstract seldom matches to the letter."""
    return {hash_text(document.abstract), hash_title(document.title)} - {""}


def _decided_papers(project: Project) -> list[DecidedPaper]:
    """Ids first: a cursor that stayed open would sort, and hold, every paper's full text."""
    decided = project.papers.filter(decision__in=DECIDED)
    ids = list(decided.order_by("text_hash", "pk").values_list("pk", flat=True)[:MOST_PAPERS])
    papers: list[DecidedPaper] = []
    characters = 0
    for start in range(0, len(ids), BATCH):
        batch = Paper.objects.filter(pk__in=ids[start : start + BATCH], decision__in=DECIDED)
        for paper in batch.order_by("text_hash", "pk"):
            document = document_of(paper)
            papers.append(DecidedPaper(paper.text_hash, document, paper.decision == ACCEPT))
            characters += len(paper.abstract)
            characters += sum(len(text) for each in document.sections for text in each.paragraphs)
        if characters > MOST_CHARACTERS:
            break
    return papers
