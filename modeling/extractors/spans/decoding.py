"""From a belief to the spans that are expected to overlap most with the true answer.

The likeliest span is a poor bet when its edges are uncertain; one that covers the rivals is better.
"""

from collections.abc import Sequence
from itertools import groupby
from math import log

import torch
from torch import Tensor

from modeling.extractors.base import Guess
from modeling.extractors.documents import Sentence
from modeling.extractors.spans.scores import Belief, Candidates
from modeling.questionnaire import Question
from modeling.text import Span

RIVALS = 160  # The likeliest spans stand in for all of them.
CHOICES = 48  # The likeliest of those may be chosen.
ALTERNATIVES = 4
MANY = 1.5  # With this many spans to expect, no single span is the best bet.
# Then words this likely are marked: F1 gains from a word whose chance is over half of that F1.
MIN_MARKED = 0.3
MIN_FURTHER = 0.4  # The same for spans beside a single best one.
MIN_MASS = 0.9  # The fewest marked words to be expected in a stretch.
_NEVER_FIRST, _NEVER_LAST = frozenset(",;:)]"), frozenset(",;:([")


def decode(
    paper: Sequence[Sentence],
    candidates: Candidates,
    belief: Belief,
    questions: Sequence[Question],
    grounds: Tensor,
) -> list[Guess]:
    """`confidence` is the F1 that the belief expects, times `grounds`. Nothing is suggested yet."""
    tokens = [token for sentence in paper for token in sentence.tokens]
    words = [word for sentence in paper for word in sentence.words]
    # Punctuation counts for next to nothing, as in the F1 that answers are scored by.
    sizes = torch.tensor([1.0 if word[0].isalnum() else 0.01 for word in words])
    chances = belief.spans.exp()  # (questions, candidates)
    chance, rival = chances.topk(min(RIVALS, chances.shape[1]))
    first, last = candidates.first[rival], candidates.last[rival]
    ends = sizes.cumsum(0)
    f1 = _overlaps((ends - sizes)[first], ends[last])  # (questions, choices, rivals)
    expected, best = (f1 * chance[:, None]).sum(2).max(1)
    ranked = _with_alternatives(best, f1, chance)
    edges = torch.stack([first.gather(1, ranked), last.gather(1, ranked)], 2).tolist()
    # The entropy, as a share of the most that a text of this length can have.
    uncertainty = -(chances * belief.spans).sum(1) / log(chances.shape[1] + 1)
    answered = belief.answered.sigmoid()

    guesses, trust = [], grounds.tolist()
    rows = zip(questions, expected.tolist(), answered.tolist(), uncertainty.tolist(), strict=True)
    for row, (question, score, has_answer, unsure) in enumerate(rows):
        runs = [range(one, other + 1) for one, other in edges[row]]
        chosen = runs[:1]
        if question.max_spans > 1:
            count = (belief.log_count[row].exp() / answered[row]).clamp(1, question.max_spans)
            marked = (count * _coverage(chances[row], candidates, len(sizes))).clamp(0, 1)
            likely = _likely_runs(marked, MIN_FURTHER if count < MANY else MIN_MARKED, paper, sizes)
            if count < MANY or not likely:
                likely = chosen + [run for run in likely if set(run).isdisjoint(runs[0])]
            chosen = likely[: question.max_spans]
            if count >= MANY or len(chosen) > 1:
                inside = torch.tensor([word for run in chosen for word in run])
                hits = (marked * sizes)[inside].sum()
                score = float(2 * hits / (sizes[inside].sum() + marked @ sizes))
        spans = tuple(_tidy(run, tokens, words) for run in chosen)
        rivals = dict.fromkeys(_tidy(run, tokens, words) for run in runs)
        others = tuple(span for span in rivals if span not in spans)
        guesses.append(
            Guess(spans, trust[row] * has_answer * score, False, others, unsure, 1 - has_answer)
        )
    return guesses


def _tidy(run: range, tokens: Sequence[Span], words: Sequence[str]) -> Span:
    """A stray comma costs no F1, but a worker would have to remove it."""
    first, last = run[0], run[-1]
    while first < last and words[first] in _NEVER_FIRST:
        first += 1
    while first < last and words[last] in _NEVER_LAST:
        last -= 1
    return Span(tokens[first].start, tokens[last].end)


def _overlaps(start: Tensor, end: Tensor) -> Tensor:
    size = end - start
    shared = end[:, :CHOICES, None].minimum(end[:, None])
    shared -= start[:, :CHOICES, None].maximum(start[:, None])
    return shared.clamp_(min=0).mul_(2).div_(size[:, :CHOICES, None] + size[:, None])


def _with_alternatives(best: Tensor, f1: Tensor, chance: Tensor) -> Tensor:
    """Each next span is the one most likely to be nearly right where all before it are wrong."""
    nearly_right = f1.square().square_()
    rows, ranked = torch.arange(len(best)), [best]
    for _ in range(ALTERNATIVES):
        chance = chance * (1 - nearly_right[rows, ranked[-1]])
        ranked.append((nearly_right * chance[:, None]).sum(2).argmax(1))
    return torch.stack(ranked, 1)


def _coverage(chances: Tensor, candidates: Candidates, words: int) -> Tensor:
    """For each word, the chance that a span covers it."""
    steps = torch.zeros(words + 1).index_add(0, candidates.first, chances)
    return steps.index_add(0, candidates.last + 1, -chances).cumsum(0)[:-1]


def _likely_runs(
    marked: Tensor, bar: float, paper: Sequence[Sentence], sizes: Tensor
) -> list[range]:
    """Each stretch of likely words within a sentence, the weightiest first."""
    sentence_of = [index for index, sentence in enumerate(paper) for _ in sentence.words]
    likely = (marked > bar).nonzero()[:, 0].tolist()
    stretches = groupby(enumerate(likely), lambda pair: (pair[1] - pair[0], sentence_of[pair[1]]))
    runs = [[word for _, word in stretch] for _, stretch in stretches]
    masses = (marked * sizes).tolist()
    weighed = [(sum(masses[word] for word in run), range(run[0], run[-1] + 1)) for run in runs]
    return [run for mass, run in sorted(weighed, key=lambda pair: -pair[0]) if mass >= MIN_MASS]
