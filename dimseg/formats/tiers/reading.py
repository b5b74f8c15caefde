"""From tiers to a dialogue, whichever file they came from."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dimseg.dialogue import Dialogue, Interval, Speaker, Tier, Words
from dimseg.errors import listed, warn
from dimseg.formats.base.builder import UNNAMED_SPEAKER, DialogueBuilder
from dimseg.formats.base.labels import NO_FUNCTION, parse_label
from dimseg.formats.base.mapping import Role
from dimseg.formats.base.request import ReadRequest, ReadResult
from dimseg.formats.base.segment_parts import SegmentParts
from dimseg.formats.base.source_file import SourceFile
from dimseg.formats.tiers.matching import WordFinder
from dimseg.formats.tiers.roles import EMPTY, ESTIMATED, UNTIMED, RawTier, ambiguity, tier_roles
from dimseg.segmentation import Segmenter

_WORDS_PER_LABEL_OF_A_WORD_TIER = 1.3


def read_tiers(file: SourceFile, tiers: Sequence[RawTier], request: ReadRequest) -> ReadResult:
    mapping = request.mapping
    for tier in tiers:
        tier.intervals = sorted(
            each for each in tier.intervals if not mapping.is_silence(each.label)
        )
    roles = tier_roles(tiers, mapping, str(file))
    known = [(tier, role) for tier, role in zip(tiers, roles, strict=True) if role]
    unknown = [tier for tier, role in zip(tiers, roles, strict=True) if not role and tier.intervals]
    if len(unknown) > 1 and not any(role.kind in ("words", "dimension") for _, role in known):
        raise ambiguity(str(file), "it is not clear which tier holds the words", tiers)
    if unknown:
        warn(
            f"{file}: not read as words or acts: {listed(repr(tier.name) for tier in unknown)}. "
            "To use one, give --tier 'NAME=dimension' or 'NAME=words'; "
            "'NAME=nothing' ends this note."
        )
    others = [(tier, Role("nothing", tier.bare_name, tier.participant)) for tier in unknown]
    named: dict[str, Role | None] = {tier.bare_name: None for tier in tiers if tier.intervals}
    named.update((tier.bare_name, role) for tier, role in known)
    return ReadResult([_TieredDialogue(file, known + others, request).build()], roles=named)


class _TieredDialogue:
    def __init__(
        self, file: SourceFile, tiers: list[tuple[RawTier, Role]], request: ReadRequest
    ) -> None:
        self.file, self.tiers, self.mapping = file, tiers, request.mapping
        self.turns = sorted(each for tier, _ in self._of("speaker") for each in tier.intervals)
        self.turn_starts = [turn.start for turn in self.turns]

    def _of(self, kind: str) -> list[tuple[RawTier, Role]]:
        return [(tier, role) for tier, role in self.tiers if role.kind == kind]

    def build(self) -> Dialogue:
        words = self._words()
        self.finder = WordFinder(words)
        self.speakers = list(words.by_speaker)
        acts = self._joined("dimension")
        used = {segment.dimension for segment in acts.segments}
        dimensions = [
            str(role.name)
            for tier, role in self._of("dimension")
            if role.name in used
            or tier.note == EMPTY
            or tier.intervals
            or self.mapping.empty_is_annotated
        ]
        # A speaker who has no tier of acts was not annotated, which is not the same as silent.
        annotated = {role.speaker for _, role in self._of("dimension")}
        skipped = [s for s in self.speakers if dimensions and not annotated & {None, s}]
        unlabelled = [at for s in skipped for at in words.by_speaker[s].tolist()]
        unlabelled += [
            at for stretch in self._joined("unlabelled").segments for at in stretch.words
        ]
        utterances = sorted(unit.words for unit in self._joined("uniform").segments if unit.words)
        kept = [
            Tier(r.name or t.name, r.speaker, tuple(t.intervals))
            for t, r in self._of("nothing")
            if t.intervals
        ]
        named = [role.speaker for _, role in self._of("words")] + [
            tier.speaker for tier in kept if not self.speakers
        ]
        labels = [label for label in named if label] or (
            [] if self.speakers or acts.segments else [UNNAMED_SPEAKER]
        )
        dialogue = Dialogue(
            self.file.stem,
            words,
            tuple(acts.finished_segments(words)),
            dimensions=tuple(dimensions),
            speakers=tuple(map(Speaker, labels)),
            utterances=tuple(utterances),
            unlabelled=tuple(sorted(set(unlabelled))),
            tiers=tuple(kept),
            unmeasurable=tuple(
                dict.fromkeys(
                    str(r.name) for _, r in self._of("dimension") if r.name not in dimensions
                )
            ),
            source=self.file.path,
        )
        return _following_words(
            dialogue, untimed=any(t.note == UNTIMED for t, _ in self._of("words"))
        )

    def _speaker_by_turn(self, interval: Interval) -> str | None:
        middle = (interval.start + interval.end) / 2
        at = bisect_right(self.turn_starts, middle) - 1
        near = self.turns[max(at, 0) : at + 2]
        return (
            min(near, key=lambda t: max(t.start - middle, middle - t.end)).label.strip()
            if near
            else None
        )

    def _words(self) -> Words:
        transcript = DialogueBuilder(self.file.stem, self.file.path)
        for tier, role in self._of("words"):
            by_word = (
                tier.words_per_label < _WORDS_PER_LABEL_OF_A_WORD_TIER or " - words" in tier.name
            )
            for interval in tier.intervals:
                speaker = role.speaker or self._speaker_by_turn(interval) or UNNAMED_SPEAKER
                start, end, text = interval
                if by_word and (text.count(" ") < 2 or text.startswith("<")):
                    estimated = tier.estimated or tier.note == ESTIMATED
                    transcript.add_word(
                        " ".join(text.split()), speaker, start, end, estimated=estimated
                    )
                else:
                    spoken = (
                        word
                        for word in text.split()
                        if word.isalpha() or not self.mapping.is_silence(word)
                    )
                    transcript.add_text(" ".join(spoken), speaker, start, end)
        return transcript.dialogue().words

    def _joined(self, kind: str) -> DialogueBuilder:
        """The intervals of all tiers of this kind, as segments."""
        holder = DialogueBuilder(self.file.stem, self.file.path)
        parts = SegmentParts(holder)
        drawn = [(each, tier, role) for tier, role in self._of(kind) for each in tier.intervals]
        for interval, tier, role in sorted(drawn, key=lambda entry: entry[0].start):
            start, end, text = interval
            label = parse_label(text)
            if kind == "dimension" and label.function.lower() in NO_FUNCTION and not label.id:
                continue
            if role.speaker and self.speakers and role.speaker not in self.speakers:
                role = role._replace(speaker=self._known_speaker(role.speaker))
            speaker = (
                role.speaker
                or self._speaker_by_turn(interval)
                or self.finder.speaker_at(start, end)
            )
            speaker = speaker or next(iter(self.speakers), UNNAMED_SPEAKER)
            place = f"{self.file}, tier {tier.name!r} at {start:.2f} s"
            words = self.finder.inside(speaker, start, end)
            parts.add(speaker, role.name or kind, label, words, (start, end), place)
        return holder

    def _known_speaker(self, name: str) -> str:
        """The speaker with words that a tier of acts means, where only letter case differs."""
        return next((s for s in self.speakers if s.casefold() == name.casefold()), name)


def _following_words(dialogue: Dialogue, *, untimed: bool) -> Dialogue:
    """Forget drawn times that only repeat those of the words, or that were made up for a file."""
    segmenter, segments = Segmenter(dialogue), []
    for segment, unit in zip(dialogue.segments, segmenter.segments, strict=True):
        repeats = segment.words and (
            untimed or segmenter.part_times(unit._replace(drawn=())) == segment.drawn
        )
        segments.append(replace(segment, drawn=()) if repeats else segment)
    words = dialogue.words
    if untimed:
        nothing = np.full(len(words), np.nan)
        words = replace(words, start=nothing, end=nothing)
    return replace(dialogue, words=words, segments=tuple(segments))
