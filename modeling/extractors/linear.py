"""Named features as numbers, and fitting the linear models that weigh them."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, chain
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn

from modeling.extractors.base import Progress

UNKNOWN = 0


class Bags(NamedTuple):
    """Rows of a sparse matrix, as `embedding_bag` takes them."""

    ids: Tensor
    offsets: Tensor
    values: Tensor

    def times(self, weights: Tensor) -> Tensor:
        return nn.functional.embedding_bag(
            self.ids, weights, self.offsets, mode="sum", per_sample_weights=self.values
        )


class Vocabulary:
    def __init__(self, names: Sequence[str]) -> None:
        self.names = list(names)
        self._ids = {name: number for number, name in enumerate(names, start=UNKNOWN + 1)}

    def __len__(self) -> int:
        return len(self.names) + 1

    @classmethod
    def of_commonest(cls, names: Iterable[str], *, limit: int, min_count: int = 2) -> Self:
        counts = Counter(names).most_common(limit)
        return cls([name for name, count in counts if count >= min_count])

    def ids(self, names: Iterable[str]) -> list[int]:
        return [self._ids.get(name, UNKNOWN) for name in names]

    def bags(self, rows: Iterable[dict[str, float]]) -> Bags:
        ids, values = [], []
        for row in rows:
            known = [name for name in row if name in self._ids]
            ids.append(self.ids(known))
            values.extend([row[name] for name in known])
        offsets = list(accumulate(map(len, ids), initial=0))[:-1]
        return Bags(
            torch.tensor(list(chain.from_iterable(ids)), dtype=torch.long),
            torch.tensor(offsets, dtype=torch.long),
            torch.tensor(values, dtype=torch.float),
        )


def fit_linear(
    model: nn.Module,
    loss: Callable[[], Tensor],
    penalty: float,
    progress: Progress,
    step: str,
    iterations: int = 60,
) -> None:
    """Minimises `loss`, a sum over examples, plus `penalty` times half the squared weights.

    The penalty does not grow with the data, so one setting suits 25 papers and thousands.
    """
    optimizer = torch.optim.LBFGS(
        model.parameters(), max_iter=iterations, history_size=8, line_search_fn="strong_wolfe"
    )
    evaluations = 0

    def objective() -> Tensor:
        nonlocal evaluations
        progress(min(evaluations / iterations, 1.0), step)
        evaluations += 1
        optimizer.zero_grad()
        total = loss()
        if penalty:
            total = total + penalty / 2 * sum(each.square().sum() for each in model.parameters())
        total.backward()  # type: ignore[no-untyped-call]
        return total.detach()

    optimizer.step(objective)  # type: ignore[no-untyped-call]
