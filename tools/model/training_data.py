"""What the shipped model learns from: AMI's and MRDA's ISO views, and a few additions by rule."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from dimseg import api
from dimseg.dialogue import Dialogue, Segment
from dimseg.schemes import UNSPECIFIED
from tools.model.duets import duets
from tools.model.turn_rules import with_turn_management
from tools.script_markup import read_script

DIMENSIONS = (
    *("task", "autoFeedback", "alloFeedback", "turnManagement", "timeManagement"),
    *(
        "ownCommunicationManagement",
        "partnerCommunicationManagement",
        "socialObligationsManagement",
    ),
)
_WRITTEN = Path(__file__).with_name("dialogues")
_SOCIAL_WORDS = {
    "initGreeting": {"hello", "hi", "morning", "afternoon", "welcome"},
    "initGoodbye": {"bye", "goodbye", "bye-bye"},
    "thanking": {"thanks", "thank", "cheers"},
    "apology": {"sorry", "excuse", "apologies"},
}


def corpora(data: Path, split: str) -> list[Dialogue]:
    dialogues = [d for name in ("ami", "mrda-original") for d in api.read(data / name, split=split)]
    return [_about_the_task(dialogue).in_dimensions(DIMENSIONS) for dialogue in dialogues]


def training_set(meetings: Sequence[Dialogue]) -> tuple[list[Dialogue], list[float]]:
    """The dialogues, and how often a word of each is to be drawn."""
    real = [_with_social_functions(with_turn_management(each)) for each in meetings]
    real += [duet for meeting in real for duet in duets(meeting)]
    written = list(map(with_turn_management, _written()))
    # Only a quarter of the meetings show repairs, so those are drawn more often.
    weights = [
        2.0 if "timeManagement" in each.dimensions else 1.0 if each.origin == "ami" else 0.8
        for each in real
    ]
    return real + written, weights + [4.0] * len(written)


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


def _written() -> Iterator[Dialogue]:
    for path in sorted(_WRITTEN.glob("*.txt")):
        for number, block in enumerate(path.read_text("utf-8").strip().split("\n\n")[1:], 1):
            script, _ = read_script(f"{path.stem}-{number}", block.splitlines(), path)
            yield script.dialogue(scheme="iso", dimensions=DIMENSIONS, origin="written")
