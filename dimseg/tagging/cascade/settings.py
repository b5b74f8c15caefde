"""The cascade's options."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from dimseg.errors import UsageError, choose
from dimseg.tagging.settings import Settings, Several, option

CASCADE = "cascade"
_HISTORIES = ("none", "full", "variant1", "variant2", "variant3")
_SEARCH = "search"
_STORED_AS = {"turn_history": "history", "features": "groups"}


@dataclass(frozen=True)
class CascadeSettings(Settings):
    """By default, the method of the paper.

    Attributes
    ----------
    learner
        A classifier's name, or a scikit-learn classifier.
    turn_history
        ``full``: the words and tags of the turn's earlier units. ``variant1``: units go in pairs,
        and only the second sees the first. ``variant2``: full, and a turn's first unit sees the
        tags of the previous turn's last. ``variant3``: both changes.
    without
        Groups to take out of ``features``. ``words`` also takes out the first words, and
        ``history`` the turn history.
    """

    learner: Any = option(  # noqa: RUF009
        "ib1", "Its classifier: ib1 (default), nb, ripper or linear.", "NAME"
    )
    first_words: tuple[int, int] = option(
        (4, 4), "Words used of a turn's first unit, and of later ones (4+4).", "N+N"
    )
    entities: tuple[str, ...] = option(
        ("en",), "Word classes: en (default), fr, a .toml file or none.", "NAME", Several
    )
    roles: bool = option(True, "A model for each speaker role (default), or one.", type=bool)
    turn_history: str = option(
        "variant3", "none, full, variant1, variant2 or variant3 (default).", "KIND"
    )
    order: tuple[str, ...] = option(
        (), "The dimensions in the order of prediction; else searched.", "NAMES", Several
    )
    features: tuple[str, ...] = option(
        (), "Feature groups, such as prosody, timing or words.", "GROUPS", Several
    )
    without: tuple[str, ...] = option((), "Feature groups to leave out.", "GROUPS", Several)

    def __post_init__(self) -> None:
        from dimseg.features.groups import GROUPS

        super().__post_init__()
        wanted, dropped = (
            {choose("feature group", name, GROUPS) for name in names}
            for names in (self.features, self.without)
        )
        # The history group holds reference tags, which are unknown when tagging.
        kept = wanted - dropped - {"history"}
        first_words = _parse_counts(self.first_words)
        history = choose("turn history", self.turn_history, _HISTORIES)
        self._set("features", tuple(name for name in GROUPS if name in kept))
        self._set("first_words", (0, 0) if "words" in dropped else first_words)
        self._set("entities", tuple(name for name in self.entities if name != "none"))
        self._set("turn_history", "none" if "history" in dropped else history)
        self._set("order", tuple(name for name in self.order if name != _SEARCH))

    def record(self) -> dict[str, Any]:
        options = super().record() | {"learner": self.learner_name}
        del options["without"]  # it has been applied
        return {_STORED_AS.get(name, name): value for name, value in options.items()}

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        return super().from_record({**record, **{n: record[key] for n, key in _STORED_AS.items()}})

    @property
    def learner_name(self) -> str:
        return self.learner if isinstance(self.learner, str) else type(self.learner).__name__

    def describe(self) -> str:
        words = "+".join(map(str, self.first_words))
        return (
            f"The cascade uses {self.learner_name} on the first {words} words, with entities: "
            f"{', '.join(self.entities) or 'none'}; role models: {'yes' if self.roles else 'no'}; "
            f"history: {self.turn_history}; "
            f"further features: {', '.join(self.features) or 'none'}."
        )


def _parse_counts(first_words: Any) -> tuple[int, int]:
    is_pair = isinstance(first_words, tuple | list)
    typed = "+".join(map(str, first_words)) if is_pair else str(first_words)
    if (counts := re.fullmatch(r"(\d\d?)(?:[+,](\d\d?))?", typed)) is None:
        raise UsageError(f"--first-words takes two numbers, as in 2+4; not {first_words!r}.")
    return int(counts[1]), int(counts[2] or counts[1])
