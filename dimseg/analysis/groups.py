"""The groups of speakers by which `count` and `turns` give their figures."""

from collections.abc import Sequence

from dimseg.dialogue import Dialogue, Speaker, place_of
from dimseg.errors import InputError, choose
from dimseg.formats.tables.segment_table import speaker_columns

UNKNOWN = "(unknown)"
_GROUPINGS = ("corpus", "dialogue", "speaker", "person", "role")


def choose_grouping(by: str, dialogues: Sequence[Dialogue], also: Sequence[str] = ()) -> str:
    """One of the usual groupings, one of ``also``, or a further column of the speaker table."""
    speakers = (speaker for dialogue in dialogues for speaker in dialogue.speakers)
    columns = dict.fromkeys(name for speaker in speakers for name in speaker_columns(speaker))
    by = choose("grouping", by, dict.fromkeys([*_GROUPINGS, *also, *columns]))
    if by in ("person", "role") and by not in columns:
        raise InputError(
            f"{place_of(dialogues)}: no speaker has a {by}. Give them in a table with --speakers, "
            "which `dimseg check --draft` starts for you."
        )
    return by


def name_group(dialogue: Dialogue, speaker: Speaker, by: str) -> dict[str, str]:
    """The columns that name the speaker's group in a table."""
    if by == "corpus":
        return {}
    if by == "dialogue":
        return {"dialogue": dialogue.id}
    known = speaker_columns(speaker)
    if by == "speaker":  # a label is local to its dialogue
        return {"dialogue": dialogue.id, "speaker": speaker.label, **known}
    return {by: known.get(by, UNKNOWN)}
