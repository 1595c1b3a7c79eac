"""Scores a new version, and decides whether it takes the place of the one that serves."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

from annotator.jobs.running import Run
from annotator.learning.examples import FEWEST_TEST_ANSWERS, LabelledPaper, count_answers
from annotator.learning.models import ModelVersion, PaperScore, ScoredOn
from annotator.learning.predicting import load_extractor
from annotator.learning.publishing import Decision, compare, replaces_unloadable
from modeling.errors import InvalidInput
from modeling.extractors.base import Extractor, Prediction
from modeling.metrics import answer_scores, score_predictions

# Every refit reads these, through the transformer if it has one, before its suggestions show.
MOST_TEST_PAPERS = 200
BATCH = 20

# A version's sum of `answer_scores` on each test paper, by the paper's `example_hash`.
Totals = dict[str, float]


def sample_test_papers(papers: Sequence[LabelledPaper]) -> list[LabelledPaper]:
    """By hash, so that the sample changes little from one version to the next."""
    return sorted(papers, key=lambda paper: paper.text_hash)[:MOST_TEST_PAPERS]


def score_version(
    version: ModelVersion, extractor: Extractor, test: list[LabelledPaper], run: Run
) -> Totals:
    """Fills in its scores: those of `score_predictions`, and under "overlap" the deciding one."""
    papers = _unseen(test, version)
    predictions = list(_predict(extractor, papers, run, "Scoring on held-out papers"))
    totals, by_question = {}, defaultdict(list)
    for paper, prediction in zip(papers, predictions, strict=True):
        scores = answer_scores(paper.example, prediction)
        totals[paper.example_hash] = sum(scores.values())
        for key, score in scores.items():
            by_question[key].append(score)
    version.scores = score_predictions([paper.example for paper in papers], predictions)
    version.scores["overlap"] = {
        **_summary([score for scores in by_question.values() for score in scores]),
        "questions": {key: _summary(scores) for key, scores in by_question.items()},
    }
    if papers:
        are_blind = all(paper.is_blind for paper in papers)
        version.scored_on = ScoredOn.BLIND if are_blind else ScoredOn.HELD_OUT
    return totals


def keep_totals(version: ModelVersion, totals: Totals) -> None:
    rows = [PaperScore(version=version, example_hash=key, total=t) for key, t in totals.items()]
    PaperScore.objects.bulk_create(rows, ignore_conflicts=True)


def decide(
    new: ModelVersion,
    totals: Totals,
    current: ModelVersion,
    test: list[LabelledPaper],
    run: Run,
) -> Decision:
    rival, questionnaire = f"version {current.number}", new.project.questionnaire
    if current.held_out_seen is None:
        return Decision(True, f"It replaces {rival}, which may have trained on the test papers.")
    # No score can speak for a question that is too new to have answers.
    if new.knows(questionnaire) and not current.knows(questionnaire):
        return Decision(True, f"It answers questions that were added after {rival}.")
    if current.knows(questionnaire) and not new.knows(questionnaire):
        return Decision(False, f"It lacks new questions that {rival} answers.")

    papers = _unseen(_unseen(test, new), current)
    answers = count_answers(papers)
    if answers < FEWEST_TEST_ANSWERS:
        few = f"a comparison takes {FEWEST_TEST_ANSWERS} test answers, and has {answers}"
        return Decision(True, f"The newest serves: {few}.")
    try:
        rival_totals = _totals_of(current, papers, run)
    except InvalidInput:
        return replaces_unloadable(current)
    ours, theirs = (
        100 * sum(each[paper.example_hash] for paper in papers) / answers
        for each in (totals, rival_totals)
    )
    kind = "blind" if new.scored_on == ScoredOn.BLIND else "held-out"
    return compare(ours, theirs, current, f"{answers:,} {kind} answers", digits=1)


def _unseen(papers: list[LabelledPaper], version: ModelVersion) -> list[LabelledPaper]:
    """A tiny project trains on its held-out papers, which would then flatter that version."""
    seen = set(version.held_out_seen or ())
    return [paper for paper in papers if paper.text_hash not in seen]


def _totals_of(version: ModelVersion, papers: list[LabelledPaper], run: Run) -> Totals:
    hashes = [paper.example_hash for paper in papers]
    known = PaperScore.objects.filter(version=version, example_hash__in=hashes)
    totals = dict(known.values_list("example_hash", "total"))
    if unread := [paper for paper in papers if paper.example_hash not in totals]:
        step = f"Scoring version {version.number} on the same papers"
        predictions = _predict(load_extractor(version), unread, run, step)
        fresh = {
            paper.example_hash: sum(answer_scores(paper.example, prediction).values())
            for paper, prediction in zip(unread, predictions, strict=True)
        }
        keep_totals(version, fresh)
        totals |= fresh
    return totals


def _predict(
    extractor: Extractor, papers: list[LabelledPaper], run: Run, step: str
) -> Iterator[Prediction]:
    for done in range(0, len(papers), BATCH):
        run.progress(1, step)
        yield from extractor.predict([paper.example.text for paper in papers[done : done + BATCH]])


def _summary(scores: list[float]) -> dict[str, Any]:
    return {"score": 100 * fmean(scores) if scores else None, "answers": len(scores)}
