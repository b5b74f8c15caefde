"""The feature groups that can be chosen. A new group is a function and a line here."""

from collections.abc import Callable, Iterable, Sequence

from dimseg.dialogue import Dialogue
from dimseg.errors import UsageError, choose
from dimseg.features import history, timing, voice, words
from dimseg.features.columns import Columns
from dimseg.features.instances import Instances

GROUPS: dict[str, Callable[[Instances], Columns]] = {
    "prosody": voice.prosody,
    "intonation": voice.intonation,
    "phonetics": voice.phonetics,
    "rate": timing.rate,
    "pauses": timing.pauses,
    "overlap": timing.overlap,
    "timing": timing.timing,
    "history": history.history,
    "parties": history.parties,
    "edges": words.edges,
    "words": words.words,
    "bigrams": words.bigrams,
}
NEED_AUDIO = frozenset({"prosody", "intonation", "phonetics"})

PAPER_GROUPS = ("prosody", "timing", "history", "parties", "words")
LEARNING_GROUPS = tuple(name for name in GROUPS if name not in {"phonetics", "bigrams"})
TABLE_GROUPS = tuple(name for name in GROUPS if name not in {"words", "bigrams"})


def choose_groups(
    wanted: Iterable[str], without: Iterable[str], default: Sequence[str]
) -> tuple[str, ...]:
    """The wanted groups, or else the default ones, less those to do without."""
    keep, drop = (
        {choose("feature group", name, GROUPS) for name in names} for names in (wanted, without)
    )
    groups = tuple(name for name in GROUPS if name in (keep or default) and name not in drop)
    if not groups:
        raise UsageError("No feature group is left. Leave out fewer with --without.")
    return groups


def history_length(dialogues: Iterable[Dialogue]) -> int:
    """Related units lie further apart in a meeting than between two speakers."""
    return 10 if any(len(dialogue.speakers) > 2 for dialogue in dialogues) else 4


def extract(instances: Instances, groups: Iterable[str]) -> dict[str, Columns]:
    return {group: GROUPS[group](instances) for group in groups}
