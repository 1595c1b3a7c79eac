"""Makes one answer of several workers' answers, by majority vote."""

from collections import Counter
from collections.abc import Sequence

from modeling.labels import Answer, Status
from modeling.text import Span, trim


def vote_on_ticks(ballots: Sequence[dict[str, bool]]) -> dict[str, bool]:
    """Only those who saw a box vote on it. A tie ticks it, which keeps its answers."""
    margins: dict[str, int] = {}
    for ballot in ballots:
        for kind, ticked in ballot.items():
            margins[kind] = margins.get(kind, 0) + (1 if ticked else -1)
    return {kind: margin >= 0 for kind, margin in margins.items()}


def vote_on_answers(answers: Sequence[Answer], text: str, max_spans: int) -> Answer:
    """The text that at least half of the workers marked, and never just one of them.

    Where there is none, the most typical worker's answer stands, unless most gave no span.
    """
    most_common, supporters = Counter(answers).most_common(1)[0]
    if supporters * 2 > len(answers):
        return most_common
    marked = [answer for answer in answers if answer.spans]
    if len(marked) * 2 < len(answers):
        return Counter(answer for answer in answers if not answer.spans).most_common(1)[0][0]
    shared = [trim(span, text) for span in _covered(marked, max(2, (len(answers) + 1) // 2))]
    shared = [span for span in shared if any(map(str.isalnum, span.of(text)))]
    if not shared:
        return max(marked, key=lambda answer: support(answer, marked))
    longest = sorted(shared, key=lambda span: span.start - span.end)[:max_spans]
    return Answer(Status.ANSWERED, tuple(sorted(longest)))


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
