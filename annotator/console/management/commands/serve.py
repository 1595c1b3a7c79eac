import os
import signal
import socket
from argparse import ArgumentParser
from typing import Any

from annotator.accounts.actions import owner_setup_path
from annotator.console.base import PaperlightCommand
from annotator.console.supervisor import Service, job_workers, supervise
from annotator.jobs.models import Lane
from annotator.web.links import full_url, remember_address
from modeling.errors import InvalidInput

EVERY_ADDRESS = ("0.0.0.0", "::")


class Command(PaperlightCommand):
    help = "Run the web server, the job workers and the scheduler."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: this machine only")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, host: str, port: int, **options: Any) -> None:
        listener = _listen(host, port)
        reachable = "localhost" if host in EVERY_ADDRESS else host
        in_url = f"[{reachable}]" if ":" in reachable else reachable
        remember_address(f"http://{in_url}:{listener.getsockname()[1]}")
        os.environ["PAPERLIGHT_SERVED_HOST"] = "*" if host in EVERY_ADDRESS else in_url
        lines = [f"Paperlight is running at {full_url('/')} (stop it with Ctrl+C)"]
        if setup := owner_setup_path():
            lines.append(f"Make the owner's account with this one-time link:\n{full_url(setup)}")

        def announce() -> None:
            self.stdout.write("\n".join(lines))
            self.stdout.flush()

        scheduler = Service("scheduler", ["annotator.jobs.process", "scheduler"])
        supervise([_web_server(listener), *job_workers(Lane.values), scheduler], announce)


def _listen(host: str, port: int) -> socket.socket:
    """Bound here, so that a taken port is one clear error and early visitors simply wait."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        raise InvalidInput(f"Cannot listen on {host}:{port}: {error}. Try --port.") from None


def _web_server(listener: socket.socket) -> Service:
    arguments = [
        "gunicorn",
        "annotator.wsgi",
        f"--bind=fd://{listener.fileno()}",
        f"--workers={min(os.cpu_count() or 1, 4)}",
        "--threads=8",
        "--preload",
        "--graceful-timeout=3",
        "--log-level=warning",
        "--no-control-socket",
    ]
    return Service("web server", arguments, [listener.fileno()], signal.SIGTERM)
