"""Runs a training job: trains an acceptance model, records it as a version, and has it judged."""

import time
from collections.abc import Iterator

from annotator.acceptance.examples import (
    DecidedPaper,
    count_decisions,
    data_hash,
    decided_sides,
    fingerprints,
)
from annotator.acceptance.judging import decide, forecast_test, measure
from annotator.acceptance.models import AcceptanceVersion
from annotator.acceptance.planning import decisions_so_far
from annotator.acceptance.predicting import Trained, vector_cache
from annotator.jobs.running import Run
from annotator.learning.models import Pretrained
from annotator.learning.planning import UNAVAILABLE
from annotator.learning.pretrained import configured, end_outage, find_outage, record_outage
from annotator.learning.publishing import publish
from annotator.learning.serving import new_folder_name, prune_weights
from modeling.acceptance import LEXICAL, model_class
from modeling.acceptance.base import AcceptanceModel, Options, check_enough
from modeling.extractors.base import ModelUnavailable


def run_training(run: Run) -> AcceptanceVersion:
    project, started = run.job.project, time.monotonic()
    arguments = run.job.arguments | {"through": decisions_so_far(project)}
    run.record(step="Reading the papers", arguments=arguments, result={})
    training, test = decided_sides(project)
    accepted, rejected = count_decisions(training)
    check_enough(accepted, rejected)
    run.record(arguments=arguments | {"papers": len(training) + len(test)})
    version = AcceptanceVersion(
        project=project,
        folder_name=new_folder_name(run.job),
        seed=arguments["seed"],
        papers=len(training),
        accepted=accepted,
        full_texts=sum(bool(paper.document.sections) for paper in training),
        data_hash=data_hash(training),
    )
    model = _train_what_can_be_had(run, version, training)
    version.settings, version.warnings = model.settings, run.job.result.get("warnings", [])
    forecasts = forecast_test(model, test, run) if test else []
    evaluation = measure(test, forecasts)
    version.scores = evaluation.to_json() if evaluation else {}
    seen = frozenset(each for paper in training for each in fingerprints(paper.document))
    publish(
        version,
        run,
        started=started,
        save=Trained(model, seen).save,
        judge=lambda current: decide(current, test, forecasts, run),
    )
    prune_weights(project)
    return version


def _train_what_can_be_had(
    run: Run, version: AcceptanceVersion, papers: list[DecidedPaper]
) -> AcceptanceModel:
    project, asked = run.job.project, run.job.arguments
    failures = []
    for role, encoder in _encoders(asked["model"], asked["encoder"]):
        outage = find_outage(project, role)
        if outage and not (asked["by_hand"] or outage.is_worth_retrying):
            failures.append(outage.error)
            continue
        try:
            model = _train(run, version, papers, asked["model"], encoder)
        except ModelUnavailable as error:
            record_outage(project, role, encoder, error)
            failures.append(str(error))
        else:
            end_outage(project, role, encoder)
            if failures:
                run.warn(f"{failures[0]} It reads with {encoder} instead.")
            return model
    if failures and (asked["is_named"] or asked["encoder"]):
        run.record(result={UNAVAILABLE: True})
        raise ModelUnavailable(" ".join(failures))
    if failures:
        run.warn(f"{' '.join(failures)} The {LEXICAL} model was trained instead.")
    return _train(run, version, papers, LEXICAL, "")


def _encoders(model: str, named: str) -> Iterator[tuple[Pretrained, str]]:
    """In the order in which to try them."""
    if model != LEXICAL:
        yield Pretrained.MHM_ENCODER, named or configured(Pretrained.MHM_ENCODER)
        if not named and (spare := configured(Pretrained.SPARE_ENCODER)):
            yield Pretrained.SPARE_ENCODER, spare


def _train(
    run: Run, version: AcceptanceVersion, papers: list[DecidedPaper], name: str, encoder: str
) -> AcceptanceModel:
    run.record(step=f"Loading {encoder or 'the model'}")
    started = time.monotonic()
    model = model_class(name).train(
        [paper.document for paper in papers],
        [paper.accepted for paper in papers],
        Options(encoder=encoder, cache=vector_cache(), seed=version.seed),
        run.progress,
    )
    version.name, version.encoder, version.seconds = name, encoder, time.monotonic() - started
    return model
