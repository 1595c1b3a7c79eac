"""The figures of a release, counted from its rows as they are written."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from annotator.datasets.models import SPLITS
from annotator.datasets.releases.rows import Basis, Help
from annotator.papers.models import Paper
from modeling.agreement import Tally
from modeling.contributions import Contribution
from modeling.holdout import is_held_out
from modeling.labels import Status


class Counts:
    def __init__(self) -> None:
        self.splits = {split: Counter(papers=0, answers=0, spans=0, held_out=0) for split in SPLITS}
        self._questions: defaultdict[str, Counter[str]] = defaultdict(
            lambda: Counter(dict.fromkeys((*SPLITS, *(status.value for status in Status)), 0))
        )
        self._basis = {value: Counter(dict.fromkeys(SPLITS, 0)) for value in Basis.values}
        self._help = {value: Counter(dict.fromkeys(SPLITS, 0)) for value in Help.values}
        self._people: dict[str, set[str]] = {"workers": set(), "reviewers": set()}
        self._annotations = Counter(annotations=0, set_aside=0)
        self._agreement = Tally()

    def add(
        self, paper: Paper, split: str, row: dict[str, Any], contributions: Sequence[Contribution]
    ) -> None:
        self.splits[split].update(papers=1, held_out=int(is_held_out(paper.text_hash)))
        for answer in row["answers"]:
            self.splits[split].update(answers=1, spans=len(answer["spans"]))
            self._questions[answer["question"]].update((split, answer["status"]))
            self._basis[answer["basis"]][split] += 1
            self._help[answer["suggestion"]][split] += 1
        for annotation in row["annotations"]:
            self._annotations.update(annotations=1, set_aside=int(annotation["set_aside"]))
            self._people["workers"].add(annotation["worker"])
            self._people["reviewers"].update(each["reviewer"] for each in annotation["verdicts"])
        for source in (source for origin in row["provenance"] for source in origin["sources"]):
            self._people["workers"].add(source["worker"])
            self._people["reviewers"].add(source["reviewer"])
        self._agreement.add(paper.abstract, contributions)

    def to_json(self) -> dict[str, Any]:
        totals = ("papers", "answers", "spans")
        return {
            **{name: sum(split[name] for split in self.splits.values()) for name in totals},
            **{role: len(set(filter(None, names))) for role, names in self._people.items()},
            **self._annotations,
            "splits": self.splits,
            "questions": dict(self._questions),
            "basis": self._basis,
            "suggestions": self._help,
            "agreement": {key: each._asdict() for key, each in self._agreement.results().items()},
        }
