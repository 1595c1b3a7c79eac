from modeling.extractors.base import Example, no_progress
from modeling.extractors.documents import (
    read_sentences,
)
from modeling.extractors.ticks import TickModel
from modeling.labels import Labels
from tests.modeling.invented import (
    QUESTIONNAIRE,
    UNSEEN,
    UNSEEN_TEXTS,
    labelled,
    paper,
)


def ticks_learnt_from(ticks, kinds=QUESTIONNAIRE.proposal_types):
    """What is ticked on the unseen papers after training on one paper for each of `ticks`."""
    papers = [labelled(Example(paper(n).text, Labels(own))) for n, own in enumerate(ticks)]
    model = TickModel.fit(papers, kinds, no_progress)
    chances = [model.probabilities(read_sentences(text)) for text in UNSEEN_TEXTS]
    return [[kind for kind in kinds if own[kind] >= 0.5] for own in chances]


def test_ticks_that_are_only_ever_yes_teach_it_which_type_and_not_to_tick_all():
    learnt = ticks_learnt_from([{"model": True}, {"dataset": True}] * 10)
    assert learnt == [example.labels.proposes for example in UNSEEN]


def test_it_ticks_several_types_or_none_once_it_has_seen_empty_boxes():
    both, neither = {"model": True, "dataset": True}, {"model": False, "dataset": False}
    assert ticks_learnt_from([both, neither] * 20) == [["model", "dataset"], []] * 3


def test_it_ticks_nothing_without_evidence():
    assert ticks_learnt_from([]) == [[]] * 6
    assert ticks_learnt_from([{"model": True}] * 10, kinds=["model"]) == [[]] * 6
