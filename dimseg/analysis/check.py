"""What a source holds, and what is wrong with it."""

import difflib
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

import numpy as np

from dimseg.audio.channel import Channel
from dimseg.dialogue import MIX, Dialogue, Speaker
from dimseg.errors import InputError, counted, listed
from dimseg.formats.base.mapping import Role
from dimseg.formats.tables.columns import squeeze_name
from dimseg.formats.tiers.matching import WordFinder
from dimseg.result import Record, Result
from dimseg.schemes import load_scheme


class Diagnostic(NamedTuple):
    """An error stops other commands; a warning does not."""

    severity: str
    message: str


class DimensionSummary(NamedTuple):
    dialogues: int
    functions: Counter[str]
    with_gaps: int
    uncertain: int


@dataclass(frozen=True, repr=False)
class Check(Result):
    dialogues: tuple[Dialogue, ...]
    dimensions: Mapping[str, DimensionSummary]
    roles: Mapping[str, Role | None]
    problems: tuple[Diagnostic, ...]
    drafted: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        return all(problem.severity != "error" for problem in self.problems)

    def _records(self) -> Iterator[Record]:
        for dialogue in self.dialogues:
            sizes = {
                "speakers": len(dialogue.speakers),
                "words": int((~dialogue.words.vocal).sum()),
                "segments": len(dialogue.segments),
            }
            yield {
                "kind": "dialogue",
                "dialogue": dialogue.id,
                **sizes,
                "timing": timing(dialogue),
                "scheme": dialogue.scheme,
                "split": dialogue.split,
            }
            for speaker in dialogue.speakers:
                known = {"speaker": speaker.label, "person": speaker.person, "role": speaker.role}
                yield {
                    "kind": "speaker",
                    "dialogue": dialogue.id,
                    **known,
                    "audio": sound_of(speaker),
                }
        for name, each in self.dimensions.items():
            yield {
                "kind": "dimension",
                "dimension": name,
                "segments": each.functions.total(),
                "with_gaps": each.with_gaps,
                "uncertain": each.uncertain,
            }
            for function, size in each.functions.most_common():
                yield {"kind": "label", "dimension": name, "function": function, "segments": size}
        for problem in self.problems:
            yield {"kind": problem.severity, "message": problem.message}


def timing(dialogue: Dialogue) -> str:
    words = dialogue.words
    if not words.timed:
        return "none"
    estimated = words.estimated.mean()
    return (
        "exact"
        if estimated < 0.005
        else "estimated"
        if estimated > 0.9
        else f"{estimated:.0%} estimated"
    )


def sound_of(speaker: Speaker) -> str | None:
    if speaker.audio is None:
        return None
    channel = (
        ""
        if speaker.channel is None
        else ":mix"
        if speaker.channel == MIX
        else f":{speaker.channel}"
    )
    return f"{speaker.audio}{channel}{f'@{speaker.offset:g}' if speaker.offset else ''}"


def check(
    dialogues: Sequence[Dialogue],
    roles: Mapping[str, Role | None],
    errors: Sequence[str],
    caught: Sequence[warnings.WarningMessage],
) -> Check:
    """``errors`` and ``caught`` are what reading the dialogues ran into."""
    problems = [Diagnostic("error", message) for message in errors]
    problems += (Diagnostic("warning", str(warning.message)) for warning in caught)
    uncertain: Counter[str] = Counter()
    for dialogue in dialogues:
        problems += _audio_problems(dialogue)
        problems += (
            Diagnostic("warning", f"{dialogue.place}: {text}.")
            for text in _oddities(dialogue, uncertain)
        )
    dimensions = {}
    for name in dict.fromkeys(name for dialogue in dialogues for name in dialogue.dimensions):
        segments = [(d, s) for d in dialogues for s in d.segments if s.dimension == name]
        gaps = sum(len(s.drawn) > 1 or d.words.has_gap(s.words) for d, s in segments)
        annotated = sum(name in dialogue.dimensions for dialogue in dialogues)
        dimensions[name] = DimensionSummary(
            annotated, Counter(s.function for _, s in segments), gaps, uncertain[name]
        )
    problems += (Diagnostic("warning", text) for text in _spelling_problems(dialogues, dimensions))
    return Check(tuple(dialogues), dimensions, dict(roles), tuple(dict.fromkeys(problems)))


def _audio_problems(dialogue: Dialogue) -> Iterator[Diagnostic]:
    for speaker in (each for each in dialogue.speakers if each.audio is not None):
        try:
            with Channel(speaker.audio, speaker.channel) as channel:  # type: ignore[arg-type]
                end, unassigned = (
                    speaker.offset + channel.duration,
                    speaker.channel is None and channel.channels_differ(),
                )
        except InputError as error:
            yield Diagnostic("error", str(error))
            continue
        if unassigned:
            yield Diagnostic(
                "warning",
                f"{speaker.audio}: its channels hold different sound. "
                "For prosody, say whose is which with --speakers.",
            )
        last = np.fmax.reduce(dialogue.words.end, initial=-np.inf)
        if last > end + 0.05:
            yield Diagnostic(
                "warning",
                f"{speaker.audio}: ends at {end:.1f} s, and dialogue "
                f"{dialogue.id} at {last:.1f} s. Later words have no prosody.",
            )


def _oddities(dialogue: Dialogue, uncertain: Counter[str]) -> Iterator[str]:
    drawn = [segment for segment in dialogue.segments if segment.drawn]
    finder = WordFinder(dialogue.words) if drawn else None
    unsure = [
        s
        for s in drawn
        if finder and any(finder.is_uncertain(s.speaker, *part) for part in s.drawn)
    ]
    uncertain.update(segment.dimension for segment in unsure)
    wordless = [segment for segment in drawn if not segment.words and len(dialogue.words)]
    for found, problem in (
        (unsure, "it is uncertain which words belong to"),
        (wordless, "there is no word in"),
    ):
        if found:
            places = (f"{s.speaker}'s {s.function} at {s.drawn[0][0]:.2f} s" for s in found)
            yield f"{problem} {counted(len(found), 'drawn segment')}: {listed(places, 6)}"
    stretches = Counter((s.dimension, s.words, s.drawn, s.speaker) for s in dialogue.segments)
    if twice := [
        s.id for s in dialogue.segments if stretches[s.dimension, s.words, s.drawn, s.speaker] > 1
    ]:
        yield f"some stretches have two functions in one dimension: segments {listed(twice)}"
    if dialogue.scheme:
        scheme = load_scheme(dialogue.scheme)
        first = {(s.dimension, s.function): s for s in reversed(dialogue.segments)}
        for (dimension, function), segment in first.items():
            parts = scheme.parts(function)
            if parts is None:
                yield (
                    f"segment {segment.id} has the function {function!r}, "
                    f"which {scheme.title} lacks"
                )
            elif not scheme.flat and parts and parts[0].dimension not in (None, dimension):
                yield (
                    f"segment {segment.id} has {function} in {dimension}, "
                    f"but it belongs to {parts[0].dimension}"
                )


def near_duplicates(counts: Counter[str]) -> dict[str, str]:
    """Names that look like a slip for a commoner one, each with that one."""
    slips: dict[str, str] = {}
    for common, rare in combinations([name for name, _ in counts.most_common(300)], 2):
        same = squeeze_name(common) == squeeze_name(rare) != ""
        numbered = common.rstrip("0123456789") == rare.rstrip("0123456789")
        close = min(len(common), len(rare)) > 4 and sorted(common) == sorted(rare)
        close = close or difflib.SequenceMatcher(None, common.lower(), rare.lower()).ratio() >= 0.88
        if same or (close and not numbered):
            slips.setdefault(rare, common)
    return slips


def label_slips(
    dialogues: Sequence[Dialogue], dimensions: Mapping[str, DimensionSummary]
) -> dict[str, str]:
    schemes = [load_scheme(name) for name in {dialogue.scheme for dialogue in dialogues} if name]
    slips = (
        pair for each in dimensions.values() for pair in near_duplicates(each.functions).items()
    )
    return {
        rare: common
        for rare, common in slips
        if not any(scheme.parts(rare) is not None for scheme in schemes)
    }


def _spelling_problems(
    dialogues: Sequence[Dialogue], dimensions: Mapping[str, DimensionSummary]
) -> Iterator[str]:
    for rare, common in label_slips(dialogues, dimensions).items():
        dialogue, segment = next(
            (d, s) for d in dialogues for s in d.segments if s.function == rare
        )
        start = dialogue.span(segment)[0]
        where = (
            f"segment {segment.id}" if np.isnan(start) else f"{segment.speaker} at {start:.2f} s"
        )
        yield (
            f"{dialogue.place}, {where}: the label {rare!r} looks like {common!r}. "
            "If they are one, merge them under [labels] in a mapping file."
        )
    for dialogue in dialogues:
        labels = [speaker.label for speaker in dialogue.speakers]
        for one, other in combinations(labels[:50], 2):
            if squeeze_name(one) == squeeze_name(other):
                yield (
                    f"{dialogue.place}: the speakers {one!r} and {other!r} look like one. "
                    "If they are, spell them alike."
                )
