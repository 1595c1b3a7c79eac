"""The main job through the real commands, server and browser, on 20,000 abstracts.

python -m benchmarks.main_job DATA_FOLDER
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import Request, urlopen

import numpy as np
from playwright.sync_api import Page, sync_playwright

from benchmarks.paperqa import Score, read_paperqa, summarize
from modeling.metrics import score_answer
from modeling.questionnaire import paperqa_questionnaire

COMMAND = [sys.executable, "-m", "annotator"]
SUBMISSIONS = 60
# From the click to the first frame that is painted with another abstract.
TIME_A_SUBMIT = """() => new Promise((resolve) => {
  const started = performance.now();
  const painted = () => setTimeout(() => resolve(performance.now() - started));
  const watcher = new MutationObserver(() => {
    watcher.disconnect();
    requestAnimationFrame(painted);
  });
  watcher.observe(document.querySelector(".passage-text"), { childList: true });
  document.getElementById("finish").click();
})"""
BYTES_LOADED = """() => ["navigation", "resource"]
  .flatMap((type) => performance.getEntriesByType(type))
  .reduce((sum, entry) => sum + entry.transferSize, 0)"""


def run(*arguments: object, label: str = "") -> str:
    started = time.perf_counter()
    output = subprocess.check_output(
        [*COMMAND, *map(str, arguments), *(["--project", "bench"] if label else [])], text=True
    )
    if label:
        print(f"{label}: {time.perf_counter() - started:.1f} s")
    return output


def report_model(data: Path, scratch: Path) -> None:
    run("import", data / "paperqa/train.json", "--validated", label="Import PaperQA")
    run("train", "--model", "fasttext-crf", label="Train on it")
    dev, predicted = data / "paperqa/dev.json", scratch / "predicted.jsonl"
    run("predict", dev, "-o", predicted, label="Predict its dev file")
    best = {
        (paper["abstract"], answer["question"]): answer["spans"][0]["text"]
        for paper in map(json.loads, predicted.read_bytes().splitlines())
        for answer in paper["answers"]
    }
    find = paperqa_questionnaire().find
    scores = [
        [
            Score(*score_answer(best[text, find(entry["question"]).key], golds), True)
            for entry in entries
            if (golds := [span["text"] for span in entry["spans"]])
        ]
        for text, entries in read_paperqa(dev)
    ]
    print(f"PaperQA dev: {summarize(scores, seed=0)}")


@contextmanager
def serving() -> Iterator[str]:
    """Gives the link that makes the owner's account."""
    with subprocess.Popen([*COMMAND, "serve", "--port", "0"], stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout
            yield next(line for line in server.stdout if b"/setup/" in line).decode().strip()
        finally:
            server.terminate()


def report_times(label: str, milliseconds: list[float]) -> None:
    median, slow = np.percentile(milliseconds, [50, 95])
    print(f"{label}: median {median:.0f} ms, 95th percentile {slow:.0f} ms")


def report_annotation_page(page: Page, project: str) -> None:
    time.sleep(15)  # The head of the queue gets its suggestions.
    page.context.new_cdp_session(page).send("Network.clearBrowserCache")
    page.goto(f"{project}annotate/", wait_until="networkidle")
    print(f"Annotation page, cold: {page.evaluate(BYTES_LOADED) / 1000:.0f} KB")
    times, prefilled = [], 0
    for _ in range(SUBMISSIONS):
        prefilled += bool(page.locator(".chip-suggested").count())
        while page.locator(".step:not(.done)").count():
            is_empty = page.locator('.step.blank[aria-current]:not([data-key="proposes"])').count()
            page.keyboard.press("n" if is_empty else "Enter")
        times.append(page.evaluate(TIME_A_SUBMIT))
    print(f"Papers that came with suggestions: {prefilled} of {SUBMISSIONS}")
    report_times("Submit to next paper on screen", times)


def report_api(address: str, token: str) -> None:
    def call(path: str, body: object = None) -> bytes:
        headers = {"Authorization": f"Token {token}", "Content-Type": "application/json"}
        data = None if body is None else json.dumps(body).encode()
        with urlopen(Request(f"{address}/api/v1/{path}", data, headers)) as response:
            return bytes(response.read())

    def next_and_submit() -> None:
        task = json.loads(call("projects/bench/next/", {}))
        spans = [{"start": 0, "end": task["words"][4][1]}]
        answers = [{"question": q.key, "spans": spans} for q in paperqa_questionnaire().asked(())]
        call(f"assignments/{task['id']}/submit/", {"proposes": [], "answers": answers})

    actions: dict[str, Callable[[], object]] = {
        "API, next plus submit": next_and_submit,
        "API, next to review": lambda: call("projects/bench/review/next/", {}),
        "API, list papers": lambda: call("projects/bench/papers/"),
        "API, search papers": lambda: call("projects/bench/papers/?q=sparse+attention"),
    }
    for label, action in actions.items():
        times = []
        for _ in range(SUBMISSIONS):
            started = time.perf_counter()
            action()
            times.append(1000 * (time.perf_counter() - started))
        report_times(label, times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds paperqa/ and services/")
    parser.add_argument("--retrain-after", default=0, help="above 0, training runs meanwhile")
    options = parser.parse_args()
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        scratch = Path(folder)
        os.environ.update(PAPERLIGHT_HOME=folder, DATABASE_URL="", CELERY_BROKER_URL="")
        run("project", "create", "bench", "--retrain-after", options.retrain_after)
        report_model(options.data, scratch)
        run("import", options.data / "services/arxiv/recent.jsonl.gz", label="Import 20,000")
        token = run("user", "add", "bot", "--project", "bench", "--role", "manager").split()[-1]
        with serving() as link:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(link)
            page.get_by_label("Name").fill("owner")
            page.get_by_label("Password").fill(token)
            page.get_by_role("button").click()
            address = re.sub("/setup/.*", "", link)
            report_annotation_page(page, f"{address}/projects/bench/")
            report_api(address, token)
        run("export", "--include", "papers", "-o", scratch / "all.jsonl", label="Export them all")


if __name__ == "__main__":
    main()
