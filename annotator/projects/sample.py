"""A project to try: invented abstracts, most of them model-labelled."""

from importlib.resources import files
from io import BytesIO

from annotator.accounts.models import User
from annotator.learning.actions import queue_training
from annotator.papers.importing import import_now
from annotator.projects.access import visible_projects
from annotator.projects.actions import create_project
from annotator.projects.models import Project
from modeling.extractors import QUICK

_FILE = "sample_papers.jsonl"


def open_sample_project(user: User) -> Project:
    if existing := visible_projects(user).filter(is_sample=True, memberships__user=user).first():
        return existing
    seat = create_project(user, "Sample project", solo=True, is_sample=True, retrain_after=5)
    import_now(seat, BytesIO(files(__package__).joinpath(_FILE).read_bytes()), _FILE)
    queue_training(seat, QUICK)
    return seat.project
