"""Printing a study's tables as Markdown."""

from collections.abc import Iterable, Sequence

import numpy as np

from dimseg.scoring.intervals import Bootstrap


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        cells = (f"{100 * cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)


def with_interval(
    values: Sequence[float], dialogues: Sequence[int], *, signed: bool = False
) -> str:
    """The mean in percent, with a 95% bootstrap interval over dialogues."""
    low, high = Bootstrap(np.asarray(dialogues), np.ones(len(values)), seed=0).interval(
        np.asarray(values, dtype=float)
    )
    form = "+z.1f" if signed else ".1f"
    mean, low, high = (f"{100 * value:{form}}" for value in (np.mean(values), low, high))
    return f"{mean} [{low}, {high}]"
