"""AMI's and MRDA's ISO views, in the shipped model's dimensions."""

from dataclasses import replace
from pathlib import Path

from dimseg import api
from dimseg.dialogue import Dialogue
from dimseg.schemes import UNSPECIFIED
from tools.model.editing import FEEDBACK, OWN, TASK, TIME, TURN

AMI, MRDA = "ami", "mrda-original"
DIMENSIONS = (
    *(TASK, FEEDBACK, "alloFeedback", TURN, TIME, OWN),
    *("partnerCommunicationManagement", "socialObligationsManagement"),
)


def read_meetings(data: Path, split: str) -> list[Dialogue]:
    meetings = [meeting for name in (AMI, MRDA) for meeting in api.read(data / name, split=split)]
    return [_fold_task_management(meeting).in_dimensions(DIMENSIONS) for meeting in meetings]


def _fold_task_management(meeting: Dialogue) -> Dialogue:
    """AMI does not set talk about the meeting apart from the task, so MRDA's is folded in."""
    return meeting.with_segments(
        replace(segment, dimension=TASK) if segment.dimension == "taskManagement" else segment
        for segment in meeting.segments
        if segment.dimension not in (TASK, "taskManagement") or segment.function != UNSPECIFIED
    )
