"""Writes a batch of records: new papers are added, known ones merged."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import QuerySet

from annotator.acceptance.arrivals import LEARNED, note_arrivals
from annotator.annotation.models import Annotation
from annotator.annotation.settling import SETTLED_FIELDS, current_by_paper, reindex, settle
from annotator.consensus.storing import merger_of
from annotator.datasets.pseudonyms import refuse_own_pseudonyms
from annotator.papers.matching import KnownPapers, has_id, name_of, record_to_paper
from annotator.papers.models import METADATA, Paper
from annotator.papers.report import ImportReport
from annotator.projects.models import Project
from crawler.decisions import Decision
from crawler.records import PaperRecord, Refusal
from modeling.contributions import FINAL, Contribution
from modeling.errors import InvalidInput
from modeling.imported import holds_predictions, parse_contributions
from modeling.merging import absorb
from modeling.parsing import missing_answers

_ABOUT_FULL_TEXT = ("counts", "text_version")


@dataclass
class _Change:
    """One paper as the batch leaves it. `rows` are the first of `contributions`, as stored."""

    paper: Paper
    rows: list[Annotation] = field(default_factory=list)
    contributions: list[Contribution] = field(default_factory=list)
    changed: set[str] = field(default_factory=set)


def store_batch(
    project: Project,
    records: Sequence[PaperRecord | Refusal],
    report: ImportReport,
    *,
    validated: bool,
) -> None:
    """Call it in a transaction that holds the project's lock, so that no paper is added twice."""
    papers = {id(r): record_to_paper(r, project) for r in records if isinstance(r, PaperRecord)}
    known = KnownPapers(project, list(papers.values()))
    changes = _load_changes(known.stored)
    for record in records:
        if isinstance(record, Refusal):
            report.refuse(record, record.reason)
            continue
        incoming = papers[id(record)]
        match = known.match(incoming)
        try:
            contributions = _read_labels(record, project, report)
            if match and contributions:
                _check_same_text(match[0], incoming)
                refuse_own_pseudonyms(project, changes[id(match[0])].contributions, contributions)
        except InvalidInput as error:
            report.refuse(record, str(error))
            continue
        if match is None:
            change = changes[id(incoming)] = _Change(incoming)
            _add_labels(change, contributions, project, validated)
            report.added += 1
        else:
            paper, shared = match
            change = changes[id(paper)]
            kept = _fill_in(change, incoming)
            left_alone = _add_labels(change, contributions, project, validated)
            kept += [f"answers of {worker}" for worker in left_alone]
            note = f" Kept the stored {', '.join(kept)}." if kept else ""
            report.merge(record, f"Same {shared} as {name_of(paper)}.{note}")
        known.add(change.paper)
    _save(list(changes.values()), project)


def store_decisions(project: Project, decisions: Mapping[str, Decision]) -> tuple[int, int]:
    """The venue's own word, by id, replaces a stored decision. Hold the project's lock.

    Gives how many papers got their first decision, and how many got another.
    """
    ruled = {key: decision for key, decision in decisions.items() if decision.name}
    changes, added, changed = [], 0, 0
    for paper in _locked(project.papers.filter(key__in=ruled)).defer("details", "best"):
        name, raw = ruled[paper.key]
        if (paper.decision, paper.decision_raw) != (name, raw):
            added += not paper.decision
            changed += paper.decision not in ("", name)
            fields = {"decision_raw"} if paper.decision == name else {"decision", "decision_raw"}
            paper.decision, paper.decision_raw = name, raw
            changes.append(_Change(paper, changed=fields))
    _save(changes, project)
    return added, changed


def store_full_text(project: Project, number: int, details: dict[str, Any]) -> None:
    """Unless the paper has one by now. Hold the project's lock."""
    paper = _locked(project.papers.all()).get(pk=number)
    if not paper.details.get("sections"):
        paper.details |= details
        _save([_Change(paper, changed={"details"})], project)


def _locked(papers: QuerySet[Paper]) -> QuerySet[Paper]:
    return papers.select_for_update(no_key=True).order_by("pk")


def _load_changes(papers: list[Paper]) -> dict[int, _Change]:
    """Keyed by `id(paper)`, because a new paper has no primary key yet."""
    rows = current_by_paper(papers)
    return {
        id(paper): _Change(paper, rows[paper.pk], [row.contribution() for row in rows[paper.pk]])
        for paper in papers
    }


def _read_labels(record: PaperRecord, project: Project, report: ImportReport) -> list[Contribution]:
    if not record.labels:
        return []
    if holds_predictions(record.labels):
        report.predictions_left_out += 1
        return []
    return parse_contributions(record.labels, record.abstract, project.questionnaire)


def _check_same_text(paper: Paper, incoming: Paper) -> None:
    if paper.abstract.rstrip() != incoming.abstract.rstrip():
        raise InvalidInput(
            f"Its answers were made on a different text than {paper.key} has here."
            " Import it under another id, or use the stored text."
        )


def _fill_in(change: _Change, incoming: Paper) -> list[str]:
    """Fills the paper's empty fields, and gives the differing ones that it kept."""
    paper = change.paper
    filled: dict[str, Any] = {}
    kept = ["text"] if paper.abstract != incoming.abstract else []
    if has_id(incoming) and not has_id(paper):
        filled["key"] = incoming.key
    for name in METADATA:
        stored, given = getattr(paper, name), getattr(incoming, name)
        if given and not stored:
            filled[name] = given
        elif given and given != stored:
            kept.append(name)
    if "decision" in kept:
        filled.pop("decision_raw", None)
    if "title" in filled:
        filled["title_hash"] = incoming.title_hash
    details = {name: value for name, value in paper.details.items() if value not in (None, "", [])}
    offered = incoming.details
    if "sections" in details and offered.get("sections") not in (None, [], details["sections"]):
        kept.append("full text")  # Another text's counts and version are not this one's.
        offered = {name: offered[name] for name in offered if name not in _ABOUT_FULL_TEXT}
    if (details := paper.details | offered | details) != paper.details:
        filled["details"] = details
    for name, value in filled.items():
        setattr(paper, name, value)
    change.changed.update(filled)
    return kept


def _add_labels(
    change: _Change, incoming: list[Contribution], project: Project, validated: bool
) -> list[str]:
    """Gives the workers whose stored answers it left as they are."""
    if not incoming:
        return []
    if validated:
        for contribution in incoming:
            contribution.accept_unreviewed()
    before = slots_filled(change.contributions, project)
    left_alone = absorb(change.contributions, incoming)
    change.paper.free_slots -= slots_filled(change.contributions, project) - before
    change.changed.update(("free_slots", *SETTLED_FIELDS))
    return left_alone


def slots_filled(contributions: list[Contribution], project: Project) -> int:
    """A partial annotation fills no slot, so its paper still reaches a worker."""
    complete = {
        contribution.worker
        for contribution in contributions
        if not (contribution.submitted or contribution.set_aside or contribution.is_consensus)
        and not missing_answers(contribution.labels, project.questionnaire)
    }
    return len(complete - {FINAL}) or len(complete)


def _save(changes: list[_Change], project: Project) -> None:
    labelled = [change for change in changes if "best" in change.changed]
    merger = merger_of(project)
    settled = [settle(change.paper, change.contributions, project, merger) for change in labelled]
    for change in changes:
        if change.paper.pk and change.changed:
            change.paper.save(update_fields=change.changed)
    added = [change.paper for change in changes if not change.paper.pk]
    note_arrivals(project, added, [c.paper for c in changes if c.paper.pk and c.changed & LEARNED])
    Paper.objects.bulk_create(added)
    new_rows = []
    for change in labelled:
        for row, contribution in zip(change.rows, change.contributions, strict=False):
            if row.contribution() != contribution:
                row.holding(contribution).save()
        new_rows += [
            Annotation(paper=change.paper).holding(contribution)
            for contribution in change.contributions[len(change.rows) :]
        ]
    Annotation.objects.bulk_create(new_rows)
    reindex(settled)
