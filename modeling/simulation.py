"""Replays a labelled set as if workers answered it from the queue, to compare strategies."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from modeling import selection
from modeling.curve import paper_scores
from modeling.errors import InvalidInput
from modeling.extractors.base import Example, Extractor, Progress, no_progress
from modeling.holdout import is_held_out
from modeling.intervals import RESAMPLES, Estimate
from modeling.questionnaire import Questionnaire
from modeling.selection import Candidate, Strategy, count_words


class Item(NamedTuple):
    text_hash: str
    example: Example


class Step(NamedTuple):
    """Where one replay stood after a round."""

    papers: int
    words: int  # Of every paper read, also those that are held out of training.
    scores: list[list[float]]  # For each test paper, one for each answer.


@dataclass(frozen=True)
class Simulation:
    pool: Sequence[Item]
    test: Sequence[Example]
    questionnaire: Questionnaire
    extractor: type[Extractor]
    papers: int  # Each replay reads as many words as this many average papers have.
    rounds: int  # The model is trained again after each.

    def __post_init__(self) -> None:
        if not self.test:
            raise InvalidInput(
                "No paper is held out to score on. Give more papers, or test papers."
            )
        if not 1 <= self.papers <= len(self.pool):
            raise InvalidInput(
                f"Cannot read {self.papers:,} papers: the pool has {len(self.pool):,}"
                " that are labelled and not given as test papers."
            )
        if not 1 <= self.rounds <= self.papers:
            raise InvalidInput(f"The rounds must be between 1 and the {self.papers:,} papers read.")

    def replays(
        self, strategies: Sequence[Strategy], seeds: Sequence[int], progress: Progress
    ) -> dict[Strategy, list[list[Step]]]:
        """One for each strategy and seed. Random is always among them."""
        found: dict[Strategy, list[list[Step]]] = {s: [] for s in (Strategy.RANDOM, *strategies)}
        runs = list(product(found, seeds))
        for done, (strategy, seed) in enumerate(runs):
            steps: list[Step] = []
            found[strategy].append(steps)
            for step in self.replay(strategy, seed):
                steps.append(step)
                progress((done + len(steps) / self.rounds) / len(runs), f"{strategy}, seed {seed}")
        return found

    @property
    def budgets(self) -> list[float]:
        """The words read by the end of each round."""
        average = sum(count_words(item.example.text) for item in self.pool) / len(self.pool)
        return [average * self.papers * done / self.rounds for done in range(1, self.rounds + 1)]

    def replay(self, strategy: Strategy, seed: int) -> Iterator[Step]:
        """With one seed, every strategy starts from the same random order."""
        generator = Random(seed)
        queue = generator.sample(range(len(self.pool)), len(self.pool))
        training: list[Example] = []
        papers = words = 0
        model = None
        for budget in self.budgets:
            answers = sum(len(example.labels.answers) for example in training)
            if model and strategy is not Strategy.RANDOM and answers >= selection.FEWEST_ANSWERS:
                queue = self._reordered(queue, strategy, model, generator)
            while queue and words < budget:
                text_hash, example = self.pool[queue.pop(0)]
                papers, words = papers + 1, words + count_words(example.text)
                if not is_held_out(text_hash):
                    training.append(example)
            model = self.extractor.train(
                training, self.questionnaire, seed=seed, progress=no_progress
            )
            yield Step(papers, words, paper_scores(model, self.test))

    def _reordered(
        self, queue: list[int], strategy: Strategy, model: Extractor, generator: Random
    ) -> list[int]:
        movable = [n for n in queue if not selection.keeps_its_place(self.pool[n].text_hash)]
        _, rest = selection.split_head(movable)
        # A project orders again when its picks run low. Here they must last for the round.
        head = rest[: max(selection.PICKS, 2 * self.papers // self.rounds)]
        sample = generator.sample(rest, min(len(rest), selection.SAMPLE))
        texts = [self.pool[n].example.text for n in sample]
        candidates = list(map(Candidate, texts, model.predict(texts)))
        best = selection.choose(strategy, candidates, len(head), self.questionnaire)
        taken = selection.swaps(head, [sample[index] for index in best])
        successor = {place: paper for paper, place in taken.items()}
        return [successor.get(paper, paper) for paper in queue]


class Result(NamedTuple):
    """One strategy, averaged over seeds."""

    papers: list[float]  # After each round.
    words: list[float]
    scores: list[Estimate]  # From 0 to 100.
    lead: Estimate  # Over random, in the mean score of all rounds.
    # The words it needs to reach random's last score, as a share of all that random read.
    # Infinite if it does not get there.
    words_needed: Estimate


def compare(replays: dict[Strategy, list[list[Step]]]) -> dict[Strategy, Result]:
    """The intervals resample the seeds and the test papers, the same ones for every strategy."""
    baseline = replays[Strategy.RANDOM]
    seeds = _draws(len(baseline), seed=0)
    papers = _draws(len(baseline[0][0].scores), seed=1)
    random_words, random_scores = _resampled_curves(baseline, seeds, papers)
    results = {}
    for strategy, own in replays.items():
        words, scores = _resampled_curves(own, seeds, papers)
        needed = np.array(list(map(_words_to_reach, words, scores, random_scores[:, -1])))
        results[strategy] = Result(
            papers=np.mean([[step.papers for step in steps] for steps in own], axis=0).tolist(),
            words=words[0].tolist(),
            scores=[_estimate(of_round) for of_round in scores.T],
            lead=_estimate((scores - random_scores).mean(axis=1)),
            words_needed=_estimate(needed / random_words[:, -1]),
        )
    return results


def _draws(count: int, seed: int) -> NDArray[np.float64]:
    """How often each resample holds each of `count` things. The first is the data as it is."""
    drawn = np.random.default_rng(seed).multinomial(count, [1 / count] * count, RESAMPLES)
    return np.vstack([np.ones(count), drawn])


def _resampled_curves(
    replays: list[list[Step]], seeds: NDArray[np.float64], papers: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Words and scores, both (resamples, rounds)."""
    words = np.array([[step.words for step in steps] for steps in replays])
    totals = np.array([[list(map(sum, step.scores)) for step in steps] for steps in replays])
    answers = papers @ [len(scores) for scores in replays[0][0].scores]
    scores = np.einsum("srb,bs->br", totals @ papers.T, seeds) / answers[:, None]
    return seeds @ words / len(replays), 100 * scores / len(replays)


def _words_to_reach(words: NDArray[np.float64], scores: NDArray[np.float64], goal: float) -> float:
    """On a straight line between the first round that reaches it and the one before."""
    reached = np.flatnonzero(scores >= goal)
    if not len(reached):
        return np.inf
    rounds = slice(max(reached[0] - 1, 0), reached[0] + 1)
    return float(np.interp(goal, scores[rounds], words[rounds]))


def _estimate(resampled: NDArray[np.float64]) -> Estimate:
    low, high = np.percentile(resampled[1:], [2.5, 97.5], method="nearest")
    return Estimate(float(resampled[0]), float(low), float(high))
