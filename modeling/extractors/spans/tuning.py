"""Tunes an encoder on the known answers, and on what a teacher makes of the unknown ones."""

from collections.abc import Iterator, Sequence
from random import Random
from time import thread_time
from typing import NamedTuple

import torch
from torch import Tensor

from modeling.extractors.base import Progress
from modeling.extractors.documents import LabelledPaper
from modeling.extractors.spans.encoder import Encoder
from modeling.extractors.spans.pool import Pool
from modeling.extractors.spans.pretrained import READING_TYPE, mixed_precision
from modeling.extractors.spans.scores import Belief, Candidates, presence_loss
from modeling.extractors.threads import all_threads

EPOCHS = 3
BATCH = 4
NETWORK_RATE, PROJECTION_RATE, HEAD_RATE = 1e-4, 1e-3, 1e-2
WARM_UP = 0.1
TEACHER_WEIGHT = 0.5


class Lesson(NamedTuple):
    paper: LabelledPaper
    # For the questions that the teacher was asked: each candidate's chance, in half precision.
    taught: dict[int, Tensor]


def teach(
    teacher: Pool, papers: Sequence[LabelledPaper], seconds: float, progress: Progress
) -> list[Lesson]:
    """A lesson for each paper. The teacher adds to them, in order, while its time lasts."""
    lessons = [Lesson(paper, {}) for paper in papers]
    started = thread_time()
    for done, (paper, taught) in enumerate(lessons):
        spent = (thread_time() - started) / seconds
        if spent >= 1:
            break
        progress(max(spent, done / len(papers)), f"Asking {teacher.reader}")
        with torch.no_grad():
            ticks = teacher.ticks.probabilities(paper.sentences) | paper.ticks
        unknown = [index for index in teacher.likely_asked(ticks) if index not in paper.answers]
        if unknown:
            text = paper.text
            ((_, _, belief),) = teacher.believe({text: paper.sentences}, {text: unknown}, only=True)
            taught.update({index: belief.spans[index].exp().half() for index in unknown})
    return lessons


@all_threads()
def tune(
    encoder: Encoder, lessons: Sequence[Lesson], seed: int, seconds: float, progress: Progress
) -> float:
    """Gives the epochs done: fewer than planned if time ran out, with the rate decayed to suit."""
    network, random = encoder.network, Random(seed)
    # Few words of the vocabulary occur, and updating all of it would double the time of a step.
    network.get_input_embeddings().requires_grad_(False)
    rates = {network: NETWORK_RATE, encoder.projection: PROJECTION_RATE, encoder.head: HEAD_RATE}
    groups = [[each for each in part.parameters() if each.requires_grad] for part in rates]
    optimizer = torch.optim.AdamW([{"params": group} for group in groups], fused=True)
    planned, seen, started = EPOCHS * len(lessons), 0, thread_time()
    network.train()
    with torch.random.fork_rng():
        torch.manual_seed(seed)
        for batch in _batches(lessons, random):
            share = max((seen + len(batch) / 2) / planned, (thread_time() - started) / seconds)
            if share >= 1:
                break
            progress(share, "Tuning the transformer")
            for group, rate in zip(optimizer.param_groups, rates.values(), strict=True):
                group["lr"] = rate * min(share / WARM_UP, (1 - share) / (1 - WARM_UP))
            papers = [lesson.paper for lesson in batch]
            windows = [encoder.cut(paper.text, paper.sentences) for paper in papers]
            with mixed_precision():
                scores = encoder.forward(windows, [paper.sentences for paper in papers])
            losses = [_loss(encoder, *each) for each in zip(batch, scores, strict=True)]
            (torch.stack(losses).sum() / BATCH).backward()  # type: ignore[no-untyped-call]
            torch.nn.utils.clip_grad_norm_([each for group in groups for each in group], 1.0)
            optimizer.step()
            optimizer.zero_grad()
            seen += len(batch)
    network.eval().to(READING_TYPE)
    return seen / len(lessons)


def _batches(lessons: Sequence[Lesson], random: Random) -> Iterator[Sequence[Lesson]]:
    """Papers of like length go together, so that little is spent on padding."""
    for _ in range(EPOCHS):
        ordered = sorted(lessons, key=lambda each: len(each.paper.text) * random.uniform(1, 1.15))
        batches = [ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH)]
        yield from random.sample(batches, len(batches))


def _loss(encoder: Encoder, lesson: Lesson, scores: Tensor) -> Tensor:
    paper, taught = lesson
    candidates = Candidates.of(paper.sentences)
    belief: Belief = encoder.head.belief(scores, candidates)
    wanted = torch.zeros_like(belief.spans)
    for question, chances in taught.items():
        wanted[question] = TEACHER_WEIGHT * chances.float()
    for question, marked in paper.answers.items():
        wanted[question] = candidates.among(paper.sentences, marked)
    known = list(paper.answers)
    presence = presence_loss(belief.log_count[known], belief.answered[known], wanted[known].sum(1))
    return presence.sum() - (wanted * belief.spans).sum()
