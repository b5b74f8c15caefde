"""Transcriber's ``.trs``: turns, cut by time marks, in which two people may speak at once."""

from collections.abc import Iterator
from typing import Any

from dimseg.audio.files import audio_named
from dimseg.dialogue import Speaker
from dimseg.formats.base.builder import UNNAMED_SPEAKER, DialogueBuilder
from dimseg.formats.base.request import ReadRequest, ReadResult
from dimseg.formats.base.source_file import SourceFile
from dimseg.formats.base.times import number


def read(file: SourceFile, request: ReadRequest) -> ReadResult:
    root = file.xml
    if root.tag != "Trans":
        raise file.error("is not a Transcriber file. Save it again from Transcriber.")
    names = {each.get("id"): each.get("name") or each.get("id") for each in root.iter("Speaker")}
    transcript = DialogueBuilder(file.stem, file.path)
    for turn in root.iter("Turn"):
        speakers = [names.get(name, name) for name in turn.get("speaker", "").split()]
        try:
            for start, end, words in _stretches(turn, speakers or [UNNAMED_SPEAKER], transcript):
                transcript.spread(words, start, max(start, end))
        except (ValueError, IndexError, TypeError) as error:
            problem = "this turn has a time or a speaker number that cannot be read. Correct it."
            raise file.error(problem, turn.sourceline) from error
    linked = root.get("audio_filename", "").replace("\\", "/").rpartition("/")[2]
    audio = audio_named(file.path.parent, linked, linked.rpartition(".")[0]) if linked else None
    heard = (Speaker(label, audio=audio) for label in dict.fromkeys(transcript.speaker))
    return ReadResult([transcript.dialogue(speakers=tuple(heard))])


def _stretches(
    turn: Any, speakers: list[str], transcript: DialogueBuilder
) -> Iterator[tuple[float, float, list[int]]]:
    """Each speaker's words between two time marks."""
    start, speaker = number(turn.get("startTime")), speakers[0]
    words = {speaker: transcript.add_text(turn.text or "", speaker)}
    for mark in turn:
        if mark.tag == "Sync":
            time = number(mark.get("time"))
            yield from ((start, time, own) for own in words.values())
            start, words = time, {}
        elif mark.tag == "Who":
            speaker = speakers[int(mark.get("nb")) - 1]
        own = words.setdefault(speaker, [])
        noise = (
            mark.tag == "Event"
            and mark.get("type", "noise") == "noise"
            and mark.get("extent") != "end"
        )
        if noise or mark.tag == "Vocal":
            own += transcript.add_word(f"<{mark.get('desc', 'noise')}>", speaker, vocal=True)
        own += transcript.add_text(mark.tail or "", speaker)
    yield from ((start, number(turn.get("endTime")), own) for own in words.values())
