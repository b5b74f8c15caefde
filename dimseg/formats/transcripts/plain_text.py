"""Typed transcripts: ``Name: what they said``, with or without a time before or after the name."""

import math
import re

from dimseg.errors import warn
from dimseg.formats.base.builder import UNNAMED_SPEAKER, DialogueBuilder
from dimseg.formats.base.request import ReadRequest, ReadResult
from dimseg.formats.base.source_file import SourceFile
from dimseg.formats.base.times import seconds

_CLOCK = r"[\[(]?((?:\d+:)?\d+:\d\d(?:[.,]\d+)?)[\])]?"
_TIME_FIRST = re.compile(rf"{_CLOCK}\s*-?\s*(.*)")
_TIME_AFTER_NAME = re.compile(
    rf"([^:\[(]{{1,40}}?)(?::\s*|\s+){_CLOCK}(?::\s*(.*)|(?<=[\])])\s+(.*)|$)"
)
_LINE_NUMBER = re.compile(r"\d+[.)]?\s+(?=\S+:)")
_NAMED = re.compile(
    r"\*?([^\W\d][\w.'()&,#-]*(?: [\w.'()&,#-]+){0,4})\s?[:\uff1a](?!\d\d|//)\s*(.*)"
)
_PARTICLES = frozenset({"de", "van", "von", "der", "den", "la", "le", "di", "da", "el", "al"})
_HEADINGS = frozenset(
    {
        "title",
        "date",
        "transcript",
        "participants",
        "duration",
        "location",
        "file",
        "source",
        "note",
    }
)


def split_speaker(line: str) -> tuple[str | None, str]:
    """The name before a colon, if it looks like one, and the rest.

    >>> split_speaker("Dr. Ann Lee: so: yes"), split_speaker("and I said this: no")
    (('Dr. Ann Lee', 'so: yes'), (None, 'and I said this: no'))
    """
    if found := _NAMED.fullmatch(line):
        first, *rest = found[1].split()
        capitalised = all(not word[0].islower() or word in _PARTICLES for word in rest)
        if capitalised and (not first[0].islower() or len(rest) < 2):
            return found[1], found[2]
    return None, line


def _parsed(line: str) -> tuple[float, str | None, str]:
    if found := _TIME_FIRST.fullmatch(line):
        name, text = split_speaker(found[2])
        if name or not text or line[0] in "[(":
            return seconds(found[1]), name, text
    if (found := _TIME_AFTER_NAME.fullmatch(line)) and split_speaker(f"{found[1]}:")[0]:
        is_heading = ": " not in line or line.endswith(("]", ")"))
        if is_heading or found[3] is not None or found[4]:
            return seconds(found[2]), found[1].strip(), found[3] or found[4] or ""
    numbered = _LINE_NUMBER.match(line)
    return math.nan, *split_speaker(line[numbered.end() :] if numbered else line)


def opens_turn(line: str) -> bool:
    """Whether the line starts with a speaker's name or a time stamp."""
    time, name, _ = _parsed(line)
    return name is not None or not math.isnan(time)


def recognises(file: SourceFile, request: ReadRequest) -> bool:
    """Any text that the user named; in a folder, only text in which speakers take turns."""
    names = [name for _, line in file.lines[:200] if (name := _parsed(line)[1])]
    return file.path in request.named or (
        len(names) >= 2 and 5 * len(names) >= len(file.lines[:200])
    )


def read(file: SourceFile, request: ReadRequest) -> ReadResult:
    lines = [(number, *_parsed(line)) for number, line in file.lines]
    first = next(
        (at for at, (_, _, name, _) in enumerate(lines) if name and name.lower() not in _HEADINGS),
        0,
    )
    if first:
        warn(
            f"{file}: took the lines before line {lines[first][0]}, "
            "where a speaker is first named, as a heading."
        )
    turns: list[tuple[float, str, list[str]]] = []
    pending = math.nan
    for _, time, name, text in lines[first:]:
        time = pending if math.isnan(time) else time
        if not name and not text:
            pending = time
        elif name or not turns or not math.isnan(time):
            turns.append((time, name or (turns[-1][1] if turns else UNNAMED_SPEAKER), [text]))
            pending = math.nan
        else:
            turns[-1][2].append(text)
    transcript = DialogueBuilder(file.stem, file.path)
    timed = all(
        not math.isnan(start) for start, _, _ in turns
    )  # a stamp now and then times nothing
    for (start, speaker, texts), following in zip(turns, [*turns[1:], None], strict=False):
        words = transcript.add_text(" ".join(texts), speaker)
        if timed:
            longest = start + 0.6 * len(words)
            end = min(following[0], longest) if following and following[0] > start else longest
            transcript.spread(words, start, end)
            for word in words:
                transcript.estimated[word] = True
    return ReadResult([transcript.dialogue()])
