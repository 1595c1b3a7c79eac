"""Keeps a project's Merger in the database, and in the memory of each process."""

from collections import Counter
from datetime import datetime
from functools import lru_cache
from typing import Any

from django.db import transaction

from annotator.consensus.models import Fit, Reliability
from annotator.projects.models import Project
from modeling.crowd.merger import Merger
from modeling.crowd.signs import Skill
from modeling.crowd.wording import Wording


def merger_of(project: Project) -> Merger:
    found = Fit.objects.filter(project=project).values_list("pk", "read_at")
    return _load(*found[0]) if found else Merger()


@lru_cache(maxsize=8)
def _load(fit_id: int, read_at: datetime) -> Merger:
    fit = Fit.objects.get(pk=fit_id)
    rows = Reliability.objects.filter(project=fit.project_id)
    return Merger(
        {row.worker: Skill(**row.parameters) for row in rows},
        Skill(**fit.parameters["newcomer"]),
        Wording.from_bytes(bytes(fit.wording)) if fit.wording else None,
        fit.parameters["stretch_weights"],
        fit.parameters["answer_weights"],
    )


@transaction.atomic
def save_merger(project: Project, merger: Merger, papers_by: Counter[str], **facts: Any) -> Fit:
    project.lock()
    Reliability.objects.filter(project=project).delete()
    Reliability.objects.bulk_create(
        Reliability(
            project=project,
            worker=worker,
            score=skill.score,
            papers=papers_by[worker],
            parameters=skill._asdict(),
        )
        for worker, skill in merger.skills.items()
    )
    parameters = {
        "newcomer": merger.newcomer._asdict(),
        "stretch_weights": merger.stretch_weights,
        "answer_weights": merger.answer_weights,
    }
    wording = merger.wording.to_bytes() if merger.wording else None
    fields = {"parameters": parameters, "wording": wording, "finished_at": None, **facts}
    return Fit.objects.update_or_create(project=project, defaults=fields)[0]
