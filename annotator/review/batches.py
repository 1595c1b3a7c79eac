"""Past batches and their audits, as the page and the API show them."""

from typing import Any

from django.db.models import Count

from annotator.projects.access import Seat
from annotator.projects.models import Role
from annotator.review.auditing import audit_strata, awaiting_audit, describe_audit
from modeling.audit import Stratum

MOST_LISTED = 50


def list_batches(seat: Seat, **lookup: int) -> list[dict[str, Any]]:
    """The newest first."""
    seat.require(Role.MANAGER)
    strata = audit_strata(seat.project)
    by_batch = awaiting_audit(seat.project).order_by().values_list("batch")
    waiting = dict(by_batch.annotate(Count("paper", distinct=True)))
    batches = seat.project.batches.filter(**lookup).select_related("job", "created_by")
    return [
        {
            "id": batch.pk,
            "threshold": batch.threshold,
            "answers": batch.answers,
            "papers": batch.papers,
            "undone": batch.is_undone,
            "created_by": batch.created_by.username if batch.created_by else None,
            "created_at": batch.created_at,
            "job": batch.job,
            "audit": describe_audit([strata.get(batch.pk, Stratum([], 0))])
            | {"waiting_papers": waiting.get(batch.pk, 0)},
        }
        for batch in batches.order_by("-pk")[:MOST_LISTED]
    ]
