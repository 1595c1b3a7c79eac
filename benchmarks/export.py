"""Exports 50,000 made-up papers from the real server while people submit.

python -m benchmarks.export
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from random import Random
from threading import Event
from typing import Any, NamedTuple
from urllib.request import Request, urlopen

from benchmarks.main_job import report_times
from benchmarks.served import COMMAND, Server, installation, run, serving
from modeling.questionnaire import paperqa_questionnaire

PEOPLE = ("ann", "bob", "cem")
ASKED = [question.key for question in paperqa_questionnaire().asked(())]
WORDS = [f"{start}{end}" for start in ("par", "tab", "mod", "lex") for end in ("ser", "ular", "el")]


class Submission(NamedTuple):
    paper: str
    sent: float
    answered: float


def made_up_papers(numbers: range) -> Iterator[dict[str, Any]]:
    """Every tenth is left for the workers, so that their answers land all over the file."""
    for number in numbers:
        abstract = " ".join(Random(number).choices(WORDS, k=180))
        spans = [{"start": 0, "end": abstract.index(" ", 60)}]
        answers = [{"question": key, "spans": spans} for key in ASKED if number % 10]
        yield {"id": f"p{number}", "abstract": abstract, "answers": answers}


def load(numbers: range, scratch: Path) -> None:
    with (scratch / "papers.jsonl").open("w") as file:
        file.writelines(f"{json.dumps(paper)}\n" for paper in made_up_papers(numbers))
    run("import", scratch / "papers.jsonl", "--project", "bench", "--validated")


def report_memory(label: str, *arguments: object) -> None:
    started = time.perf_counter()
    command = [*COMMAND, *map(str, arguments), "--project", "bench"]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{label} failed.")
    peak = usage.ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024)
    print(f"{label}: {time.perf_counter() - started:.1f} s, at most {peak:.0f} MB")


def keep_submitting(person: Server, stop: Event) -> list[Submission]:
    body = {"proposes": [], "answers": [{"question": k, "status": "no_answer"} for k in ASKED]}
    done = []
    while not stop.wait(0.1) and (task := person.call("projects/bench/next/", {})):
        sent = time.perf_counter()
        person.call(f"assignments/{task['id']}/submit/", body)
        done.append(Submission(task["paper"]["id"], sent, time.perf_counter()))
    return done


def export_as_a_job(server: Server) -> Any:
    started = time.perf_counter()
    job = server.call("projects/bench/exports/", {"include": "papers"})
    print(f"The request returns after {1000 * (time.perf_counter() - started):.0f} ms")
    while job["state"] in ("queued", "running"):
        time.sleep(0.2)
        job = server.call(f"projects/bench/jobs/{job['id']}/")
    if job["state"] != "done":
        sys.exit(job["error"])
    size = f"{job['result']['papers']:,} papers, {job['result']['size'] / 1e6:.0f} MB"
    print(f"The file is ready after {time.perf_counter() - started:.1f} s: {size}")
    return job


def check_snapshot(server: Server, job: Any, submissions: list[Submission], asked: float) -> None:
    """There must be one moment before which every submission is in the file, and none after."""
    address = f"{server.address}/api/v1/projects/bench/exports/{job['id']}/file/"
    with urlopen(Request(address, headers={"Authorization": f"Token {server.token}"})) as file:
        present = {paper["id"] for paper in map(json.loads, file) if "annotations" in paper}
    inside = [each.sent for each in submissions if each.paper in present]
    outside = [each.answered for each in submissions if each.paper not in present]
    if max(asked, *inside) > min(outside):
        sys.exit("The file is not one snapshot.")
    print(
        f"One snapshot: it has the first {len(inside)} submissions and none of {len(outside)} more"
    )


def report_export_under_load(server: Server) -> None:
    added = run("user", "add", *PEOPLE, "--project", "bench", "--role", "worker")
    people = [
        replace(server, token=line.split()[-1]) for line in added.splitlines()[-len(PEOPLE) :]
    ]
    stop = Event()
    with ThreadPoolExecutor(len(people)) as pool:
        working = [pool.submit(keep_submitting, person, stop) for person in people]
        try:
            time.sleep(10)
            asked = time.perf_counter()
            job = export_as_a_job(server)
        finally:
            stop.set()
    submissions = [submission for each in working for submission in each.result()]
    for label, during in (("before", False), ("during", True)):
        times = [1000 * (s.answered - s.sent) for s in submissions if (s.sent > asked) == during]
        report_times(f"Submit {label} the export, {len(times)} times", times)
    check_snapshot(server, job, submissions, asked)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--papers", type=int, default=50_000)
    total = parser.parse_args().papers
    with installation(retrain_after=0) as scratch:
        for numbers in (range(total // 10), range(total // 10, total)):
            load(numbers, scratch)
            size, target = f"{numbers.stop:,} papers", scratch / "out.jsonl"
            report_memory(f"export, {size}", "export", "--include", "papers", "-o", target)
            report_memory(f"release create, {size}", "release", "create", f"v{numbers.stop}")
        with serving() as server:
            report_export_under_load(server)


if __name__ == "__main__":
    main()
