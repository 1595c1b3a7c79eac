"""What the scheduler checks every few seconds. Requests never start a model themselves."""

from annotator.acceptance.draft_job import warm_up_newest
from annotator.acceptance.planning import acceptance_if_due
from annotator.annotation.leasing import expire_leases
from annotator.consensus.refitting import consensus_if_due
from annotator.dashboard.counting import census_if_due
from annotator.dashboard.curve import curve_if_due
from annotator.datasets.files import prune_exports
from annotator.forecasts.planning import hints_if_due
from annotator.jobs.queueing import recover_jobs
from annotator.learning.ordering import order_if_due
from annotator.learning.planning import train_if_due
from annotator.learning.suggesting import suggest_if_due
from annotator.papers.importing import discard_unmapped_uploads
from annotator.projects.models import Project
from annotator.sources.crawling import continue_crawls


def tick() -> None:
    recover_jobs()
    expire_leases()
    continue_crawls()
    discard_unmapped_uploads()
    warm_up_newest()
    for project in Project.objects.all():
        consensus_if_due(project)
        train_if_due(project)
        acceptance_if_due(project)
        suggest_if_due(project)
        hints_if_due(project)
        order_if_due(project)
        curve_if_due(project)
        census_if_due(project)
        prune_exports(project)
