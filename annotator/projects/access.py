"""Who may do what. Every action takes a Seat and checks its role."""

from dataclasses import dataclass

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest

from annotator.accounts.actions import signed_in_user
from annotator.accounts.models import User
from annotator.projects.models import Membership, Project, Role
from modeling.errors import InvalidInput

_RANKS = {role: rank for rank, role in enumerate(Role.values)}


@dataclass(frozen=True)
class Seat:
    """Someone's place in one project. The command line and jobs sit as a manager with no user."""

    project: Project
    role: str = Role.MANAGER
    user: User | None = None
    member: Membership | None = None  # The owner needs none.

    def holds(self, role: str) -> bool:
        return _RANKS[self.role] >= _RANKS[role]

    def require(self, role: Role) -> None:
        if not self.holds(role):
            raise PermissionDenied(f"This is for a {role}, and you are a {self.role} here.")

    @property
    def can_review(self) -> bool:
        return self.holds(Role.REVIEWER)

    @property
    def can_manage(self) -> bool:
        return self.holds(Role.MANAGER)

    @property
    def as_worker(self) -> Membership | None:
        """Checks apply to workers only, since the other roles can look up the answers."""
        return self.member if self.role == Role.WORKER else None

    @property
    def person(self) -> User:
        if self.user is None:
            raise PermissionDenied("Only a signed-in person can do this.")
        return self.user


def find_seat(user: User, **project_lookup: object) -> Seat:
    """A project that is missing and one that the user is not in look alike."""
    if user.is_owner:
        if project := Project.objects.filter(**project_lookup).first():
            return Seat(project, Role.MANAGER, user)
    else:
        lookup = {f"project__{name}": value for name, value in project_lookup.items()}
        if found := Membership.objects.select_related("project").filter(user=user, **lookup)[:1]:
            found[0].user = user
            return Seat(found[0].project, found[0].role, user, found[0])
    raise Http404("No such project among yours.")


def take_seat(request: HttpRequest, slug: str, role: Role = Role.WORKER) -> Seat:
    seat = find_seat(signed_in_user(request), slug=slug)
    seat.require(role)
    return seat


def operator_seat(slug: str) -> Seat:
    if project := Project.objects.filter(slug=slug).first():
        return Seat(project)
    raise InvalidInput(f"There is no project {slug!r}. Make it: paperlight project create {slug}")


def visible_projects(user: User) -> QuerySet[Project]:
    projects = Project.objects.order_by("-created_at")
    return projects if user.is_owner else projects.filter(memberships__user=user)


def may_create_projects(user: User) -> bool:
    return user.is_owner or user.memberships.filter(role=Role.MANAGER).exists()
