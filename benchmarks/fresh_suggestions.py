"""Seconds from the answer that starts a refit to the new version's suggestions on screen.

python -m benchmarks.fresh_suggestions DATA_FOLDER [--transformer]

A real server holds PaperQA's training answers and 20,000 other abstracts. A simulated worker
accepts one paper's suggestions in Chromium, then opens paper after paper until one shows the new
version's. A refit that does worse than the version in service shows nothing, and is counted apart.
"""

import argparse
import os
import time
from pathlib import Path
from random import Random
from typing import Any

from benchmarks.served import Server, installation, run, serving
from modeling.intervals import mean_of

PAPER_SECONDS = 0.5  # Between two looks, and so the precision of a figure.
PATIENCE_SECONDS = 300
MOST_REFITS_PER_ROUND = 3


def newest_version(server: Server) -> Any:
    return server.call("projects/bench/models/")[0]


def open_paper_from(server: Server, number: int) -> bool:
    """Whether the next paper shows suggestions of that version or a later one. If not, skips it."""
    task = server.open_paper()
    is_fresh = task["suggestions"] and task["suggestions"]["model_version"] >= number
    if is_fresh and server.page.locator(".chip-suggested").count():
        return True
    server.call(f"assignments/{task['id']}/skip/", {"reason": "Waiting for suggestions"})
    time.sleep(PAPER_SECONDS)
    return False


def time_a_refit(server: Server) -> float | None:
    """None if the new version does not serve."""
    started = time.monotonic()
    while not open_paper_from(server, 1):  # Never a blind paper, which would teach nothing.
        check_patience(started)
    number = newest_version(server)["number"] + 1
    server.settle_every_step()
    started = time.monotonic()
    with server.page.expect_response("**/submit/"):
        server.page.locator("#finish").click()
    while not open_paper_from(server, number):
        check_patience(started)
        newest = newest_version(server)
        if newest["number"] == number and not newest["is_serving"]:
            return None
    return time.monotonic() - started


def check_patience(started: float) -> None:
    if time.monotonic() - started > PATIENCE_SECONDS:
        raise SystemExit(f"No suggestions came in {PATIENCE_SECONDS} s.")


def measure(server: Server, rounds: int, pause: float) -> None:
    times: list[float] = []
    refits, random = 0, Random(0)
    while len(times) < rounds and refits < rounds * MOST_REFITS_PER_ROUND:
        # The jitter keeps the answers out of step with the scheduler.
        time.sleep(pause + random.uniform(0, 2))
        seconds = time_a_refit(server)
        refits += 1
        version = newest_version(server)
        outcome = "did not serve" if seconds is None else f"on screen after {seconds:.1f} s"
        print(f"Version {version['number']} (base {version['base']}): {outcome}", flush=True)
        if seconds is not None:
            times.append(seconds)
    if not times:
        raise SystemExit(f"None of {refits} refits served.")
    mean, low, high = mean_of([[seconds] for seconds in times])
    print(
        f"Answer to fresh suggestions: mean {mean:.1f} s (95% interval {low:.1f} to {high:.1f}),"
        f" slowest {max(times):.1f} s. {len(times)} of {refits} refits served."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds paperqa/ and services/")
    parser.add_argument("--transformer", action="store_true", help="refit on top of one")
    parser.add_argument("--rounds", type=int, default=10, help="refits to time")
    parser.add_argument("--pause", type=float, default=20, help="seconds spent reading a paper")
    options = parser.parse_args()
    if not options.transformer:
        os.environ["PAPERLIGHT_ENCODER"] = ""
    with installation(retrain_after=1):
        run("import", options.data / "paperqa/train.json", "--validated", label="Import PaperQA")
        run("import", options.data / "services/arxiv/recent.jsonl.gz", label="Import 20,000")
        model = "transformer" if options.transformer else "quick"
        print(run("train", "--model", model, label=f"Train {model}"), end="")
        with serving() as server:
            measure(server, options.rounds, options.pause)


if __name__ == "__main__":
    main()
