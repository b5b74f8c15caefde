"""Stretches of a meeting in which only two people talk, as dialogues of their own.

The written dialogues follow ISO 24617-2 where the meetings' schemes differ from it or are silent.
Most are between two people, and these excerpts add real speech of that kind. Their words on
which the schemes differ are left unlabelled, so that the written dialogues decide.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from dimseg.dialogue import Dialogue

_FEWEST_WORDS, _FEWEST_TURNS = 60, 4
_STALLING_PHRASES = {("you", "know"), ("i", "mean")}
_BACKCHANNELS = {"yeah", "yep", "okay", "right", "alright", "oh", "mm", "mm-hmm", "uh-huh"}
_LONGEST_ECHO, _ECHO_REACH = 5, 15


def duets(meeting: Dialogue) -> Iterator[Dialogue]:
    unlabelled = {*meeting.unlabelled, *_disputed(meeting)}
    for run in _runs(meeting):
        speakers = [meeting.words.speaker[utterance[0]] for utterance in run]
        if sum(map(len, run)) >= _FEWEST_WORDS and len(list(groupby(speakers))) >= _FEWEST_TURNS:
            yield _excerpt(meeting, run, unlabelled)


def _runs(meeting: Dialogue) -> Iterator[list[tuple[int, ...]]]:
    words, run, speakers = meeting.words, list[tuple[int, ...]](), set[str]()
    for utterance in sorted(meeting.utterances):
        if not words.vocal[list(utterance)].all():
            if len(speakers | {words.speaker[utterance[0]]}) > 2:
                yield run
                run, speakers = [], set()
            run.append(utterance)
            speakers.add(words.speaker[utterance[0]])
    yield run


def _disputed(meeting: Dialogue) -> Iterator[int]:
    """Phrases that may stall, and agreements and echoes that may be feedback."""
    words, tokens = meeting.words, meeting.words.tokens
    for own in words.by_speaker.values():
        for one, other in pairwise(own.tolist()):
            if (tokens[one], tokens[other]) in _STALLING_PHRASES:
                yield from (one, other)
    for segment in meeting.segments:
        said = {tokens[at] for at in segment.words if not words.vocal[at]}
        if segment.dimension == "task" and segment.function != "answer":
            before = range(max(segment.words[0] - _ECHO_REACH, 0), segment.words[0])
            heard = {tokens[at] for at in before if words.speaker[at] != segment.speaker}
            if len(said) <= _LONGEST_ECHO and said <= heard | _BACKCHANNELS:
                yield from segment.words


def _excerpt(
    meeting: Dialogue, utterances: Sequence[tuple[int, ...]], unlabelled: set[int]
) -> Dialogue:
    positions = sorted(at for utterance in utterances for at in utterance)
    place = {at: new for new, at in enumerate(positions)}

    def moved(old: Sequence[int]) -> tuple[int, ...]:
        return tuple(place[at] for at in old if at in place)

    return Dialogue(
        f"{meeting.id}-{positions[0]}",
        meeting.words.at(positions),
        tuple(
            replace(segment, words=own, responds_to=None)
            for segment in meeting.segments
            if (own := moved(segment.words))
        ),
        meeting.scheme,
        meeting.dimensions,
        utterances=tuple(map(moved, utterances)),
        unlabelled=moved([at for at in positions if at in unlabelled]),
        origin=meeting.origin,
    )
