"""A dot plot with intervals, as SVG that follows the page's colours and stands alone in a paper."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from dimseg.report.pages.rendering import render

_LEFT, _WIDTH, _ROW, _GAP, _LEGEND_LINE = 210, 400, 15, 14, 20
_LETTER_WIDTH, _LONGEST_NAME = 6.8, 31


class Dot(NamedTuple):
    group: str
    series: str
    value: float
    low: float = math.nan
    high: float = math.nan


def choose_ticks(values: Sequence[float]) -> list[float]:
    """About six round numbers that reach from the least value to the greatest.

    >>> choose_ticks([0.03, 0.62])
    [0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7]
    """
    low, high = min(values, default=0), max(values, default=0)
    rough = max(high - low, 0.05) / 6
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough)
    first = math.floor(low / step + 0.05)  # a dot may lie a little outside
    return [round(n * step, 10) for n in range(first, max(math.ceil(high / step), first + 1) + 1)]


def dot_plot(
    dots: Sequence[Dot], axis: str, *, signed: bool = False, from_zero: bool = False
) -> str:
    """Series differ in shape as well as colour. A ``signed`` axis has a line at zero.

    A single series needs no name, and then has no legend.
    """
    dots = [dot for dot in dots if not math.isnan(dot.value)]
    values = [end for dot in dots for end in dot[2:] if not math.isnan(end)]
    ticks = choose_ticks([*values, 0] if signed or from_zero else values)

    def x(value: float) -> float | None:
        share = (value - ticks[0]) / (ticks[-1] - ticks[0])
        return None if math.isnan(value) else round(_LEFT + _WIDTH * share, 1)

    series = list(dict.fromkeys(dot.series for dot in dots))
    legend = _lay_out_legend(list(filter(None, series)))
    groups, top = [], max((entry["y"] for entry in legend), default=0) + _LEGEND_LINE
    y = top
    for name in dict.fromkeys(dot.group for dot in dots):
        marks = [
            {
                "y": y + _GAP / 2 + _ROW * (row + 0.5),
                "x": x(dot.value),
                "low": x(dot.low),
                "high": x(dot.high),
                "series": series.index(dot.series),
                "title": f"{dot.series or dot.group}: {dot.value:.4g}",
            }
            for row, dot in enumerate(dot for dot in dots if dot.group == name)
        ]
        height = _ROW * len(marks) + _GAP
        shown = name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"
        groups.append({"name": shown, "top": y, "middle": y + height / 2, "marks": marks})
        y += height
    labelled = [
        {
            "x": x(tick),
            "text": f"{tick:{'+' if signed and tick else ''}g}",
            "zero": signed and not tick,
        }
        for tick in ticks
    ]
    frame = {"right": _LEFT + _WIDTH, "top": top, "bottom": y}
    return render("dot_plot.svg", groups=groups, legend=legend, ticks=labelled, axis=axis, **frame)


def _lay_out_legend(series: Sequence[str]) -> list[dict[str, Any]]:
    entries, x, y = [], 10.0, 14
    for name in series:
        width = 30 + _LETTER_WIDTH * len(name)
        if x > 10 and x + width > _LEFT + _WIDTH:
            x, y = 10.0, y + _LEGEND_LINE
        entries.append({"name": name, "x": round(x), "y": y})
        x += width
    return entries
