"""Scores a new version, and decides whether it takes the place of the one that serves."""

from annotator.acceptance.examples import DecidedPaper, count_decisions
from annotator.acceptance.models import AcceptanceVersion
from annotator.acceptance.predicting import load_trained, vector_cache
from annotator.jobs.running import Run
from annotator.learning.publishing import Decision, compare, replaces_unloadable
from modeling.acceptance.base import AcceptanceModel, Forecast
from modeling.acceptance.metrics import FEWEST_TO_BEAT_CHANCE, Evaluation, evaluate
from modeling.errors import InvalidInput


def forecast_test(model: AcceptanceModel, test: list[DecidedPaper], run: Run) -> list[Forecast]:
    documents = [paper.document for paper in test]
    step = "Scoring on held-out papers"
    return model.predict(documents, vector_cache(), lambda *_: run.progress(1, step))


def measure(test: list[DecidedPaper], forecasts: list[Forecast]) -> Evaluation | None:
    return evaluate([paper.accepted for paper in test], forecasts)


def decide(
    current: AcceptanceVersion, test: list[DecidedPaper], forecasts: list[Forecast], run: Run
) -> Decision:
    try:
        rival, seen = load_trained(current)
    except InvalidInput:
        return replaces_unloadable(current)
    papers = [paper for paper in test if paper.text_hash not in seen]
    if (fewest := min(count_decisions(papers))) < FEWEST_TO_BEAT_CHANCE:
        needed = f"{FEWEST_TO_BEAT_CHANCE} held-out papers of each decision"
        return Decision(True, f"The newest serves: a comparison takes {needed}, and has {fewest}.")
    own = [each for paper, each in zip(test, forecasts, strict=True) if paper.text_hash not in seen]
    ours, theirs = measure(papers, own), measure(papers, forecast_test(rival, papers, run))
    assert ours is not None
    assert theirs is not None
    # If it stays in service, whether it beats chance should rest on all that is known.
    if theirs.papers >= current.scores.get("papers", 0):
        AcceptanceVersion.objects.filter(pk=current.pk).update(scores=theirs.to_json())
    test_name = f"{len(papers):,} held-out papers"
    return compare(ours.auc.value, theirs.auc.value, current, test_name, digits=3)
