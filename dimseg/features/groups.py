"""The feature groups that can be chosen. A new group is a function and a line here."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from dimseg.dialogue import Dialogue
from dimseg.errors import UsageError, choose
from dimseg.features import history, timing, voice, word_context, words
from dimseg.features.columns import Columns
from dimseg.features.custom import FeatureFunction, apply_function
from dimseg.features.instances import Instances

Group = Callable[[Instances], Columns]

GROUPS: dict[str, Group] = {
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
    "punctuation": words.punctuation,
    "repetitions": words.repetitions,
    "words": words.words,
    "bigrams": words.bigrams,
}
WORD_GROUPS: dict[str, Group] = {
    "prosody": word_context.prosody,
    "intonation": word_context.intonation,
    "pauses": word_context.pauses,
    "overlap": word_context.other_speakers,
    "edges": word_context.place_in_turn,
    "punctuation": word_context.punctuation,
    "repetitions": word_context.repetitions,
    "words": word_context.words_around,
}
"""What a group is for a single word, when the question is where segments are."""

NEED_AUDIO = frozenset({"prosody", "intonation", "phonetics"})
_BUILT_IN = frozenset(GROUPS)

PAPER_GROUPS = ("prosody", "timing", "history", "parties", "words")
LEARNING_GROUPS = (
    *("prosody", "intonation", "rate", "pauses", "overlap"),
    *("timing", "history", "parties", "edges", "words"),
)
# Without parties: how often a speaker does something can be learned wherever the segments lie.
END_TO_END_GROUPS = (*(n for n in LEARNING_GROUPS if n != "parties"), "punctuation", "repetitions")
TABLE_GROUPS = ("phonetics", *(name for name in LEARNING_GROUPS if name != "words"))
DEFAULT = "default"


def register_feature_group(name: str, function: FeatureFunction) -> None:
    """Let ``features=`` take a function of yours by this name.

    Parameters
    ----------
    name
        Registering a name again replaces its function. The built-in names are refused.
    function
        Called as ``function(dialogue, positions)`` for each unit, and for each single word where a
        classifier finds the segments. The dialogue comes without its annotation. It returns a
        number, a string, None for missing, or a dict of those by column name.
    """
    if name.casefold() in {*_BUILT_IN, DEFAULT}:
        raise UsageError(
            f"{name!r} is a built-in feature group. Register yours under another name."
        )
    GROUPS[name] = WORD_GROUPS[name] = partial(apply_function, name, function)


def choose_groups(
    wanted: Iterable[str], without: Iterable[str], default: Sequence[str]
) -> tuple[str, ...]:
    """The wanted groups, or else the default ones, less those to do without."""
    keep = {choose("feature group", name, [*GROUPS, DEFAULT]) for name in wanted}
    drop = {choose("feature group", name, GROUPS) for name in without}
    if not keep or DEFAULT in keep:
        keep |= set(default)
    groups = tuple(name for name in GROUPS if name in keep - drop)
    if not groups:
        raise UsageError("No feature group is left. Leave out fewer with --without.")
    return groups


def history_length(dialogues: Iterable[Dialogue]) -> int:
    """Related units lie further apart in a meeting than between two speakers."""
    return 10 if any(len(dialogue.speakers) > 2 for dialogue in dialogues) else 4
