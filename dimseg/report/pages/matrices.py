"""Confusion matrices whose cells hold examples from the corpus, in their context."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any

import numpy as np

from dimseg.dialogue import Dialogue
from dimseg.experiments.compare import DimensionComparison
from dimseg.experiments.evaluate import Evaluation, Target
from dimseg.scoring.metrics import Confusion
from dimseg.segmentation import PER_DIMENSION

_MOST_LABELS, _MOST_EXAMPLES, _CONTEXT_WORDS = 16, 4, 8
_OTHERS = "(others)"

Case = tuple[str, str, Dialogue, Sequence[int]]
"""A reference label, a predicted one, and the words that have them."""


def in_context(dialogue: Dialogue, positions: Sequence[int]) -> dict[str, Any]:
    """The words with a few around them.

    They come as runs of (speaker if new, text, whether it is the example).
    """
    if not positions:
        return {"where": dialogue.id, "runs": []}
    words, own = dialogue.words, set(positions)
    near = sorted(
        {
            at
            for p in positions
            for at in range(
                max(p - _CONTEXT_WORDS, 0), min(p + _CONTEXT_WORDS // 2 + 1, len(words))
            )
        }
    )
    runs, speaker = [], None
    for (who, marked), run in groupby(near, lambda at: (words.speaker[at], at in own)):
        runs.append(["" if who == speaker else who, words.quote(run), marked])
        speaker = who
    start = words.start[positions[0]]
    return {
        "where": (
            f"{dialogue.id}, {f'word {positions[0]}' if np.isnan(start) else f'{start:.1f} s'}"
        ),
        "runs": runs,
    }


def matrix(title: str, confusion: Confusion, cases: Iterable[Case]) -> dict[str, Any]:
    order = np.argsort(-confusion.support, kind="stable")
    labels = [confusion.labels[at] for at in order[:_MOST_LABELS]] + [_OTHERS] * (
        len(order) > _MOST_LABELS
    )
    place = {confusion.labels[at]: min(rank, _MOST_LABELS) for rank, at in enumerate(order)}
    folded = np.eye(len(labels))[[place[label] for label in confusion.labels]]
    counts = folded.T @ confusion.counts @ folded
    examples: dict[str, list[Any]] = {}
    for reference, predicted, dialogue, positions in cases:
        if (
            reference in place
            and len(cell := examples.setdefault(f"{place[reference]},{place[predicted]}", []))
            < _MOST_EXAMPLES
        ):
            cell.append(in_context(dialogue, positions))
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-9)
    return {
        "title": title,
        "labels": labels,
        "counts": np.ceil(counts).astype(int).tolist(),
        "shares": shares.round(2).tolist(),
        "examples": examples,
    }


def target_matrices(
    result: Evaluation, target: Target, classifiers: Iterable[str]
) -> Iterator[dict[str, Any]]:
    order = np.random.default_rng(0).permutation(len(target.labels)).tolist()
    for name in classifiers:
        scored = target.scores[name]
        cases = (
            (
                target.labels[at],
                scored.predicted[at],
                result.setting.dialogues[target.units[at][0]],
                target.units[at][1].words,
            )
            for at in order
        )
        yield matrix(f"{target.name} with {name}", scored.confusion, cases)


def word_matrices(each: DimensionComparison) -> Iterator[dict[str, Any]]:
    for classifier, row in each.conditions.items():
        for name in (PER_DIMENSION, each.differences[classifier].rival):
            scores = row[name].words
            yield matrix(
                f"{name} with {classifier}, by word",
                scores.confusion,
                _runs(each, scores.predicted),
            )


def _runs(each: DimensionComparison, predicted: Any) -> Iterator[Case]:
    scorer = each.scorer
    for dialogue, start in zip(scorer.dialogues, scorer.starts.tolist(), strict=False):
        for own in dialogue.words.by_speaker.values():
            scored = own[scorer.weights[start + own] > 0]
            pairs = zip(
                scorer.labels[start + scored],
                predicted[start + scored],
                scored.tolist(),
                strict=True,
            )
            for (wanted_label, found_label), run in groupby(pairs, lambda pair: pair[:2]):
                yield wanted_label, found_label, dialogue, [at for _, _, at in run][:25]
