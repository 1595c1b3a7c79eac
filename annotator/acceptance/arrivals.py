"""What an import or a crawl means for the acceptance model."""

from collections.abc import Sequence

from annotator.acceptance.models import DECIDED, Score, ScoreRequest, Tally
from annotator.papers.models import Paper
from annotator.projects.models import Project

# The fields of a paper that a model reads or learns.
LEARNED = frozenset({"title", "details", "decision"})


def note_arrivals(project: Project, added: Sequence[Paper], changed: Sequence[Paper]) -> None:
    """Hold the project's lock. `changed` are stored papers that changed in any of `LEARNED`."""
    if changed:
        Score.objects.filter(paper__in=changed).delete()
        ScoreRequest.objects.filter(paper__in=changed).delete()  # Its job may hold the old text.
    if decisions := sum(paper.decision in DECIDED for paper in (*added, *changed)):
        tally, _ = Tally.objects.get_or_create(project=project)
        tally.decisions += decisions
        tally.save()
