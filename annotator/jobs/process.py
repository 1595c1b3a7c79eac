"""One Celery process: `python -m annotator.jobs.process short|long|scheduler`."""

import os
import sys
import warnings

import django

SHORT_LANE_THREADS = 6
TRAINING_NICENESS = 10


def main(role: str) -> None:
    django.setup()
    from annotator.jobs.celery import app
    from annotator.jobs.heartbeat import heartbeat, runner_name
    from annotator.jobs.models import Lane

    if role == "scheduler":
        app.start(["--quiet", "beat", "--loglevel=warning"])
        return
    if role == Lane.LONG:
        os.nice(TRAINING_NICENESS)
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


if __name__ == "__main__":
    main(sys.argv[1])
