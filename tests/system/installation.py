"""A real installation: the `paperlight` command and its server, on a data folder of their own."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
import uuid
from itertools import count
from urllib.request import Request, urlopen

import psycopg

from tests.samples import from_jsonl, to_jsonl

# Each of the processes that run the tests has a hundred of its own.
_redis_databases = count(1 + 100 * int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:]))


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.1)
    return result


class Installation:
    def __init__(self, folder):
        self.folder, self.process = folder, None
        self.environment = {**os.environ, "PAPERLIGHT_HOME": str(folder / "home")}
        if server := os.environ.get("TEST_DATABASE_URL"):
            name = f"test_{uuid.uuid4().hex}"
            with psycopg.connect(server, autocommit=True) as connection:
                connection.execute(f"CREATE DATABASE {name}")
            self.environment["DATABASE_URL"] = f"{server.rpartition('/')[0]}/{name}"
        if broker := os.environ.get("TEST_BROKER_URL"):
            self.environment["CELERY_BROKER_URL"] = f"{broker}/{next(_redis_databases)}"
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"

    def spawn(self, *arguments, **options):
        command = [sys.executable, "-m", "annotator", *map(str, arguments)]
        return subprocess.Popen(command, env=self.environment, text=True, **options)

    def run(self, *arguments, fails=False):
        process = self.spawn(*arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        output = process.communicate(timeout=120)[0]
        assert bool(process.returncode) == fails, output
        return output

    @property
    def log(self):
        return (self.folder / "serve.log").read_text()

    def start(self):
        with (self.folder / "serve.log").open("w") as log:
            self.process = self.spawn("serve", "--port", self.port, stdout=log, stderr=log)
        wait_until(lambda: "is running at" in self.log or self.process.poll() is not None)
        urlopen(self.url, timeout=60).close()
        return self

    def stop(self, stop_signal=signal.SIGTERM):
        if self.process and self.process.poll() is None:
            self.process.send_signal(stop_signal)
            self.process.wait(60)

    def children(self):
        """The command line of each process that `serve` started, by its id."""
        listing = subprocess.check_output(["ps", "-Aww", "-o", "pid=,ppid=,args="], text=True)
        rows = (line.split(maxsplit=2) for line in listing.splitlines())
        return {int(pid): args for pid, parent, args in rows if int(parent) == self.process.pid}

    def new_project(self, records, *options):
        """Nothing trains by itself, unless `options` has a `--retrain-after`."""
        slug = f"p{uuid.uuid4().hex[:8]}"
        self.run("project", "create", slug, "--retrain-after", 0, *options)
        if records:
            (self.folder / "papers.jsonl").write_bytes(to_jsonl(records))
            self.run("import", self.folder / "papers.jsonl", "--project", slug)
        return slug

    def add_user(self, slug, name, role="worker"):
        """Gives the token, and the link that sets a password if there is none yet."""
        output = self.run("user", "add", name, "--project", slug, "--role", role)
        link = re.search(r"http\S+", output)
        return output.split()[-1], link and link[0]

    def call(self, token, path, body=None):
        headers = {"Authorization": f"Token {token}", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        with urlopen(Request(f"{self.url}/api/v1/{path}", data, headers), timeout=60) as response:
            return json.loads(response.read() or "null")

    def export(self, slug, include="consensus"):
        self.run("export", "--project", slug, "--include", include, "-o", self.folder / "out.jsonl")
        return from_jsonl((self.folder / "out.jsonl").read_bytes())
