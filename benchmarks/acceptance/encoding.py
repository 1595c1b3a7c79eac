"""How fast a paper is encoded, against the paper's way: each sentence padded to 512.

python -m benchmarks.acceptance.encoding DATA_FOLDER [--most N]
"""

from time import perf_counter

import torch

from benchmarks.acceptance.iclr import parser_for, read_iclr
from modeling.acceptance.cleaning import clean
from modeling.acceptance.training import in_parts
from modeling.acceptance.vectors import SentenceEncoder, frozen_vectors
from modeling.extractors.spans.pretrained import WINDOW

PADDED_BATCH = 2  # As many places at once as our own way reads.


@torch.no_grad()
def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--most", type=int, default=2, help="how many papers")
    given = parser.parse_args()
    encoder = SentenceEncoder(given.encoder)
    encoder(["The first call sets things up."])
    for document in read_iclr(given.data, ["2022"], given.most).documents:
        sentences = clean(document).sentences
        started = perf_counter()
        ours = frozen_vectors(encoder, sentences, None)
        between = perf_counter()
        pieces = encoder.pieces(sentences)
        batches = [[pieces[n] for n in own] for own in in_parts(range(len(pieces)), PADDED_BATCH)]
        theirs = torch.cat([encoder.read(batch, WINDOW) for batch in batches]).cpu()
        quick, slow = between - started, perf_counter() - between
        print(
            f"{len(sentences)} sentences, no cache: {quick:.2f} s against {slow:.1f} s, "
            f"{slow / quick:.1f} times faster. Vectors differ by {(ours - theirs).abs().max():.4f}."
        )


if __name__ == "__main__":
    main()
