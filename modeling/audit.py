"""Estimates the error left in answers that were accepted unseen, from a sample of their papers.

Each batch is a stratum, and its audit a simple random sample of papers. The interval is Clopper
and Pearson's, with the papers as its trials, since a paper's answers may all be wrong together.
A sample of this size cannot show that they are not: one that happens to miss the few papers that
are wholly wrong would also report a small variance, or none.
"""

from collections.abc import Sequence
from math import ceil, floor
from typing import NamedTuple

from modeling.intervals import Estimate, Groups

FEWEST_PAPERS = 20
TAIL = 0.025


class Stratum(NamedTuple):
    errors: Groups  # For each audited paper, each answer's error from 0 to 1.
    unseen: int  # The answers that no reviewer has seen.


def mean_error_left(strata: Sequence[Stratum]) -> Estimate | None:
    """Among the unseen answers. None if there are none, or a batch has too few papers audited."""
    strata = [stratum for stratum in strata if stratum.unseen]
    if not strata or any(len(stratum.errors) < FEWEST_PAPERS for stratum in strata):
        return None
    from scipy.special import betaincinv  # Only here, so that the server starts without SciPy.

    all_unseen = sum(stratum.unseen for stratum in strata)
    total = squared_weights = unseen_papers = 0.0
    for errors, unseen in strata:
        answers = sum(map(len, errors))
        total += unseen * (sum(map(sum, errors)) / answers)
        weights = (len(paper) / answers * unseen / all_unseen for paper in errors)
        # The unseen answers are a sample of the batch too, and vary by themselves.
        squared_weights += sum(weight**2 for weight in weights) * (1 + answers / unseen)
        unseen_papers += unseen * len(errors) / answers
    mean, trials = total / all_unseen, 1 / squared_weights
    wrong, right = trials * mean, trials * (1 - mean)
    low = betaincinv(wrong, right + 1, TAIL) if wrong else 0
    high = betaincinv(wrong + 1, right, 1 - TAIL) if right else 1
    steps = ceil(unseen_papers)  # Among a few papers, the share moves a whole paper at a time.
    return Estimate(mean, floor(low * steps) / steps, ceil(high * steps) / steps)
