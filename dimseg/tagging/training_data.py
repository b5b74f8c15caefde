"""Which dialogues can be learned from."""

from collections.abc import Sequence

from dimseg.dialogue import Dialogue, place_of
from dimseg.errors import InputError, UsageError, counted, listed, warn
from dimseg.tagging.repeats import find_repeats

_FEWEST_SEGMENTS = 4


def select_learnable(
    dialogues: Sequence[Dialogue], tested: Sequence[Dialogue] = (), *, testing: bool = False
) -> list[Dialogue]:
    """The annotated dialogues, each once and none of them in the test set."""
    annotated = [dialogue for dialogue in dialogues if dialogue.segments]
    if not annotated:
        others = [tier.name for d in dialogues for tier in d.tiers] + [
            n for d in dialogues for n in d.words.extra
        ]
        hint = (
            f" If one of {listed(dict.fromkeys(others))} holds labels, "
            "say so with --tier 'NAME=dimension'."
            if others
            else ""
        )
        raise InputError(
            f"{place_of(dialogues)}: has no labelled segment, "
            f"so there is nothing to learn from.{hint} "
            "`dimseg check` shows what was read, and `dimseg tag` labels a bare transcript."
        )
    if bare := [dialogue.id for dialogue in dialogues if not dialogue.segments]:
        warn(
            f"Left out {counted(len(bare), 'dialogue')} "
            f"with no labelled segment: {listed(bare, 4)}."
        )
    if tested or len(set(map(_kind, annotated))) > 1:
        test_ids = set(map(id, tested))
        again = find_repeats(
            tested, annotated, lambda a, b: id(a) in test_ids or _kind(a) != _kind(b)
        )
        if again:
            pairs = (f"{annotated[i].id} (as {other.id})" for i, other in again.items())
            where = "in the test set or in another format" if tested else "in another format"
            warn(
                f"Left out {counted(len(again), 'dialogue')} that "
                f"is also there {where}: {listed(pairs, 4)}."
            )
        annotated = [dialogue for i, dialogue in enumerate(annotated) if i not in again]
        if not annotated:
            raise UsageError(
                "Every dialogue is also in the test set. "
                "Test on other dialogues, or leave out --test."
            )
    labels = {(s.dimension, s.function) for dialogue in annotated for s in dialogue.segments}
    n_segments = sum(len(dialogue.segments) for dialogue in annotated)
    covered = all(
        sum(len(s.words) for s in d.segments) >= (~d.words.vocal).sum() for d in annotated
    )
    if not testing and (n_segments < _FEWEST_SEGMENTS or (len(labels) < 2 and covered)):
        raise InputError(
            f"{place_of(annotated)}: has {counted(n_segments, 'segment')} with "
            f"{counted(len(labels), 'label')}, so there is nothing to learn from. Annotate more."
        )
    return annotated


def _kind(dialogue: Dialogue) -> object:
    return dialogue.source.suffix if dialogue.source else None, dialogue.origin
