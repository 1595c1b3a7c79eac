import pytest
import torch
from torch import nn

from modeling.acceptance import mhm, training

WIDTH = 8


@pytest.fixture(autouse=True)
def seed():
    torch.manual_seed(0)


def paper(abstract, paragraphs):
    vectors = torch.randn(1 + abstract + sum(paragraphs), WIDTH)
    return mhm.Paper(vectors, abstract, paragraphs, torch.zeros(4))


def test_each_direction_sees_only_its_own_side():
    layer, sentences = mhm.BidirectionalSelfAttention(WIDTH), torch.randn(3, WIDTH)
    real = mhm.places([3], sentences)
    changed = sentences + torch.tensor([[0], [1], [0]])
    moved = (layer(changed, real) - layer(sentences, real)).abs().view(3, 2, WIDTH).sum(-1) > 0
    assert moved.tolist() == [[False, True], [True, True], [True, False]]


def test_a_lone_sentence_keeps_only_its_residual():
    layer, sentence = mhm.BidirectionalSelfAttention(WIDTH), torch.randn(1, WIDTH)
    expected = layer.project.value(sentence).repeat(1, 2)
    assert torch.equal(layer(sentence, mhm.places([1], sentence)), expected)


def test_empty_rows_give_no_nan_in_scores_or_gradients():
    network = mhm.Mhm(WIDTH, WIDTH, 0)
    logits = network([paper(0, []), paper(1, [1]), paper(4, [3, 1])]).logits
    logits.sum().backward()
    assert logits.isfinite().all()
    assert all(weights.grad.isfinite().all() for weights in network.parameters())


def test_a_guide_counts_by_its_weight():
    layer, guides, group = mhm.CrossAn(WIDTH), torch.randn(1, 2, WIDTH), torch.randn(1, 3, WIDTH)

    def weights(*guidance):
        return layer(guides, torch.tensor([guidance]), group, mhm.places([3], group))[1]

    assert not torch.allclose(weights(1.0, 0.0), weights(0.0, 1.0))
    assert torch.allclose(weights(0.25, 0.75), 0.25 * weights(1.0, 0.0) + 0.75 * weights(0.0, 1.0))


def test_accumulating_single_papers_is_the_same_as_reading_eight():
    inputs = torch.randn(20, 3)

    def trained(batch):
        torch.manual_seed(1)
        line = nn.Linear(3, 1)
        training.fit(
            {line: 0.1},
            lambda papers: line(inputs[papers])[:, 0],
            (inputs[:, 0] > 0).numpy(),
            (torch.arange(20) < 2).numpy(),
            training.Schedule(5, batch, keep_best=False),
            0,
            lambda share, step: None,
        )
        return line.weight

    assert torch.allclose(trained(1), trained(8), atol=1e-5)
    assert trained(1)[0, 0] > 0.5
