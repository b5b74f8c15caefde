"""Printing a study's tables as Markdown."""

from collections.abc import Iterable, Sequence

import numpy as np

_RESAMPLES = 2000


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n{title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        cells = (f"{100 * cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)


def with_interval(
    values: Sequence[float], dialogues: Sequence[int], *, signed: bool = False
) -> str:
    """The mean in percent, with a 95% bootstrap interval over dialogues."""
    _, dialogue_of, sizes = np.unique(dialogues, return_inverse=True, return_counts=True)
    evenly = np.full(len(sizes), 1 / len(sizes))
    draws = np.random.default_rng(0).multinomial(len(sizes), evenly, _RESAMPLES)
    means = draws @ np.bincount(dialogue_of, values) / (draws @ sizes)
    low, high = np.quantile(means, [0.025, 0.975])
    form = "+z.1f" if signed else ".1f"
    mean, low, high = (f"{100 * value:{form}}" for value in (np.mean(values), low, high))
    return f"{mean} [{low}, {high}]"
