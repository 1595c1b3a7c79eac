"""The results of a simulation, as a table and as JSON."""

import math
from typing import Any

from modeling.intervals import Estimate
from modeling.selection import Strategy
from modeling.simulation import Result

COLUMN = 16


def results_to_text(results: dict[Strategy, Result]) -> str:
    baseline = results[Strategy.RANDOM]
    lines = ["Score from 0 to 100 (papers read)", _row("Words read", *results)]
    for done, words in enumerate(baseline.words):
        cells = (f"{r.scores[done].value:.1f} ({r.papers[done]:,.0f})" for r in results.values())
        lines.append(_row(f"{words:,.0f}", *cells))
    lines += ["", "Lead over random, averaged over the rounds, with 95% intervals"]
    for strategy, result in results.items():
        if strategy is not Strategy.RANDOM:
            lines.append("  {:<12}{:+.1f} ({:+.1f} to {:+.1f})".format(strategy, *result.lead))
    goal = f"{baseline.scores[-1].value:.1f}, as a share of its {baseline.words[-1]:,.0f}"
    lines += ["", f"Words needed to reach random's last score of {goal}"]
    for strategy, result in results.items():
        shares = (
            f"{share:.0%}" if share < math.inf else "over 100%" for share in result.words_needed
        )
        lines.append("  {:<12}{} ({} to {})".format(strategy, *shares))
    return "\n".join(lines)


def results_to_json(results: dict[Strategy, Result]) -> dict[str, Any]:
    return {
        strategy.value: {
            "rounds": [
                {"papers": papers, "words": words, "score": _to_json(score)}
                for papers, words, score in zip(*result[:3], strict=True)
            ],
            "lead": _to_json(result.lead),
            "words_needed": _to_json(result.words_needed),
        }
        for strategy, result in results.items()
    }


def _row(first: str, *cells: str) -> str:
    return f"{first:>12}" + "".join(f"{cell:>{COLUMN}}" for cell in cells)


def _to_json(estimate: Estimate) -> dict[str, float | None]:
    """A goal that was not reached is null."""
    return {name: n if math.isfinite(n) else None for name, n in estimate._asdict().items()}
