"""What the shipped model learns from: each dialogue as several kinds of transcript."""

from collections.abc import Iterator, Set
from pathlib import Path
from random import Random
from typing import NamedTuple

from dimseg import api
from dimseg.dialogue import Dialogue
from dimseg.tagging.sequence.view import as_typed
from tools.model.ami_labels import add_fragments, mask_unreliable_repairs, trust_negative_feedback
from tools.model.conventions import add_commas, label_stalling_phrases
from tools.model.editing import OWN, TASK, TIME, collect_words, strip_punctuation
from tools.model.interruptions import label_repairs, read_breaks
from tools.model.meetings import AMI, DIMENSIONS, MRDA, read_meetings
from tools.model.synthetic_repairs import RepairMaker
from tools.model.written import add_forms_of_address, read_written

_REPAIR_RATE = 0.012
_TIMED_SHARE = 0.6
_BARE_SHARE_IF_TIMED, _BARE_SHARE_IF_TYPED = 0.55, 0.45
# How often a word is drawn, and how many versions of each kind there are of its dialogue.
_WEIGHT_WITH_DISFLUENCIES, _VERSIONS_WITH_DISFLUENCIES = 2.5, 2
_WEIGHT_IF_WRITTEN, _VERSIONS_IF_WRITTEN = 5.0, 4


class Transcript(NamedTuple):
    """A version of a dialogue. Its labels hold everywhere in the ``complete`` dimensions."""

    dialogue: Dialogue
    weight: float
    complete: tuple[str, ...]


def make_transcripts(data: Path) -> Iterator[Transcript]:
    meetings = read_meetings(data, "train")
    originals = {d.id: d for d in api.read(data / AMI, split="train", scheme="ami")}
    repairs = RepairMaker(meetings)
    for meeting in meetings:
        if meeting.origin == "mrda":
            breaks = read_breaks(meeting, data / MRDA)
            yield from _vary_meeting(label_repairs(meeting, breaks), breaks, repairs, (OWN,))
        elif OWN in meeting.dimensions:
            labelled = mask_unreliable_repairs(trust_negative_feedback(meeting))
            weight, versions = _WEIGHT_WITH_DISFLUENCIES, _VERSIONS_WITH_DISFLUENCIES
            breaks = _find_breaks(meeting)
            yield from _vary_meeting(labelled, breaks, repairs, (OWN,), weight, versions)
        else:
            labelled = add_fragments(trust_negative_feedback(meeting), originals[meeting.id])
            yield from _vary_meeting(labelled, None, repairs, ())
    for dialogue in read_written():
        yield from _vary_written(dialogue, repairs)


def _find_breaks(meeting: Dialogue) -> set[int]:
    """The last word that each of its disfluencies cuts out of an act."""
    in_acts = collect_words(meeting, TASK)
    cuts = (
        [word for word in segment.words if word not in in_acts]
        for segment in meeting.segments
        if segment.dimension in (TIME, OWN) and not in_acts.isdisjoint(segment.words)
    )
    return {cut[-1] for cut in cuts if cut}


def _vary_meeting(
    meeting: Dialogue,
    breaks: Set[int] | None,
    repairs: RepairMaker,
    complete: tuple[str, ...],
    weight: float = 1.0,
    versions: int = 1,
) -> Iterator[Transcript]:
    """With and without times. Only the untimed get made-up repairs, which have no times."""
    random = Random(meeting.id)
    for is_timed in (True, False):
        chance = random.random()
        for version in range(versions):
            bare_share = _BARE_SHARE_IF_TIMED if is_timed else _BARE_SHARE_IF_TYPED
            varied = meeting
            if (version + chance) / versions < bare_share:
                varied = strip_punctuation(meeting)
            elif breaks is not None and random.random() < (0.3 if is_timed else 0.8):
                varied = add_commas(meeting, breaks, random)
            varied = label_stalling_phrases(varied)
            if not is_timed:
                varied = repairs.add_repairs(as_typed(varied), _REPAIR_RATE, random)
            share = _TIMED_SHARE if is_timed else 1 - _TIMED_SHARE
            yield Transcript(varied, weight * share / versions, complete)


def _vary_written(dialogue: Dialogue, repairs: RepairMaker) -> Iterator[Transcript]:
    """As it was written and with additions, each with and without punctuation."""
    random, weight = Random(dialogue.id), _WEIGHT_IF_WRITTEN / _VERSIONS_IF_WRITTEN / 2
    for version in range(_VERSIONS_IF_WRITTEN):
        for is_bare in (False, True):
            varied = dialogue
            if version:
                varied = add_forms_of_address(varied, random)
                varied = repairs.add_repairs(varied, _REPAIR_RATE, random)
            varied = strip_punctuation(varied) if is_bare else varied
            yield Transcript(label_stalling_phrases(varied), weight, DIMENSIONS)
