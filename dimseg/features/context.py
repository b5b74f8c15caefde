"""Which other units an instance follows, responds to and lies within.

Only units that share no word with the instance, and carry the label of no segment that touches
it, may be its context. Otherwise a piece of a segment would lie within its own label.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dimseg.features.timeline import Timeline
from dimseg.segmentation import Segmenter, Unit


class Neighbours(NamedTuple):
    """Indices into the context's units, a row per instance; -1 where there is none."""

    previous: NDArray[np.intp]  # (n_instances, history length), the latest first
    reply: NDArray[np.intp]
    within: NDArray[np.intp]


class Context:
    """The units of one segmentation of a dialogue, as context for instances, and their tags.

    With ``block_of``, which numbers the words, an instance sees only the units of its own block.
    """

    def __init__(
        self,
        timeline: Timeline,
        tags: Sequence[str | None] | None = None,
        block_of: NDArray[np.intp] | None = None,
    ) -> None:
        self.timeline, self.segmenter, self.block_of = timeline, timeline.segmenter, block_of
        self.tags = [None] * len(timeline) if tags is None else tags
        order = np.lexsort((-timeline.last, timeline.start, timeline.first))
        self.order: list[int] = order.tolist()
        self.units = [timeline.units[index] for index in self.order]
        self.first, self.start = timeline.first[order], timeline.start[order]
        self.opens, self.closes = (edge[order].tolist() for edge in _extent(timeline))
        self.reach: list[float] = np.fmax.accumulate(np.array(self.closes)).tolist()
        self.latest_of_other = _latest_of_another_speaker(self.units)
        self._of_segment: list[list[int]] = [[] for _ in self.segmenter.dialogue.segments]
        self._of_word = [-1] * len(self.segmenter.words)
        for place, unit in enumerate(self.units):
            for segment in unit.segments:
                self._of_segment[segment].append(place)
            for position in unit.words:
                self._of_word[position] = place

    def neighbours(self, instances: Timeline, length: int, *, annotated_links: bool) -> Neighbours:
        """The reply is the latest earlier unit of another speaker, or the annotated one."""
        n_earlier = self._n_earlier(instances)
        opens, closes = (edge.tolist() for edge in _extent(instances))
        previous: list[int] = []
        reply, within = [], []
        for row, (instance, latest) in enumerate(zip(instances.units, n_earlier - 1, strict=True)):
            related = self._find_related(instance)
            place, n_previous = int(latest), 0
            while n_previous < length:
                while place in related:
                    place -= 1
                previous.append(max(place, -1))
                place, n_previous = place - 1, n_previous + 1
            reply.append(self._reply(instance, int(latest), related, annotated_links))
            within.append(self._enclosing(int(latest), opens[row], closes[row], related))
        index = np.array([*self.order, -1], dtype=np.intp)
        rows = np.column_stack(
            [index[previous].reshape(len(instances), length), index[reply], index[within]]
        )
        if self.block_of is not None:
            blocks = np.append(self.block_of[self.timeline.first.astype(np.intp)], -1)
            rows[blocks[rows] != self.block_of[instances.first.astype(np.intp), None]] = -1
        return Neighbours(rows[:, :length], rows[:, -2], rows[:, -1])

    def _n_earlier(self, instances: Timeline) -> NDArray[np.intp]:
        # Complex numbers sort by position first; time orders units with no word between them.
        def keys(first: NDArray[np.float64], start: NDArray[np.float64]) -> NDArray[np.complex128]:
            return first + 1j * np.where(first % 1 > 0, start, 0)

        return np.searchsorted(keys(self.first, self.start), keys(instances.first, instances.start))

    def _find_related(self, instance: Unit) -> set[int]:
        """The units that hold a word of the instance, or a label of a segment that touches it."""
        segments = {*instance.segments, *self.segmenter.touching(instance.words)}
        related = set().union(*map(self._of_segment.__getitem__, segments))
        return related.union(map(self._of_word.__getitem__, instance.words)) - {-1}

    def _enclosing(self, place: int, opens: float, closes: float, related: set[int]) -> int:
        while place >= 0 and self.reach[place] >= closes:
            if self.closes[place] >= closes and self.opens[place] <= opens and place not in related:
                return place
            place -= 1
        return -1

    def _reply(self, instance: Unit, latest: int, related: set[int], annotated: bool) -> int:
        if not annotated:
            is_own = latest >= 0 and self.units[latest].speaker == instance.speaker
            return self.latest_of_other[latest] if is_own else latest
        dialogue = self.segmenter.dialogue
        for index in acts_of(instance, self.segmenter):
            if (target := dialogue.segments[index].responds_to) is not None:
                holders = self._of_segment[dialogue.segment_index[target]]
                if allowed := [place for place in holders if place not in related]:
                    return max(allowed, key=lambda place: len(self.units[place].words))
        return -1


class DescribedContext(Context):
    """For a table that describes: a unit replies to what its own segment is linked to, or nothing.

    That gives labels away, so experiments never use it.
    """

    def _reply(self, instance: Unit, latest: int, related: set[int], annotated: bool) -> int:
        dialogue = self.segmenter.dialogue
        targets = (dialogue.segments[index].responds_to for index in instance.segments)
        target = next(filter(None, targets), None)
        return -1 if target is None else self._of_segment[dialogue.segment_index[target]][0]


def acts_of(unit: Unit, segmenter: Segmenter) -> list[int]:
    """The segments whose annotated links and addressees a unit has, its own first.

    If only its own counted, having no addressee would give away that it has no function.
    """
    return [*unit.segments, *sorted(segmenter.touching(unit.words))]


def _extent(timeline: Timeline) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Start and end in seconds, or in positions where the words have no times."""
    if len(timeline.words) and not timeline.words.timed:
        return timeline.first, timeline.last
    return timeline.start, timeline.end


def _latest_of_another_speaker(units: Sequence[Unit]) -> list[int]:
    latest = [-1] * len(units)
    for place in range(1, len(units)):
        goes_on = units[place - 1].speaker == units[place].speaker
        latest[place] = latest[place - 1] if goes_on else place - 1
    return latest
