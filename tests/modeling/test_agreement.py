import random
from itertools import combinations
from statistics import fmean

import pytest
from nltk.metrics.agreement import AnnotationTask

from modeling.agreement import Agreement, Tally
from modeling.contributions import FINAL, Contribution
from modeling.labels import Answer, Labels, Status
from modeling.metrics import overlap
from modeling.text import Span

TEXT = "aa bb cc dd ee ff gg hh ii jj"


def marks(worker, *spans, key="q", **options):
    answer = Answer(Status.ANSWERED if spans else Status.NO_ANSWER, tuple(Span(*s) for s in spans))
    return Contribution(worker, Labels(answers={key: answer}), **options)


def marks_words(worker, values):
    return marks(worker, *((3 * n, 3 * n + 2) for n, value in enumerate(values) if value))


def tally(*papers, text=TEXT):
    counted = Tally()
    for contributions in papers:
        counted.add(text, contributions)
    return counted.results()


def test_workers_with_no_paper_in_common_have_no_agreement():
    assert tally([marks("a", (0, 5))], [marks("b", (0, 5))]) == {}


def test_the_same_nested_spans_in_opposite_order_agree_fully():
    paper = [marks("a", (0, 11), (3, 5)), marks("b", (3, 5), (0, 11))]
    assert tally(paper) == {"q": Agreement(papers=1, answers=2, f1=1, alpha=1)}


def test_unknown_does_not_count_but_no_answer_does():
    both = [marks("a", (0, 5)), marks("b", (0, 8))]
    assert tally([*both, marks("c", (9, 11), key="other")]) == tally(both)
    assert tally(both)["q"].f1 == pytest.approx(0.8)
    assert tally([*both, marks("c")])["q"].f1 == pytest.approx(0.8 / 3)


def test_alpha_is_undefined_where_nobody_marks_anything():
    assert tally([marks("a"), marks("b")])["q"] == Agreement(1, 2, f1=1, alpha=None)


def test_nobody_agrees_with_themselves_a_final_answer_or_one_set_aside():
    paper = [marks("a", (0, 2)), marks("a", (3, 5)), marks(FINAL, (0, 5))]
    paper.append(marks("b", (9, 11), set_aside=True))
    assert tally(paper) == {}
    assert tally([*paper, marks("c", (0, 5))])["q"] == Agreement(1, 2, 1, 1)


def test_punctuation_and_the_place_within_a_word_make_no_difference():
    paper = [marks("a", (2, 11)), marks("b", (4, 8))]
    assert tally(paper, text="🤗 (BERT). 模型")["q"].f1 == pytest.approx(2 / 3)


@pytest.mark.parametrize("seed", range(5))
def test_alpha_is_nltks_with_any_number_of_workers_on_a_paper(seed):
    draw = random.Random(seed)
    papers, words, ticks, overlaps = [], [], [], []
    for paper in range(12):
        truth, answers, ballots = [draw.random() < 0.3 for _ in range(10)], [], []
        for worker in draw.sample("abcdef", draw.randint(1, 5)):
            values = [value != (draw.random() < 0.2) for value in truth]
            known = {f"box{n}": values[n] for n in draw.sample(range(4), draw.randint(0, 4))}
            answers.append(marks_words(worker, values))
            ballots.append(Contribution(worker, Labels(ticks=known)))
            words += [(worker, (paper, n), value) for n, value in enumerate(values)]
            ticks += [(worker, (paper, box), value) for box, value in known.items()]
        papers.append(answers + ballots)
        if pairs := list(combinations([a.labels.answers["q"].spans for a in answers], 2)):
            overlaps.append(fmean(overlap(TEXT, *pair) for pair in pairs))
    found = tally(*papers)
    assert found["q"].alpha == pytest.approx(AnnotationTask(words).alpha())
    assert found["proposes"].alpha == pytest.approx(AnnotationTask(ticks).alpha())
    assert (found["q"].papers, found["q"].f1) == (len(overlaps), pytest.approx(fmean(overlaps)))


def test_ticks_are_compared_only_on_boxes_that_both_workers_saw():
    def ticks(worker, **boxes):
        return Contribution(worker, Labels(ticks=boxes))

    assert tally([ticks("a", model=True), ticks("b", method=True)]) == {}
    paper = [ticks("a", model=True, method=True, data=True), ticks("b", model=True, method=False)]
    assert tally(paper)["proposes"].f1 == pytest.approx(2 / 3)
