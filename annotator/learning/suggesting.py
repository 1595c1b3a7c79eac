"""Stores suggestions ahead of the workers, so that no request ever waits for a model."""

import time
from itertools import zip_longest
from typing import Any

from django.db import transaction

from annotator.accounts.models import User
from annotator.annotation.leasing import never_skipped, queue_for
from annotator.annotation.models import WORK, Assignment, AssignmentState
from annotator.crowd.dealing import check_queue
from annotator.crowd.secrecy import answers_known_to
from annotator.jobs.models import Job, JobKind, latest_job
from annotator.jobs.queueing import queue_job
from annotator.jobs.running import Run
from annotator.learning.fitting import fit_to_questionnaire
from annotator.learning.loading import load_to_serve
from annotator.learning.models import ModelVersion, Pretrained, Suggestion, serving_version
from annotator.learning.planning import replace_unloadable
from annotator.learning.predicting import load_extractor
from annotator.learning.pretrained import record_outage
from annotator.papers.models import Check, Paper
from annotator.projects.access import Seat
from annotator.projects.models import Project
from modeling.decoys import without_answers
from modeling.errors import InvalidInput
from modeling.extractors.base import Extractor, ModelUnavailable, Prediction

# A job starts when one of the next LOW_WATER papers lacks suggestions, and fills HIGH_WATER.
LOW_WATER = 50
HIGH_WATER = 100
GOLD_AHEAD = 3
# Batches begin small and grow to about BATCH_SECONDS, so even a slow model serves the head first.
FIRST_BATCH = 2
BATCH_SECONDS = 1
# A job then makes way for those of other projects, and the scheduler starts the next.
JOB_SECONDS = 20


def suggest_if_due(project: Project) -> None:
    version = serving_version(project)
    if version is None or not _papers_in_need(version, LOW_WATER):
        return
    with transaction.atomic():
        project.lock()
        last = latest_job(project, JobKind.SUGGEST)
        if serving_version(project) != version or (last and _stands_in_the_way(last, version)):
            return
        # Only the newest is ever shown. One that is at work for an older version loses its row.
        project.jobs.filter(kind=JobKind.SUGGEST).delete()
        queue_job(Seat(project), JobKind.SUGGEST, version=version.pk)


def run_suggesting(run: Run) -> None:
    version = run.job.project.versions.get(pk=run.job.arguments["version"])
    run.progress(0, "Loading the model")
    extractor = _load_or_replace(version)
    started, written, size = time.monotonic(), 0, FIRST_BATCH
    # Asked again for each batch, as workers take papers and the queue is reordered meanwhile.
    while time.monotonic() - started < JOB_SECONDS and (
        needy := _papers_in_need(version, HIGH_WATER)
    ):
        run.progress(written / (written + len(needy)), "Writing suggestions")
        texts = dict(Paper.objects.filter(pk__in=needy[:size]).values_list("pk", "abstract"))
        predictions = extractor.predict(list(texts.values()))
        if not _store(version, texts, predictions):
            break
        written += len(texts)
        papers_a_second = written / (time.monotonic() - started)
        size = max(1, min(4 * size, int(papers_a_second * BATCH_SECONDS)))
    run.finish(result={"papers": written})


def _load_or_replace(version: ModelVersion) -> Extractor:
    try:
        return load_to_serve(version, lambda: load_extractor(version))
    except InvalidInput as error:
        if isinstance(error, ModelUnavailable) and version.reader and version.reader in str(error):
            record_outage(version.project, Pretrained.READER, version.reader, error)
        replace_unloadable(version.project)
        raise


@transaction.atomic
def _store(version: ModelVersion, texts: dict[int, str], predictions: list[Prediction]) -> bool:
    """False, and nothing stored, if the version no longer serves."""
    version.project.lock()
    if serving_version(version.project) != version:
        return False
    guesses = dict(zip(texts, predictions, strict=True))
    for pk, known in answers_known_to(version, list(texts)).items():
        guesses[pk] = without_answers(guesses[pk], texts[pk], known)
    contents = {pk: _content(guess, texts[pk], version) for pk, guess in guesses.items()}
    contents |= _shown_before_any_answer(list(texts))
    Suggestion.objects.bulk_create(
        [
            Suggestion(
                paper_id=pk,
                version=version,
                content=content,
                questionnaire_hash=version.project.questionnaire.revision,
            )
            for pk, content in contents.items()
        ],
        update_conflicts=True,
        unique_fields=["paper"],
        update_fields=["version", "content", "questionnaire_hash"],
    )
    return True


def _shown_before_any_answer(papers: list[int]) -> dict[int, dict[str, Any]]:
    """A model that has learned one worker's answer would pass it on to the paper's next worker."""
    answered = Assignment.objects.filter(
        paper__in=papers, paper__used_as="", used_as="", submitted_at__isnull=False
    )
    rows = answered.order_by("-submitted_at").values_list("paper", "suggestions", "withheld")
    return {paper: shown or withheld or {} for paper, shown, withheld in rows}


def _stands_in_the_way(job: Job, version: ModelVersion) -> bool:
    return job.arguments["version"] == version.pk and (job.is_active or job.failed_just_now)


def papers_ahead(project: Project, depth: int) -> list[int]:
    """Soonest needed first: open papers that have none, then the head of each worker's queue."""
    at_work = Assignment.objects.filter(project=project, state=AssignmentState.OPEN)
    bare = at_work.filter(suggestions__isnull=True, revision=0, used_as__in=WORK)
    wanted = list(bare.values_list("paper"))
    # With several annotations a paper, a quick worker runs ahead of the shared head.
    workers = [] if project.annotations_per_paper == 1 else at_work.select_related("worker")
    shared = queue_for(project, None)
    own = (queue_for(project, assignment.worker) for assignment in workers)
    # Skipped papers stay at the head for others, and whoever skipped them is further on.
    queues = [queue.values_list("pk")[:depth] for queue in (*own, never_skipped(shared), shared)]
    if project.gold_every:  # First, so that no gold paper stands out by an older model's guess.
        for worker in (None, *User.objects.filter(pk__in=at_work.values("worker"))):
            wanted += check_queue(project, Check.GOLD, worker).values_list("pk")[:GOLD_AHEAD]
    wanted += [row for rows in zip_longest(*queues) for row in rows if row]
    return list(dict.fromkeys(pk for (pk,) in wanted))


def _papers_in_need(version: ModelVersion, depth: int) -> list[int]:
    project = version.project
    ids = papers_ahead(project, depth)
    fresh = Suggestion.objects.filter(
        version=version, questionnaire_hash=project.questionnaire.revision, paper__in=ids
    )
    have = set(fresh.values_list("paper", flat=True))
    return [pk for pk in ids if pk not in have]


def _content(prediction: Prediction, text: str, version: ModelVersion) -> dict[str, Any]:
    content = fit_to_questionnaire(prediction.to_json(text), version.project.questionnaire)
    content["answers"] = [a for a in content["answers"] if a["spans"]]
    return content | {"model_version": version.number} if any(content.values()) else {}
