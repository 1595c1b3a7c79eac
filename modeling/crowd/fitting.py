"""Learns a Merger from a project's own answers.

Few papers have a known answer, so the lessons are made by hiding one worker and predicting their
marks from the others'. That allows for the hidden worker's own slips, and needs no expert.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import accumulate, islice, takewhile
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from threadpoolctl import threadpool_limits

from modeling.crowd.evidence import Case, Evidence
from modeling.crowd.marks import Array, Stretches
from modeling.crowd.merger import Merger, choose
from modeling.crowd.signs import (
    ANSWER_PRIOR,
    STRETCH_PRIOR,
    Skill,
    answer_signs,
    chance,
    shares_of,
    stretch_signs,
)
from modeling.crowd.skills import estimate_skills
from modeling.crowd.wording import BITS, HALVES, Wording, cues, half_of

MOST_LESSONS = 6000
MOST_TURNS = 8
MOST_TOKENS = 1_500_000
FEWEST_FOR_WORDING = 40
# Most tokens are plainly no answer. One in so many of them stands for the rest.
PLAIN_TOKEN_STRIDE = 4
# How firmly weights hold to their prior, against one lesson's pull.
STRETCH_RIDGE, ANSWER_RIDGE, WORDING_RIDGE = 3.0, 0.5, 1.5
_EXACT = Skill(score=1, recall=1, false_rate=0, precision=1)


# The sums are short, and BLAS threads that wait for each other stall on a busy machine.
@threadpool_limits.wrap(limits=1, user_api="blas")  # type: ignore[untyped-decorator]
def fit_merger(evidence: Evidence) -> Merger:
    """Neither the order of the evidence nor the workers' names make a difference."""
    if not evidence.cases:
        return Merger()
    cases = sorted(evidence.cases, key=lambda case: (case.reading.lot, case.question, case.workers))
    skills = estimate_skills(cases, evidence.rejections)
    merger = Merger(skills.by_worker, skills.newcomer, readings=evidence.readings)
    shared = [index for index, case in enumerate(cases) if len(case.workers) > 1]
    if len(shared) >= FEWEST_FOR_WORDING:
        wording = _fit_wording([cases[i] for i in shared], [skills.beliefs[i] for i in shared])
        merger = replace(merger, wording=wording)
    lessons = list(islice(_lessons([cases[index] for index in shared], merger), MOST_LESSONS))
    if not lessons:
        return merger
    merger = replace(merger, stretch_weights=_fit_stretch_weights(lessons, len(shared)))
    return replace(merger, answer_weights=_fit_answer_weights(lessons, merger))


class _Lesson(NamedTuple):
    stretches: Stretches
    skills: list[Skill]
    odds: Array
    signs: Array
    target: Array  # The tokens that the judge marked.
    judge: Skill


def _lessons(cases: list[Case], merger: Merger) -> Iterator[_Lesson]:
    """Hides each case's workers in turn, the better ones mostly first.

    Every other turn shows only some of the rest, as a paper has early in its life.
    """
    for turn in range(MOST_TURNS):
        for case in cases:
            if turn >= len(case.workers):
                continue
            skills = [merger.skill(worker) for worker in case.workers]
            random = np.random.default_rng(case.reading.lot)
            shown = sorted(range(len(skills)), key=skills.__getitem__)
            chances = shares_of([skills[i] for i in shown])
            shown = random.choice(shown, len(shown), replace=False, p=chances).tolist()
            target, judge = case.truth, _EXACT
            if target is None:
                hidden = shown.pop(turn)
                target, judge = case.marked[hidden], skills[hidden]
            if turn % 2 and len(shown) > 2:
                random = np.random.default_rng([case.reading.lot, turn])
                shown = random.permutation(shown)[: random.integers(2, len(shown))].tolist()
            stretches = Stretches(case.reading, case.marked[shown])
            skills, odds = [skills[i] for i in shown], merger.odds(case.reading, case.question)
            signs = stretch_signs(stretches, skills, odds)
            yield _Lesson(stretches, skills, odds, signs, target, judge)


def _fit_stretch_weights(lessons: list[_Lesson], cases: int) -> dict[str, float]:
    signs = np.concatenate([lesson.signs for lesson in lessons])
    target = np.concatenate([each.stretches.mean(each.target) for each in lessons])
    counts = [len(lesson.signs) for lesson in lessons]
    score, recall, false_rate, _ = np.repeat([each.judge for each in lessons], counts, axis=0).T
    sizes = np.concatenate([each.stretches.sizes * each.stretches.offered for each in lessons])
    # The words of one answer stand or fall together, so a case counts as a few observations.
    weight = score**2 * sizes * 10 * min(cases, len(lessons)) / max(sizes.sum(), 1)

    def loss(log_odds: Array) -> tuple[float, Array]:
        true, gain = chance(log_odds), recall - false_rate
        seen = (false_rate + gain * true).clip(1e-6, 1 - 1e-6)
        slope = (seen - target) / (seen * (1 - seen)) * gain * true * (1 - true)
        return weight @ _surprise(seen, target), weight * slope

    return _fit_named(signs, loss, STRETCH_PRIOR, STRETCH_RIDGE)


def _fit_answer_weights(lessons: list[_Lesson], merger: Merger) -> dict[str, float]:
    """Scales each judge up to the project's best workers, who stand in for a careful reader."""
    signs, overlaps, scores = [], [], []
    for stretches, skills, odds, by_stretch, target, judge in lessons:
        if len(skills) > 1:
            chances = merger.chances(stretches, by_stretch)
            kept = choose(stretches, skills, chances)
            signs.append(answer_signs(stretches, skills, odds, chances, kept))
            overlaps.append(stretches.reading.overlap(stretches.spread(kept), target))
            scores.append(judge.score)
    if not signs:
        return dict(ANSWER_PRIOR)
    careful = np.quantile([skill.score for each in lessons for skill in each.skills], 0.9)
    care, overlap = np.minimum(1, np.array(scores) / careful), np.array(overlaps)

    def loss(log_odds: Array) -> tuple[float, Array]:
        confidence = chance(log_odds)
        error = care * confidence - overlap
        return 4 * error @ error, 8 * error * care * confidence * (1 - confidence)

    return _fit_named(np.array(signs), loss, ANSWER_PRIOR, ANSWER_RIDGE)


def _fit_wording(cases: list[Case], beliefs: list[Array]) -> Wording:
    totals = accumulate(len(belief) for belief in beliefs)
    room = max(1, len(list(takewhile(lambda total: total <= MOST_TOKENS, totals))))
    weights = np.zeros((HALVES, 2**BITS), np.float32)
    for half in range(HALVES):
        others = [i for i, case in enumerate(cases[:room]) if half_of(case.reading) != half]
        if others:
            columns = np.hstack([cues(cases[i].reading, cases[i].question) for i in others])
            weights[half] = _fit_half(columns, np.concatenate([beliefs[i] for i in others]))
    return Wording(weights)


def _fit_half(columns: Array, belief: Array) -> Array:
    plain = belief < 0.01
    taken = ~plain | (np.arange(len(belief)) % PLAIN_TOKEN_STRIDE == 0)
    weight, target = np.where(plain, PLAIN_TOKEN_STRIDE, 1)[taken], belief[taken]
    seen_cues = columns[:, taken].T
    used = np.bincount(seen_cues.ravel(), minlength=2**BITS) > 0
    indexes = (used.cumsum() - 1)[seen_cues]
    rows = np.arange(0, indexes.size + 1, len(columns))
    signs = sparse.csr_array((np.ones(indexes.size), indexes.ravel(), rows))
    base = np.log((belief.sum() + 1) / ((1 - belief).sum() + 1))

    def loss(log_odds: Array) -> tuple[float, Array]:
        seen = chance(log_odds + base).clip(1e-9, 1 - 1e-9)
        return weight @ _surprise(seen, target), weight * (seen - target)

    weights = np.zeros(2**BITS)
    weights[used] = _fit(signs, loss, np.zeros(used.sum()), WORDING_RIDGE, steps=25)
    return weights


_Loss = Callable[[Array], tuple[float, Array]]


def _fit_named(
    signs: Array, loss: _Loss, prior: dict[str, float], ridge: float
) -> dict[str, float]:
    fitted = _fit(signs, loss, np.array(list(prior.values())), ridge, steps=100)
    return dict(zip(prior, fitted.tolist(), strict=True))


def _fit(signs: Array, loss: _Loss, prior: Array, ridge: float, steps: int) -> Array:
    """A linear model. `loss` gives its value and slope at the rows' log odds."""
    # Common signs take smaller steps than rare ones, which cuts the steps needed.
    scale = 1 / np.sqrt((signs * signs).sum(axis=0) / 10 + ridge)

    def objective(moves: Array) -> tuple[float, Array]:
        shift = moves * scale
        value, slope = loss(signs @ (prior + shift))
        return value + ridge / 2 * shift @ shift, (slope @ signs + ridge * shift) * scale

    found = minimize(objective, 0 * prior, jac=True, method="L-BFGS-B", options={"maxiter": steps})
    return np.asarray(prior + found.x * scale)


def _surprise(seen: Array, target: Array) -> Array:
    return np.asarray(-target * np.log(seen) - (1 - target) * np.log1p(-seen))
