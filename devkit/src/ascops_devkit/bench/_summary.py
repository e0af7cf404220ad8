"""What many results come to, for each operator and overall."""

import statistics
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from ascops_devkit.bench._benchmark import FRESH, REUSED
from ascops_devkit.bench._result import LAST_THIRD, WHOLE, Ratio, Result, duration, table

BEHIND = 0.9
"""A case below this share of its fastest peer's speed is listed."""


@dataclass(frozen=True)
class Summary:
    ratios: int
    without_peer: int
    geometric_mean: float | None
    by_outputs: dict[str, float | None]
    lowest: Ratio | None
    behind: list[Ratio]
    worst_over_copy: Ratio | None


def summarise(results: Sequence[Result]) -> Summary:
    ratios = sorted((ratio for result in results for ratio in result.ratios()), key=_value)
    copies = [ratio for result in results if result.streaming and (ratio := result.over_copy())]
    return Summary(
        ratios=len(ratios),
        without_peer=sum(not result.ratios() for result in results),
        geometric_mean=_mean(ratios),
        by_outputs={k: _mean([r for r in ratios if r.outputs == k]) for k in (REUSED, FRESH)},
        lowest=ratios[0] if ratios else None,
        behind=[ratio for ratio in ratios if ratio.value < BEHIND],
        worst_over_copy=max(copies, key=_value, default=None),
    )


def without_small_calls(results: Sequence[Result]) -> list[Result]:
    """Those measure the cost of a call, so they stay out of the kernels' means."""
    return [result for result in results if not result.is_small_call]


def by_operator(results: Sequence[Result]) -> dict[str, list[Result]]:
    groups: dict[str, list[Result]] = {}
    for result in results:
        groups.setdefault(result.operator, []).append(result)
    return groups


def summary_json(results: Sequence[Result]) -> dict[str, Any]:
    results = without_small_calls(results)
    operators = {name: asdict(summarise(own)) for name, own in by_operator(results).items()}
    return {"overall": asdict(summarise(results)), "operators": operators}


def summary_text(everything: Sequence[Result]) -> str:
    results = without_small_calls(everything)
    each = {name: summarise(own) for name, own in by_operator(results).items()}
    overall = summarise(results)
    parts = []
    if overall.ratios:
        rows = [["", "ratios", "geometric mean", f"under {BEHIND}", "lowest"]]
        rows += [_row(name, one) for name, one in (*each.items(), ("All", overall)) if one.ratios]
        means = [f"{m:.2f} x with {kind} outputs" for kind, m in overall.by_outputs.items() if m]
        parts += [["Our speed over each case's fastest peer", *table(rows), ", ".join(means)]]
    if overall.behind:
        parts += [[f"Under {BEHIND} x", *table([[r.operator, str(r)] for r in overall.behind])]]
    if copies := [[name, str(s.worst_over_copy)] for name, s in each.items() if s.worst_over_copy]:
        parts += [["Streaming operators' worst time over the copy's", *table(copies)]]
    if overall.without_peer:
        parts += [[f"No peer was timed in {overall.without_peer} of {len(results)} cases."]]
    if small := [_small_row(r) for r in everything if r.is_small_call and r.timings]:
        titles = ["", "a call", "speed", WHOLE, LAST_THIRD]
        title = "Small calls: our speed over PyTorch's, and new shapes' time over repeated ones'"
        parts += [[title, *table([titles, *small])]]
    if failed := [[r.title, f"{p}: {why}"] for r in everything for p, why in r.problems.items()]:
        parts += [["Peers that FAILED", *table(failed)]]
    return "\n\n".join("\n  ".join(part) for part in parts)


def _row(name: str, summary: Summary) -> list[str]:
    mean, behind = f"{summary.geometric_mean:.2f} x", len(summary.behind)
    return [name, str(summary.ratios), mean, str(behind), str(summary.lowest)]


def _small_row(result: Result) -> list[str]:
    speed = min((ratio.value for ratio in result.ratios()), default=None)
    figures = [speed, *map(result.over_repeated.get, (WHOLE, LAST_THIRD))]
    cells = ["-" if figure is None else f"{figure:.2f} x" for figure in figures]
    return [result.title, duration(result.timings[0].seconds), *cells]


def _mean(ratios: Sequence[Ratio]) -> float | None:
    return statistics.geometric_mean(map(_value, ratios)) if ratios else None


def _value(ratio: Ratio) -> float:
    return ratio.value
