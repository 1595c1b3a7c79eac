"""How far two answers agree, and the vote on ticks. `modeling.crowd` merges spans."""

from collections import Counter
from collections.abc import Sequence

from modeling.labels import Answer
from modeling.text import Span


def vote_on_ticks(ballots: Sequence[dict[str, bool]]) -> dict[str, bool]:
    """Only those who saw a box vote on it. A tie ticks it, which keeps its answers."""
    margins: dict[str, int] = {}
    for ballot in ballots:
        for kind, ticked in ballot.items():
            margins[kind] = margins.get(kind, 0) + (1 if ticked else -1)
    return {kind: margin >= 0 for kind, margin in margins.items()}


def agreement(one: Answer, other: Answer) -> float:
    """F1 over marked characters; answers without spans agree only with their like."""
    if not one.spans or not other.spans:
        return float(one == other)
    both = _length(_covered([one, other], 2))
    return 2 * both / (_length(_covered([one], 1)) + _length(_covered([other], 1)))


def support(answer: Answer, answers: Sequence[Answer]) -> float:
    return sum(count * agreement(answer, other) for other, count in Counter(answers).items())


def _length(spans: list[Span]) -> int:
    return sum(end - start for start, end in spans)


def _covered(answers: Sequence[Answer], votes: int) -> list[Span]:
    """The stretches that at least `votes` of the answers cover."""
    changes: Counter[int] = Counter()
    for answer in answers:
        reached = 0  # Overlapping spans of one worker are one vote.
        for start, end in sorted(answer.spans):
            if end > reached:
                changes[max(start, reached)] += 1
                changes[end] -= 1
                reached = end
    stretches, depth, opened = [], 0, 0
    for offset in sorted(changes):
        before, depth = depth, depth + changes[offset]
        if before < votes <= depth:
            opened = offset
        elif depth < votes <= before:
            stretches.append(Span(opened, offset))
    return stretches
