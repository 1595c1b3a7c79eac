"""How fast the dashboard answers with the whole PICO crowd imported, on the real server.

python -m benchmarks.dashboard PICO_FOLDER
"""

import argparse
import time
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

from benchmarks.main_job import report_times
from benchmarks.served import Server, installation, run, serving

REQUESTS = 50
PATIENCE_SECONDS = 300


def finished_census(server: Server) -> Any:
    job = server.call("projects/bench/dashboard/census/", {})
    while server.call(f"projects/bench/jobs/{job['id']}/")["state"] in ("queued", "running"):
        time.sleep(0.1)
    return server.call("projects/bench/dashboard/")


def wait_for_reliabilities(server: Server) -> None:
    """The page is at its heaviest with their plot."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not any(w["reliability"] for w in server.call("projects/bench/dashboard/")["workers"]):
        if time.monotonic() > deadline:
            raise SystemExit("The background jobs gave no worker a reliability.")
        time.sleep(1)


def report_requests(server: Server, label: str, path: str) -> None:
    """From sending the request to the last byte of the reply."""
    cookies = "; ".join(f"{c['name']}={c['value']}" for c in server.page.context.cookies())
    times = []
    for _ in range(REQUESTS):
        started = time.perf_counter()
        with urlopen(Request(server.address + path, headers={"Cookie": cookies})) as response:
            assert b"Who took part" in response.read()
        times.append(1000 * (time.perf_counter() - started))
    report_times(label, times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pico", type=Path)
    pico = parser.parse_args().pico
    with installation(0, "--questionnaire", pico / "questionnaire.json"):
        run("import", pico / "train_crowd.jsonl.gz", label="Import")
        with serving() as server:
            wait_for_reliabilities(server)
            started = time.perf_counter()
            found = finished_census(server)
            print(f"Count in the background: {time.perf_counter() - started:.1f} s")
            rated = sum(worker["reliability"] is not None for worker in found["workers"])
            print(
                f"{found['progress']['annotation']['done']:,} annotations by"
                f" {len(found['workers'])} workers, {rated} of them with a reliability"
            )
            for row in found["agreement"]:
                print(f"{row['question']}: F1 {100 * row['f1']:.1f}, alpha {row['alpha']:.3f}")
            report_requests(server, "Page", "/projects/bench/dashboard/")
            report_requests(server, "API", "/api/v1/projects/bench/dashboard/")


if __name__ == "__main__":
    main()
