"""The signs by which a stretch is judged, and those by which a whole merged answer is."""

from typing import NamedTuple

import numpy as np

from modeling.crowd.marks import Array, Stretches


class Skill(NamedTuple):
    """The defaults are those of a worker in a project that has nothing to learn from yet."""

    score: float = 0.65  # Mean overlap of their answers with gold, or with what the others say.
    recall: float = 0.7
    false_rate: float = 0.02  # The share of other words that they mark.
    precision: float = 0.7

    @property
    def weight(self) -> float:
        return self.score**3


# Until a project has taught better, the weights amount to a vote in which a tie keeps a stretch.
STRETCH_PRIOR = {
    "always": -3.1,
    "share": 6.0,
    "root of share": 0.0,
    "few workers": 0.0,
    "marks for": 0.0,
    "stopped short": 0.0,
    "passed over": 0.0,
    "company kept": 0.0,
    "most precise": 0.0,
    "sentence share": 0.0,
    "neighbour share": 0.0,
    "top share": 0.0,
    "answer size": 0.0,
    "size": 0.0,
    "place": 0.0,
    "marked elsewhere": 0.0,
    "wording": 1.0,
    "wording of sentence": 0.0,
}
ANSWER_PRIOR = {
    "always": -2.0,
    "expected overlap": 1.5,
    "support": 2.5,
    "weight": 0.3,
    "best worker": 0.0,
    "size": 0.0,
    "wording missed": 0.0,
}


def stretch_signs(stretches: Stretches, skills: list[Skill], odds: Array) -> Array:
    """(stretches, signs), in the order of STRETCH_PRIOR. `odds` are the wording's, by token."""
    reading, marked, sizes = stretches.reading, stretches.marked, stretches.sizes
    _, recall, false_rate, precision = np.array(skills).T
    weights = shares_of(skills)
    share = weights @ marked
    root, ones = np.sqrt(len(skills)), np.ones_like(share)

    # To stop short within a sentence is a choice. To pass over a sentence may be haste.
    openings = np.flatnonzero(np.diff(reading.sentences, prepend=-1))
    by_sentence = np.logical_or.reduceat(stretches.token_marks, openings, axis=1)
    nearby = stretches.mean(by_sentence[:, reading.sentences])  # (workers, stretches)
    against = np.log((1 - recall) / (1 - false_rate)) / root

    # A worker who is alone with most of this answer is having a bad day, whatever their record.
    others = (share - weights[:, None] * marked + 0.03) / (1.1 - weights)[:, None]
    company = ((marked * others) @ sizes + 1) / (marked @ sizes + 2)

    token_share = stretches.spread(share)
    _, form, repeats = np.unique(reading.forms, return_inverse=True, return_counts=True)
    elsewhere = (np.bincount(form, token_share)[form] - token_share) / (repeats[form] - 0.5)
    sentence_odds = np.bincount(reading.sentences, odds) / np.bincount(reading.sentences)
    beside = np.concatenate(([0], share, [0]))
    signs = {
        "always": ones,
        "share": share,
        "root of share": np.sqrt(share),
        "few workers": ones / len(skills),
        "marks for": np.log(recall / false_rate) @ marked / root / 4,
        "stopped short": against @ (nearby - marked),
        "passed over": against @ (1 - nearby),
        "company kept": (weights * company) @ marked,
        "most precise": (precision[:, None] * marked).max(axis=0),
        "sentence share": weights @ nearby,
        "neighbour share": np.maximum(beside[:-2], beside[2:]),
        "top share": ones * share.max(),
        "answer size": ones * np.log((share @ sizes + 1) / 20),
        "size": np.log((sizes + 1) / 5),
        "place": stretches.firsts / len(reading.forms),
        "marked elsewhere": stretches.mean(elsewhere),
        "wording": stretches.mean(odds) / 2,
        "wording of sentence": stretches.mean(sentence_odds[reading.sentences]) / 2,
    }
    return np.array([signs[name] for name in STRETCH_PRIOR]).T


def answer_signs(
    stretches: Stretches, skills: list[Skill], odds: Array, chances: Array, kept: Array
) -> Array:
    """In the order of ANSWER_PRIOR. `chances` and `kept` are by stretch."""
    sizes, marked, weights = stretches.sizes, stretches.marked, shares_of(skills)
    size = sizes @ kept
    if size:
        expected = 2 * (sizes * chances) @ kept / (size + sizes @ chances)
        support = weights @ (2 * marked @ (sizes * kept) / (marked @ sizes + size))
    else:
        expected = support = weights @ ~marked.any(axis=1)
    answer_like = stretches.mean(np.maximum(odds - 2, 0)) * sizes
    signs = {
        "always": 1,
        "expected overlap": expected,
        "support": support,
        "weight": np.log(sum(skill.weight for skill in skills)),
        "best worker": max(skill.score for skill in skills),
        "size": np.log((size + 1) / 20),
        "wording missed": answer_like @ ~kept / (answer_like.sum() + 5),
    }
    return np.array([signs[name] for name in ANSWER_PRIOR])


def shares_of(skills: list[Skill]) -> Array:
    weights = np.array([skill.weight for skill in skills])
    return np.asarray(weights / weights.sum())


def chance(log_odds: Array) -> Array:
    return np.asarray((1 + np.tanh(log_odds / 2)) / 2)
