"""Merging, on a simulated crowd whose true answers are known."""

import random
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling.contributions import Contribution
from modeling.crowd.evidence import Evidence
from modeling.crowd.fitting import fit_merger
from modeling.crowd.merger import Merger
from modeling.labels import Answer, Labels, Status
from modeling.metrics import overlap
from modeling.questionnaire import paperqa_questionnaire
from modeling.resolution import Resolution
from modeling.text import Span, trim

SEVERAL, ONE = (paperqa_questionnaire().by_key[key] for key in ("result", "problem"))
FILLER = ["the", "trial", "was", "run", "over", "weeks", "and", "doses", "rose", "as", "planned"]


def spans_of(text, *quotes):
    spans = (Span(text.index(quote), text.index(quote) + len(quote)) for quote in quotes)
    return Answer(Status.ANSWERED, tuple(spans))


def trial(seed):
    """A text, its true answer, and a wrong one."""
    rng = random.Random(seed)
    true, wrong = f"{rng.randrange(500)} adults with asthma", f"Dose {seed} was high"
    sentences = [f"Then {' '.join(rng.sample(FILLER, 7))}." for _ in range(3)]
    sentences += [f"We enrolled {true} here.", f"{wrong}."]
    rng.shuffle(sentences)
    text = " ".join(sentences)
    return text, spans_of(text, true), spans_of(text, wrong)


def learn(papers, gold=()):
    evidence = Evidence()
    for text, answers in papers:
        workers = [Contribution(w, Labels(answers={"result": a})) for w, a in answers.items()]
        evidence.add_paper(text, workers, Resolution())
    for worker, text, *answers in gold:
        evidence.add_attempt(worker, text, *(Labels(answers={"result": a}) for a in answers))
    return fit_merger(evidence)


def careless(text, seed):
    start = random.Random(seed).choice([i + 1 for i, c in enumerate(text[:-30]) if c == " "])
    return Answer(Status.ANSWERED, (trim(Span(start, text.index(" ", start + 15)), text),))


@pytest.fixture(scope="module")
def mixed_crowd():
    return [
        (text, {"a": true, "b": true, "x": careless(text, seed), "y": careless(text, -seed - 1)})
        for seed in range(60)
        for text, true, _ in [trial(seed)]
    ]


def test_one_proven_worker_outweighs_two_careless_ones(mixed_crowd):
    text, true, wrong = trial(1000)
    answers = {"a": true, "x": wrong, "y": wrong}
    merger = learn(mixed_crowd)
    assert Merger().merge(answers, text, SEVERAL).answer == wrong
    assert merger.merge(answers, text, SEVERAL).answer == true
    assert merger.skill("a").score > merger.skill("unknown").score > merger.skill("x").score


def test_confidence_follows_agreement_and_reliability(mixed_crowd):
    text, true, wrong = trial(1000)
    merger = learn(mixed_crowd)
    cases = [{"a": true, "b": true}, {"x": wrong, "y": careless(text, 1)}]
    agreed, split = (merger.merge(answers, text, SEVERAL).confidence for answers in cases)
    assert agreed > 0.85
    assert split < 0.6


def test_the_text_breaks_a_tie_between_strangers(mixed_crowd):
    merger = learn(mixed_crowd)
    for text, true, wrong in map(trial, range(1000, 1010)):
        assert merger.merge({"new": wrong, "newer": true}, text, SEVERAL).answer == true


def test_neither_order_nor_names_change_what_is_learned(mixed_crowd):
    names = {"a": "z", "b": "c", "x": "m", "y": "a"}
    renamed = [(text, {names[w]: a for w, a in given.items()}) for text, given in mixed_crowd]
    learned = learn(mixed_crowd).stretch_weights
    assert learn(renamed[::-1]).stretch_weights == pytest.approx(learned, abs=1e-3)


def test_gold_overrules_a_clique():
    def crowd(true, wrong):
        return {"a": true, "b": true, "x": wrong, "y": wrong, "z": wrong}

    trials = [trial(seed) for seed in range(80)]
    papers = [(text, crowd(true, wrong)) for text, true, wrong in trials]
    gold = [
        (worker, text, true, answer)
        for text, true, wrong in map(trial, range(500, 508))
        for worker, answer in crowd(true, wrong).items()
    ]

    def quality(merger):
        return fmean(
            overlap(text, merger.merge(crowd(true, wrong), text, SEVERAL).answer.spans, true.spans)
            for text, true, wrong in trials
        )

    assert quality(learn(papers)) == 0
    assert quality(learn(papers, gold)) == 1


@pytest.mark.parametrize(
    ("quotes", "expected"),
    [
        ([["BERT beats"], ["ERT beats all"], ["use BERT beats"]], ["BERT beats"]),
        ([["We use", "BERT"], ["We use", "BERT beats"], ["use", "BERT"]], ["We use", "BERT"]),
        ([["use BERT"], ["BERT beats"], ["beats all"], ["We use"], ["all"]], ["use BERT"]),
    ],
)
def test_edges_are_ones_that_workers_chose(quotes, expected):
    text = "We use BERT beats all"
    answers = {f"w{n}": spans_of(text, *each) for n, each in enumerate(quotes)}
    merged = Merger().merge(answers, text, SEVERAL).answer
    assert [span.of(text) for span in merged.spans] == expected


@st.composite
def crowds(draw):
    text = draw(st.text("ab 1.%\n🤗中é", min_size=1, max_size=30).filter(str.strip))
    edges = st.integers(0, len(text))
    span = st.tuples(edges, edges).map(lambda pair: trim(Span(*sorted(pair)), text))
    spans = st.lists(span, max_size=3).map(lambda all: [s for s in all if s.start < s.end])
    answers = [
        Answer(Status.ANSWERED if each else Status.NO_ANSWER, tuple(dict.fromkeys(each)))
        for each in draw(st.lists(spans, min_size=1, max_size=5))
    ]
    return text, {f"w{n}": answer for n, answer in enumerate(answers)}


@settings(derandomize=True, max_examples=250, deadline=None)
@given(crowds(), st.sampled_from([ONE, SEVERAL]), st.booleans())
def test_any_answers_merge_into_a_valid_one(crowd, question, fitted):
    text, answers = crowd
    merger = learn([crowd]) if fitted else Merger()
    merged, confidence = merger.merge(answers, text, question)
    assert 0 <= confidence <= 1
    assert bool(merged.spans) == (merged.status is Status.ANSWERED)
    if len(set(answers.values())) == 1:
        assert merged == answers["w0"]
        return
    assert len(merged.spans) <= question.max_spans
    marked = [span for answer in answers.values() for span in answer.spans]
    for span in merged.spans:
        assert span == trim(span, text)
        assert span.start < span.end
        assert any(map(span.overlaps, marked))
    assert merger.merge(dict(reversed(answers.items())), text, question).answer == merged
