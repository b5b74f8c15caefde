"""One annotation against another: a tagger against a reference, or two annotators."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from dimseg.conversion.matching import match_dialogues, match_words
from dimseg.dialogue import Dialogue, place_of
from dimseg.errors import InputError, choose, counted, listed, warn
from dimseg.result import Record, Result
from dimseg.schemes import UNSPECIFIED, load_scheme
from dimseg.scoring.segments import SegmentScores, Span
from dimseg.segmentation.slices import needs_time_scoring

_LEAST_SHARED_WORDS = 0.4


@dataclass(frozen=True, repr=False)
class Agreement(Result):
    """``scores`` is by dimension, then by metric; ``sizes`` counts the reference's segments."""

    scores: Mapping[str, Mapping[str, float]]
    sizes: Mapping[str, int]
    n_dialogues: int
    n_words: int
    notes: tuple[str, ...]

    def _records(self) -> Iterator[Record]:
        for dimension, metrics in self.scores.items():
            for metric, value in metrics.items():
                yield {
                    "dimension": dimension,
                    "metric": metric,
                    "value": value,
                    "segments": self.sizes[dimension],
                }


def score(
    references: Sequence[Dialogue], others: Sequence[Dialogue], wanted: Sequence[str] = ()
) -> Agreement:
    pairs = match_dialogues(references, others)
    if not pairs:
        raise InputError(
            f"{place_of(references)} and {place_of(others)} "
            "have no dialogue in common, by id or by words."
        )
    paired = {id(dialogue) for pair in pairs for dialogue in pair}
    if alone := [dialogue.id for dialogue in (*references, *others) if id(dialogue) not in paired]:
        warn(
            f"Left out {counted(len(alone), 'dialogue')} "
            f"that only one side has: {listed(alone, 4)}."
        )
    shared = dict.fromkeys(
        name for one, other in pairs for name in one.dimensions if name in other.dimensions
    )
    if not shared:
        sides = (
            listed(dict.fromkeys(n for d in side for n in d.dimensions)) or "none"
            for side in (references, others)
        )
        raise InputError(
            f"{place_of(others)}: has no dimension of the reference ({' against '.join(sides)}). "
            "Bring both to one scheme with --scheme."
        )
    dimensions = [choose("dimension", name, shared) for name in wanted] or list(shared)
    lift, notes = _lifting(references), []
    totals, n_words, n_spoken = {name: SegmentScores() for name in dimensions}, 0, 0
    for reference, other in pairs:
        match = _scored_words(reference, other)
        n_words += len(match)
        n_spoken += int((~reference.words.vocal).sum())
        for name in set(dimensions) & set(reference.dimensions) & set(other.dimensions):
            own = _spans(
                reference, name, {at: at for at in match.values()}, lambda _, function: function
            )
            totals[name].add(own, _spans(other, name, match, lift), match.values())
    if n_words < 0.97 * n_spoken:
        notes.append(
            f"Only the {n_words / n_spoken:.0%} of the reference's "
            "words that both sides have and label are scored."
        )
    if any(needs_time_scoring(dialogue) for pair in pairs for dialogue in pair):
        notes.append("Word times are estimated, so which words a drawn segment holds is uncertain.")
    if any(
        lift(s.dimension, s.function) != s.function for _, other in pairs for s in other.segments
    ):
        notes.append(
            "A function finer than the reference's corpus distinguishes counts as the one above it."
        )
    ancestors = load_scheme(references[0].scheme).ancestors if references[0].scheme else None
    used = {name: each for name, each in totals.items() if each.counts["ends"]}
    metrics = {name: each.metrics(ancestors) for name, each in used.items()}
    return Agreement(
        metrics,
        {name: each.counts["all"] for name, each in used.items()},
        len(pairs),
        n_words,
        tuple(notes),
    )


def _scored_words(reference: Dialogue, other: Dialogue) -> dict[int, int]:
    """The reference's position for each spoken word of the other that both sides label."""
    match = match_words(other.words, reference.words)
    if len(match) <= _LEAST_SHARED_WORDS * (~reference.words.vocal).sum():
        raise InputError(
            f"{other.place}: has only {counted(len(match), 'word')} "
            f"of the {len(reference.words):,} in "
            f"{reference.place}. Score two annotations of the same transcript."
        )
    skipped, also_skipped = set(other.unlabelled), set(reference.unlabelled)
    return {own: at for own, at in match.items() if own not in skipped and at not in also_skipped}


def _lifting(references: Sequence[Dialogue]) -> Callable[[str, str], str]:
    """A view mapped from a coarser scheme cannot tell ``setQuestion`` from ``question``."""
    if not all(
        dialogue.origin and dialogue.origin != dialogue.scheme and dialogue.scheme
        for dialogue in references
    ):
        return lambda _, function: function
    scheme = load_scheme(str(references[0].scheme))
    used = {(s.dimension, s.function) for dialogue in references for s in dialogue.segments}
    return lambda dimension, function: next(
        (name for name in [*scheme.ancestors(function), UNSPECIFIED] if (dimension, name) in used),
        function,
    )


def _spans(
    dialogue: Dialogue, dimension: str, match: Mapping[int, int], label: Callable[[str, str], str]
) -> list[Span]:
    words = [
        tuple(sorted(match[at] for at in segment.words if at in match))
        for segment in dialogue.segments
    ]
    return [
        Span(
            own,
            label(dimension, s.function),
            words[dialogue.segment_index[s.responds_to]] if s.responds_to else (),
        )
        for s, own in zip(dialogue.segments, words, strict=True)
        if s.dimension == dimension and own
    ]
