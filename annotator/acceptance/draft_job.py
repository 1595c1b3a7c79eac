"""Reads, scores and answers the drafts that wait. The job's row says nothing about any of them."""

import logging
from contextlib import suppress
from functools import cache
from typing import Any

from django.core.files.storage import default_storage
from django.utils import timezone

from annotator.acceptance.examples import fingerprints
from annotator.acceptance.models import AcceptanceVersion, Draft, Step
from annotator.acceptance.predicting import MODELS_IN_MEMORY, load_trained
from annotator.acceptance.scoring import shown_version, work_off
from annotator.crowd.secrecy import answers_known_to
from annotator.jobs.models import JobKind
from annotator.jobs.queueing import MAX_ATTEMPTS, queue_unless_under_way
from annotator.jobs.running import Run
from annotator.learning.models import serving_version
from annotator.learning.predicting import load_extractor
from annotator.papers.full_text import read_paper
from annotator.papers.hashing import hash_text
from crawler.records import NO_ABSTRACT, UnreadableFile
from modeling.acceptance.base import Document, Section
from modeling.decoys import without_answers
from modeling.errors import InvalidInput

_WARM_UP = Document("Title", "One sentence. Another.", [Section("Introduction", ["A third."])])
_UNREADABLE = "This draft could not be read, through a fault of the server. Try another file."

logger = logging.getLogger(__name__)


def warm_up_newest() -> None:
    """Loading torch and an encoder takes longer than anyone should wait for a draft's score."""
    serving = AcceptanceVersion.objects.filter(is_serving=True).select_related("project")
    for version in serving.order_by("-served_at")[:MODELS_IN_MEMORY]:
        if version.beats_chance:
            _warm_up_once(version, version.served_at)


@cache
def _warm_up_once(version: AcceptanceVersion, since: object) -> None:
    """Once in this process: the scheduler's checks run where short jobs do."""
    queue_unless_under_way(version.project, JobKind.DRAFTS)


def run_drafts(run: Run) -> None:
    project = run.job.project
    # By step, so that no draft's score waits for the answers of all the others.
    waiting = project.drafts.filter(step__lt=Step.DONE).order_by("step", "pk")
    if not waiting.exists() and (version := shown_version(project)):
        with suppress(InvalidInput):  # It is now the version's `load_error`.
            load_trained(version).model.predict([_WARM_UP])
    work_off(run, waiting, _advance)


def _advance(draft: Draft) -> None:
    """Updates only, so that a draft that is deleted meanwhile stays deleted."""
    row = Draft.objects.filter(pk=draft.pk, step=draft.step)
    is_unread = draft.step == Step.READ
    outcome: dict[str, Any] = {"error": _UNREADABLE} if is_unread else {}
    if draft.attempts < MAX_ATTEMPTS:  # Otherwise it is what keeps killing the worker.
        tried_at = timezone.now() if draft.step == Step.SCORE else draft.tried_at
        row.update(attempts=draft.attempts + 1, tried_at=tried_at)
        try:
            outcome = (_read, _score, _answer)[draft.step](draft)
        except Exception as error:
            if not isinstance(error, InvalidInput):
                logger.exception("A draft failed")
    step = Step.DONE if "error" in outcome else draft.step + 1
    row.update(**outcome, step=step, attempts=0)
    if is_unread:
        default_storage.delete(draft.upload)


def _read(draft: Draft) -> dict[str, Any]:
    try:
        with default_storage.open(draft.upload) as stream:
            record = read_paper(stream.read())
    except UnreadableFile as error:
        return {"error": str(error)}
    if not record.abstract.strip():
        return {"error": NO_ABSTRACT}
    text = {"title": record.title, "abstract": record.abstract, **record.details}
    return {"title": record.title, "text": text}


def _score(draft: Draft) -> dict[str, Any]:
    version = shown_version(draft.project)
    if version is None or version.pk == draft.version_id:
        return {}
    model, seen = load_trained(version)
    document = Document.from_json(draft.text)
    [forecast] = model.predict([document])  # With no cache, as that is shared.
    trained_on = not seen.isdisjoint(fingerprints(document))
    return {"version": version, "forecast": forecast.to_json(), "trained_on": trained_on}


def _answer(draft: Draft) -> dict[str, Any]:
    if (version := serving_version(draft.project)) is None:
        return {}
    abstract = draft.text["abstract"]
    [prediction] = load_extractor(version).predict([abstract])
    same = draft.project.papers.filter(text_hash=hash_text(abstract), abstract=abstract)
    for known in answers_known_to(version, list(same.values_list("pk", flat=True))).values():
        prediction = without_answers(prediction, abstract, known)  # It is a gold paper.
    return {"answers": prediction.to_json(abstract) | {"model_version": version.number}}
