"""Runs a training job: trains a model, records it as a version, and has it judged."""

import time
from dataclasses import replace

from django.utils import timezone

from annotator.jobs.models import JobKind
from annotator.jobs.running import Run
from annotator.learning.examples import (
    LabelledPaper,
    count_answers,
    digest,
    labelled_sides,
    unlabelled_texts,
)
from annotator.learning.judging import (
    decide,
    keep_totals,
    sample_test_papers,
    score_version,
)
from annotator.learning.models import ModelVersion, Pretrained, serving_version
from annotator.learning.planning import UNAVAILABLE, follow_transformer
from annotator.learning.pretrained import configured, end_outage, record_outage, usable
from annotator.learning.publishing import publish
from annotator.learning.recipes import Recipe, refit_recipe
from annotator.learning.serving import new_folder_name, prune_weights
from annotator.learning.suggesting import suggest_if_due
from modeling.extractors import QUICK, TRANSFORMER, extractor_class
from modeling.extractors.base import Extractor, ModelUnavailable, Options
from modeling.holdout import is_held_out

# Versions that agree in these are the same model.
_INGREDIENTS = ("name", "base", "reader", "seed", "data_hash", "questionnaire_hash")


def run_training(run: Run) -> ModelVersion:
    project, recipe = run.job.project, Recipe.of(run.job)
    started = time.monotonic()
    project.refresh_from_db()
    run.record(step="Reading the answers", arguments=recipe.arguments(project))
    started_at = timezone.now()
    training, test = labelled_sides(project)
    version, extractor = _train_what_can_be_had(run, recipe, training)
    if extractor is None:
        run.finish(result=run.job.result | {"version": version.number})
        return version
    version.settings, version.started_at = extractor.settings, started_at
    if run.job.kind == JobKind.TRAIN:  # Minutes have passed.
        test = labelled_sides(project).test
    test = sample_test_papers(test)
    totals = score_version(version, extractor, test, run)

    def follow_up() -> None:
        keep_totals(version, totals)
        if version.name == TRANSFORMER:
            follow_transformer(version, run.job)

    publish(
        version,
        run,
        started=started,
        save=extractor.save,
        judge=lambda current: decide(version, totals, current, test, run),
        follow_up=follow_up,
    )
    if not run.job.foreground:
        suggest_if_due(project)  # Now, and not at the scheduler's next look.
    prune_weights(project)
    return version


def _train_what_can_be_had(
    run: Run, recipe: Recipe, training: list[LabelledPaper]
) -> tuple[ModelVersion, Extractor | None]:
    """Does without each pretrained model that fails. No extractor means that nothing is new."""
    project = run.job.project
    encoder = recipe.encoder or configured(Pretrained.ENCODER)
    reader = configured(Pretrained.READER) if recipe.by_hand else usable(project, Pretrained.READER)
    if project.is_sample:  # A first look at the product should not wait for a download.
        reader = ""
    while True:
        version = _describe(run, recipe, training, reader)
        if not recipe.by_hand and (twin := _twin_of(version)):
            return twin, None
        try:
            extractor = _train(run, version, training, encoder)
        except ModelUnavailable as error:
            if recipe.model == TRANSFORMER and _blamed(error, encoder, reader) == encoder:
                record_outage(project, Pretrained.ENCODER, encoder, error)
                run.record(result=run.job.result | {UNAVAILABLE: True})
                if not recipe.or_quick:
                    raise
                run.warn(f"{error} The quick learner was trained instead.")
                recipe = replace(recipe, model=QUICK, base=refit_recipe(project).base)
                run.record(arguments=run.job.arguments | {"base": recipe.base})
                reader = "" if reader == encoder else reader
            elif reader:
                record_outage(project, Pretrained.READER, reader, error)
                run.warn(f"{error} The model does without a reader.")
                reader = ""
            else:
                raise
        else:
            end_outage(project, Pretrained.READER, reader)
            if recipe.model == TRANSFORMER:
                end_outage(project, Pretrained.ENCODER, encoder)
            return version, extractor


def _blamed(error: ModelUnavailable, encoder: str, reader: str) -> str:
    """The message names the model. One name may be part of the other, so the longer counts."""
    named = (name for name in (encoder, reader) if name and name in str(error))
    return max(named, key=len, default=encoder)


def _describe(run: Run, recipe: Recipe, training: list[LabelledPaper], reader: str) -> ModelVersion:
    project = run.job.project
    base = project.versions.get(pk=recipe.base) if recipe.base else None
    seen = {paper.text_hash for paper in training if is_held_out(paper.text_hash)}
    return ModelVersion(
        project=project,
        name=recipe.model,
        folder_name=new_folder_name(run.job),
        base=base,
        reader=reader,
        seed=recipe.seed,
        papers=len(training),
        answers=count_answers(training),
        data_hash=digest([paper.example_hash for paper in training]),
        questionnaire_hash=project.questionnaire.revision,
        question_keys=[question.key for question in project.questionnaire.in_use],
        held_out_seen=sorted(seen.union(base.held_out_seen or () if base else ())),
    )


def _twin_of(version: ModelVersion) -> ModelVersion | None:
    """Answers to held-out papers, and verdicts that change nothing, leave nothing to learn."""
    if version.name != QUICK:
        return None
    serving = serving_version(version.project)
    if serving is None or serving.load_error:
        return None
    newest = version.project.versions.filter(name=QUICK).first()
    is_twin = newest and all(getattr(newest, key) == getattr(version, key) for key in _INGREDIENTS)
    return newest if is_twin else None


def _train(run: Run, version: ModelVersion, papers: list[LabelledPaper], encoder: str) -> Extractor:
    model = extractor_class(version.name)
    options = Options(
        encoder=encoder,
        reader=version.reader,
        base=version.base.folder if version.base else None,
        unlabelled=unlabelled_texts(version.project) if version.name == TRANSFORMER else (),
    )
    started = time.monotonic()
    extractor = model.train(
        [paper.example for paper in papers],
        version.project.questionnaire,
        seed=version.seed,
        progress=run.progress,
        options=options,
    )
    version.seconds = time.monotonic() - started
    return extractor
