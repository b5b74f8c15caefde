"""RTTM: who speaks when. It gives speakers to a transcript or a recording that has none."""

import math
from pathlib import Path

import numpy as np

from dimseg.dialogue import Dialogue, Interval, Speaker, Tier, Words
from dimseg.errors import warn
from dimseg.formats.base.builder import DialogueBuilder
from dimseg.formats.base.request import ReadRequest, ReadResult
from dimseg.formats.base.source_file import SourceFile, in_either_case
from dimseg.formats.base.times import number

SPEECH_TIER = "speech"
_UNUSED = ["<NA>", "<NA>"]


def speaker_turns(file: SourceFile) -> dict[str, list[Interval]]:
    """For each recording, intervals labelled with their speaker."""
    turns: dict[str, list[Interval]] = {}
    for line, text in file.lines:
        fields = text.split()
        if fields[0].upper() == "SPEAKER":
            try:
                start, duration = number(fields[3]), number(fields[4])
                if not (duration >= 0 and math.isfinite(start)):
                    raise ValueError(duration)
                turn = Interval(start, round(start + duration, 9), _name(fields[7:]))
            except (IndexError, ValueError):
                problem = "needs SPEAKER, recording, channel, start, duration, two <NA> and a name."
                raise file.error(problem, line) from None
            turns.setdefault(fields[1], []).append(turn)
    return {recording: sorted(own) for recording, own in turns.items()}


def _name(fields: list[str]) -> str:
    """A typed name may have spaces. A confidence and a look-ahead follow it, and perhaps a note."""
    end = next((at for at in range(1, len(fields)) if fields[at : at + 2] == _UNUSED), 1)
    return " ".join(fields[:end])


def read(file: SourceFile, request: ReadRequest) -> ReadResult:
    """Dialogues with no words, whose speakers each have a tier of their speech."""
    dialogues = []
    for recording, turns in speaker_turns(file).items():
        labels = list(dict.fromkeys(turn.label for turn in turns))
        tiers = (Tier(SPEECH_TIER, s, tuple(t for t in turns if t.label == s)) for s in labels)
        speakers = tuple(map(Speaker, labels))
        dialogues.append(
            Dialogue(
                recording, Words.of([]), speakers=speakers, tiers=tuple(tiers), source=file.path
            )
        )
    return ReadResult(dialogues)


def take_speakers(
    transcript: DialogueBuilder, request: ReadRequest, *, alone_in_file: bool = True
) -> list[Path]:
    """Give each word the speaker who covers most of it, if an RTTM is given or lies beside it.

    The recording's name need not agree where each of the two files holds only one.
    Returns the RTTM that was used, if any.
    """
    stems = dict.fromkeys([SourceFile(transcript.source).stem, transcript.id])
    folder = transcript.source.parent
    beside = [in_either_case(folder / f"{stem}.rttm") for stem in stems if len(stem) < 200]
    given = [path for path in request.files if path.suffix.lower() == ".rttm"]
    for path in filter(Path.is_file, dict.fromkeys([*beside, *given])):
        recordings = speaker_turns(SourceFile(path))
        paired = path in beside or len(request.files) == 2
        alone = paired and alone_in_file and len(recordings) == 1
        if turns := recordings.get(transcript.id) or (alone and next(iter(recordings.values()))):
            assign_speakers(transcript, turns)
            return [path]
    if unused := next(filter(Path.is_file, beside), None):
        warn(
            f"{unused}: has no SPEAKER line for {transcript.id}, so it names none of its speakers."
        )
    return []


def assign_speakers(transcript: DialogueBuilder, turns: list[Interval]) -> None:
    starts, ends = np.array([turn[:2] for turn in turns]).T
    latest = turns[0].label
    for at, (start, end) in enumerate(zip(transcript.start, transcript.end, strict=True)):
        if not math.isnan(start + end):
            shared = np.minimum(ends, end) - np.maximum(starts, start)  # negative: the distance
            # Where two speak at once, the word stays with the one who had the word before.
            best = [turns[index].label for index in np.flatnonzero(shared >= shared.max() - 1e-9)]
            latest = latest if latest in best else best[0]
        transcript.speaker[at] = latest
