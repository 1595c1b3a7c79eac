"""A stand-in for the acceptance models, and decided papers that it can tell apart."""

import json
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import count

from annotator.acceptance import planning
from annotator.jobs.running import run_job
from annotator.papers.hashing import hash_text
from modeling import intervals
from modeling.acceptance import MODELS, metrics
from modeling.acceptance.base import Forecast, ParagraphWeight, SentenceWeight
from modeling.extractors.base import ModelUnavailable, no_progress
from modeling.holdout import lot
from tests.samples import TEXT

GOOD_WORD = "sturdy"
SECTIONS = [
    {"heading": "1 Introduction", "paragraphs": ["Tables are long.", "Cells are <b>many</b>."]},
    {"heading": "2 Method", "paragraphs": ["Lark skips cells."]},
]


@dataclass
class Script:
    """What the models trained from now on will do, and what all of them have done."""

    word: str = GOOD_WORD  # They expect an abstract that has it to be accepted.
    missing: set = field(default_factory=set)  # Encoders that cannot be had.
    meanwhile: list = field(default_factory=list)  # Each runs once, during a training or a scoring.
    trainings: list = field(default_factory=list)  # The documents, labels and options of each.
    read: list = field(default_factory=list)  # The documents and the cache of each `predict`.


@dataclass
class Stub:
    word: str

    script = None
    threshold = 0.5
    settings = {"width": 3}

    @classmethod
    def train(cls, documents, labels, options, progress=no_progress):
        cls.script.trainings.append((documents, labels, options))
        if options.encoder in cls.script.missing:
            raise ModelUnavailable(f"{options.encoder} could not be downloaded.")
        cls._be_interrupted()
        return cls(cls.script.word)

    @classmethod
    def _be_interrupted(cls):
        if cls.script.meanwhile:
            cls.script.meanwhile.pop(0)()

    def save(self, folder):
        (folder / "weights").write_text(json.dumps(self.word))

    @classmethod
    def load(cls, folder):
        return cls(json.loads((folder / "weights").read_text()))

    def predict(self, documents, cache=None, progress=no_progress):
        self.script.read.append((documents, cache))
        self._be_interrupted()
        return [self._forecast(document) for document in documents]

    def _forecast(self, document):
        """It attends to the first sentence, and to the second paragraph."""
        accepted, end = self.word in document.abstract, document.abstract.index(".") + 1
        sentences = (
            SentenceWeight(0, end, 0.8),
            SentenceWeight(end + 1, len(document.abstract), 0.2),
        )
        paragraphs = ParagraphWeight(0, 0, 0.1), ParagraphWeight(0, 1, 0.9)
        chance = 0.83 if accepted else 0.17
        return Forecast(chance, accepted, 9, sentences, paragraphs if document.sections else ())


def use_acceptance_stub(monkeypatch, settings):
    script = Script()
    settings.MHM_ENCODER = "own-encoder"
    monkeypatch.setattr(Stub, "script", script)
    for name in MODELS:
        monkeypatch.setitem(MODELS, name, f"{__name__}:Stub")
    monkeypatch.setattr(planning, "QUIET", timedelta())
    monkeypatch.setattr(metrics, "RESAMPLES", intervals.RESAMPLES // 50)
    return script


def decided(pairs, *, held_out=False, start=0):
    """So many accepted and so many rejected papers, in turn, all on the one side."""
    papers = []
    for number in range(start, start + pairs):
        for decision, word in (("accept", GOOD_WORD), ("reject", "frail")):
            texts = (f"{TEXT} It is {word}, as test {number}.{n} shows." for n in count())
            lots = range(10) if held_out else range(20, 100)
            abstract = next(text for text in texts if lot(hash_text(text)) in lots)
            key = f"{'test' if held_out else 'train'}-{decision}-{number}"
            papers.append({"id": key, "title": key, "abstract": abstract, "decision": decision})
    return papers


def enough_to_beat_chance():
    return decided(5) + decided(10, held_out=True)


def train_acceptance(team, model=""):
    """Asks for a training, runs it, and gives its job."""
    job_id = team.manager.post("acceptance/train/", {"model": model}).json()["id"]
    run_job(job_id)
    return team.job(job_id)
