"""How good a model is: its scores on data that it has not seen, beside the majority baseline.

A dimension with a real choice of functions is scored on the reference segments that the model
finds, by their function. Scoring it by word would credit a model that knows where segments are and
guesses their functions. A dimension in which nearly all segments have one function is scored on
words: is each in a segment or not? So is one in which the model finds hardly any.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dimseg.dialogue import Dialogue
from dimseg.errors import listed, warn
from dimseg.scoring.metrics import Confusion, share
from dimseg.segmentation import Reference, scored_dimensions
from dimseg.tagging.partial_labels import OpenLabels

_NEARLY_ALL = 0.9
_FEWEST_SEGMENTS = 10
_WORDS_PER_BLOCK = 20  # neighbouring words are right or wrong together
_CRITICAL_Z = 1.96
_WARNINGS = {
    "no": "The model does not beat the majority baseline in {}. Do not rely on its labels there.",
    "unclear": "The model does not beat the majority baseline by more than chance could in {}. "
    "More annotated data may help.",
    "too few": "Too few segments were held out to judge the model in {}.",
}


class _Answers(NamedTuple):
    """The reference's and the model's, for each item."""

    reference: NDArray[Any]
    predicted: NDArray[Any]


def score_held_out(
    references: Sequence[Dialogue], tagged: Sequence[Dialogue]
) -> dict[str, dict[str, Any]]:
    """For each dimension, the figures that a model's card holds."""
    pairs = [(Reference(a), Reference(b)) for a, b in zip(references, tagged, strict=True)]
    open_labels, scores = OpenLabels(references), {}
    for dimension, parent in scored_dimensions(references).items():
        annotated = [pair for pair in pairs if parent in pair[0].dialogue.dimensions]
        counts = Counter(f for r, _ in annotated for f in r.functions(r.in_dimension(dimension)))
        words = _word_answers(annotated, dimension)
        functions = _function_answers(annotated, dimension, open_labels)
        has_choice = max(counts.values()) < _NEARLY_ALL * counts.total()
        covers_all = words.reference.sum() >= _NEARLY_ALL * len(words.reference)
        by_word = not (covers_all or (has_choice and len(functions.reference) >= _FEWEST_SEGMENTS))
        answers = words if by_word else functions
        figures = {
            "scored_on": "words" if by_word else "segments",
            "n": len(answers.reference),
            "word_f1": share(2 * (words.reference & words.predicted).sum(), np.sum(words)),
            **_beside_majority(answers, _WORDS_PER_BLOCK if by_word else 1),
        }
        if counts.total() < _FEWEST_SEGMENTS:
            figures["beats_majority"] = "too few"
        scores[dimension] = {name: _as_stored(value) for name, value in figures.items()}
    return scores


def warn_of_weak_scores(scores: dict[str, dict[str, Any]]) -> None:
    for verdict, message in _WARNINGS.items():
        if names := [name for name, row in scores.items() if row["beats_majority"] == verdict]:
            warn(message.format(listed(names)))


def _word_answers(pairs: Sequence[tuple[Reference, Reference]], dimension: str) -> _Answers:
    """Whether each spoken word that the annotators looked at is in a segment."""
    parts = []
    for pair in pairs:
        scored = ~pair[0].dialogue.words.vocal
        scored[list(pair[0].dialogue.unlabelled)] = False
        parts.append([side.word_segments(dimension)[scored] >= 0 for side in pair])
    return _Answers(*np.hstack(parts))


def _function_answers(
    pairs: Sequence[tuple[Reference, Reference]], dimension: str, open_labels: OpenLabels
) -> _Answers:
    """Each reference segment's function, and the commonest that the model gave its words."""
    wanted, given = [], []
    for reference, tagged in pairs:
        owners = tagged.word_segments(dimension).tolist()
        for segment in (reference.segments[index] for index in reference.in_dimension(dimension)):
            if votes := tagged.functions(owners[w] for w in segment.words if owners[w] >= 0):
                function, _ = Counter(votes).most_common(1)[0]
                label = (reference.dialogue.origin, segment.dimension, segment.function)
                wanted.append(segment.function)
                given.append(
                    segment.function if function in open_labels.below(*label) else function
                )
    return _Answers(np.array(wanted, dtype=object), np.array(given, dtype=object))


def _beside_majority(answers: _Answers, block_size: int) -> dict[str, Any]:
    """A gain is clear if it passes McNemar's test, on blocks of items."""
    if not len(answers.reference):
        return dict.fromkeys(("accuracy", "majority", "kappa")) | {"beats_majority": "no"}
    confusion = Confusion.of(*answers)
    is_commonest = answers.reference == confusion.labels[confusion.support.argmax()]
    gains = (answers.reference == answers.predicted).astype(int) - is_commonest
    by_block = np.bincount(np.arange(len(gains)) // block_size, gains)
    is_clear = gains.sum() > _CRITICAL_Z * np.linalg.norm(by_block)
    return {
        "accuracy": confusion.accuracy,
        "majority": float(is_commonest.mean()),
        "kappa": confusion.kappa,
        "beats_majority": "yes" if is_clear else "unclear" if gains.sum() > 0 else "no",
    }


def _as_stored(value: Any) -> Any:
    if isinstance(value, float):
        return None if np.isnan(value) else round(value, 4)
    return value
