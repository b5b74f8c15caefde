"""Turning a corpus's disfluencies into segments of time and own-communication management."""

from collections.abc import Iterable
from typing import Any, NamedTuple

TIME, OWN = "timeManagement", "ownCommunicationManagement"


class Stretch(NamedTuple):
    function: str
    words: set[int]
    origin: Any = None


def merge_stretches(stretches: Iterable[Stretch]) -> list[Stretch]:
    """Stretches that share a word become one, with the function of the longest. Empty ones go."""
    groups: dict[int, Stretch] = {}
    group_of: dict[int, int] = {}
    for number, stretch in enumerate(sorted(stretches, key=lambda one: -len(one.words))):
        joined = sorted({group_of[word] for word in stretch.words if word in group_of})
        members = [*(groups.pop(other) for other in joined), stretch]
        words = set().union(*(member.words for member in members))
        if words:
            number = joined[0] if joined else number
            origin = next((member.origin for member in members if member.origin), None)
            groups[number] = Stretch(members[0].function, words, origin)
            group_of.update(dict.fromkeys(words, number))
    return list(groups.values())
