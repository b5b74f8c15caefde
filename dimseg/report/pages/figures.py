"""A dot plot with intervals, as SVG that follows the page's colours and stands alone in a paper."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from dimseg.report.pages.rendering import render

_LEFT, _WIDTH, _ROW, _GAP, _TOP = 230, 440, 15, 14, 34


class Dot(NamedTuple):
    group: str
    series: str
    value: float
    low: float | None = None
    high: float | None = None


def dot_plot(dots: Sequence[Dot], axis: str, *, signed: bool = False) -> str:
    """Values are shares, drawn as points or percent. Series differ in shape as well as colour."""
    values = [100 * v for dot in dots for v in (dot.value, dot.low, dot.high) if v is not None] + [
        0.0
    ] * signed
    rough = max(max(values) - min(values), 1) / 6
    step = next(
        size * 10 ** math.floor(math.log10(rough))
        for size in (1, 2, 5, 10)
        if size * 10 ** math.floor(math.log10(rough)) >= rough
    )
    first, last = math.floor(min(values) / step), math.floor(max(values) / step) + 1
    last -= (last - 1) * step >= max(values) and last - 1 > first

    def x(share: float | None) -> float | None:
        return (
            None
            if share is None
            else round(_LEFT + _WIDTH * (100 * share / step - first) / (last - first), 1)
        )

    series, groups, y = list(dict.fromkeys(dot.series for dot in dots)), [], _TOP
    for name in dict.fromkeys(dot.group for dot in dots):
        own = [dot for dot in dots if dot.group == name]
        marks = [
            {
                "y": y + _GAP / 2 + _ROW * (row + 0.5),
                "x": x(d.value),
                "low": x(d.low),
                "high": x(d.high),
                "series": series.index(d.series),
                "title": f"{d.series}: {100 * d.value:.1f}",
            }
            for row, d in enumerate(own)
        ]
        height = _ROW * len(own) + _GAP
        groups.append(
            {
                "name": name if len(name) <= 34 else name[:33] + "…",
                "top": y,
                "middle": y + height / 2,
                "marks": marks,
            }
        )
        y += height
    ticks = [
        {
            "x": x(n * step / 100),
            "text": f"{n * step:{'+' if signed and n else ''}g}",
            "zero": signed and not n,
        }
        for n in range(first, last + 1)
    ]
    return render(
        "dot_plot.svg",
        groups=groups,
        series=series,
        ticks=ticks,
        axis=axis,
        left=_LEFT,
        right=_LEFT + _WIDTH,
        top=_TOP,
        bottom=y,
    )
