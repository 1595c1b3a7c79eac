"""Creating, changing and deleting projects."""

import json
import shutil
from itertools import count
from typing import Any

from django.core.exceptions import PermissionDenied, ValidationError
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import F
from django.db.models.functions import Least
from django.utils.text import slugify

from annotator.accounts.models import User
from annotator.datasets.files import delete_files
from annotator.jobs.models import JobKind
from annotator.learning.models import models_folder
from annotator.projects.access import Seat, may_create_projects
from annotator.projects.models import Project, Role
from modeling.errors import InvalidInput
from modeling.questionnaire import Questionnaire, paperqa_questionnaire


@transaction.atomic
def create_project(
    creator: User | None,
    name: str,
    *,
    slug: str | None = None,
    questionnaire: Questionnaire | None = None,
    **options: Any,
) -> Seat:
    """`creator` becomes its manager. It is None on the command line."""
    if creator and not may_create_projects(creator):
        raise PermissionDenied("Only the owner and managers can create projects.")
    project = Project(
        name=name,
        slug=_free_slug(name) if slug is None else slug,
        questionnaire_json=json.dumps((questionnaire or paperqa_questionnaire()).to_json()),
        **options,
    )
    _save(project)
    if creator:
        project.memberships.create(user=creator, role=Role.MANAGER)
    return Seat(project, Role.MANAGER, creator)


@transaction.atomic
def update_project(seat: Seat, **changes: Any) -> None:
    seat.require(Role.MANAGER)
    project = seat.project
    project.lock()
    quota = project.annotations_per_paper
    for name, value in changes.items():
        setattr(project, name, value)
    if project.solo and project.memberships.count() > 1:
        raise InvalidInput("This project has several members, so it cannot be for one person.")
    _save(project)
    if added := project.annotations_per_paper - quota:
        # A place that was opened for a dispute becomes one of the new ordinary ones.
        absorbed = Least("extra_slots", max(added, 0))
        project.papers.update(
            free_slots=F("free_slots") + added - absorbed, extra_slots=F("extra_slots") - absorbed
        )


def delete_project(seat: Seat) -> None:
    seat.require(Role.MANAGER)
    folder = models_folder(seat.project.pk)
    imports = seat.project.jobs.filter(kind=JobKind.IMPORT, foreground=False)
    uploads = [job.arguments["upload"] for job in imports]
    project_id = seat.project.pk
    seat.project.delete()
    delete_files(project_id)
    for upload in uploads:
        default_storage.delete(upload)
    shutil.rmtree(folder, ignore_errors=True)


def _save(project: Project) -> None:
    try:
        project.full_clean()
    except ValidationError as error:
        faults = (f"{field}: {' '.join(texts)}" for field, texts in error.message_dict.items())
        raise InvalidInput(" ".join(faults)) from None
    project.save()


def _free_slug(name: str) -> str:
    stem = slugify(name)[:40] or "project"
    taken = set(Project.objects.filter(slug__startswith=stem).values_list("slug", flat=True))
    candidates = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(slug for slug in candidates if slug not in taken)
