"""Scores of predicted segments. A segment is its set of spoken words, so all of them allow gaps.

Counts are summed over dialogues before any division.

==========  ==================================================================================
dser, der   share of reference segments with none on exactly their words; also with their label
segwer,     the same two, each reference segment weighted by its words
jointwer
word F1     over the words in any segment of the dimension; labelled, if the function must match
boundary    F1 over the words at which segments end
==========  ==================================================================================
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from dimseg.scoring.metrics import Confusion, share
from dimseg.segmentation import NONE


class Span(NamedTuple):
    """A segment's ascending words, and those of the segment that it responds to."""

    words: tuple[int, ...]
    function: str
    responds_to: tuple[int, ...] = ()


@dataclass
class SegmentScores:
    """The running counts for one dimension.

    >>> scores = SegmentScores()
    >>> scores.add([Span((0, 1, 3), "a"), Span((4,), "b")], [Span((0, 1, 3), "b")], range(5))
    >>> [scores.metrics()[name] for name in ("dser", "der", "segwer")]
    [0.5, 1.0, 0.25]
    """

    counts: Counter[str] = field(default_factory=Counter)
    by_word: Counter[tuple[str, str]] = field(default_factory=Counter)
    by_segment: Counter[tuple[str, str]] = field(default_factory=Counter)

    def add(self, reference: Sequence[Span], other: Sequence[Span], words: Iterable[int]) -> None:
        """One dialogue's segments, and all its words that are scored."""
        stretches, labelled = {span.words for span in other}, {span[:2] for span in other}
        wanted, found = _owners(reference), _owners(other)
        for span in reference:
            for name, hit in (
                ("all", True),
                ("same", span.words in stretches),
                ("same label", span[:2] in labelled),
            ):
                self.counts[name] += hit
                self.counts[f"{name} words"] += hit * len(span.words)
            match = Counter(found.get(word) for word in span.words).most_common(1)[0][0]
            self.by_segment[span.function, match.function if match else NONE] += 1
            if span.responds_to:
                self.counts["links"] += 1
                self.counts["same link"] += match is not None and not set(
                    match.responds_to
                ).isdisjoint(span.responds_to)
        ends = [{span.words[-1] for span in spans} for spans in (reference, other)]
        self.counts.update({"same ends": len(ends[0] & ends[1]), "ends": sum(map(len, ends))})
        self.by_word.update(
            (
                wanted[word].function if word in wanted else NONE,
                found[word].function if word in found else NONE,
            )
            for word in words
        )

    def metrics(self, ancestors: Callable[[str], Sequence[str]] | None = None) -> dict[str, float]:
        counts, words, segments = self.counts, _confusion(self.by_word), _confusion(self.by_segment)
        inside = sum(n * ((a != NONE) + (b != NONE)) for (a, b), n in self.by_word.items())
        both = sum(n for pair, n in self.by_word.items() if NONE not in pair)
        same = sum(n for (a, b), n in self.by_word.items() if a == b != NONE)
        functions = [at for at, label in enumerate(segments.labels) if label != NONE]
        found = {
            "dser": 1 - share(counts["same"], counts["all"]),
            "der": 1 - share(counts["same label"], counts["all"]),
            "segwer": 1 - share(counts["same words"], counts["all words"]),
            "jointwer": 1 - share(counts["same label words"], counts["all words"]),
            "word_f1": share(2 * both, inside),
            "labelled_word_f1": share(2 * same, inside),
            "boundary_f1": share(2 * counts["same ends"], counts["ends"]),
            "accuracy": segments.accuracy,
            "macro_f1": share(segments.f1[functions].sum(), len(functions)),
            "word_accuracy": words.accuracy,
            "kappa": words.kappa,
            "link_accuracy": share(counts["same link"], counts["links"]),
        }
        return found | (
            {"hierarchical_f1": segments.hierarchical_f1(ancestors)}
            if ancestors and counts["all"]
            else {}
        )


def _owners(spans: Sequence[Span]) -> dict[int, Span]:
    """Where two segments share a word, the shorter has it; of equals, the first by name."""
    ordered = sorted(spans, key=lambda span: (len(span.words), span.function), reverse=True)
    return {word: span for span in ordered for word in span.words}


def _confusion(pairs: Counter[tuple[str, str]]) -> Confusion:
    return Confusion.of([a for a, _ in pairs], [b for _, b in pairs], list(pairs.values()))
