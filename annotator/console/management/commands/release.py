from argparse import ArgumentParser
from functools import partial
from typing import Any

from annotator.console.base import PaperlightCommand, progress_bar, write_output
from annotator.datasets.models import SPLITS, Release
from annotator.datasets.releases.actions import (
    ReleaseForm,
    cancel_release,
    open_verified,
    release_defaults,
    release_now,
)
from annotator.datasets.selection import BEST_ONLY
from annotator.projects.access import Seat, operator_seat
from annotator.web.forms import cleaned
from modeling.errors import InvalidInput


class Command(PaperlightCommand):
    help = "Freeze the dataset under a name, to publish it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("action", choices=["create", "list", "verify", "download", "cancel"])
        parser.add_argument("name", nargs="?", help="such as v1.0; verify without one checks all")
        parser.add_argument("--project", required=True, metavar="SLUG")
        parser.add_argument("-o", "--output", metavar="FILE", help="the zip archive; - for stdout")
        create = parser.add_argument_group("create", "Each defaults to that of the release before.")
        create.add_argument("--include", choices=[include.value for include in BEST_ONLY])
        create.add_argument("--dev-percent", type=int, metavar="N")
        create.add_argument("--test-percent", type=int, metavar="N")
        create.add_argument("--license", help="such as cc-by-4.0")
        create.add_argument("--description", metavar="MARKDOWN", help="it opens the data card")

    def handle(self, action: str, project: str, output: str | None, **options: Any) -> None:
        seat, name = operator_seat(project), options["name"]
        say = (self.stderr if output == "-" else self.stdout).write
        if action == "list":
            for release in seat.project.releases.reverse():
                say(_describe(release))
        elif action == "verify":
            frozen = seat.project.releases.exclude(frozen_at=None).reverse()
            for release in frozen if frozen and not name else [_find(seat, name)]:
                open_verified(seat, release).close()
                say(f"{release.name} matches its checksum.")
        elif action == "cancel":
            cancel_release(seat, _find(seat, name))
            say(f"Cancelled {name}.")
        else:
            release = _create(seat, options) if action == "create" else _find(seat, name)
            say(_describe(release))
            if output := output or (f"{release}.zip" if action == "download" else None):
                with open_verified(seat, release) as archive:
                    write_output(output, iter(partial(archive.read, 1024**2), b""))
                say(f"Wrote {output}.")


def _create(seat: Seat, options: dict[str, Any]) -> Release:
    given = {name: options[name] for name in ReleaseForm.base_fields if options[name] is not None}
    choices = cleaned(ReleaseForm(release_defaults(seat.project) | given))
    with progress_bar("Releasing") as watcher:
        return release_now(seat, watcher, **choices)


def _find(seat: Seat, name: str | None) -> Release:
    if release := seat.project.releases.filter(name=name or "").first():
        return release
    known = ", ".join(seat.project.releases.reverse().values_list("name", flat=True)) or "none"
    fault = f"There is no release {name!r}." if name else "Name a release."
    raise InvalidInput(f"{fault} This project has: {known}.")


def _describe(release: Release) -> str:
    if not release.frozen_at:
        return f"{release.name}  not finished"
    sizes = ", ".join(f"{release.summary['splits'][s]['papers']:,} {s}" for s in SPLITS)
    day = f"{release.frozen_at:%Y-%m-%d}"
    return f"{release.name}  {day}  {release.include}  {sizes}  sha256 {release.sha256}"
