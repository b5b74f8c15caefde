"""What DiAML's forms have in common about links and the names of acts."""

import re
from collections.abc import Collection, Iterable, Sequence
from itertools import count
from typing import Any

from dimseg.dialogue import Dialogue, Link, usual_dependence

_ACT_NAME = re.compile(r"da\w*", re.ASCII)
_PLAIN_NAME = re.compile(r"(?!(?:[wtp]|fs|ves)\d+$)[A-Za-z][\w.-]*", re.ASCII)


class ActFinder:
    """Finds the act that feedback about some words responds to."""

    def __init__(self, acts: Iterable[tuple[str, Sequence[int]]]) -> None:
        by_length = sorted(acts, key=lambda act: len(act[1]))
        self._longest = {word: name for name, words in by_length for word in words}

    def about(self, words: Sequence[int], feedback: str) -> str | None:
        """The longest act on the last of the words, other than the feedback itself."""
        acts = map(self._longest.get, reversed(words))
        return next((name for name in acts if name and name != feedback), None)


def link_fields(
    dimension: str, dependences: Sequence[Link], rhetorical: Sequence[Link], acts: Collection[str]
) -> dict[str, Any]:
    """A segment's ``responds_to``, which is its first dependence on an act, and its ``links``."""
    main = next((link.target for link in dependences if link.target in acts), None)
    said_by_main = list(dependences) == [Link(usual_dependence(dimension), main)]
    return {"responds_to": main, "links": (*(() if said_by_main else dependences), *rhetorical)}


def name_acts(dialogue: Dialogue) -> dict[str, str]:
    """A name for each segment's id and each link's target. DialogBank's own names stay."""
    outside = [
        link.target
        for segment in dialogue.segments
        for link in segment.links
        if link.target and link.target not in dialogue.segment_index
    ]
    kept = {name for name in dialogue.segment_index if _ACT_NAME.fullmatch(name)}
    kept.update(filter(_PLAIN_NAME.fullmatch, outside))
    free = (name for number in count(1) if (name := f"da{number}") not in kept)
    names = dict.fromkeys([*dialogue.segment_index, *outside])
    return {name: name if name in kept else next(free) for name in names}


def main_first(links: Iterable[Link], responds_to: str | None) -> list[Link]:
    return sorted(links, key=lambda link: link.target != responds_to)
