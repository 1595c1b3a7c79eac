"""Counts a paper's free places anew, where a change is no simple step up or down."""

from annotator.annotation.models import RELEASED
from annotator.papers.models import Paper
from annotator.papers.storing import slots_filled
from annotator.projects.models import Project
from modeling.contributions import Contribution


def count_free_slots(paper: Paper, contributions: list[Contribution], project: Project) -> int:
    """Call it with the paper locked."""
    leased = paper.assignments.filter(used_as="").exclude(state__in=RELEASED).count()
    set_aside = sum(each.submitted and each.set_aside for each in contributions)
    taken = leased - set_aside + slots_filled(contributions, project)
    return project.annotations_per_paper + paper.extra_slots - taken
