"""How far a probability moves when a paper gains or loses a giveaway. The target is under 0.01.

python -m benchmarks.acceptance.invariance DATA_FOLDER [--papers 2017] [--model NAME]
"""

from dataclasses import replace

import numpy as np

from benchmarks.acceptance.edits import EDITS, Edit
from benchmarks.acceptance.iclr import FILES, options_of, parser_for, read_iclr
from modeling.acceptance import BLEND, MODELS, model_class
from modeling.acceptance.base import Document

TARGET = 0.01


def _without_own(paper: Document) -> Document:
    """Takes out real giveaways, by rules that share nothing with the cleaning."""
    names = [section.heading.lower() for section in paper.sections]
    end = names.index("references") if "references" in names else len(names)
    start = names.index("abstract") if "abstract" in names[:3] else 0
    kept = [paper.sections[n] for n in range(start, end) if "acknowledg" not in names[n]]
    return replace(paper, sections=kept)


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--papers", nargs="+", choices=FILES, default=["2022"])
    parser.add_argument("--most", type=int, help="use only a sample of so many papers")
    parser.add_argument("--edited", type=int, default=50, help="how many of them are edited")
    parser.add_argument("--model", choices=MODELS, default=BLEND)
    given = parser.parse_args()
    documents, labels, _ = read_iclr(given.data, given.papers, given.most)
    order, options = np.random.default_rng(given.seed).permutation(len(labels)), options_of(given)
    tested, learnt = [documents[n] for n in order[: given.edited]], order[given.edited :]
    kind = model_class(given.model)
    model = kind.train([documents[n] for n in learnt], labels[learnt].tolist(), options)

    def chances(edit: Edit) -> list[float]:
        return [each.probability for each in model.predict(list(map(edit, tested)), options.cache)]

    before = np.array(chances(lambda paper: paper))
    print(f"{len(tested)} unseen papers, scored from {before.min():.2f} to {before.max():.2f}\n")
    print(f"| Edit | Largest change | Papers at or over {TARGET} |\n|---|---|---|")
    for name, edit in (
        EDITS | {"its own title page, thanks and appendix out": _without_own}
    ).items():
        moved = np.abs(chances(edit) - before)
        print(f"| {name} | {moved.max():.4f} | {(moved >= TARGET).sum()} |", flush=True)


if __name__ == "__main__":
    main()
