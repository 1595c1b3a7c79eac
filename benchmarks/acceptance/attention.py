"""How often the sentences that MHM attends to hold an answer that PaperQA's workers marked.

python -m benchmarks.acceptance.attention DATA_FOLDER [--papers abstracts] [--model NAME]
"""

import numpy as np

from benchmarks.acceptance.iclr import FILES, options_of, parser_for, read_iclr
from benchmarks.paperqa import read_paperqa, with_interval
from modeling.acceptance import BLEND, MHM, model_class
from modeling.acceptance.base import Document
from modeling.text import Span


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--papers", nargs="+", choices=FILES, default=["abstracts"])
    parser.add_argument("--most", type=int, help="train on only a sample of so many papers")
    parser.add_argument("--model", choices=[BLEND, MHM], default=BLEND)
    given = parser.parse_args()
    documents, labels, _ = read_iclr(given.data, given.papers, given.most)
    options, folder = options_of(given), given.data / "paperqa"
    model = model_class(given.model).train(documents, labels.tolist(), options)
    abstracts = read_paperqa(folder / "train.json", folder / "dev.json")
    # These files have no titles, which guide the attention wherever a paper has one.
    forecasts = model.predict([Document("", each.text) for each in abstracts], options.cache)

    holds, weights = [], []
    for abstract, forecast in zip(abstracts, forecasts, strict=True):
        marked = [
            span for answer in abstract.example.labels.answers.values() for span in answer.spans
        ]
        own = [any(map(Span(*each[:2]).overlaps, marked)) for each in forecast.sentences]
        holds.append(100 * np.array(own))
        weights.append(np.array([each.weight for each in forecast.sentences]))

    print(f"Of the sentences picked in {len(holds)} abstracts, the percentage that hold an answer")
    peak = np.median([by.max() * len(by) for by in weights])
    print(f"(The heaviest sentence has a median of {peak:.2f} times an even share.)")
    for picked in (1, 2):
        attended = [
            own[np.argsort(-by)[:picked]].mean() for own, by in zip(holds, weights, strict=True)
        ]
        print(f"{picked} picked by MHM: {with_interval([[each] for each in attended])}")
        for name, rival in {
            "at random": [own.mean() for own in holds],
            "from the start": [own[:picked].mean() for own in holds],
            "from the middle": [
                own[max(len(own) - picked, 0) // 2 :][:picked].mean() for own in holds
            ],
            "from the end": [own[-picked:].mean() for own in holds],
        }.items():
            lead = with_interval([[each] for each in np.subtract(attended, rival)])
            print(f"  {name}: {np.mean(rival):.1f}; MHM leads by {lead}")


if __name__ == "__main__":
    main()
