"""What the shipped model learns from: AMI's and MRDA's ISO views, and a few additions by rule."""

from dataclasses import replace
from pathlib import Path

from dimseg import api
from dimseg.dialogue import Dialogue, Segment
from dimseg.schemes import UNSPECIFIED
from dimseg.segmentation import Segmenter
from tools.script_markup import read_script

DIMENSIONS = (
    *("task", "autoFeedback", "alloFeedback", "turnManagement", "timeManagement"),
    *(
        "ownCommunicationManagement",
        "partnerCommunicationManagement",
        "socialObligationsManagement",
    ),
)
_FORMULAS = Path(__file__).with_name("formulas.txt")
_SOCIAL_WORDS = {
    "initGreeting": {"hello", "hi", "morning", "afternoon", "welcome"},
    "initGoodbye": {"bye", "goodbye", "bye-bye"},
    "thanking": {"thanks", "thank", "cheers"},
    "apology": {"sorry", "excuse", "apologies"},
}


def corpora(ami: Path, mrda: Path, split: str) -> list[Dialogue]:
    dialogues = [*api.read(ami, split=split), *api.read(mrda, split=split)]
    return [_about_the_task(dialogue).in_dimensions(DIMENSIONS) for dialogue in dialogues]


def training_set(ami: Path, mrda: Path) -> tuple[list[Dialogue], list[float]]:
    """The dialogues, and how often a word of each is to be drawn."""
    real = [
        _with_social_functions(_with_turn_management(each)) for each in corpora(ami, mrda, "train")
    ]
    written = _formulas()
    # Only a quarter of the meetings show repairs, so those are drawn more often.
    weights = [
        3.0 if "timeManagement" in each.dimensions else 1.0 if each.origin == "ami" else 0.8
        for each in real
    ]
    return real + written, weights + [25.0] * len(written)


def _about_the_task(dialogue: Dialogue) -> Dialogue:
    """AMI does not set talk about the meeting apart from the task, so MRDA's is folded in."""
    folded = (
        replace(s, dimension="task") if s.dimension == "taskManagement" else s
        for s in dialogue.segments
    )
    return replace(
        dialogue,
        segments=tuple(
            s
            for s in folded
            if s.dimension != "task" or s.function != UNSPECIFIED or dialogue.origin == "ami"
        ),
    )


def _with_turn_management(dialogue: Dialogue) -> Dialogue:
    """By ISO's definitions, a stall that opens a turn takes it, and one between acts keeps it."""
    if dialogue.origin != "ami" or "timeManagement" not in dialogue.dimensions:
        return dialogue
    words, segmenter = dialogue.words, Segmenter(dialogue)
    spoken = [[at for at in stretch if not words.vocal[at]] for stretch in dialogue.utterances]
    opens_act = {stretch[0] for stretch in spoken if stretch}
    in_task = {
        at for segment in dialogue.segments if segment.dimension == "task" for at in segment.words
    }
    added = []
    for stall in (
        segment for segment in dialogue.segments if segment.dimension == "timeManagement"
    ):
        held = tuple(at for at in stall.words if not words.vocal[at])
        if held and held[0] in opens_act and in_task.isdisjoint(held):
            turn = [at for at in segmenter.turns[segmenter.turn_of[held[0]]] if not words.vocal[at]]
            before = [at for at in range(max(held[0] - 6, 0), held[0]) if not words.vocal[at]]
            takes = turn[0] == held[0] and not (
                before and words.speaker[before[-1]] == stall.speaker
            )
            added.append(
                Segment(
                    f"{stall.id}t",
                    stall.speaker,
                    "turnManagement",
                    "turnTake" if takes else "turnKeep",
                    held,
                )
            )
    return replace(dialogue, segments=(*dialogue.segments, *added))


def _with_social_functions(dialogue: Dialogue) -> Dialogue:
    """AMI leaves its courtesies unspecified; the words often say which they are."""

    def named(segment: Segment) -> Segment:
        if segment.function != UNSPECIFIED or len(segment.words) > 6:
            return segment
        said = {dialogue.words.tokens[at] for at in segment.words}
        return replace(
            segment,
            function=next(
                (name for name, cues in _SOCIAL_WORDS.items() if said & cues), UNSPECIFIED
            ),
        )

    return replace(dialogue, segments=tuple(map(named, dialogue.segments)))


def _formulas() -> list[Dialogue]:
    blocks = _FORMULAS.read_text("utf-8").strip().split("\n\n")[1:]
    scripts = (
        read_script(f"formulas-{n}", block.splitlines(), _FORMULAS)[0]
        for n, block in enumerate(blocks, 1)
    )
    return [
        script.dialogue(scheme="iso", dimensions=DIMENSIONS, origin="written") for script in scripts
    ]
