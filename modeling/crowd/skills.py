"""Each worker's skill, by Dawid and Skene's (1979) method with words as the items."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from modeling.crowd.evidence import Case
from modeling.crowd.marks import Array, Stretches
from modeling.crowd.signs import Skill, chance

ROUNDS = 8
# A worker's record starts with this many answers as good as the crowd's.
PRIOR_ANSWERS = 2
# So many known answers weigh as much as all of a worker's others, so that a clique cannot
# outvote gold by sheer volume.
KNOWN_FOR_HALF = 5


class Skills(NamedTuple):
    by_worker: dict[str, Skill]
    newcomer: Skill
    beliefs: list[Array]  # For each case, the chance that each token is in the true answer.


def estimate_skills(cases: Sequence[Case], rejections: Mapping[str, int]) -> Skills:
    """`rejections` counts answers that a reviewer refused without giving a better one."""
    table = _Table(cases, sorted({w for case in cases for w in case.workers} | {*rejections}))
    marked, size, worker, stretch = table.marked, table.size, table.worker, table.stretch
    known = ~np.isnan(table.truth)
    votes = np.bincount(stretch, marked) / np.bincount(stretch)
    belief = np.where(known, table.truth, votes >= 0.5)
    for _ in range(ROUNDS):
        inside, outside = size * belief[stretch], size * (1 - belief[stretch])
        recall = table.rates(marked * inside, inside, Skill().recall)
        false_rate = table.rates(marked * outside, outside, Skill().false_rate)
        base = (inside.sum() + 1) / (size.sum() + 10)
        says = np.where(
            marked,
            np.log(recall / false_rate)[worker],
            np.log((1 - recall) / (1 - false_rate))[worker],
        )
        log_odds = np.log(base / (1 - base)) + np.bincount(stretch, says)
        belief = np.where(known, table.truth, chance(log_odds))
    precision = table.rates(marked * inside, marked * size, Skill().precision)

    # Nobody is scored against their own vote.
    theirs = np.where(known[stretch], table.truth[stretch], log_odds[stretch] - says > -1)
    shared = 2 * np.bincount(table.answer, size * marked * theirs)
    total = np.bincount(table.answer, size * (marked + theirs))
    overlaps = np.divide(shared, total, out=np.ones_like(total), where=total > 0)
    refused = np.array([rejections.get(name, 0) for name in table.names] + [0])
    score = table.scores(overlaps, refused)
    *skills, newcomer = map(Skill._make, np.c_[score, recall, false_rate, precision].tolist())
    beliefs = np.split(belief, np.cumsum([len(cut.sizes) for cut in table.cuts])[:-1])
    return Skills(
        dict(zip(table.names, skills, strict=True)),
        newcomer,
        [cut.spread(part) for cut, part in zip(table.cuts, beliefs, strict=True)],
    )


class _Table:
    """One entry for each worker on each stretch. Arrays by worker end with a newcomer."""

    def __init__(self, cases: Sequence[Case], names: list[str]) -> None:
        self.names, self.cuts = names, []
        number = {name: index for index, name in enumerate(names)}
        marked, truth, stretch, counts = [], [], [], []
        seen = 0
        for case in cases:
            rows = case.marked if case.truth is None else np.vstack([case.marked, case.truth])
            cut = Stretches(case.reading, rows)
            count, workers = len(cut.sizes), len(case.workers)
            self.cuts.append(cut)
            marked.append(cut.marked[:workers].ravel())
            truth.append(np.full(count, np.nan) if case.truth is None else cut.marked[-1])
            stretch.append(np.tile(np.arange(seen, seen + count), workers))
            counts += [count] * workers
            seen += count
        self.marked, self.truth, self.stretch = map(np.concatenate, (marked, truth, stretch))
        self.size = np.concatenate([cut.sizes for cut in self.cuts])[self.stretch]
        self.answer = np.repeat(np.arange(len(counts)), counts)
        self._author = np.array([number[name] for case in cases for name in case.workers])
        self.worker = self._author[self.answer]
        is_known = np.array([case.truth is not None for case in cases for _ in case.workers])
        known, others = self._by_worker(is_known), self._by_worker(~is_known)
        self._stress = np.where(is_known, np.maximum(1, others / KNOWN_FOR_HALF)[self._author], 1)
        # Stress shifts weight among a worker's answers. It does not make them more.
        weight = self._by_worker(self._stress)
        self._stress *= ((known + others) / np.maximum(weight, 1))[self._author]

    def rates(self, hits: Array, trials: Array, usual: float) -> Array:
        hits, trials = (np.bincount(self.answer, each) * self._stress for each in (hits, trials))
        prior = PRIOR_ANSWERS * trials.mean() + 1
        crowd = (hits.sum() + prior * usual) / (trials.sum() + prior)
        rates = (self._by_worker(hits) + prior * crowd) / (self._by_worker(trials) + prior)
        return np.asarray(rates.clip(1e-4, 1 - 1e-4))

    def scores(self, overlaps: Array, refused: Array) -> Array:
        total = self._by_worker(overlaps * self._stress)
        count = self._by_worker(self._stress) + refused
        crowd = (total.sum() + PRIOR_ANSWERS * Skill().score) / (count.sum() + PRIOR_ANSWERS)
        return np.asarray((total + PRIOR_ANSWERS * crowd) / (count + PRIOR_ANSWERS)).clip(0.01)

    def _by_worker(self, by_answer: Array) -> Array:
        return np.bincount(self._author, by_answer, len(self.names) + 1)
