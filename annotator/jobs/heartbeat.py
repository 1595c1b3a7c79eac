"""Signs of life from the processes that run jobs."""

import logging
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

from django.db import DatabaseError, InterfaceError, connection
from django.utils import timezone

from annotator.jobs.models import Runner

BEAT_SECONDS = 2

logger = logging.getLogger(__name__)


def runner_name(pid: int | None = None) -> str:
    return f"{socket.gethostname()}:{pid or os.getpid()}"


@contextmanager
def heartbeat(name: str, lane: str = "") -> Iterator[None]:
    """Beats from a thread of its own, so that a busy job does not look dead."""
    stopped = Event()

    def beat() -> None:
        Runner(name=name, lane=lane, seen_at=timezone.now()).save()

    def keep_beating() -> None:
        while not stopped.wait(BEAT_SECONDS):
            try:
                beat()
            except (DatabaseError, InterfaceError) as error:
                logger.warning("Could not record a heartbeat: %s", error)
                connection.close()
        connection.close()

    beat()
    thread = Thread(target=keep_beating, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join()
        Runner.objects.filter(name=name).delete()
