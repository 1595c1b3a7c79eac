from string import ascii_lowercase, digits

import pytest
import torch
from transformers import BertConfig, BertForQuestionAnswering, BertModel, BertTokenizer

from tests.modeling.invented import paper


def save_tiny(kind, folder):
    """An untrained BERT with a window of 64 pieces, so that most texts need several."""
    known = set(paper(0).text.lower().split()) & set(paper(1).text.lower().split())
    letters = [*ascii_lowercase, *digits]
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", ",", "?", *letters]
    pieces += [f"##{letter}" for letter in letters] + sorted(known - set(pieces))
    BertTokenizer({piece: n for n, piece in enumerate(pieces)}).save_pretrained(folder)
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(pieces),
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=66,
    )
    kind(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    return save_tiny(BertModel, tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def tiny_reader(tmp_path_factory):
    return save_tiny(BertForQuestionAnswering, tmp_path_factory.mktemp("reader"))
