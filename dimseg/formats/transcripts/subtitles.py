"""WebVTT and SRT, as meeting software, recognisers and YouTube export them.

The cues are split here and not by a library, since those tried lose speech silently:
webvtt-py 0.6 drops a cue whose times are mistyped and any text after an empty line, and pysubs2 1.8
drops lines that hold two word times and takes WebVTT's cue names and notes for text.
"""

import html
import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from dimseg.errors import listed
from dimseg.formats.base.builder import UNNAMED_SPEAKER, DialogueBuilder
from dimseg.formats.base.request import ReadRequest, ReadResult, SetAside
from dimseg.formats.base.source_file import SourceFile
from dimseg.formats.base.times import seconds
from dimseg.formats.transcripts.captions import TIME_MARK, Cue, mark_time, without_repeats
from dimseg.formats.transcripts.layouts import first_match, load_layouts
from dimseg.formats.transcripts.lines import clean_line
from dimseg.formats.transcripts.names import (
    END_OF_TURN,
    SENTENCE_END,
    UNKNOWN_SPEAKER,
    clean_name,
    evident_names,
    shape_of,
)
from dimseg.formats.transcripts.pieces import Piece, TimedWords, estimate_times, join_pieces
from dimseg.formats.transcripts.rttm import take_speakers
from dimseg.formats.transcripts.turns import PAUSE_NOTE

SUFFIXES = (".vtt", ".srt")

_TIME = r"\d+(?::\d+){1,2}(?:[.,]\d+)?"
_TIMING = re.compile(rf"({_TIME})\s*-->\s*({_TIME})(?:\s+\w+:\S+)*")
_MISTYPED_TIMING = re.compile(
    r"\d+:[\d:.,]+\s*[\u2013—-]+ ?>?\s*\d+:[\d:.,]+$|[\d\s:.,]*-->|.*-->\s*\d+:"
)
_OTHER_BLOCK = re.compile(r"(?:NOTE|STYLE|REGION|WEBVTT)(?:\s|$)")
_VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s+([^>]{0,200})>")
_WORD_TIME = re.compile(rf"<({_TIME})>")
_STYLE = re.compile(
    r"<rt>[^<]*|</?(?:[vbiuc]|ruby|rt|lang|font|span)(?:[.\s][^>]{0,200})?>|\{\\[^}]{0,200}\}",
    re.IGNORECASE,
)
_CHANGE_OF_SPEAKER = re.compile(r"(?:>>+|[\u2013—-](?![\d-]))\s*")
_LONGEST_WORD_SECONDS = 1.0
_SHORT_LINE = 25
_NO_CUE = Cue(0, math.nan, math.nan, [])

Voice = tuple[str | None, str]


def has_cues(lines: Sequence[str]) -> bool:
    """Whether these lines of a text file are subtitles."""
    return any(map(_TIMING.fullmatch, lines[:10]))


def read(file: SourceFile, request: ReadRequest) -> ReadResult:
    return read_lines(file, request, list(enumerate(file.text.split("\n"), 1)))


def read_lines(
    file: SourceFile, request: ReadRequest, texts: Sequence[tuple[int, str]]
) -> ReadResult:
    """Read subtitles from their numbered lines, the empty ones included."""
    cues, set_aside = _split_cues(file, texts)
    problems = []
    if backward := [cue.line for cue in cues if cue.end < cue.start]:
        problems.append(
            f"{file}: the cue on line {listed(backward)} ends before it starts, so its words "
            "have estimated times."
        )
    cues, repeats = without_repeats(sorted(cues, key=lambda cue: cue.start))
    set_aside += [SetAside("repeated caption", line) for line in repeats]
    speakers = _Speakers(cues, is_text=file.path.suffix.lower() not in SUFFIXES)
    voices = [list(speakers.voices(cue)) for cue in cues]
    builder = DialogueBuilder(file.stem, file.path)
    for (cue, said), (later, says) in pairwise([*zip(cues, voices, strict=True), (_NO_CUE, [])]):
        limit = later.start if later.start > cue.start else math.nan
        # A caption may stay on screen while its speaker's next one appears.
        lingers = said and says and said[-1][0] == says[0][0] and limit < cue.end
        first = len(builder.text)
        _add_cue(builder, said, cue.start, limit if lingers else cue.end)
        if cue.end < cue.start:
            estimate_times(builder, range(first, len(builder.text)), cue.start, limit)
    companions = [] if speakers.named else take_speakers(builder, request)
    if speakers.unknown and not companions:
        problems.append(
            f"{file}: does not say who speaks on line {listed(dict.fromkeys(speakers.unknown), 4)}"
            f", so that speech is {UNKNOWN_SPEAKER if speakers.named else UNNAMED_SPEAKER}'s."
        )
    return ReadResult([builder.dialogue()], problems, companions, set_aside=set_aside)


def _split_cues(
    file: SourceFile, texts: Sequence[tuple[int, str]]
) -> tuple[list[Cue], list[SetAside]]:
    cues: list[Cue] = []
    set_aside: list[SetAside] = []
    other_block: str | None = "heading"
    lines = [(0, ""), *((number, clean_line(text).strip()) for number, text in texts), (0, "")]
    for (_, above), (number, text), (_, below) in zip(lines, lines[1:], lines[2:], strict=False):
        if timing := _TIMING.fullmatch(text):
            cues.append(Cue(number, seconds(timing[1]), seconds(timing[2]), []))
            other_block = None
        elif _MISTYPED_TIMING.match(text) and other_block != "note":
            problem = f"{text[:60]!r} is not a start and an end such as 00:01.500 --> 00:03.000."
            raise file.error(f"{problem} Correct it.", number)
        elif not text or ("-->" in below and (text.isdigit() or not above)):
            continue  # empty, or the next cue's number or name
        elif other_block or (not above and _OTHER_BLOCK.match(text)):
            other_block = "note" if _OTHER_BLOCK.match(text) and cues else other_block
            set_aside.append(SetAside(other_block or "note", number, text))
        elif not (text.isdigit() and not above and cues[-1].lines):  # a number set apart
            cues[-1].lines.append(text)
    if not cues:
        raise file.error("has no cue: no line such as 00:01.500 --> 00:03.000. Export it again.")
    return cues, set_aside


class _Speakers:
    """Who speaks in each cue: by a voice tag, a name before a colon, or a name on its own line."""

    def __init__(self, cues: Sequence[Cue], *, is_text: bool) -> None:
        spoken = [cue for cue in cues if cue.lines]
        self.unknown: list[int] = []
        self._tagged = any(_VOICE.search(line) for cue in spoken for line in cue.lines)
        firsts = [_without_markup(cue.lines[0]) for cue in spoken]
        self._above = (  # as in Teams' older text export
            is_text
            and all(len(cue.lines) > 1 for cue in spoken)
            and all(shape_of(first) != "speech" and first[-1] not in ".,:" for first in firsts)
            and 2 * len(evident_names(firsts)) > len(set(firsts))
        )
        self._names = set() if self._tagged or self._above else _names_before_colons(spoken)
        self.named = self._tagged or self._above or bool(self._names)
        opening = [self._split(cue.lines[0])[0][0] for cue in spoken if self.named]
        # Where even a speaker who goes on is named again, an unnamed cue may be anyone's.
        self._always_named = sum(map(bool, opening)) >= 0.75 * len(opening) and any(
            name and name == following for name, following in pairwise(opening)
        )
        self._speaker = UNKNOWN_SPEAKER if self.named else UNNAMED_SPEAKER
        self._turn_ended = False

    def voices(self, cue: Cue) -> Iterator[tuple[str, str]]:
        """Each speaker of the cue in turn, with their text."""
        lines = cue.lines
        if self._above and lines:
            self._speaker, lines = clean_name(_without_markup(lines[0])), lines[1:]
        for index, line in enumerate(lines):
            for name, text in self._split(line):
                change = _CHANGE_OF_SPEAKER.match(text)
                if name:
                    self._speaker = name
                elif (
                    self._turn_ended
                    or (not index and self._always_named)
                    or (change and (index or change[0][0] == ">"))
                ):
                    self._speaker = UNKNOWN_SPEAKER if self.named else UNNAMED_SPEAKER
                    self.unknown.append(cue.line)
                self._turn_ended = text.endswith(END_OF_TURN)
                text = text[change.end() if change else 0 :].removesuffix(END_OF_TURN)
                yield self._speaker, PAUSE_NOTE.sub(" ", text)

    def _split(self, line: str) -> list[Voice]:
        opening, *tagged = _VOICE.split(line)
        text = _without_markup(opening)
        voices: list[Voice] = [(None, text)] if text or not tagged else []
        if (labelled := _split_label(text)) and labelled[0] in self._names:
            voices = [labelled]
        for name, text in zip(tagged[::2], tagged[1::2], strict=True):
            voices.append((html.unescape(name).strip() or UNKNOWN_SPEAKER, _without_markup(text)))
        return voices


def _names_before_colons(cues: Sequence[Cue]) -> set[str]:
    """Empty where only a few cues have one, since a colon may be part of what was said."""
    firsts, later = [], []
    for cue in cues:
        first, *_ = lines = list(map(_without_markup, cue.lines))
        firsts.append(label[0] if (label := _split_label(first)) else None)
        for above, line in pairwise(lines):
            is_set_off = SENTENCE_END.search(above) or _CHANGE_OF_SPEAKER.match(line)
            if (is_set_off or len(above) < _SHORT_LINE) and (label := _split_label(line)):
                later.append(label[0])
    labels = [name for name in firsts if name]
    names = evident_names(labels + later)
    named = [name for name in labels if name in names]
    if len(labels) >= 0.9 * len(cues) and 2 * len(named) >= len(labels):  # as Zoom writes them
        return names | {name for name in labels if name.count(" ") < 10}
    recur = sum(count > 1 for count in Counter(named).values()) > 1
    opens_file = bool(named) and shape_of(firsts[0] or "") == "name"
    return names if opens_file or recur or 3 * len(named) > len(cues) else set()


def _split_label(text: str) -> tuple[str, str] | None:
    openings = load_layouts().openings
    change = _CHANGE_OF_SPEAKER.match(text)
    patterns = [openings["number"][0], openings["colon"][-1]]  # "(speaker 0) text", "Name: text"
    if match := first_match(patterns, text[change.end() :] if change else text):
        label = match.groupdict().get("speaker") or match["label"]
        times = "".join(mark[0] for mark in TIME_MARK.finditer(label))
        return clean_name(TIME_MARK.sub("", label)), times + match["text"]
    return None


def _without_markup(text: str) -> str:
    if "<" in text or "{" in text:
        text = _STYLE.sub("", _WORD_TIME.sub(lambda time: mark_time(seconds(time[1])), text))
    return html.unescape(text).strip()


def _add_cue(
    builder: DialogueBuilder, voices: Sequence[tuple[str, str]], start: float, end: float
) -> None:
    """The words between two word times share that time, or else the cue's."""
    pieces, time = [], start
    for speaker, line in voices:
        for index, part in enumerate(TIME_MARK.split(f"{line} ")):
            if index % 2:
                time = float(part)
            else:
                pieces.append(Piece(part, speaker, time))
    groups: list[TimedWords] = []
    for piece in join_pieces(pieces):
        if not groups or piece.start != groups[-1].start:
            groups.append(TimedWords([], piece.start))
        groups[-1].words.extend(builder.add_text(piece.text, piece.speaker))
    for group, limit in zip(groups, [*(g.start for g in groups[1:]), end], strict=False):
        if not limit >= group.start:
            estimate_times(builder, group.words, group.start, math.nan)
        elif len(groups) > 1:  # the next word's start may lie after a pause
            longest = group.start + _LONGEST_WORD_SECONDS * len(group.words)
            builder.spread(group.words, group.start, min(limit, longest))
        else:
            builder.spread(group.words, group.start, limit)
