"""Whether a paper is worth one more worker."""

from collections.abc import Sequence
from statistics import fmean

from modeling.consensus import agreement
from modeling.contributions import FINAL, Contribution
from modeling.resolution import Resolution

CLOSE_ENOUGH = 0.9
# One more voice mends about its own share of the doubt that is left.
DOUBT_PER_WORKER = 0.14


def in_dispute(contributions: Sequence[Contribution], best: Resolution) -> bool:
    """Its workers disagree, and what is known of them does not settle it."""
    unsettled = best.unsettled()
    given = [each.labels for each in contributions if each.worker != FINAL and not each.set_aside]
    if not unsettled or 1 - fmean(unsettled.values()) <= DOUBT_PER_WORKER * len(given):
        return False
    ticks = {tick for labels in given for tick in labels.ticks.items()}
    return len(ticks) > len(dict(ticks)) or any(
        agreement(labels.answers[key], best.labels.answers[key]) < CLOSE_ENOUGH
        for labels in given
        for key in unsettled.keys() & labels.answers.keys()
    )
