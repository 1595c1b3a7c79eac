"""The main job through the real commands, server and browser, on 20,000 abstracts.

python -m benchmarks.main_job DATA_FOLDER
"""

import argparse
import json
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.paperqa import read_paperqa, score_entries, summarize
from benchmarks.served import Server, installation, run, serving
from modeling.questionnaire import paperqa_questionnaire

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


def report_model(data: Path, scratch: Path, model: str) -> None:
    run("import", data / "paperqa/train.json", "--validated", label="Import PaperQA")
    run("train", "--model", model, label=f"Train {model} on it")
    dev, predicted = data / "paperqa/dev.json", scratch / "predicted.jsonl"
    run("predict", dev, "-o", predicted, label="Predict its dev file")
    by_text = {p["abstract"]: p for p in map(json.loads, predicted.read_bytes().splitlines())}
    scores = [score_entries(each, by_text[each.text]) for each in read_paperqa(dev)]
    print(f"PaperQA dev: {summarize(scores)}")


def report_times(label: str, milliseconds: list[float]) -> None:
    median, slow = np.percentile(milliseconds, [50, 95])
    print(f"{label}: median {median:.0f} ms, 95th percentile {slow:.0f} ms")


def report_annotation_page(server: Server) -> None:
    page = server.page
    time.sleep(15)  # The head of the queue gets its suggestions.
    page.context.new_cdp_session(page).send("Network.clearBrowserCache")
    page.goto(f"{server.address}/projects/bench/annotate/", wait_until="networkidle")
    print(f"Annotation page, cold: {page.evaluate(BYTES_LOADED) / 1000:.0f} KB")
    times, prefilled, blind = [], 0, 0
    for _ in range(SUBMISSIONS):
        blind += server.call("projects/bench/next/", {})["blind"]  # The paper that is on screen.
        prefilled += bool(page.locator(".chip-suggested").count())
        server.settle_every_step()
        times.append(page.evaluate(TIME_A_SUBMIT))
    print(f"Papers that came with suggestions: {prefilled} of {SUBMISSIONS - blind} not blind")
    report_times("Submit to next paper on screen", times)


def report_api(server: Server) -> None:
    call = server.call

    def next_and_submit() -> None:
        task = call("projects/bench/next/", {})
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
    parser.add_argument("--model", default="quick")
    parser.add_argument("--retrain-after", type=int, default=0, help="above 0, it trains meanwhile")
    options = parser.parse_args()
    with installation(options.retrain_after) as scratch:
        report_model(options.data, scratch, options.model)
        run("import", options.data / "services/arxiv/recent.jsonl.gz", label="Import 20,000")
        with serving() as server:
            report_annotation_page(server)
            report_api(server)
        run("export", "--include", "papers", "-o", scratch / "all.jsonl", label="Export them all")


if __name__ == "__main__":
    main()
