"""The pretrained models that an installation uses, and what happens while one cannot be had."""

from django.conf import settings
from django.utils import timezone

from annotator.learning.models import Outage, Pretrained
from annotator.projects.models import Project
from modeling.extractors.base import ModelUnavailable


def configured(role: Pretrained) -> str:
    """Empty if it is turned off."""
    return str(getattr(settings, role.name))


def usable(project: Project, role: Pretrained) -> str:
    """Also empty for a while after it failed, as each try may wait for the network."""
    outage = find_outage(project, role)
    return configured(role) if outage is None or outage.is_worth_retrying else ""


def find_outage(project: Project, role: Pretrained) -> Outage | None:
    return project.outages.filter(role=role, name=configured(role)).first()


def record_outage(project: Project, role: Pretrained, name: str, error: ModelUnavailable) -> None:
    if name == configured(role):  # A name mistyped on the command line concerns nobody else.
        fields = {"name": name, "error": str(error), "retry_at": timezone.now() + Outage.PAUSE}
        project.outages.update_or_create(role=role, defaults=fields)


def end_outage(project: Project, role: Pretrained, name: str) -> None:
    project.outages.filter(role=role, name=name).delete()
