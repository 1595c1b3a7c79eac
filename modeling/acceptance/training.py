"""The paper's way to train (section 4.2): AdamW, a linear warm-up, and updates of eight papers."""

from collections.abc import Callable, Sequence
from math import ceil
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from modeling.acceptance.metrics import Flags
from modeling.extractors.base import Progress

RATE, ENCODER_RATE = 3e-4, 1e-5
WARM_UP = 0.2
PAPERS_AN_UPDATE = 8


class Schedule(NamedTuple):
    epochs: int
    # Papers that are read at once. Gradients accumulate, so it changes only time and memory.
    batch: int = PAPERS_AN_UPDATE
    # Whether the epoch with the best validation AUC is kept, and not the last.
    keep_best: bool = True


def fit(
    rates: dict[nn.Module, float],
    logits_of: Callable[[Sequence[int]], Tensor],
    labels: Flags,
    validation: Flags,
    schedule: Schedule,
    seed: int,
    progress: Progress,
) -> None:
    """Trains each module at its rate. Papers are known by their place in `labels`."""
    modules, random = nn.ModuleList(rates), Random(seed)
    learnt, checked = (np.flatnonzero(own).tolist() for own in (~validation, validation))
    groups = [[each for each in part.parameters() if each.requires_grad] for part in rates]
    weights = [each for group in groups for each in group]
    optimizer = torch.optim.AdamW([{"params": group} for group in groups], fused=True)
    steps, step = schedule.epochs * ceil(len(learnt) / PAPERS_AN_UPDATE), 0
    best, kept = -1.0, []
    for _ in range(schedule.epochs):
        modules.train()
        for update in in_parts(random.sample(learnt, len(learnt)), PAPERS_AN_UPDATE):
            share, step = (step + 0.5) / steps, step + 1
            progress(share, "Training MHM")
            for group, rate in zip(optimizer.param_groups, rates.values(), strict=True):
                group["lr"] = rate * min(share / WARM_UP, (1 - share) / (1 - WARM_UP))
            for batch in in_parts(update, schedule.batch):
                logits = logits_of(batch)
                wanted = torch.from_numpy(labels[batch]).to(logits)
                loss = binary_cross_entropy_with_logits(logits, wanted, reduction="sum")
                (loss / PAPERS_AN_UPDATE).backward()  # type: ignore[no-untyped-call]
            optimizer.step()
            optimizer.zero_grad()
        modules.eval()
        if schedule.keep_best:
            auc = roc_auc_score(labels[checked], scores(logits_of, checked, schedule.batch))
            if auc >= best:
                best, kept = auc, [each.detach().clone() for each in weights]
    for each, values in zip(weights, kept, strict=False):
        each.data = values


@torch.no_grad()
def scores(
    logits_of: Callable[[Sequence[int]], Tensor], papers: Sequence[int], batch: int
) -> list[float]:
    return [logit for part in in_parts(papers, batch) for logit in logits_of(part).tolist()]


def in_parts(papers: Sequence[int], size: int) -> list[list[int]]:
    return [list(papers[start : start + size]) for start in range(0, len(papers), size)]
