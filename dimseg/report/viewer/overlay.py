"""Laying a second annotation over a dialogue whose transcript may differ."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from dimseg.conversion.matching import match_words
from dimseg.dialogue import Dialogue, Words
from dimseg.formats.dialogue_json import dialogue_record
from dimseg.segmentation import Unit


class Overlay:
    """Which word and speaker of ``first`` each of ``second`` is.

    Beside the words that are spelled alike, a word counts as the same where it stands between the
    same neighbours: the two transcripts then differ in its text or its speaker.
    """

    def __init__(self, first: Dialogue, second: Dialogue) -> None:
        self.first, self.second = first, second
        ours, theirs = first.words, second.words
        self.matches = match_words(theirs, ours)
        self.speakers = _match_speakers(theirs, ours, self.matches)
        for speaker, positions in theirs.by_speaker.items():
            if (own := ours.by_speaker.get(self.speakers[speaker])) is not None:
                self._pair_gaps(positions.tolist(), own.tolist(), lambda *_: True)
        self._pair_gaps(
            range(len(theirs)), range(len(ours)), lambda a, b: theirs.tokens[a] == ours.tokens[b]
        )

    def describe(self) -> dict[str, Any]:
        """For the page: the second's words and segments, under the first's names for speakers."""
        record = dialogue_record(self.second, Path())
        speakers = [self.speakers[name] for name in self.second.words.speaker]
        for segment in record["segments"]:
            segment["speaker"] = self.speakers.get(segment["speaker"], segment["speaker"])
        return {
            "words": record["words"] | {"speaker": speakers, "extra": {}},
            "segments": record["segments"],
            "dimensions": record["dimensions"],
            "positions": [self.matches.get(position, -1) for position in range(len(speakers))],
        }

    def units(self) -> list[Unit | None]:
        """The second's segments on the first's words, or None where it lacks some of them."""
        units: list[Unit | None] = []
        known = {speaker.label for speaker in self.first.speakers}
        for segment in self.second.segments:
            speaker = self.speakers.get(segment.speaker, segment.speaker)
            words = tuple(sorted(self.matches.get(position, -1) for position in segment.words))
            fits = all(at >= 0 and self.first.words.speaker[at] == speaker for at in words)
            units.append(
                Unit(speaker, words, (), segment.drawn) if fits and speaker in known else None
            )
        return units

    def _pair_gaps(
        self, theirs: Sequence[int], ours: Sequence[int], fits: Callable[[int, int], bool]
    ) -> None:
        """Match, one to one, equally many words or vocal events between the same matched words."""
        taken = set(self.matches.values())
        for their_gap, our_gap in list(self._gaps(theirs, ours)):
            for vocal in (False, True):
                left = [at for at in their_gap if self.second.words.vocal[at] == vocal]
                right = [at for at in our_gap if self.first.words.vocal[at] == vocal]
                if len(left) == len(right) and taken.isdisjoint(right):
                    pairs = {a: b for a, b in zip(left, right, strict=True) if fits(a, b)}
                    self.matches |= pairs
                    taken.update(pairs.values())

    def _gaps(
        self, theirs: Sequence[int], ours: Sequence[int]
    ) -> Iterator[tuple[list[int], Sequence[int]]]:
        index_of = {position: index for index, position in enumerate(ours)}
        anchors = [
            (index, index_of[match])
            for index, position in enumerate(theirs)
            if (match := self.matches.get(position)) in index_of
        ]
        for (a, b), (c, d) in pairwise([(-1, -1), *anchors, (len(theirs), len(ours))]):
            if gap := [position for position in theirs[a + 1 : c] if position not in self.matches]:
                yield gap, ours[b + 1 : d]


def _match_speakers(theirs: Words, ours: Words, matches: dict[int, int]) -> dict[str, str]:
    """Each speaker is the one with whom they share most words, and no two are the same one."""
    votes = Counter((theirs.speaker[a], ours.speaker[b]) for a, b in matches.items())
    speakers: dict[str, str] = {}
    for (their_name, our_name), _ in votes.most_common():
        if their_name not in speakers and our_name not in speakers.values():
            speakers[their_name] = our_name
    return {name: speakers.get(name, name) for name in theirs.by_speaker}
