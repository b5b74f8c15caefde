"""The cascade's options."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from dimseg.errors import UsageError, choose
from dimseg.features.groups import LEARNING_GROUPS, choose_groups

CASCADE = "cascade"
HISTORIES = ("none", "full", "variant1", "variant2", "variant3")
SEARCH = "search"


@dataclass(frozen=True)
class CascadeSettings:
    """
    Attributes
    ----------
    first_words
        How many words of a turn's first unit, and of its later ones, are features.
    entities
        The entity files by which words are rewritten first.
    roles
        Whether each speaker role has a model of its own.
    history
        ``full``: the words and tags of the turn's earlier units. ``variant1``: units go in pairs,
        and only the second sees the first. ``variant2``: full, and a turn's first unit sees the
        tags of the previous turn's last. ``variant3``: both changes.
    order
        The dimensions in the order of prediction; searched in the training data if empty.
    groups
        Feature groups to use as well.
    """

    learner: str = "ib1"
    first_words: tuple[int, int] = (4, 4)
    entities: tuple[str, ...] = ("en",)
    roles: bool = True
    history: str = "variant3"
    order: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()

    def described(self, learner: str) -> str:
        words = "+".join(map(str, self.first_words))
        return (
            f"The cascade uses {learner} on the first {words} words, with entities: "
            f"{', '.join(self.entities) or 'none'}; role models: {'yes' if self.roles else 'no'}; "
            f"history: {self.history}; further features: {', '.join(self.groups) or 'none'}."
        )

    @classmethod
    def from_options(
        cls,
        classifier: str,
        *,
        learner: str | None = None,
        first_words: str | None = None,
        entities: Sequence[str] = (),
        roles: bool = True,
        turn_history: str | None = None,
        order: Sequence[str] = (),
        features: Sequence[str] = (),
        without: Sequence[str] = (),
    ) -> Self:
        """For ``cascade``, the paper's features. For a plain learner, the usual feature groups."""
        is_cascade = classifier == CASCADE
        counts = re.fullmatch(
            r"(\d\d?)(?:[+,](\d\d?))?", str(first_words or ("4+4" if is_cascade else 0))
        )
        if counts is None:
            raise UsageError(f"--first-words takes two numbers, as in 2+4; not {first_words!r}.")
        # The cascade brings its own history, since reference tags are unknown when tagging.
        groups = (
            choose_groups(features, [*without, "history"], LEARNING_GROUPS)
            if features or not is_cascade
            else ()
        )
        return cls(
            (learner or "ib1") if is_cascade else classifier,
            (int(counts[1]), int(counts[2] or counts[1])),
            tuple(name for name in entities or ["en"] if name != "none"),
            roles and is_cascade,
            choose("turn history", turn_history or "variant3", HISTORIES),
            tuple(name for name in order if name != SEARCH),
            groups,
        )
