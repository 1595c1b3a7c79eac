"""Consensus on the PICO crowd: its quality, its speed, the review order and adaptive redundancy.

    python -m benchmarks.consensus DATA/pico [--stand-ins]

The expert's file is the test set. Settings are chosen with --stand-ins, which takes six careful
workers out of the training crowd, judges by their answers, and never opens that file.
"""

import argparse
import gzip
import json
import random
from collections import Counter
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from scipy.stats import bootstrap

from annotator.projects.presets import CROWD, PRESETS
from benchmarks.served import installation, run
from modeling.contributions import Contribution
from modeling.crowd.evidence import Evidence
from modeling.crowd.fitting import fit_merger
from modeling.crowd.marks import Array
from modeling.crowd.merger import Merger
from modeling.crowd.redundancy import in_dispute
from modeling.labels import Labels
from modeling.metrics import marked_words
from modeling.questionnaire import Questionnaire, read_questionnaire
from modeling.resolution import Resolution, resolve

STAND_INS = {"w000", "w001", "w073", "w081", "w093", "w098"}
REFITS_AFTER = (100, 400, 1200)  # Papers. A real project refits more often.
WRONG_BELOW = 0.5
Record = dict[str, Any]
Words = dict[str, set[int]]  # By paper, where each marked word starts.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--stand-ins", action="store_true")
    parser.add_argument("--seeds", type=int, default=5, help="for adaptive redundancy")
    options = parser.parse_args()
    folder: Path = options.folder
    crowd = read_records(folder / "train_crowd.jsonl.gz")
    rivals: dict[str, Words] = {}
    if options.stand_ins:
        truth = take_out_stand_ins(crowd)
    else:
        crowd += read_records(folder / "dev_crowd.jsonl")
        truth, rivals = read_expert(folder)
    majority = {paper["id"]: majority_vote(paper) for paper in crowd}

    merged = merge_by_commands(crowd, folder / "questionnaire.json")
    ours = {paper["id"]: words_of(paper, paper) for paper in merged}
    print(f"Word F1 on {len(truth)} abstracts: {describe(tallies(ours, truth))}")
    for name, theirs in {"Majority vote, ties kept": majority, **rivals}.items():
        lead = describe(tallies(ours, truth), tallies(theirs, truth))
        print(f"  {name}: {100 * micro_f1(tallies(theirs, truth)):.1f}; our lead {lead}")
    report_confidence([paper for paper in merged if paper["id"] in truth], ours, truth)

    with (folder / "questionnaire.json").open("rb") as stream:
        questionnaire = read_questionnaire(stream)
    available = sum(len(paper["annotations"]) for paper in crowd if paper["id"] in truth)
    preset = PRESETS[CROWD]
    adaptive = preset["annotations_per_paper"], preset["most_annotations_per_paper"]
    for quota, cap in (adaptive, (3, 3)) if options.seeds else ():
        runs = [simulate(crowd, questionnaire, quota, cap, seed) for seed in range(options.seeds)]
        used = fmean(sum(counts[key] for key in truth) for _, counts in runs) / available
        scores = [100 * micro_f1(tallies(words, truth)) for words, _ in runs]
        pooled = np.mean([tallies(words, truth) for words, _ in runs], axis=0)
        print(
            f"Simulated, {quota} to {cap} workers: {used:.1%} of the annotations, F1"
            f" {fmean(scores):.1f} (seeds {min(scores):.1f} to {max(scores):.1f});"
            f" lead over the majority of all {describe(pooled, tallies(majority, truth))}"
        )


def read_records(path: Path) -> list[Record]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as lines:
        return [json.loads(line) for line in lines]


def read_expert(folder: Path) -> tuple[Words, dict[str, Words]]:
    truth = {
        paper["id"]: words
        for paper in read_records(folder / "dev_expert.jsonl")
        for annotation in paper["annotations"]
        if (words := words_of(paper, annotation))
    }
    published: dict[str, Words] = {}
    for paper in read_records(folder / "dev_published.jsonl"):
        for each in paper["annotations"]:
            by_paper = published.setdefault(f"Published {each['worker']}", {})
            by_paper[paper["id"]] = words_of(paper, each)
    return truth, published


def take_out_stand_ins(crowd: list[Record]) -> Words:
    truth = {}
    for paper in crowd:
        judges = [each for each in paper["annotations"] if each["worker"] in STAND_INS]
        paper["annotations"] = [each for each in paper["annotations"] if each not in judges]
        if judges and len(paper["annotations"]) >= 4:
            truth[paper["id"]] = words_of(paper, judges[0])
    return truth


def words_of(paper: Record, labels: Record) -> set[int]:
    answers = Labels.from_json(labels).answers.values()
    return marked_words(paper["abstract"], [span for answer in answers for span in answer.spans])


def majority_vote(paper: Record) -> set[int]:
    votes = Counter(word for each in paper["annotations"] for word in words_of(paper, each))
    return {word for word, count in votes.items() if 2 * count >= len(paper["annotations"])}


def merge_by_commands(crowd: list[Record], questionnaire: Path) -> list[Record]:
    annotations = sum(len(paper["annotations"]) for paper in crowd)
    with installation(0, "--questionnaire", questionnaire) as home:
        given, merged = home / "crowd.jsonl", home / "merged.jsonl"
        given.write_text("".join(f"{json.dumps(paper)}\n" for paper in crowd))
        run("import", given, label=f"Import of {annotations:,} annotations")
        run("export", "--include", "consensus", "-o", merged, label="Consensus, with its export")
        return read_records(merged)


def report_confidence(merged: list[Record], ours: Words, truth: Words) -> None:
    """With one question, the review queue is in the order of rising confidence."""
    confidence = {p["id"]: min(Resolution.from_json(p).unsettled().values()) for p in merged}
    queue = sorted(confidence, key=confidence.__getitem__)
    shared, total = tallies(ours, {key: truth[key] for key in queue})
    overlaps, fifth = shared / total, round(len(queue) / 5)
    for bar in (WRONG_BELOW, 0.7):
        wrong = overlaps < bar
        print(
            f"Answers under {bar} F1: {wrong.sum()}, of which {wrong[:fifth].sum()} in the first"
            f" fifth of the queue: {wrong[:fifth].mean() / wrong.mean():.2f} times random order's"
        )
    fifths = np.array_split(np.c_[[confidence[key] for key in queue], overlaps], 5)
    pairs = ("{:.2f} / {:.2f}".format(*part.mean(axis=0)) for part in fifths)
    print("Confidence / F1, by fifth:", ", ".join(pairs))


def simulate(
    crowd: list[Record], questionnaire: Questionnaire, quota: int, cap: int, seed: int
) -> tuple[Words, dict[str, int]]:
    """Papers and workers come in random order. The model learns only from answers asked for."""
    shuffler = random.Random(seed)
    papers = shuffler.sample(crowd, len(crowd))
    evidence, merger = Evidence(), Merger()
    asked: dict[str, list[Contribution]] = {}
    for done, paper in enumerate(papers, 1):
        text, given = paper["abstract"], asked.setdefault(paper["id"], [])
        for each in shuffler.sample(paper["annotations"], len(paper["annotations"]))[:cap]:
            if len(given) < quota or in_dispute(given, resolve(given, text, questionnaire, merger)):
                given.append(Contribution(each["worker"], Labels.from_json(each)))
        evidence.add_paper(text, given, Resolution())
        if done in (*REFITS_AFTER, len(papers)):
            merger = fit_merger(evidence)
    words = {}
    for paper in papers:
        best = resolve(asked[paper["id"]], paper["abstract"], questionnaire, merger)
        words[paper["id"]] = words_of(paper, best.to_json())
    return words, {key: len(given) for key, given in asked.items()}


def tallies(marked: Words, truth: Words) -> Array:
    """For each paper, the numerator and the denominator of its F1."""
    pairs = [(marked.get(key, set()), true) for key, true in truth.items()]
    return np.array([(2 * len(ours & true), len(ours) + len(true)) for ours, true in pairs]).T


def micro_f1(counts: Array) -> float:
    return float(counts[0].sum() / counts[1].sum())


def describe(counts: Array, rival: Array | None = None) -> str:
    """F1, or the lead over a rival, with a 95% interval from resampling the papers."""

    def measure(papers: Array) -> float:
        behind = 0 if rival is None else micro_f1(rival[:, papers])
        return 100 * (micro_f1(counts[:, papers]) - behind)

    papers = np.arange(counts.shape[1])
    low, high = bootstrap((papers,), measure, n_resamples=2000, rng=0).confidence_interval
    return f"{measure(papers):.1f} ({low:.1f} to {high:.1f})"


if __name__ == "__main__":
    main()
