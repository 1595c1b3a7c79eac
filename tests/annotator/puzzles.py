"""Papers with different texts, and a stand-in model that is unsure of those called hard."""

from itertools import count, islice

from annotator.jobs.schedule import tick
from annotator.papers.hashing import hash_text
from modeling.extractors.base import Guess, Prediction
from modeling.text import Span
from tests.annotator.cast import run_queued_jobs
from tests.samples import TEXT, span, submission


def spans(*quotes):
    return tuple(Span(span(quote)["start"], span(quote)["end"]) for quote in quotes)


class Puzzled:
    """Finds the problem only once it has seen `needs` papers."""

    needs = 0

    def __init__(self, seen):
        self.seen, self.settings = seen, {}

    @classmethod
    def train(cls, examples, questionnaire, **_):
        return cls(len(examples))

    @classmethod
    def load(cls, folder):
        return cls(int((folder / "seen").read_text()))

    def save(self, folder):
        (folder / "seen").write_text(str(self.seen))

    def predict(self, texts):
        return [Prediction({}, self.guesses(text)) for text in texts]

    def guesses(self, text):
        problem = spans("Parsers fail" if self.seen >= self.needs else "sparse attention")
        return {
            "problem": Guess(
                problem, 0.9, True, spans("long tables"), 0.9 if "hard" in text else 0.1
            ),
            "result": Guess(spans("Lark is fast"), 0.2, False, spans("it is small")),
        }


def puzzles(number, kind="easy", where=lambda text_hash: True, **labels):
    texts = ((n, f"{TEXT} Case {kind} {n}.") for n in count())
    fitting = ((n, text) for n, text in texts if where(hash_text(text)))
    return [{"id": f"{kind}{n}", "abstract": text, **labels} for n, text in islice(fitting, number)]


def solved(number, kind="solved", **options):
    return puzzles(number, kind, **options, **submission(problem="Parsers fail"))


def let_the_background_work():
    for _ in range(4):  # Training, suggestions, the order, and suggestions for its picks.
        tick()
        run_queued_jobs()
