"""Decides whether an imported record is a paper that the project already has."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence

from annotator.papers.models import METADATA, Paper
from annotator.projects.models import Project
from crawler.records import PaperRecord

_MATCHED_BY = {"key": "id", "doi": "DOI", "arxiv_id": "arXiv id", "text_hash": "text"}


def record_to_paper(record: PaperRecord, project: Project) -> Paper:
    folded = " ".join(record.abstract.casefold().split())
    text_hash = hashlib.blake2b(folded.encode(), digest_size=16).hexdigest()
    return Paper(
        project_id=project.pk,
        key=record.id or record.arxiv_id or record.doi or _stand_in_key(text_hash),
        text_hash=text_hash,
        free_slots=project.annotations_per_paper,
        abstract=record.abstract,
        details=record.details,
        **{name: getattr(record, name) for name in METADATA},
    )


def has_id(paper: Paper) -> bool:
    return paper.key != _stand_in_key(paper.text_hash)


def _stand_in_key(text_hash: str) -> str:
    return f"text-{text_hash[:16]}"


class KnownPapers:
    """The stored papers that a batch could match, locked, and those that it has added so far."""

    def __init__(self, project: Project, batch: Sequence[Paper]) -> None:
        ids: set[int] = set()
        for field in _MATCHED_BY:
            if values := {getattr(paper, field) for paper in batch} - {""}:
                matches = project.papers.filter(**{f"{field}__in": values})
                ids.update(matches.values_list("pk", flat=True))
        self.stored = list(Paper.objects.select_for_update().filter(pk__in=ids).order_by("pk"))
        self._by_value: defaultdict[tuple[str, str], list[Paper]] = defaultdict(list)
        for paper in self.stored:
            self.add(paper)

    def add(self, paper: Paper) -> None:
        for field in _MATCHED_BY:
            if value := getattr(paper, field):
                self._by_value[field, value].append(paper)

    def match(self, incoming: Paper) -> tuple[Paper, str] | None:
        """The same paper, and what the two have in common."""
        for field, name in _MATCHED_BY.items():
            for paper in self._by_value.get((field, getattr(incoming, field)), ()):
                if _is_same(paper, incoming, field):
                    return paper, name
        return None


def _is_same(paper: Paper, incoming: Paper, shared_field: str) -> bool:
    if shared_field == "key":
        return has_id(incoming)
    if shared_field == "text_hash":
        return not (has_id(paper) and has_id(incoming))
    # A resubmission keeps its arXiv id, but has an id and a decision of its own.
    is_resubmission = (
        paper.decision
        and incoming.decision
        and incoming.key not in (incoming.doi, incoming.arxiv_id)
    )
    return not is_resubmission
