"""What answers and verdicts tell about workers, in the form that fitting takes."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from modeling.contributions import FINAL, Contribution, Ruling
from modeling.crowd.marks import Array, Reading, read
from modeling.labels import Answer, Labels
from modeling.resolution import Resolution


class Case(NamedTuple):
    """One question on one paper, with several workers' answers or a known one."""

    question: str
    reading: Reading
    workers: list[str]
    marked: Array  # (workers, tokens)
    truth: Array | None  # The tokens of a gold or reviewed answer.


@dataclass
class Evidence:
    cases: list[Case] = field(default_factory=list)
    rejections: Counter[str] = field(default_factory=Counter)  # With no better answer given.
    papers_by: Counter[str] = field(default_factory=Counter)
    readings: dict[str, Reading] = field(default_factory=dict)

    def add_paper(self, text: str, contributions: Sequence[Contribution], best: Resolution) -> None:
        counted = [each for each in contributions if not each.set_aside]
        answers: defaultdict[str, dict[str, Answer]] = defaultdict(dict)
        for each in counted:
            if each.worker != FINAL:
                for key, answer in each.labels.answers.items():
                    given = answers[key]
                    given[each.worker] = given.get(each.worker, answer).merged(answer)
        rejected = {
            (key, each.worker)
            for each in counted
            for key, verdict in each.standing_verdicts.items()
            if verdict.ruling is Ruling.REJECTED
        }
        judged = set()
        for key, given in answers.items():
            truth = best.labels.answers.get(key) if _is_vouched_for(key, counted, best) else None
            if truth is None:
                refused = {worker for worker in given if (key, worker) in rejected}
                self.rejections.update(refused)
                judged |= refused
                given = {worker: given[worker] for worker in given.keys() - refused}
            if len(given) > 1 or truth:
                self._add(text, key, given, truth)
                judged |= given.keys()
        self.papers_by.update(judged)

    def add_attempt(self, worker: str, text: str, expected: Labels, given: Labels) -> None:
        for key in expected.answers.keys() & given.answers.keys():
            self._add(text, key, {worker: given.answers[key]}, expected.answers[key])
        self.papers_by[worker] += 1

    def _add(self, text: str, key: str, given: dict[str, Answer], truth: Answer | None) -> None:
        reading = self.readings[text] = self.readings.get(text) or read(text)
        workers = sorted(given)
        marked = reading.marks([given[worker] for worker in workers])
        self.cases.append(Case(key, reading, workers, marked, truth and reading.marks([truth])[0]))


def _is_vouched_for(key: str, contributions: list[Contribution], best: Resolution) -> bool:
    """By someone other than its workers. A vote among them, however accepted, proves nothing."""
    if not best.is_validated(key) or best.is_bulk(key):
        return False
    return any(
        each.worker == FINAL or verdict.reviewer not in ("", each.worker)
        for each in contributions
        if (verdict := each.standing_verdicts.get(key)) and verdict.validates
    )
