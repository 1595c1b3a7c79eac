"""Starts the processes of `serve` and `worker`, restarts any that dies, and stops them all."""

import ctypes
import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from django.db import DatabaseError, connection

from annotator.jobs.heartbeat import runner_name
from annotator.jobs.queueing import retire_runner

GRACE_SECONDS = 5
RESTART_SECONDS = 3
_PR_SET_PDEATHSIG = 1

logger = logging.getLogger(__name__)


@dataclass
class Service:
    name: str
    arguments: Sequence[str]  # For `python -m`.
    shared_fds: Sequence[int] = ()
    # A job worker is killed outright: its jobs are made to be run again, and may take minutes.
    stop_signal: signal.Signals = signal.SIGKILL

    def start(self) -> None:
        self.started_at = time.monotonic()
        self.process = subprocess.Popen(
            # -P keeps a folder of the user's, say one named `modeling`, off the import path.
            [sys.executable, "-P", "-m", *self.arguments],
            stdin=subprocess.DEVNULL,
            pass_fds=self.shared_fds,
            start_new_session=True,
            preexec_fn=self._die_with_parent if sys.platform == "linux" else None,
        )

    def _die_with_parent(self) -> None:
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, self.stop_signal)

    def clear_away(self, *, crashed: bool) -> None:
        """Ends whatever the process left behind, and puts its jobs back in the queue."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        try:
            retire_runner(runner_name(self.process.pid), crashed=crashed)
        except DatabaseError as error:
            logger.warning("Its jobs will be taken up when the database is back: %s", error)
        finally:
            connection.close()


def job_workers(lanes: Sequence[str]) -> list[Service]:
    return [Service(f"{lane} worker", ["annotator.jobs.process", lane]) for lane in lanes]


def supervise(services: Sequence[Service], when_started: Callable[[], None]) -> None:
    """Returns after SIGINT, SIGTERM or SIGHUP, once every process has ended."""
    received: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, lambda caught, _: received.append(caught))
    connection.close()
    for service in services:
        service.start()
    try:
        when_started()
        while not received:
            time.sleep(0.1)
            for service in services:
                _restart_if_dead(service)
    finally:
        _stop(services)


def _restart_if_dead(service: Service) -> None:
    code = service.process.poll()
    if code is not None and time.monotonic() - service.started_at > RESTART_SECONDS:
        logger.warning("The %s ended with code %s. Starting it again.", service.name, code)
        service.clear_away(crashed=True)
        service.start()


def _stop(services: Sequence[Service]) -> None:
    for service in services:
        service.process.send_signal(service.stop_signal)
    deadline = time.monotonic() + GRACE_SECONDS
    for service in services:
        with suppress(subprocess.TimeoutExpired):
            service.process.wait(max(0, deadline - time.monotonic()))
    for service in services:
        service.clear_away(crashed=False)
