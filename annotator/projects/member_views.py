from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.db.models import Count, Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotator.accounts.actions import create_user, signed_in_user
from annotator.accounts.forms import NewAccountForm
from annotator.accounts.tokens import digest
from annotator.annotation.models import WORK, AssignmentState
from annotator.projects import members
from annotator.projects.access import take_seat
from annotator.projects.forms import InvitationForm, MemberForm
from annotator.projects.models import Role
from annotator.web.errors import error_page
from annotator.web.forms import errors_shown_on, posted
from annotator.web.links import full_url
from modeling.errors import InvalidInput


@never_cache
def people(request: HttpRequest, slug: str) -> HttpResponse:
    seat = take_seat(request, slug, Role.MANAGER)
    form, link = InvitationForm(**posted(request)), None
    if form.is_valid():
        with errors_shown_on(form):
            link = full_url(members.invite(seat, **form.cleaned_data), request)
    submitted = Q(
        user__assignments__project=seat.project,
        user__assignments__state=AssignmentState.SUBMITTED,
        user__assignments__used_as__in=WORK,
    )
    context = {
        "seat": seat,
        "form": form,
        "link": link,
        "roles": Role.choices,
        "members": seat.project.memberships.select_related("user")
        .annotate(submitted=Count("user__assignments", filter=submitted))
        .order_by("user__username"),
        "invitations": members.open_invitations().filter(project=seat.project).order_by("pk"),
    }
    return render(request, "projects/people.html", context)


@require_POST
def change_member(request: HttpRequest, slug: str) -> HttpResponse:
    seat, form = take_seat(request, slug, Role.MANAGER), MemberForm(request.POST)
    if not form.is_valid():
        raise Http404
    user = get_object_or_404(seat.project.memberships, user=form.cleaned_data["user"]).user
    role = form.cleaned_data["role"] or None
    try:
        members.set_role(seat, user, role)
        messages.success(request, f"{user} is now a {role}." if role else f"{user} is removed.")
    except InvalidInput as error:
        messages.error(request, str(error))
    return redirect("people", slug)


@require_POST
def revoke_invitation(request: HttpRequest, slug: str, invitation_id: int) -> HttpResponse:
    members.revoke_invitation(take_seat(request, slug), invitation_id)
    return redirect("people", slug)


@login_not_required
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = members.open_invitations().filter(digest=digest(secret)).first()
    if invitation is None:
        message = "It has expired, been used up or been withdrawn. Ask your manager for a new one."
        return error_page(request, 404, "This invitation no longer works", message)
    form = NewAccountForm(**posted(request))
    if request.user.is_authenticated:
        form.fields.clear()
    if form.is_valid():
        with errors_shown_on(form), transaction.atomic():
            if request.user.is_authenticated:
                members.accept_invitation(invitation, signed_in_user(request))
            else:
                user = create_user(form.cleaned_data["username"], form.cleaned_data["password"])
                members.accept_invitation(invitation, user)
                login(request, user)
            return redirect(invitation.project)
    return render(request, "projects/join.html", {"form": form, "invitation": invitation})
