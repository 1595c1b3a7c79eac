"""What a person can do with their own drafts. No role gives a right to anyone else's."""

import uuid
from typing import Any

from django.core.exceptions import PermissionDenied
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.template.defaultfilters import filesizeformat
from django.utils import timezone

from annotator.acceptance.models import AcceptanceVersion, Draft, Step
from annotator.jobs.models import RETRY_AFTER, JobKind
from annotator.jobs.queueing import queue_unless_under_way
from annotator.learning.models import Version, serving_version
from annotator.projects.access import Seat
from crawler.fulltext.limits import MAX_BYTES
from modeling.errors import InvalidInput

MOST_DRAFTS = 50
MOST_UNREAD = 5


def own_drafts(seat: Seat) -> QuerySet[Draft]:
    if seat.person.is_participant:
        raise PermissionDenied("Drafts are for the team, and not for a study's participants.")
    return seat.project.drafts.filter(author=seat.person)


def upload_draft(seat: Seat, upload: "File[Any]") -> Draft:
    own = own_drafts(seat)
    if upload.size > MAX_BYTES:
        raise InvalidInput(f"A draft may be at most {filesizeformat(MAX_BYTES)}.")
    stored = default_storage.save(f"drafts/{uuid.uuid4().hex}", upload)
    try:
        with transaction.atomic():
            seat.project.lock()
            if own.count() >= MOST_DRAFTS:
                raise InvalidInput(f"You can keep {MOST_DRAFTS} drafts. Delete one first.")
            if own.filter(step=Step.READ).count() >= MOST_UNREAD:
                raise InvalidInput(f"{MOST_UNREAD} of your drafts wait to be read. Try again soon.")
            draft = seat.project.drafts.create(
                author=seat.person, file_name=upload.name or "", upload=stored
            )
    except Exception:
        default_storage.delete(stored)
        raise
    queue_unless_under_way(seat.project, JobKind.DRAFTS)
    return draft


def open_draft(seat: Seat, draft_id: int, version: AcceptanceVersion | None) -> Draft:
    """Asks for what it lacks: the score of `version`, or answers."""
    draft = get_object_or_404(own_drafts(seat), pk=draft_id)
    if draft.step == Step.DONE and not draft.error:
        unscored = version if version and version.pk != draft.version_id else None
        unanswered = serving_version(seat.project) if draft.answers is None else None
        if _is_worth_a_try(draft, unscored) or _is_worth_a_try(draft, unanswered):
            draft.step = Step.SCORE
            Draft.objects.filter(pk=draft.pk, step=Step.DONE).update(step=draft.step)
    if draft.step != Step.DONE:
        queue_unless_under_way(seat.project, JobKind.DRAFTS)
    return draft


def delete_draft(seat: Seat, draft_id: int) -> None:
    get_object_or_404(own_drafts(seat), pk=draft_id).delete()


def _is_worth_a_try(draft: Draft, version: Version | None) -> bool:
    """A version that has failed on this draft is given a rest."""
    if version is None:
        return False
    rested_since = timezone.now() - RETRY_AFTER
    return draft.tried_at < max(rested_since, version.served_at or rested_since)
