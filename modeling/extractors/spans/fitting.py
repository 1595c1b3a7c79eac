"""Fits the fast parts of a pool: the ranker, the ticks and the calibration."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from random import Random
from typing import TypeVar
from zlib import crc32

from modeling.extractors.base import Example, Progress, part_of
from modeling.extractors.documents import LabelledPaper, read_sentences
from modeling.extractors.sharing import families
from modeling.extractors.spans.calibration import Calibration
from modeling.extractors.spans.pool import Pool
from modeling.extractors.spans.primer import primer_for
from modeling.extractors.spans.ranker import RankerFit
from modeling.extractors.ticks import TickModel
from modeling.questionnaire import Questionnaire

PoolType = TypeVar("PoolType", bound=Pool)

# What fits in about ten seconds: 1,900 abstracts with one answer each, or 600 with eight.
MAX_WORK = 1_200_000
NEWEST = 200
PRIMER_WEIGHT = 0.5
ITERATIONS, MORE_ITERATIONS = 18, 12
FEWEST_TO_CALIBRATE = 4  # Papers.


def fingerprint(text: str) -> int:
    return crc32(text.encode(errors="replace"))


def read_examples(
    examples: Sequence[Example], questionnaire: Questionnaire, seed: int, max_work: int
) -> list[LabelledPaper]:
    """The newest, which come last in `examples`, and then others at random, up to `max_work`."""
    older = examples[:-NEWEST]
    papers = []
    for example in (*reversed(examples[-NEWEST:]), *Random(seed).sample(older, len(older))):
        paper = LabelledPaper.from_example(example, questionnaire)
        if paper.sentences and (paper.answers or paper.ticks):
            papers.append(paper)
            words = sum(len(sentence.words) for sentence in paper.sentences)
            max_work -= words * (len(paper.answers) + 2)  # Features cost as much as two answers.
        if max_work <= 0:
            break
    return papers


def calibration_slice(
    examples: Sequence[Example], learnt: Collection[int], share: float, max_answers: int
) -> list[Example]:
    """Those kept from the first fit. The choice is stable, so that readings stay in the cache."""
    unseen = [e for e in examples if e.labels.answers and fingerprint(e.text) not in learnt]
    # Never more than a quarter, but enough to calibrate on if that allows it.
    count = min(max(int(share * len(examples)), FEWEST_TO_CALIBRATE), len(examples) // 4)
    chosen: list[Example] = []
    for example in sorted(unseen, key=lambda e: fingerprint(e.text))[:count]:
        if (max_answers > 0 or len(chosen) < FEWEST_TO_CALIBRATE) and read_sentences(example.text):
            chosen.append(example)
            max_answers -= len(example.labels.answers)
    return chosen if len(chosen) >= FEWEST_TO_CALIBRATE else []


class PoolFit:
    """Fits without a slice of the papers, calibrates on that slice, and then learns it too."""

    def __init__(
        self, examples: Sequence[Example], questionnaire: Questionnaire, seed: int
    ) -> None:
        self._questionnaire = questionnaire
        self.papers = read_examples(examples, questionnaire, seed, MAX_WORK)
        self._primer = primer_for(questionnaire)
        everything = [*self.papers, *self._primer]
        blank = [LabelledPaper("?", read_sentences("?"), {}, {})]
        self._fit = RankerFit(everything or blank, questionnaire)

    def answers_seen(self, *, with_primer: bool) -> list[int]:
        family = families(self._questionnaire)
        papers = [*self.papers, *self._primer] if with_primer else self.papers
        counts = Counter(
            family[question] for paper in papers for question, runs in paper.answers.items() if runs
        )
        return [counts[own] for own in family]

    def start(self, kind: type[PoolType], kept: Sequence[Example], progress: Progress) -> PoolType:
        """A pool that knows nothing of the answers in `kept`, and is not yet calibrated."""
        questionnaire = self._questionnaire
        self._run({example.text for example in kept}, ITERATIONS, part_of(progress, 0, 0.8))
        ticks = TickModel.fit(
            [*self.papers, *self._primer],
            questionnaire.proposal_types,
            part_of(progress, 0.8, 1),
        )
        calibration = Calibration(len(questionnaire.questions))
        seen = self.answers_seen(with_primer=True)
        settings = {"papers": len(self.papers), "primer_papers": len(self._primer)}
        return kind(questionnaire, self._fit.ranker, ticks, calibration, seen, settings)

    def finish(self, pool: PoolType, kept: Sequence[Example], progress: Progress) -> PoolType:
        progress(0, "Calibrating")
        labelled = [LabelledPaper.from_example(example, self._questionnaire) for example in kept]
        if pool.encoder:
            evidence = pool.evidence(labelled)
            pool.mixer.fit(evidence)
        papers = {paper.text: paper.sentences for paper in labelled}
        asked = {paper.text: list(paper.answers) for paper in labelled}
        guesses = pool.guess(papers, asked, only=True)
        calibration = Calibration.fit(kept, guesses, self._questionnaire)
        self._run((), MORE_ITERATIONS, part_of(progress, 0.3, 1))
        progress(1, "Trained")
        settings = pool.settings | {"calibration_papers": len(kept)}
        if pool.encoder:
            settings["encoder_weight"] = round(pool.mixer.weights().tolist()[1], 2)
        return replace(pool, calibration=calibration, settings=settings)

    def _run(self, without: Collection[str], iterations: int, progress: Progress) -> None:
        weights = [float(paper.text not in without) for paper in self.papers]
        if weights := weights + [PRIMER_WEIGHT] * len(self._primer):
            self._fit.run(weights, iterations, progress)
