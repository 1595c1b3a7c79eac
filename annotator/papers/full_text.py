"""A paper's PDF or TEI file: read as the operator has chosen, and joined to the stored paper."""

import re
from dataclasses import replace

from django.conf import settings

from annotator.papers.hashing import hash_text, hash_title
from annotator.papers.matching import name_of
from annotator.papers.models import Paper
from annotator.papers.report import ImportReport
from annotator.papers.storing import store_batch
from annotator.projects.models import Project
from crawler import fulltext
from crawler.files.single_paper import stem
from crawler.identifiers import parse_arxiv_id
from crawler.records import NO_ABSTRACT, PaperRecord
from modeling.errors import InvalidInput

# Of the longer words in the shorter abstract. Versions of a paper share more; others, about 0.1.
_SHARED_WORDS = 0.3
_NAMES_SHOWN = 5


def read_paper(data: bytes) -> PaperRecord:
    """Raises `UnreadablePaper` if the file is at fault, and `ReaderUnavailable` if GROBID is."""
    return fulltext.read_paper(data, settings.GROBID_URL)


def store_paper(project: Project, record: PaperRecord, report: ImportReport) -> None:
    """Hold the project's lock. A stored paper keeps its abstract, since spans point into it."""
    try:
        found = _find(project, record)
    except InvalidInput as error:
        report.refuse(record, str(error))
        return
    if found:
        paper, shared = found
        outcome = "Kept the stored" if paper.details.get("sections") else "Added its"
        joined = replace(record, id=paper.key, abstract=paper.abstract, doi=paper.doi)
        joined.arxiv_id = paper.arxiv_id or record.arxiv_id
        store_batch(project, [joined], ImportReport(), validated=False)
        report.merge(record, f"Same {shared} as {name_of(paper)}. {outcome} full text.")
    elif record.abstract:
        store_batch(project, [record], report, validated=False)
    else:
        report.refuse(record, f"{NO_ABSTRACT} Import its title and abstract first, then this file.")


def _find(project: Project, record: PaperRecord) -> tuple[Paper, str] | None:
    """The stored paper, and what it has in common with the file."""
    name = stem(record.file)
    clues = (
        ("id", "key", name),
        ("arXiv id", "arxiv_id", record.arxiv_id or parse_arxiv_id(name)),
        ("text", "text_hash", hash_text(record.abstract)),
        ("title", "title_hash", hash_title(record.title)),
    )
    for shared, field, value in clues:
        if not value:
            continue
        papers = project.papers.filter(**{field: value}).defer("details", "best")
        is_sure = shared == "arXiv id" and bool(record.arxiv_id)
        found = [paper for paper in papers.iterator() if is_sure or _resembles(paper, record)]
        if len(found) > 1:  # Such as a paper and its resubmission.
            names = ", ".join(sorted(paper.key for paper in found)[:_NAMES_SHOWN])
            raise InvalidInput(
                f"Several papers have this {shared}: {names}."
                " Name the file after the id of the one that it is."
            )
        if found:
            return found[0], shared
    return None


def _resembles(paper: Paper, record: PaperRecord) -> bool:
    """Neither the name `1.pdf` nor the title "Editorial" shows which paper a file is."""
    if paper.arxiv_id and record.arxiv_id and paper.arxiv_id != record.arxiv_id:
        return False
    if not record.abstract:
        return bool(paper.title_hash) and paper.title_hash == hash_title(record.title)
    ours, theirs = (set(re.findall(r"\w{5,}", p.abstract.casefold())) for p in (paper, record))
    return len(ours & theirs) >= _SHARED_WORDS * min(len(ours), len(theirs))
