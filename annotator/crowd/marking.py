"""Choosing the papers that teach and test workers."""

from collections.abc import Collection, Iterable
from itertools import islice

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator.crowd.attempts import expected_labels
from annotator.crowd.dealing import marked_papers, with_validated_answers
from annotator.crowd.models import Marking
from annotator.learning.models import Suggestion
from annotator.learning.planning import unlearn
from annotator.papers.matching import KnownPapers, record_to_paper
from annotator.papers.models import Paper, PaperState
from annotator.projects.access import Seat
from annotator.projects.models import Project, Role
from crawler.records import PaperRecord, Refusal
from modeling.errors import InvalidInput

MOST_MARKED = 1000


@transaction.atomic
def mark_papers(seat: Seat, ids: Collection[str], kind: str, note: str | None = None) -> int:
    """All of them or none. An empty `kind` un-marks, and a `note` of None keeps theirs."""
    seat.require(Role.MANAGER)
    project = seat.project
    _check_room(len(ids))
    project.lock()
    chosen = project.papers.filter(key__in=ids).order_by("pk")
    papers = list(chosen.select_for_update(no_key=True).defer("details"))
    if missing := set(ids) - {paper.key for paper in papers}:
        raise InvalidInput(f"This project has no paper with the id {min(missing)!r:.80}.")
    if kind:
        _add_markings(papers, project, note)
    else:
        Marking.objects.filter(paper__in=papers).delete()
    changed = chosen.exclude(used_as=kind)
    Suggestion.objects.filter(paper__in=changed).delete()  # Those of gold papers are made apart.
    if changed.update(used_as=kind, settled_at=timezone.now()):
        unlearn(project)
    return len(papers)


def pick_papers(seat: Seat, kind: str, count: int, note: str | None = None) -> int:
    """Marks up to `count` more validated papers that have spans, drawn at random."""
    seat.require(Role.MANAGER)
    _check_room(count)
    ids = list(
        _candidates(seat.project).order_by("text_hash").values_list("key", flat=True)[:count]
    )
    if not ids:
        raise InvalidInput(
            "No validated paper is left to pick. Review some, or import answers as reviewed."
        )
    return mark_papers(seat, ids, kind, note)


def count_candidates(project: Project) -> int:
    return _candidates(project)[:MOST_MARKED].count()


@transaction.atomic
def papers_of_file(seat: Seat, records: Iterable[PaperRecord | Refusal]) -> list[Paper]:
    """The stored papers that an import of these records has added or merged with."""
    readable = (record for record in records if isinstance(record, PaperRecord))
    incoming = [record_to_paper(each, seat.project) for each in islice(readable, MOST_MARKED + 1)]
    _check_room(len(incoming))
    known, papers = KnownPapers(seat.project, incoming), []
    for paper in incoming:
        if not (match := known.match(paper)):
            raise InvalidInput(
                f"The paper {paper.key!r:.80} is not in this project."
                " Import the file with --validated first."
            )
        papers.append(match[0])
    return papers


def _candidates(project: Project) -> QuerySet[Paper]:
    papers = project.papers.filter(state=PaperState.VALIDATED, used_as="")
    return with_validated_answers(papers, project, fewest_spans=1)


def _add_markings(papers: list[Paper], project: Project, note: str | None) -> None:
    for paper in papers:
        if not expected_labels(paper, project).answers:
            raise InvalidInput(
                f"The paper {paper.key!r:.80} has no answer that a person has validated."
                " Review it, or import its answers as reviewed."
            )
    new = [Marking(paper=paper) for paper in papers if not paper.used_as]
    _check_room(marked_papers(project).count() + len(new))
    Marking.objects.bulk_create(new)
    if note is not None:
        Marking.objects.filter(paper__in=papers).update(note=note)


def _check_room(papers: int) -> None:
    if papers > MOST_MARKED:
        raise InvalidInput(f"A project may use at most {MOST_MARKED:,} papers for checks.")
