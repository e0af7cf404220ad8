"""A report as SVG: a row for each operator, and a dot for each ratio on a logarithmic axis."""

import math
from collections.abc import Sequence

from ascops import ArgumentError
from ascops_devkit._svg import BOLD, END, GREY, INK, MIDDLE, WIDTH, Page
from ascops_devkit.bench._report import Report
from ascops_devkit.bench._result import Ratio
from ascops_devkit.bench._summary import by_operator, summarise, without_small_calls

_LEFT, _RIGHT = 260, WIDTH - 80
_ROW, _LANE = 26, 6
_OTHER = "other"
_COLOURS = {"float32": "#0072b2", "float16": "#d55e00", "bfloat16": "#009e73", _OTHER: "#cc79a7"}
_LANES = {"float32": -1, "float16": 0, "bfloat16": 1, _OTHER: 0}
_MEAN = "#8e44ad"


class _Axis:
    def __init__(self, values: Sequence[float]) -> None:
        self._low, self._high = min(0.5, *values) / 1.1, max(2, *values) * 1.1

    def x(self, value: float) -> float:
        return _LEFT + (_RIGHT - _LEFT) * math.log(value / self._low, self._high / self._low)

    def ticks(self) -> list[float]:
        powers = range(math.floor(math.log10(self._low)), math.ceil(math.log10(self._high)))
        steps = (1, 2, 5) if len(powers) <= 5 else (1,)
        ticks = (step * 10.0**power for power in powers for step in steps)
        return [tick for tick in ticks if self._low <= tick <= self._high]


def plot(report: Report) -> str:
    results = [result for result in without_small_calls(report.results) if result.ratios()]
    ratios = [ratio for result in results for ratio in result.ratios()]
    if (mean := summarise(results).geometric_mean) is None:
        raise ArgumentError("--plot needs a case in which a peer was timed: there is none")
    axis, operators = _Axis([ratio.value for ratio in ratios]), by_operator(results)
    height = _ROW * len(operators)

    page = Page()
    page.text(10, 22, "Our speed over the fastest peer of each case", style=BOLD)
    _legend(page, ratios)
    page.y += 52
    for row in range(0, len(operators), 2):
        page.box(0, WIDTH, row * _ROW, _ROW, "#f4f4f4")
    for tick in axis.ticks():
        page.box(axis.x(tick) - 0.5, 1, 0, height + 4, INK if tick == 1 else "#ddd")
        page.text(axis.x(tick), height + 18, f"{tick:g} x", style=MIDDLE)
    page.box(axis.x(mean) - 0.75, 1.5, -4, height + 4, _MEAN)
    page.text(axis.x(mean), -9, f"geometric mean {mean:.2f} x", _MEAN, f"{MIDDLE} {BOLD}")
    page.text(WIDTH - 10, -9, "mean", GREY, END)

    for name, own in operators.items():
        page.text(10, 17, name, most=36)
        page.text(WIDTH - 10, 17, f"{summarise(own).geometric_mean:.2f} x", style=END)
        _dots(page, axis, [ratio for result in own for ratio in result.ratios()])
        page.y += _ROW

    versions = ", ".join(f"{name} {version}" for name, version in report.versions.items())
    page.text(10, 42, f"{report.machine}; {versions}", GREY, most=150)
    dot = "A dot is a case with one count of threads, and with reused or fresh outputs."
    page.text(10, 58, f"{dot} Above 1 x, we are faster.", GREY)
    page.y += 68
    return str(page)


def _legend(page: Page, ratios: Sequence[Ratio]) -> None:
    dtypes, counts = set(map(_dtype, ratios)), sorted({ratio.threads for ratio in ratios})
    keys = [(dtype, colour, True) for dtype, colour in _COLOURS.items() if dtype in dtypes]
    if 1 in counts:
        keys += [("1 thread", GREY, False)]
    if several := [str(count) for count in counts if count != 1]:
        keys += [(f"{', '.join(several)} threads", GREY, True)]
    for index, (label, colour, filled) in enumerate(keys):
        x = WIDTH - 20 - 85 * (len(keys) - index)
        page.dots([(x, 18)], colour, filled=filled)
        page.text(x + 8, 22, label, most=16)


def _dots(page: Page, axis: _Axis, ratios: Sequence[Ratio]) -> None:
    groups: dict[tuple[str, bool], list[tuple[float, float]]] = {}
    for ratio in ratios:
        dtype = _dtype(ratio)
        centre = axis.x(ratio.value), _ROW / 2 + _LANE * _LANES[dtype]
        groups.setdefault((dtype, ratio.threads != 1), []).append(centre)
    for (dtype, filled), centres in groups.items():
        page.dots(centres, _COLOURS[dtype], filled=filled)


def _dtype(ratio: Ratio) -> str:
    """The first that the case's name has."""
    return next((word for word in ratio.case.split() if word in _COLOURS), _OTHER)
