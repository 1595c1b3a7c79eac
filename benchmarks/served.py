"""A throwaway installation with one project, `bench`, for benchmarks that use the real server."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.request import Request, urlopen

from playwright.sync_api import Page, sync_playwright

COMMAND = [sys.executable, "-m", "annotator"]


@dataclass(frozen=True)
class Server:
    """The owner, signed in to a browser and holding an API token."""

    address: str
    token: str
    page: Page

    def call(self, path: str, body: object = None) -> Any:
        headers = {"Authorization": f"Token {self.token}", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        with urlopen(Request(f"{self.address}/api/v1/{path}", data, headers)) as response:
            return json.loads(response.read() or "null")

    def open_paper(self) -> Any:
        """Loads the annotation page, and gives the assignment that it shows."""
        with self.page.expect_response("**/next/") as reply:
            self.page.goto(f"{self.address}/projects/bench/annotate/")
        self.page.locator(".step").first.wait_for()
        return reply.value.json()

    def settle_every_step(self) -> None:
        """Accepts each suggestion, and says "no answer" where there is none."""
        while self.page.locator(".step:not(.done)").count():
            empty = self.page.locator('.step.blank[aria-current]:not([data-key="proposes"])')
            self.page.keyboard.press("n" if empty.count() else "Enter")


def run(*arguments: object, label: str = "") -> str:
    """With a label, it runs on the project and is timed."""
    started = time.perf_counter()
    output = subprocess.check_output(
        [*COMMAND, *map(str, arguments), *(["--project", "bench"] if label else [])], text=True
    )
    if label:
        print(f"{label}: {time.perf_counter() - started:.1f} s")
    return output


@contextmanager
def installation(retrain_after: int, *options: object) -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        os.environ.update(PAPERLIGHT_HOME=folder, DATABASE_URL="", CELERY_BROKER_URL="")
        run("project", "create", "bench", "--retrain-after", retrain_after, *options)
        yield Path(folder)


@contextmanager
def serving() -> Iterator[Server]:
    with (
        subprocess.Popen([*COMMAND, "serve", "--port", "0"], stdout=subprocess.PIPE) as process,
        sync_playwright() as playwright,
    ):
        try:
            assert process.stdout
            link = next(line for line in process.stdout if b"/setup/" in line).decode().strip()
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(link)
            page.get_by_label("Name").fill("owner")
            page.get_by_label("Password").fill(os.urandom(12).hex())
            page.get_by_role("button").click()
            added = run("user", "add", "owner", "--project", "bench", "--role", "manager")
            yield Server(re.sub("/setup/.*", "", link), added.split()[-1], page)
        finally:
            process.terminate()
