"""One Celery process: `python -m annotator.jobs.process short|long|scheduler`."""

import os
import sys
import warnings
from contextlib import suppress
from pathlib import Path

import django

SHORT_LANE_THREADS = 6
TRAINING_NICENESS = 10


def main(role: str) -> None:
    # Threads that spin while they wait would take the cores from the other lane.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    django.setup()
    from annotator.jobs.celery import app
    from annotator.jobs.heartbeat import heartbeat, runner_name
    from annotator.jobs.models import Lane

    if role == "scheduler":
        app.start(["--quiet", "beat", "--loglevel=warning"])
        return
    if role == Lane.LONG:
        _lower_priority()
        pool = ["--pool=solo", "--prefetch-multiplier=1"]
    else:
        # Threads share one copy of each model. With a limit on prefetching, Celery pauses for
        # seconds between jobs on transports that it polls.
        pool = ["--pool=threads", f"--concurrency={SHORT_LANE_THREADS}", "--prefetch-multiplier=0"]
    # Containers often run as root, and Celery's long warning would bury the owner's link.
    warnings.filterwarnings("ignore", "You're running the worker with superuser")
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    with heartbeat(runner_name(), role):
        app.start(["--quiet", "worker", f"--queues={role}", "--loglevel=warning", *pool, *alone])


def _lower_priority() -> None:
    os.nice(TRAINING_NICENESS)
    # Desktop Linux shares the CPU evenly between sessions, and this process leads its own.
    if os.getsid(0) == os.getpid():
        with suppress(OSError):
            Path("/proc/self/autogroup").write_text(str(TRAINING_NICENESS))


if __name__ == "__main__":
    main(sys.argv[1])
