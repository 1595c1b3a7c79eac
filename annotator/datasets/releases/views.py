from django.contrib import messages
from django.http import FileResponse, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.datasets.models import Release
from annotator.datasets.releases.actions import (
    ReleaseForm,
    cancel_release,
    open_verified,
    queue_release,
    release_defaults,
)
from annotator.datasets.releases.card import card_html
from annotator.errors import Conflict
from annotator.projects.access import Seat, take_seat
from annotator.projects.models import Role
from annotator.web.forms import posted
from modeling.errors import InvalidInput


def find_release(request: HttpRequest, slug: str, name: str) -> tuple[Seat, Release]:
    seat = take_seat(request, slug, Role.MANAGER)
    return seat, get_object_or_404(seat.project.releases.select_related("job"), name=name)


def send_release(seat: Seat, release: Release) -> FileResponse:
    archive = open_verified(seat, release)
    return FileResponse(archive, as_attachment=True, filename=f"{release}.zip")


def releases_page(request: HttpRequest, slug: str) -> HttpResponse:
    seat = take_seat(request, slug, Role.MANAGER)
    form = ReleaseForm(**posted(request), initial=release_defaults(seat.project))
    if form.is_valid():
        try:
            return redirect(queue_release(seat, **form.cleaned_data))
        except (InvalidInput, Conflict) as error:
            form.add_error(None, str(error))
    releases = seat.project.releases.select_related("job").defer("card")
    context = {"seat": seat, "form": form, "releases": releases}
    return render(request, "datasets/releases.html", context)


def release_page(request: HttpRequest, slug: str, release_name: str) -> HttpResponse:
    seat, release = find_release(request, slug, release_name)
    context = {"seat": seat, "release": release, "job": release.job, "card": card_html(release)}
    return render(request, "datasets/release.html", context)


def release_file(request: HttpRequest, slug: str, release_name: str) -> HttpResponseBase:
    seat, release = find_release(request, slug, release_name)
    try:
        return send_release(seat, release)
    except Conflict as error:
        messages.error(request, str(error))
        return redirect(release)


@require_POST
def act_on_release(request: HttpRequest, slug: str, release_name: str) -> HttpResponse:
    seat, release = find_release(request, slug, release_name)
    try:
        if "cancel" in request.POST:
            cancel_release(seat, release)
            return redirect("releases", slug)
        open_verified(seat, release).close()
        messages.success(request, "The stored archive matches its checksum.")
    except Conflict as error:
        messages.error(request, str(error))
    return redirect(release)
