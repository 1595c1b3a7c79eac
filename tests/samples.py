"""Tiny papers and answers for tests."""

import json

TEXT = (
    "Parsers fail on long tables. We propose Lark, a model with sparse attention."
    " We test it on three archives. Lark is fast and it is small."
)
ALWAYS_ASKED = ("objective", "problem", "experiment", "result", "improvement")
MODEL_QUESTIONS = ("model", "model_basis", "model_difference")


def span(quote, text=TEXT):
    start = text.index(quote)
    return {"start": start, "end": start + len(quote), "text": quote}


def answer(question, *quotes, text=TEXT):
    status = "answered" if quotes else "no_answer"
    return {"question": question, "status": status, "spans": [span(q, text) for q in quotes]}


def submission(proposes=(), text=TEXT, **quotes):
    """Answers every question asked: with the given quotes, else with "no answer"."""
    keys = ALWAYS_ASKED + (MODEL_QUESTIONS if "model" in proposes else ())
    quotes = {key: [q] if isinstance(q, str) else q for key, q in quotes.items()}
    answers = [answer(key, *quotes.get(key, ()), text=text) for key in keys]
    return {"proposes": list(proposes), "answers": answers}


def papers(count):
    return [{"id": f"p{number}", "abstract": TEXT} for number in range(count)]


def crowded(key, **quotes):
    """A paper on which each named worker marked a `problem`, and left the rest unanswered."""
    empty_boxes = {"not_proposed": ["model", "dataset"]}
    workers = [{"worker": w, **submission(problem=q), **empty_boxes} for w, q in quotes.items()]
    return {"id": key, "abstract": TEXT, "annotations": workers}


def correction(question, *quotes):
    fixed = {"answers": [answer(question, *quotes)]}
    return {"question": question, "verdict": "corrected", "correction": fixed}


def quoted(labels):
    """The quotes of each question that has spans."""
    answers = labels.get("answers", [])
    return {a["question"]: [s["text"] for s in a["spans"]] for a in answers if a["spans"]}


def to_jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def from_jsonl(content):
    return [json.loads(line) for line in content.splitlines()]
