import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
import torch
from transformers import BertConfig, BertModel

from benchmarks.acceptance.edits import EDITS
from modeling.acceptance import MODELS, model_class, models, networks, training, vectors
from modeling.acceptance.base import Document, Options, Section
from modeling.acceptance.calibration import best_threshold
from modeling.acceptance.metrics import evaluate
from modeling.errors import InvalidInput
from modeling.extractors.base import ModelUnavailable
from tests.modeling.submissions import submission

LABELS = [number % 2 == 0 for number in range(30)]
PAPERS = [submission(number, label, label) for number, label in enumerate(LABELS)]
UNSEEN = [submission(100 + number, label, label) for number, label in enumerate(LABELS)]


def train(name, papers=PAPERS, labels=LABELS, encoder="", **options):
    return model_class(name).train(papers, labels, Options(encoder, **{"tune": False} | options))


def chances(model, papers):
    return np.array([forecast.probability for forecast in model.predict(papers)])


@pytest.fixture(scope="module", autouse=True)
def short_training():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(training, "RATE", 1e-2)
        patch.setattr(models.Blend, "frozen_recipe", networks.Recipe(8, 0, 6, keep_best=False))
        patch.setattr(models.Blend, "tuned_recipe", networks.REFERENCE._replace(epochs=1))
        yield


@pytest.fixture(scope="module", params=MODELS)
def model(request, tiny_encoder, short_training):
    return train(request.param, encoder=tiny_encoder)


def test_it_learns_from_a_few_dozen_papers(model):
    assert evaluate(LABELS, model.predict(UNSEEN)).auc.value > 0.85


def test_trained_on_full_texts_it_scores_an_abstract(model):
    found = chances(model, [replace(paper, sections=()) for paper in UNSEEN])
    assert found[::2].mean() > found[1::2].mean()


def test_giveaways_do_not_move_a_score(model):
    paper = submission(200)
    assert np.ptp(chances(model, [paper, *(edit(paper) for edit in EDITS.values())])) < 1e-4


def test_a_score_does_not_depend_on_the_papers_beside_it(model):
    papers = [UNSEEN[0], Document("", "https://lark.example"), submission(1, full=False)]
    alone = [chances(model, [paper])[0] for paper in papers]
    assert chances(model, papers) == pytest.approx(alone, abs=2e-3)


def test_a_saved_model_answers_alike_and_holds_no_pickle(model, tmp_path):
    model.save(tmp_path)
    assert {path.suffix for path in tmp_path.iterdir()} == {".json", ".safetensors"}
    assert type(model).load(tmp_path).predict(UNSEEN[:3]) == model.predict(UNSEEN[:3])


def test_attention_points_into_the_stored_paper(model):
    first, *others = PAPERS[0].sections
    sections = [Section("", ["Ines Moravec"]), Section("1 Start", ["x = 1", *first[1]]), *others]
    paper = Document("Lark", "We parse.  Code is at www.lark.example. It works.", sections)
    [forecast] = model.predict([paper])
    if isinstance(model, models.Lexical):
        assert forecast.sentences == forecast.paragraphs == ()
        return
    quoted = [paper.abstract[start:end] for start, end, _ in forecast.sentences]
    assert quoted == ["We parse.", "It works."]
    places = [each[:2] for each in forecast.paragraphs]
    assert places == [(1, 1), (1, 2), (2, 0), (2, 1), (3, 0), (3, 1)]
    for weights in (forecast.sentences, forecast.paragraphs):
        assert sum(each.weight for each in weights) == pytest.approx(1)


def test_trained_on_abstracts_it_scores_a_full_text_by_its_abstract(tiny_encoder):
    model = train("mhm", [replace(paper, sections=()) for paper in PAPERS], encoder=tiny_encoder)
    full = submission(200, counts={"figures": 9})
    assert model.predict([full]) == model.predict([Document(full.title, full.abstract)])


@pytest.mark.parametrize("rejected_in_full", [0, 8])
def test_having_a_full_text_is_no_giveaway(rejected_in_full):
    labels = [number < 60 for number in range(120)]
    papers = [submission(n, full=n < 60 + rejected_in_full) for n in range(120)]
    model = train("lexical", papers, labels)
    full, bare = ([submission(200 + n, full=own) for n in range(40)] for own in (True, False))
    assert chances(model, full).mean() == pytest.approx(chances(model, bare).mean(), abs=0.1)


def test_a_few_bodies_among_many_abstracts_are_not_read():
    papers = [submission(n, label, label, full=n < 12) for n, label in enumerate(LABELS)]
    assert train("lexical", papers).settings["full_texts"] == 0


def test_counts_teach_but_having_them_does_not(tiny_encoder):
    def gain(of_accepted, of_rejected):
        counts = {True: of_accepted, False: of_rejected}
        papers = [submission(0, counts=counts[label]) for label in LABELS]
        model = train("mhm", papers, encoder=tiny_encoder)
        return -np.diff(chances(model, papers[:2])).item()

    assert gain({"figures": 9}, {"figures": 2}) > 0.3
    assert gain({"figures": 9}, {}) == pytest.approx(0, abs=0.01)


def test_a_model_does_not_trust_what_it_only_learnt_by_heart():
    labels = [number % 4 == 0 for number in range(200)]
    model = train("lexical", [submission(number, full=False) for number in range(200)], labels)
    found = chances(model, [submission(500 + number, full=False) for number in range(50)])
    assert found.mean() == pytest.approx(0.25, abs=0.05)
    assert found.std() < 0.08


def test_the_threshold_is_the_most_accurate_one():
    labels = np.array([False, False, True, True])
    assert best_threshold(np.array([0.1, 0.2, 0.305, 0.4]), labels) == 0.3
    assert best_threshold(np.array([0.1, 0.2, 0.8, 0.9]), labels) == 0.5


def test_tuning_changes_the_last_three_layers_only_and_is_saved(tiny_encoder, tmp_path):
    encoder = shutil.copytree(tiny_encoder, tmp_path / "encoder")
    start = BertModel(BertConfig.from_pretrained(encoder, num_hidden_layers=4))
    start.save_pretrained(encoder)
    model = train("mhm", PAPERS[:10], LABELS[:10], encoder=str(encoder), tune=True)
    tuned = model.networks.encoder.network.state_dict()
    changed = [k for k, old in start.state_dict().items() if not torch.equal(old, tuned[k].cpu())]
    assert {name.split(".")[2] for name in changed} == {"1", "2", "3"}

    model.save(tmp_path / "model")
    assert type(model).load(tmp_path / "model").predict(UNSEEN[:2]) == model.predict(UNSEEN[:2])
    BertModel(start.config).save_pretrained(encoder)
    with pytest.raises(ModelUnavailable, match="has changed"):
        type(model).load(tmp_path / "model")


def test_the_cache_spares_the_encoder_and_is_bounded(tiny_encoder, tmp_path, monkeypatch):
    encoder, read = vectors.SentenceEncoder(tiny_encoder), []
    encoder.register_forward_pre_hook(lambda _, inputs: read.append(inputs[0]))
    monkeypatch.setattr(vectors, "MOST_CACHED", 3)
    first = vectors.frozen_vectors(encoder, ["a b c d", "e", "a b c d"], tmp_path)
    second = vectors.frozen_vectors(encoder, ["f g", "e", "h " * 100], tmp_path)
    assert read == [["a b c d", "e"], ["f g", "h " * 100]]
    assert torch.equal(first[1], second[1])
    assert torch.allclose(first[1].float(), encoder(["e"])[0].cpu(), atol=0.05)
    [path] = tmp_path.iterdir()
    with closing(sqlite3.connect(path)) as store:
        assert store.execute("SELECT count(*) FROM vectors").fetchone() == (3,)


def test_it_refuses_what_it_cannot_learn_from(tmp_path):
    with pytest.raises(InvalidInput, match="has 30 and 0"):
        train("lexical", labels=[True] * 30)
    with pytest.raises(InvalidInput, match="needs an encoder"):
        train("mhm")
    with pytest.raises(ModelUnavailable):
        train("blend", encoder=str(tmp_path))
