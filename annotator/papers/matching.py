"""Decides whether an imported record is a paper that the project already has."""

import re
from collections import defaultdict
from collections.abc import Sequence

from annotator.papers.hashing import hash_text, hash_title
from annotator.papers.models import METADATA, Paper
from annotator.projects.models import Project
from crawler.identifiers import parse_arxiv_id, parse_doi
from crawler.records import PaperRecord

_MATCHED_BY = {"key": "id", "doi": "DOI", "arxiv_id": "arXiv id", "text_hash": "text"}
_STAND_IN = "auto-"


def record_to_paper(record: PaperRecord, project: Project) -> Paper:
    text, identifiers = record.abstract, record.doi + record.arxiv_id
    return Paper(
        project_id=project.pk,
        key=record.id or f"{_STAND_IN}{hash_text(text, identifiers)[:16]}",
        text_hash=hash_text(text),
        title_hash=hash_title(record.title),
        free_slots=project.annotations_per_paper,
        abstract=text,
        details=record.details,
        **{name: getattr(record, name) for name in METADATA},
    )


def has_id(paper: Paper) -> bool:
    """Whether a file gave the paper its id, as opposed to an import that made one up."""
    return not re.fullmatch(rf"{_STAND_IN}[0-9a-f]{{16}}", paper.key)


def name_of(paper: Paper) -> str:
    return paper.key if has_id(paper) else f"“{(paper.title or paper.abstract)[:50]}…”"


class KnownPapers:
    """The stored papers that a batch could match, locked, and those that it has added so far."""

    def __init__(self, project: Project, batch: Sequence[Paper]) -> None:
        ids: set[int] = set()
        for field in _MATCHED_BY:
            if values := {getattr(paper, field) for paper in batch} - {""}:
                matches = project.papers.filter(**{f"{field}__in": values})
                ids.update(matches.values_list("pk", flat=True))
        self.stored = list(Paper.objects.select_for_update().filter(pk__in=ids).order_by("pk"))
        self._by_value: defaultdict[tuple[str, str], dict[int, Paper]] = defaultdict(dict)
        for paper in self.stored:
            self.add(paper)

    def add(self, paper: Paper) -> None:
        for field in _MATCHED_BY:
            if value := getattr(paper, field):
                self._by_value[field, value][id(paper)] = paper

    def match(self, incoming: Paper) -> tuple[Paper, str] | None:
        """The same paper, and what the two have in common."""
        # A made-up id comes last, so that the report names what the user would recognise.
        for field in sorted(_MATCHED_BY, key=lambda f: f == "key" and not has_id(incoming)):
            for paper in self._by_value.get((field, getattr(incoming, field)), {}).values():
                if _is_same(paper, incoming, field):
                    return paper, _MATCHED_BY[field]
        return None


def _is_same(paper: Paper, incoming: Paper, shared_field: str) -> bool:
    """Different ids stay apart, since a resubmission has its own id and its own decision."""
    if shared_field == "key":
        return True
    both_have_ids = has_id(paper) and has_id(incoming)
    if shared_field == "text_hash":
        if has_id(incoming) and paper.decision and _differ(paper, incoming, "year"):
            return False
        return not (both_have_ids or _differ(paper, incoming, "doi", "arxiv_id"))
    if not both_have_ids:
        return True
    # An id that is itself the DOI or arXiv id tells the two apart no more than no id would.
    parse = parse_doi if shared_field == "doi" else parse_arxiv_id
    return bool(parse(paper.key) or parse(incoming.key)) and not _differ(
        paper, incoming, "decision"
    )


def _differ(one: Paper, other: Paper, *fields: str) -> bool:
    pairs = ((getattr(one, field), getattr(other, field)) for field in fields)
    return any(first and second and first != second for first, second in pairs)
