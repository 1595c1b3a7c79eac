"""From the CRF's scores to the span that is expected to overlap most with the true answer.

The likeliest span is a poor bet when its edges are uncertain; one that covers the rivals is better.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from torchcrf import CRF

from modeling.extractors.documents import Sentence
from modeling.extractors.fasttext_crf.tagger import Tag

CANDIDATES = 64  # The likeliest spans of a sentence stand in for all of them.


def span_scores(crf: CRF, emissions: Tensor, lengths: Tensor) -> Tensor:
    """The CRF's score for each tagging with exactly one span, as (rows, first word, last word).

    Words outside a span have no emission, so a score is a part for the first word plus a part for
    the last.
    """
    place = torch.arange(emissions.shape[1])
    remaining = lengths[:, None] - 1 - place  # (rows, words)
    step: Tensor = crf.transitions

    def lead_in(tag: Tag) -> Tensor:
        waited = crf.start_transitions[Tag.BEFORE] + (place - 1) * step[Tag.BEFORE, Tag.BEFORE]
        return torch.where(place > 0, waited + step[Tag.BEFORE, tag], crf.start_transitions[tag])

    def lead_out(tag: Tag) -> Tensor:
        waited = (remaining - 1) * step[Tag.AFTER, Tag.AFTER] + crf.end_transitions[Tag.AFTER]
        score = torch.where(remaining > 0, step[tag, Tag.AFTER] + waited, crf.end_transitions[tag])
        return score.masked_fill(remaining < 0, -torch.inf)

    inside = emissions[..., Tag.INSIDE]
    inside_so_far = inside.cumsum(1)
    opening = lead_in(Tag.FIRST) + emissions[..., Tag.FIRST] - inside_so_far
    closing = inside_so_far - inside + emissions[..., Tag.LAST] + lead_out(Tag.LAST)
    between = place - place[:, None] - 1  # (first word, last word)
    steps = step[Tag.FIRST, Tag.INSIDE] + step[Tag.INSIDE, Tag.LAST]
    steps = steps + (between - 1) * step[Tag.INSIDE, Tag.INSIDE]
    steps = torch.where(between > 0, steps, step[Tag.FIRST, Tag.LAST])
    scores = opening[:, :, None] + closing[:, None, :] + steps.masked_fill(between < 0, -torch.inf)
    scores[:, place, place] = lead_in(Tag.ONLY) + emissions[..., Tag.ONLY] + lead_out(Tag.ONLY)
    return scores


def best_runs(
    crf: CRF, emissions: Tensor, sentences: Sequence[Sentence], sentence_of: Tensor
) -> tuple[list[range], Tensor]:
    """For each row of `emissions`, the run of words with the best expected F1, and that F1."""
    lengths = torch.tensor([len(sentence.words) for sentence in sentences])[sentence_of]
    width = emissions.shape[1]
    scores = span_scores(crf, emissions, lengths).flatten(1)
    top, cells = scores.topk(min(CANDIDATES, scores.shape[1]))  # (rows, candidates)
    first, last = cells // width, cells % width

    # Punctuation counts for next to nothing, as in the F1 that answers are scored by.
    sizes = pad_sequence(
        [torch.tensor([1 if w[0].isalnum() else 0.01 for w in s.words]) for s in sentences],
        batch_first=True,
    ).float()[sentence_of]
    ends = sizes.cumsum(1)
    start, end = (ends - sizes).gather(1, first), ends.gather(1, last)
    shared = end[:, :, None].minimum(end[:, None]) - start[:, :, None].maximum(start[:, None])
    size = (end - start).clamp(min=0.01)
    f1 = 2 * shared.clamp(min=0) / (size[:, :, None] + size[:, None])
    expected = (f1 @ top.softmax(1)[:, :, None]).squeeze(2)  # (rows, candidates)
    value, choice = expected.masked_fill(top.isinf(), -1).max(1)
    rows = torch.arange(len(choice))
    edges = zip(first[rows, choice].tolist(), last[rows, choice].tolist(), strict=True)
    return [range(one, other + 1) for one, other in edges], value
