"""Joining labelled parts into segments, by the convention of :mod:`dimseg.formats.base.labels`."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from dimseg.dialogue import Segment
from dimseg.errors import InputError
from dimseg.formats.base.builder import DialogueBuilder
from dimseg.formats.base.labels import CONTINUATION, TypedLabel


class SegmentParts:
    """Takes parts in order of time, and keeps the builder's segments up to date.

    ``typed_ids`` are those that later labels give, which no unnamed segment may take.
    """

    def __init__(self, builder: DialogueBuilder, typed_ids: Collection[str | None] = ()) -> None:
        self.builder, self.typed_ids = builder, typed_ids
        self.continued = False
        self._latest: dict[tuple[str, str], int] = {}
        self._named: dict[tuple[str, str, str], int] = {}

    def latest(self, speaker: str, dimension: str) -> Segment | None:
        index = self._latest.get((speaker, dimension))
        return None if index is None else self.builder.segments[index]

    def add(
        self,
        speaker: str,
        dimension: str,
        label: TypedLabel,
        words: Sequence[int],
        drawn: tuple[float, float] | None,
        place: str,
        **fields: Any,
    ) -> None:
        segments, lane = self.builder.segments, (speaker, dimension)
        function, name, marks = label.function or CONTINUATION, label.id, label.marks
        index = self._named.get((*lane, name)) if name else None
        if index is None and function == CONTINUATION:
            index = None if name else self._latest.get(lane)
            if index is None:
                raise InputError(
                    f"{place}: continues a segment, but {speaker} has no such segment before it in "
                    f"{dimension}. Give the first part its function."
                )
        times = (drawn,) if drawn else ()
        if index is None:
            index = len(segments)
            # Unnamed segments get ids that nobody would type, so a typed link cannot hit one.
            own_id = name or f"s{index + 1}_"
            while not name and own_id in self.typed_ids:
                own_id += "_"
            self.builder.add_segment(
                lane[0], lane[1], function, words, id=own_id, drawn=times, **marks, **fields
            )
        else:
            whole, self.continued = segments[index], True
            if function not in (CONTINUATION, whole.function):
                raise InputError(
                    f"{place}: #{name} is {function} here, "
                    f"but {whole.function} in an earlier part. "
                    "Give all its parts one function, or write just the #name on the later ones."
                )
            segments[index] = replace(
                whole, words=(*whole.words, *words), drawn=whole.drawn + times, **marks
            )
        self._latest[lane] = index
        if name:
            self._named[*lane, name] = index
