"""Simulated keys, drags and seconds for each answer, with suggestions and without.

python -m benchmarks.effort DATA_FOLDER [--model NAME]

No person took part. A simulated worker knows the right answer, and takes the quickest route through
the workspace to it ("exact": the same words) or near it ("close": an F1 over words of 0.8).

    Accept         Enter
    Move an edge   Q, W, O or P for each word or punctuation mark, or one drag of its handle
    Next best      D for each span tried; Enter and K before a second run on the same answer
    Mark afresh    One drag, or Down for each sentence from the top, S and Enter. It replaces what
                   it overlaps, and if the question takes one span it moves on with no Enter
    Dismiss        N for "no answer". Of several spans: M to reach one and Delete, or N, K for all

Seconds follow the keystroke-level model: 0.28 for a key, 2.4 for a drag (point, press, point,
release), and 1.35 to think before judging, mending or marking a span. Reading takes 0.25 a word:
the answer's words in either case, and every other word of each span that the model shows.

How long people search for an answer is not known, so there are two workers. One remembers where it
is. The other skims from the top at 0.1 a word, unless a shown span points there. Neither gains from
that where a question takes several spans, since the whole text must be checked anyway. The first
reading of the abstract, the checkbox and moving a hand to the mouse are not counted.

The quickest route presses D only when that will pay, which a person cannot know. So that row is a
best case, and the savings by confidence leave the key out.
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise, product
from pathlib import Path
from random import Random
from statistics import fmean
from typing import NamedTuple

from benchmarks.paperqa import read_paperqa
from benchmarks.pico import read_pico
from modeling.extractors import EXTRACTORS, QUICK, extractor_class
from modeling.extractors.base import Example, Guess
from modeling.intervals import mean_of
from modeling.questionnaire import Questionnaire, paperqa_questionnaire
from modeling.text import Span, split_sentences, tokenize, tokens_within

KEY, DRAG, THINK, READ, SKIM = 0.28, 2.4, 1.35, 0.25, 0.1
CLOSE = 0.8
FOLDS = 5
BANDS = (0.0, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 1.0)
NO_GUESS = Guess((), 0.0, False)


@dataclass(frozen=True)
class Cost:
    keys: int = 0
    drags: int = 0
    pause: float = 0.0  # Seconds of thinking, reading and searching.

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.keys + other.keys, self.drags + other.drags, self.pause + other.pause)

    def __lt__(self, other: "Cost") -> bool:
        return self.seconds < other.seconds

    @property
    def seconds(self) -> float:
        return self.keys * KEY + self.drags * DRAG + self.pause


class Worker(NamedTuple):
    tolerance: float = 1.0
    skim: float = 0.0

    def __str__(self) -> str:
        aim = "exact" if self.tolerance == 1 else "close"
        return f"{aim}, {'skims' if self.skim else 'remembers'}"


WORKERS = [Worker(tolerance, skim) for skim in (0.0, SKIM) for tolerance in (1.0, CLOSE)]


class Text:
    """An abstract as the workspace divides it. A span here is a range of its tokens."""

    def __init__(self, abstract: str) -> None:
        self.tokens = tokenize(abstract)
        self.sentences = split_sentences(abstract, self.tokens)
        is_word = (abstract[token.start].isalnum() for token in self.tokens)
        self._words_before = list(accumulate(is_word, initial=0))

    def ranges(self, spans: Sequence[Span]) -> list[range]:
        return [tokens_within(span, self.tokens) for span in spans]

    def words(self, span: range) -> int:
        return max(0, self._words_before[span.stop] - self._words_before[span.start])

    def shared(self, one: range, other: range) -> int:
        return self.words(range(max(one.start, other.start), min(one.stop, other.stop)))

    def f1(self, spans: Sequence[range], golds: Sequence[range]) -> float:
        """Neither side's spans may overlap each other."""
        total = sum(map(self.words, (*spans, *golds)))
        return 2 * sum(self.shared(*pair) for pair in product(spans, golds)) / total if total else 1


class Routes:
    """What it takes one worker to answer a question about one text."""

    def __init__(self, text: Text, worker: Worker) -> None:
        self.text, self.worker = text, worker

    def quickest(self, golds: Sequence[Span], guess: Guess, max_spans: int) -> Cost:
        wanted = self.text.ranges(golds)
        shown = self.text.ranges(sorted(guess.spans)) if guess.suggested else []
        hidden = guess.alternatives if guess.suggested else (*guess.spans, *guess.alternatives)
        others = self.text.ranges(hidden)
        if not wanted:
            return self._look_at(shown, []) + Cost(keys=1, pause=0 if shown else THINK)
        if max_spans == 1:  # Several people answered it, and any of their answers will do.
            return min(min(self._one_span(gold, shown, others)) for gold in wanted)
        reading = Cost(pause=READ * sum(map(self.text.words, wanted)))
        routes = self._several_spans(wanted, shown, others)
        return reading + self._look_at(shown, wanted) + min(routes) + Cost(keys=1)

    def _one_span(self, gold: range, shown: list[range], others: list[range]) -> Iterator[Cost]:
        reading = Cost(pause=READ * self.text.words(gold))
        search = Cost(pause=self.worker.skim * self.text.words(range(gold.start)))
        for presses in range(len(others) + 1):
            seen = [*shown, *others[:presses]]
            so_far = reading + self._look_at(seen, [gold]) + Cost(keys=presses)
            if not any(self.text.shared(span, gold) for span in seen):
                so_far += search
            yield so_far + self._mark(gold)
            if seen:
                yield so_far + self._mend(seen[-1], gold) + Cost(keys=1)

    def _several_spans(
        self, golds: list[range], shown: list[range], others: list[range]
    ) -> Iterator[Cost]:
        if self.text.f1(shown, golds) >= self.worker.tolerance:
            yield Cost()
        yield Cost(keys=2 if shown else 0) + self._add(golds, others)
        cost, missing, last_touched = Cost(), list(golds), 0
        for place, span in enumerate(shown):
            gold = max(missing, key=lambda each: self.text.shared(span, each), default=None)
            if gold is None or not self.text.shared(span, gold):
                cost, last_touched = cost + Cost(keys=1), place
                continue
            missing.remove(gold)
            mending = self._mend(span, gold)
            if mending != Cost() and mending < self._mark(gold):
                last_touched = place
            cost += min(mending, self._mark(gold))
        yield cost + Cost(keys=last_touched) + self._add(missing, others)

    def _add(self, golds: list[range], others: list[range]) -> Cost:
        total, restart = Cost(), 0
        for gold in golds:
            fresh = self._mark(gold)
            tries = (
                Cost(keys=restart + presses)
                + self._look_at(others[:presses], golds)
                + self._mend(span, gold)
                for presses, span in enumerate(others, 1)
            )
            best = min([fresh, *tries])
            total, restart = total + best, restart if best is fresh else 2
        return total

    def _look_at(self, spans: list[range], golds: list[range]) -> Cost:
        beside = (
            self.text.words(span) - sum(self.text.shared(span, gold) for gold in golds)
            for span in spans
        )
        return Cost(pause=THINK * len(spans) + READ * sum(beside))

    def _mark(self, gold: range) -> Cost:
        place, sentence = next(
            (n, each) for n, each in enumerate(self.text.sentences) if gold.start in each
        )
        by_keys = Cost(keys=place + 2) + self._move_edges(sentence, gold)
        return Cost(pause=THINK) + min(Cost(drags=1), by_keys)

    def _mend(self, span: range, gold: range) -> Cost:
        moves = self._move_edges(span, gold)
        return moves if moves == Cost() else moves + Cost(pause=THINK)

    def _move_edges(self, span: range, gold: range) -> Cost:
        starts, stops = _edge_moves(span.start, gold.start), _edge_moves(span.stop, gold.stop)
        return min(
            first + second
            for (start, first), (stop, second) in product(starts, stops)
            if start < stop and self.text.f1([range(start, stop)], [gold]) >= self.worker.tolerance
        )


def _edge_moves(edge: int, goal: int) -> list[tuple[int, Cost]]:
    """Where an edge can get to on its way to `goal`, and at what cost."""
    step, most = 1 if goal > edge else -1, min(abs(goal - edge), int(DRAG / KEY))
    return [(goal, Cost(drags=1)), *((edge + step * n, Cost(keys=n)) for n in range(most + 1))]


class Case(NamedTuple):
    text: Text
    golds: tuple[Span, ...]
    guess: Guess
    max_spans: int

    def cost(self, worker: Worker, guess: Guess) -> Cost:
        return Routes(self.text, worker).quickest(self.golds, guess, self.max_spans)

    def saving(self, worker: Worker) -> float:
        """The seconds that filling in the best spans saves, whether or not the model would."""
        filled_in = replace(self.guess, suggested=True, alternatives=())
        return self.cost(worker, NO_GUESS).seconds - self.cost(worker, filled_in).seconds


def predict_cases(
    name: str, questionnaire: Questionnaire, training: list[Example], test: list[Example], seed: int
) -> list[list[Case]]:
    """The known answers of each test paper, with what a model that never saw it suggests."""
    model = extractor_class(name).train(
        training, questionnaire, seed=seed, progress=lambda share, step: None
    )
    papers = []
    for example, prediction in zip(test, model.predict([each.text for each in test]), strict=True):
        text = Text(example.text)
        papers.append(
            [
                Case(
                    text, answer.spans, prediction.guesses[key], questionnaire.by_key[key].max_spans
                )
                for key, answer in example.labels.answers.items()
            ]
        )
    return papers


def paperqa_cases(folder: Path, name: str, seed: int) -> list[list[Case]]:
    examples = [each.example for each in read_paperqa(folder / "train.json", folder / "dev.json")]
    Random(seed).shuffle(examples)
    papers = []
    for fold in range(FOLDS):
        training = [each for n, each in enumerate(examples) if n % FOLDS != fold]
        papers += predict_cases(
            name, paperqa_questionnaire(), training, examples[fold::FOLDS], seed
        )
    return papers


def pico_cases(folder: Path, name: str, seed: int) -> list[list[Case]]:
    questionnaire, crowd = read_pico(folder, "train_crowd.jsonl.gz")
    expert = [item.example for item in read_pico(folder, "dev_expert.jsonl")[1]]
    return predict_cases(name, questionnaire, [item.example for item in crowd], expert, seed)


def _interval(groups: list[list[float]], sign: str = "") -> str:
    value, low, high = mean_of(groups)
    return f"{value:{sign}.2f} ({low:.2f} to {high:.2f}) ".ljust(24)


def _without_key(guess: Guess) -> Guess:
    return replace(guess, alternatives=()) if guess.suggested else NO_GUESS


def report_routes(papers: list[list[Case]], worker: Worker) -> None:
    arms: dict[str, Callable[[Guess], Guess]] = {
        "No suggestions": lambda guess: NO_GUESS,
        "Suggestions": _without_key,
        "And next best": lambda guess: guess,
    }
    print(f"\n  {worker!s:18}{'Keys':24}{'Drags':24}{'Seconds':24}Seconds saved")
    unaided = [[case.cost(worker, NO_GUESS).seconds for case in cases] for cases in papers]
    for name, offer in arms.items():
        costs = [[case.cost(worker, offer(case.guess)) for case in cases] for cases in papers]
        columns = [
            _interval([[getattr(cost, measure) for cost in own] for own in costs])
            for measure in ("keys", "drags", "seconds")
        ]
        saved = [
            [before - cost.seconds for before, cost in zip(*pair, strict=True)]
            for pair in zip(unaided, costs, strict=True)
        ]
        if name != "No suggestions":
            columns.append(_interval(saved, "+"))
        print(f"  {name:18}{''.join(columns)}".rstrip())


def report_bands(papers: list[list[Case]]) -> None:
    print("\n  Seconds saved by showing a suggestion, by its confidence")
    print(f"  {'Confidence':12}{'Answers':9}{''.join(f'{w!s:24}' for w in WORKERS)}If no answer")
    for band, (low, high) in enumerate(pairwise(BANDS), 1):
        within = [
            [c for c in cases if c.guess.spans and _band(c.guess.confidence) == band]
            for cases in papers
        ]
        if flat := [case for cases in within for case in cases]:
            savings = ([[case.saving(w) for case in cases] for cases in within] for w in WORKERS)
            columns = "".join(_interval(each, "+") for each in savings)
            wasted = fmean(case._replace(golds=()).saving(Worker()) for case in flat)
            print(f"  {low:.1f} to {high:.1f}  {len(flat):<9}{columns}{wasted:+.2f}")


def _band(confidence: float) -> int:
    return sum(confidence >= edge for edge in BANDS[:-1])


DATASETS = {
    "paperqa": (
        paperqa_cases,
        f"PaperQA, {FOLDS} folds by abstract. It holds no unanswerable question, where a suggestion"
        " only costs time, and not every span of a result",
    ),
    "pico": (pico_cases, "PICO, trained on the crowd's consensus and scored against the expert"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds paperqa/ and pico/")
    parser.add_argument("--model", choices=EXTRACTORS, default=QUICK)
    parser.add_argument("--only", choices=DATASETS)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    names = [options.only] if options.only else list(DATASETS)
    for name in names:
        if not (options.data / name).is_dir():
            parser.error(f"{options.data} has no folder named {name}.")
    print(f"{__doc__}\nModel: {options.model}. Means for one answer, with 95% intervals by paper.")
    for name in names:
        load, title = DATASETS[name]
        papers = load(options.data / name, options.model, options.seed)
        shown = [case.guess.suggested for cases in papers for case in cases]
        print(f"\n{title}.\n{len(shown)} answers; {fmean(shown):.0%} have a suggestion filled in.")
        for worker in WORKERS:
            report_routes(papers, worker)
        report_bands(papers)


if __name__ == "__main__":
    main()
