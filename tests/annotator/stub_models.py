"""Stand-ins for the models, so that a test can choose what they say and when they fail."""

import json
from dataclasses import dataclass, field

from annotator.jobs.models import Job
from annotator.jobs.running import run_job
from annotator.jobs.schedule import tick
from annotator.learning import planning
from annotator.papers.hashing import hash_text
from modeling.extractors import EXTRACTORS
from modeling.extractors.base import NO_OPTIONS, Guess, ModelUnavailable, Prediction
from modeling.holdout import is_held_out
from modeling.text import Span
from tests.samples import TEXT, answer, span

QUOTES = {"problem": "Parsers fail", "result": "Lark is fast", "experiment": "three archives"}
WRONG = {"problem": "sparse attention"}


@dataclass
class Script:
    """What the models trained from now on will do, and what all of them have done."""

    quotes: dict = field(default_factory=lambda: dict(QUOTES))
    missing: set = field(default_factory=set)  # Pretrained models that cannot be had.
    meanwhile: list = field(default_factory=list)  # Each runs once, in the middle of a training.
    trainings: list = field(default_factory=list)
    read: list = field(default_factory=list)  # The class and the texts of each `predict`.


@dataclass
class Stub:
    quotes: dict
    reader: str
    base: str | None

    script = None

    @classmethod
    def train(cls, examples, questionnaire, *, seed, progress, options=NO_OPTIONS):
        cls.script.trainings.append((cls, list(examples), options))
        cls._fetch(options.encoder if cls is StubTransformer else "")
        cls._fetch(options.reader)
        model = cls(dict(cls.script.quotes), options.reader, options.base and options.base.name)
        if cls.script.meanwhile:
            cls.script.meanwhile.pop(0)()
        progress(1, "Trained")
        return model

    @classmethod
    def _fetch(cls, name):
        if name in cls.script.missing:
            raise ModelUnavailable(f"{name} could not be downloaded: no network.")

    @property
    def settings(self):
        return {"learning_rate": 0.25}

    @classmethod
    def load(cls, folder):
        model = cls(**json.loads((folder / "weights").read_text()))
        cls._fetch(model.reader)
        if model.base:
            (folder.parent / model.base / "weights").read_text()
        return model

    def save(self, folder):
        (folder / "weights").write_text(json.dumps(vars(self)))

    def predict(self, texts):
        self.script.read.append((type(self), list(texts)))
        spans = {key: span(quote) for key, quote in self.quotes.items()}
        guesses = {k: Guess((Span(s["start"], s["end"]),), 0.9, True) for k, s in spans.items()}
        guesses["objective"] = Guess((Span(0, 7),), 0.1, False, alternatives=(Span(8, 12),))
        return [Prediction({"model": 0.9, "dataset": 0.1}, guesses) for _ in texts]


class StubTransformer(Stub):
    pass


class Killed(BaseException):
    """Passes every handler, as the death of the process would."""


def use_stubs(monkeypatch):
    script = Script()
    monkeypatch.setattr(Stub, "script", script)
    monkeypatch.setitem(EXTRACTORS, "quick", f"{__name__}:Stub")
    monkeypatch.setitem(EXTRACTORS, "fasttext-crf", f"{__name__}:Stub")
    monkeypatch.setitem(EXTRACTORS, "transformer", f"{__name__}:StubTransformer")
    monkeypatch.setattr(planning, "REST_PER_SECOND_TRAINED", 0)
    return script


def run_jobs(*kinds):
    while job := Job.objects.filter(state="queued", kind__in=kinds).order_by("pk").first():
        run_job(job.pk)


def let_the_short_lane_work():
    for _ in range(2):  # A refit, then whatever follows from it.
        tick()
        run_jobs("refit", "suggest")


def let_the_background_work():
    let_the_short_lane_work()
    run_jobs("train")
    let_the_short_lane_work()


def labelled(count, *, held_out=False, start=0):
    """Papers with one answer each, all on the one side."""
    texts = (f"{TEXT} Paper {number}." for number in range(start, start + 100 * count))
    on_side = (text for text in texts if is_held_out(hash_text(text)) == held_out)
    problem = answer("problem", QUOTES["problem"])
    return [{"abstract": next(on_side), "answers": [problem]} for _ in range(count)]


def versions(team):
    return {version["number"]: version for version in team.manager.get("models/").json()}


def serving(team):
    return next((n for n, version in versions(team).items() if version["is_serving"]), None)


def train(team, model=""):
    """Asks for a training, runs it, and gives its job."""
    job_id = team.manager.post("train/", {"model": model}).json()["id"]
    run_job(job_id)
    return team.job(job_id)


def edit_questions(team, edit):
    url = f"/api/v1/projects/{team.project.slug}/questionnaire/"
    questionnaire = team.manager.program.get(url).json()
    questionnaire["questions"] = edit(questionnaire["questions"])
    response = team.manager.program.put(url, questionnaire, "application/json")
    assert response.status_code == 200, response.text


def press(team, path, **fields):
    """Sends a form of the models page, and gives the page that comes back."""
    url = f"/projects/{team.project.slug}/{path}"
    return team.manager.browser.post(url, fields, follow=True).text
