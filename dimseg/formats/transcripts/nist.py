"""NIST's CTM, with a word on each line, and STM, with an utterance."""

import math
import re
from collections.abc import Iterator

from dimseg.dialogue import Speaker
from dimseg.formats.base.builder import DialogueBuilder
from dimseg.formats.base.request import ReadRequest, ReadResult
from dimseg.formats.base.source_file import SourceFile
from dimseg.formats.base.times import number
from dimseg.formats.transcripts.rttm import take_speakers

_WORD_TAGS = re.compile(r"(?<!\\);\S*")
_ALTERNATION = re.compile(r"\{\s([^/}]*)/[^}]*\}")
_NOT_SPEECH = ("ignore_time_segment_in_scoring", "inter_segment_gap", "excluded_region")


def read_ctm(file: SourceFile, request: ReadRequest) -> ReadResult:
    """Each channel is a speaker, unless an RTTM names them. Of alternatives, the first is read."""
    transcripts: dict[str, DialogueBuilder] = {}
    skipping = False
    for line, fields in _records(file, 5, "recording, channel, start, duration and word"):
        if fields[4].upper().startswith("<ALT"):
            skipping = fields[4].upper() == "<ALT>"
        elif not skipping and fields[4] != "@":
            start, duration = _times(file, line, fields[2:4])
            transcript = transcripts.setdefault(fields[0], DialogueBuilder(fields[0], file.path))
            transcript.add_word(_untagged(fields[4]), fields[1], start, round(start + duration, 9))
    dialogues, companions = [], []
    for transcript in filter(lambda each: request.wants(each.id), transcripts.values()):
        channels = {label: label for label in transcript.speaker}
        named = take_speakers(transcript, request, alone_in_file=len(transcripts) == 1)
        dialogues.append(transcript.dialogue(speakers=() if named else _on_channels(channels)))
        companions += named
    return ReadResult(dialogues, companions=companions, skipped=request.unwanted(transcripts))


def read_stm(file: SourceFile, request: ReadRequest) -> ReadResult:
    utterances: dict[str, list[tuple[float, float, str, str, str]]] = {}
    for line, fields in _records(file, 5, "recording, channel, speaker, start, end and text"):
        start, end = _times(file, line, fields[3:5])
        if end < start:
            raise file.error(f"ends at {end}, before it starts. Correct the times.", line)
        labelled = len(fields) > 5 and re.fullmatch(r"<(?:[^>]*,[^>]*|\w?)>", fields[5])
        text = _ALTERNATION.sub(r"\1", " ".join(fields[6 if labelled else 5 :]))
        if text.lower() not in _NOT_SPEECH and fields[2].lower() not in _NOT_SPEECH:
            text = " ".join(_untagged(word) for word in text.split() if word != "@")
            utterances.setdefault(fields[0], []).append((start, end, fields[2], fields[1], text))
    dialogues = []
    for recording, own in utterances.items():
        if request.wants(recording):
            transcript = DialogueBuilder(recording, file.path)
            for start, end, speaker, _, text in sorted(own, key=lambda each: each[0]):
                transcript.add_text(text, speaker, start, end)
            channels = {speaker: channel for _, _, speaker, channel, _ in own}
            dialogues.append(transcript.dialogue(speakers=_on_channels(channels)))
    return ReadResult(dialogues, skipped=request.unwanted(utterances))


def _records(file: SourceFile, size: int, expected: str) -> Iterator[tuple[int, list[str]]]:
    for line, text in file.lines:
        if not text.startswith((";;", "#")):
            if len(fields := text.split()) < size:
                raise file.error(f"needs {expected}. Complete it, or start it with ;;", line)
            yield line, fields


def _times(file: SourceFile, line: int, fields: list[str]) -> list[float]:
    try:
        times = [number(field) for field in fields]
        if not math.isnan(sum(times)):
            return times
    except ValueError:
        pass
    raise file.error(f"has {' '.join(fields)!r} where two times in seconds belong.", line)


def _untagged(word: str) -> str:
    return word if word.endswith(";") else _WORD_TAGS.sub("", word).replace("\\;", ";")


def _on_channels(channels: dict[str, str]) -> tuple[Speaker, ...]:
    """Channels are called A and B, 1 and 2, or 0 and 1. With only one, the name says nothing."""
    names = {name.upper() for name in channels.values()}
    order = next((each for each in ("12345678", "01234567", "ABCDEFGH") if names <= set(each)), "")
    return tuple(
        Speaker(label, channel=order.index(name.upper()) + 1 if order and len(names) > 1 else None)
        for label, name in channels.items()
    )
