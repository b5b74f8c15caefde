"""WebVTT and SRT, as meeting software exports them: ``<v Name>`` or ``Name:`` gives the speaker."""

import html
import re

from dimseg.formats.base.builder import UNNAMED_SPEAKER, DialogueBuilder
from dimseg.formats.base.request import ReadRequest, ReadResult
from dimseg.formats.base.source_file import SourceFile
from dimseg.formats.base.times import seconds
from dimseg.formats.transcripts.plain_text import split_speaker
from dimseg.formats.transcripts.rttm import take_speakers

_TIMING = re.compile(r"([\d:.,]+)\s*-->\s*([\d:.,]+)")
_VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s+([^>]*)>")
_STYLE = re.compile(
    r"</?(?:[vbiuc]|ruby|rt|lang|font)(?:[.\s][^>]*)?>|<[\d:.]+>|\{\\[^}]*\}", re.IGNORECASE
)
_BRACKETED_SPEAKER = re.compile(
    r"\[([^\]]{1,40})\]:\s*(.*)|\[(SPEAKER[ _]?\w+)\]\s*(.*)", re.IGNORECASE
)

Cue = tuple[float, float, list[str]]


def read(file: SourceFile, request: ReadRequest) -> ReadResult:
    cues = [
        (start, end, _voices(lines))
        for start, end, lines in sorted(_cues(file), key=lambda c: c[0])
    ]
    # A colon in a few cues is part of what was said, not a speaker's name.
    names = [voices[0][0] for _, _, voices in cues if voices and voices[0][0]]
    named = bool(names) and (
        "<v" in file.text or bool(cues[0][2] and cues[0][2][0][0]) or 3 * len(names) > len(cues)
    )
    transcript, speaker = DialogueBuilder(file.stem, file.path), UNNAMED_SPEAKER
    for start, end, voices in cues:
        words = []
        for name, text, whole in voices:
            speaker = name if named and name else speaker
            words += transcript.add_text(text if named else whole, speaker)
        transcript.spread(words, start, end)
    companions = [] if named else take_speakers(transcript, request)
    return ReadResult([transcript.dialogue()], companions=companions)


def _cues(file: SourceFile) -> list[Cue]:
    cues: list[Cue] = []
    lines = [line.strip() for line in file.text.split("\n")]
    inside = False
    for index, line in enumerate(lines):
        if "-->" in line:
            timing = _TIMING.match(line)
            try:
                start, end = map(seconds, timing.groups() if timing else ())
                if not start <= end:
                    raise ValueError(line)
            except ValueError:
                problem = (
                    f"{line[:60]!r} is not a start and an end such as 00:01.500 --> 00:03.000."
                )
                raise file.error(problem, index + 1) from None
            if inside and cues[-1][2] and cues[-1][2][-1].isdigit():
                cues[-1][2].pop()  # the next cue's number, with no blank line before it
            cues.append((start, end, []))
            inside = True
        elif not line:
            inside = inside and not cues[-1][2]
        elif inside and not (
            not cues[-1][2]
            and not lines[index - 1]
            and "-->" in "".join(lines[index + 1 : index + 2])
        ):
            cues[-1][2].append(line)
    if not cues:
        raise file.error("has no cue: no line such as 00:01.500 --> 00:03.000. Export it again.")
    return cues


def _voices(lines: list[str]) -> list[tuple[str | None, str, str]]:
    """Each stretch of a cue: the speaker it names, its words, and its words if that is no name."""
    voices: list[tuple[str | None, str, str]] = []
    for line in lines:
        opening, *tagged = _VOICE.split(line)
        if plain := _cleaned(opening).removeprefix("- ").removeprefix(">> "):
            bracketed = _BRACKETED_SPEAKER.fullmatch(plain)
            name, text = (
                (bracketed[1] or bracketed[3], bracketed[2] or bracketed[4] or "")
                if bracketed
                else split_speaker(plain)
            )
            in_voice = any(_VOICE.search(each) for each in lines)
            voices.append((None, plain, plain) if in_voice else (name, text, plain))
        for name, text in zip(tagged[::2], map(_cleaned, tagged[1::2]), strict=True):
            voices.append((html.unescape(name).strip(), text, text))
    return voices


def _cleaned(text: str) -> str:
    return html.unescape(_STYLE.sub("", text)).strip()
