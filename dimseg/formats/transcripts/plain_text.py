"""Transcripts in text: typed ones, those of conversation analysts, and programs' exports.

Each line is placed in turn as something that nobody said, a number, a time, a speaker or speech.
``layouts.toml`` has the patterns.
"""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

from dimseg.errors import listed
from dimseg.formats.base.builder import DialogueBuilder
from dimseg.formats.base.request import ReadRequest, ReadResult, SetAside
from dimseg.formats.base.source_file import SourceFile
from dimseg.formats.base.tokens import is_event
from dimseg.formats.transcripts import notation, rttm, subtitles
from dimseg.formats.transcripts.layouts import Export, find_export, load_layouts
from dimseg.formats.transcripts.lines import (
    Line,
    clean_line,
    refuse_unknown_layout,
    split_lines,
    take_numbers,
    take_stamps,
)
from dimseg.formats.transcripts.names import is_key, is_note, shape_of
from dimseg.formats.transcripts.speakers import opens_turn, take_speakers
from dimseg.formats.transcripts.turns import TurnReader

_SAMPLE_LINES, _HEADING_LINES = 60, 15
_BRACKETED = re.compile(r"\[[^\[\]]+\]|\([^()]+\)")
_ROLE_KEY = re.compile(r"(?:interview|moderat|facilitat|particip|respond|transcrib)\w*", re.I)


def recognises_layout(file: SourceFile, request: ReadRequest) -> bool:
    """Whether it is plainly a transcript, whatever commas, tabs or bars it has."""
    return is_in_layout(_plain_lines(file))


def _plain_lines(file: SourceFile) -> list[str]:
    """The first lines and the last."""
    lines = file.lines[:_SAMPLE_LINES] + file.lines[_SAMPLE_LINES:][-_HEADING_LINES:]
    return [clean_line(text) for _, text in lines]


def is_in_layout(lines: Sequence[str]) -> bool:
    """Whether the lines are an export, subtitles, all turns, or turns with notation."""
    sample = lines[:_SAMPLE_LINES]
    if find_export(lines) or subtitles.has_cues(sample):
        return True
    return all(map(opens_turn, sample)) or (
        notation.has_notation("\n".join(sample)) and takes_turns(sample)
    )


def recognises(file: SourceFile, request: ReadRequest) -> bool:
    """Any text that the user named; in a folder, only text in which speakers take turns."""
    return file.path in request.named or takes_turns(_plain_lines(file))


def takes_turns(lines: Sequence[str]) -> bool:
    sample = lines[:_SAMPLE_LINES]
    return sum(map(opens_turn, sample)) >= max(2, len(sample) / 5)


def read(file: SourceFile, request: ReadRequest) -> ReadResult:
    return read_lines(file, request, list(enumerate(file.text.split("\n"), 1)))


def read_lines(
    file: SourceFile,
    request: ReadRequest,
    texts: Sequence[tuple[int, str]],
    speakers: Mapping[int, str] | None = None,
) -> ReadResult:
    """Read a transcript from its numbered lines, the empty ones included.

    `speakers` has, by line number, those that the file keeps apart from its text.
    """
    lines = split_lines(texts)
    if subtitles.has_cues([line.text for line in lines[:_SAMPLE_LINES]]):
        return subtitles.read_lines(file, request, texts)
    export = find_export([line.text for line in lines])
    lines, set_aside = _without_asides(lines, export)
    take_numbers(lines)
    take_stamps(lines)
    text = "\n".join(line.text for line in lines)
    has_notation = export is None and notation.has_notation(text)
    if speakers:
        for line in lines:
            line.speaker = speakers.get(line.number)
    else:
        take_speakers(file, lines, notation=has_notation)
    heading, lines = _split_heading(lines)
    lines, notes = _without_notes(lines, has_notation)
    for kind, taken in (("heading", heading), ("note", notes)):
        set_aside += [SetAside(kind, line.number, line.written) for line in taken]
    refuse_unknown_layout(file, lines)
    if has_notation:
        _refuse_translations(file, lines)
        if notation.is_gat(text):
            for line in lines:
                line.text = notation.without_level_pitch(line.text)

    builder = DialogueBuilder(file.stem, file.path)
    turns = TurnReader(
        builder, notation=has_notation, time_of_day=bool(export and export.time_of_day)
    )
    turns.read(lines)
    problems = []
    if heading and lines and not export:
        problems.append(
            f"{file}: took the lines before line {lines[0].number}, where a speaker is first "
            "named, as a heading."
        )
    if turns.misplaced_stamps:
        problems.append(
            f"{file}: the time on line {listed(turns.misplaced_stamps)} is out of order, so the "
            "words there have estimated times."
        )
    is_unnamed = not any(line.speaker for line in lines) and not math.isnan(sum(builder.start))
    companions = rttm.take_speakers(builder, request) if is_unnamed else []
    return ReadResult(
        [builder.dialogue()],
        problems,
        companions,
        set_aside=set_aside + turns.set_aside,
        format=export.name if export else "Jefferson or GAT" if has_notation else None,
    )


def _without_asides(lines: list[Line], export: Export | None) -> tuple[list[Line], list[SetAside]]:
    """Take out an export's heading, and the rules, page numbers, notices and footers."""
    patterns, size = load_layouts().aside | (export.aside if export else {}), 0
    if export and export.heading:
        first_lines = enumerate(lines[:_HEADING_LINES], 1)
        size = max((n for n, line in first_lines if export.heading.fullmatch(line.text)), default=0)
    kept, set_aside = [], [SetAside("heading", line.number, line.text) for line in lines[:size]]
    for line in lines[size:]:
        if kind := next((k for k, pattern in patterns.items() if pattern.fullmatch(line.text)), ""):
            set_aside.append(SetAside(kind, line.number, line.text))
        else:
            kept.append(line)
    return kept, set_aside


def _split_heading(lines: list[Line]) -> tuple[list[Line], list[Line]]:
    """The heading ends where someone first speaks, or at the first time stamp."""
    counts = Counter(line.speaker for line in lines)

    def is_field(line: Line) -> bool:
        return line.speaker is not None and counts[line.speaker] == 1 and is_key(line.speaker)

    def opens_speech(line: Line) -> bool:
        return not is_field(line) and bool(line.speaker or not math.isnan(line.start))

    size = next((index for index, line in enumerate(lines) if opens_speech(line)), 0)
    # A block of fields may name the speakers too: "Date: 3 May", "Interviewer: Ann Lee".
    gaps = (i for i, line in enumerate(lines[:_HEADING_LINES]) if i > size and line.opens_block)
    block = lines[: next(gaps, 0)]
    if any(map(is_field, block)) and all(
        is_field(line)
        or line.speaker is None
        or (_ROLE_KEY.match(line.speaker) and shape_of(line.text) == "name")
        or (counts[line.speaker] == 1 and len(lines) > 2 * _HEADING_LINES)
        for line in block[size:]
    ):
        size = len(block)
    return lines[:size], lines[size:]


def _without_notes(lines: list[Line], has_notation: bool) -> tuple[list[Line], list[Line]]:
    """A note is ``Note: ...``, a field such as ``Date: ...``, or a line wholly in brackets."""
    counts = Counter(line.speaker for line in lines)
    kept: list[Line] = []
    notes: list[Line] = []
    for previous, line in pairwise([Line(0, "."), *lines]):
        if line.speaker:
            noted = is_note(line.speaker) or (counts[line.speaker] == 1 and is_key(line.speaker))
        elif not math.isnan(line.start):
            noted = False
        elif _BRACKETED.fullmatch(line.text) and not has_notation:
            in_turn = previous.speaker or not line.opens_block
            noted = not (in_turn and is_event(line.text))
        else:  # the rest of "Note: ..."
            noted = notes[-1:] == [previous] and ":" in previous.written and not line.opens_block
        (notes if noted else kept).append(line)
    return kept, notes


def _refuse_translations(file: SourceFile, lines: Sequence[Line]) -> None:
    """Under nearly every numbered line, a line without a number is no mere wrapping."""
    below = [line for above, line in pairwise(lines) if above.numbered and not line.numbered]
    if len(below) > 1 and len(below) > 0.7 * sum(line.numbered for line in lines):
        raise file.error(
            "the lines without numbers could be speech or a translation. Number them if they are "
            "speech, and remove them if not.",
            below[0].number,
        )
