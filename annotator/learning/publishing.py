"""Turns a trained model of any kind into a version, which serves unless it does worse."""

import shutil
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from django.db import transaction

from annotator.jobs.models import Job
from annotator.jobs.running import Run
from annotator.learning.models import AnyVersion, Version
from annotator.learning.serving import put_in_service


class Decision(NamedTuple):
    serves: bool
    reason: str


def publish(
    version: AnyVersion,
    run: Run,
    *,
    started: float,
    save: Callable[[Path], None],
    judge: Callable[[AnyVersion], Decision],
    follow_up: Callable[[], None] = lambda: None,
) -> None:
    """Ends the job. `judge` gets the version in service, and `follow_up` the project's lock.

    Judging may be slow, so it holds no lock, and begins again if another version got in.
    """
    project = version.project
    try:
        version.folder.mkdir(parents=True)
        save(version.folder)
        while True:
            project.refresh_from_db()
            current = version.serving(project)
            version.served_when_new, version.reason = _decide(current, run.job, judge)
            with transaction.atomic():
                project.lock()
                if _standing(version.serving(project)) == _standing(current):
                    _record(version, run, started)
                    follow_up()
                    return
    except Exception:
        shutil.rmtree(version.folder, ignore_errors=True)
        raise


def replaces_unloadable(current: Version) -> Decision:
    return Decision(True, f"It replaces version {current.number}, which cannot be loaded.")


def compare(ours: float, theirs: float, current: Version, test: str, digits: int) -> Decision:
    if 0 < abs(ours - theirs) < 10**-digits:
        digits += 2
    return Decision(
        ours >= theirs,
        f"It scored {ours:.{digits}f} against {theirs:.{digits}f} for version {current.number},"
        f" on the same {test}.",
    )


def _decide(
    current: AnyVersion | None, job: Job, judge: Callable[[AnyVersion], Decision]
) -> Decision:
    if current is None:
        return Decision(True, "It is the first version.")
    if current.pinned_at and not (
        job.arguments.get("by_hand") and job.created_at > current.pinned_at
    ):
        return Decision(False, f"A manager pinned version {current.number}.")
    return replaces_unloadable(current) if current.load_error else judge(current)


def _record(version: Version, run: Run, started: float) -> None:
    newest = version.of(version.project).first()
    version.number = newest.number + 1 if newest else 1
    version.save()
    if serves := version.served_when_new:
        put_in_service(version)
    outcome = {"version": version.number, "serves": serves, "reason": version.reason}
    run.finish(result=run.job.result | outcome | {"seconds": time.monotonic() - started})


def _standing(version: Version | None) -> object:
    return version and (version.pk, version.pinned_at)
