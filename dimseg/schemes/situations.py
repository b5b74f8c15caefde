"""What an utterance's words and context say, where its label leaves the function open.

Switchboard's ``%`` covers both "We were," and "Uh,". A scheme file can tell them apart by naming
a *situation* under a label's ``when``. ``data/features.toml`` lists the situations and their words.
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from math import inf, nan

from dimseg.schemes.files import read_shared_definitions
from dimseg.schemes.mapping import Mapped, map_labels
from dimseg.schemes.meaning import Meaning
from dimseg.schemes.scheme import Scheme

_LEAST_OVERLAP = 0.5  # seconds; a shorter overlap is an ordinary change of turn
_AFTER = {
    "seeks": "after-question",
    "provides": "after-statement",
    "requests": "after-request",
    "commits": "after-offer",
    "advises": "after-suggestion",
}


def observe_words(words: Sequence[str]) -> frozenset[str]:
    """The situations that hold of these spoken words, which keep their punctuation.

    >>> sorted(observe_words(["Uh,", "sorry?"]))
    ['asks']
    """
    return _observe_text(" ".join(words).lower().replace("\u2019", "'"))


@lru_cache(maxsize=1 << 12)
def _observe_text(text: str) -> frozenset[str]:
    said = "".join(f"{word} " for word in re.findall(r"[\w'-]+", text))
    core = _any_of("fillers", "hums").sub("", said)

    def is_only(words: str, *lists: str) -> bool:
        return bool(words) and not _any_of(*lists).sub("", words)

    holds = {
        "no-words": not said,
        "only-fillers": is_only(said, "fillers"),
        "no-content": not core or is_only(core, "connectives", "yes", "no", "acknowledgements"),
        "only-acknowledges": is_only(core, "yes", "no", "acknowledgements"),
        "only-yes": is_only(core, "yes"),
        "only-no": is_only(core, "no"),
        "begins-with-yes": _any_of("yes").match(core),
        "begins-with-no": _any_of("no").match(core),
        "asks": "?" in text or is_only(core, "asking-again"),
        "does-not-know": _any_of("not-knowing").search(core),
        "gives-opinion": _any_of("opinions").search(core),
    }
    return frozenset(name for name, is_so in holds.items() if is_so)


@cache
def _any_of(*lists: str) -> re.Pattern[str]:
    """Matches a whole word or phrase of these lists, and the space after it."""
    phrases = [phrase for name in lists for phrase in read_shared_definitions()["words"][name]]
    choices = "|".join(map(re.escape, sorted(phrases, key=len, reverse=True)))
    return re.compile(rf"(?<!\S)(?:{choices}) ")


class UtteranceMapper:
    """Maps the labels of one dialogue in the order spoken, each in the light of those before."""

    def __init__(self, source: Scheme, target: Scheme, *, closest: bool = False) -> None:
        self.source, self.target, self.closest = source, target, closest
        self._last_speaker: str | None = None
        # The latest act that has content and is no response.
        self._initiator: str | None = None
        self._initiative, self._initiative_end = Meaning(), -inf

    def map(
        self,
        speaker: str,
        dimension: str,
        function: str,
        words: Sequence[str],
        *,
        span: tuple[float, float] = (nan, nan),
        known: str = "",
    ) -> tuple[Mapped, ...] | None:
        """As :func:`map_labels`. ``words`` are the spoken ones, and ``span`` is in seconds."""
        act, depends = _read_label(self.source, dimension, function)
        situations = frozenset[str]()
        if depends:
            situations = observe_words(words) | self._observe_context(speaker, span[0])
        self._last_speaker = speaker
        if act.always & _AFTER.keys() and "responds" not in act.always:
            self._initiator, self._initiative, self._initiative_end = speaker, act, span[1]
        return map_labels(
            self.source,
            dimension,
            function,
            self.target,
            known=known,
            situations=situations,
            closest=self.closest,
        )

    def _observe_context(self, speaker: str, start: float) -> set[str]:
        situations = {"opens-turn"} if speaker != self._last_speaker else set()
        if speaker != self._initiator:
            situations.update(_AFTER[name] for name in self._initiative.always & _AFTER.keys())
            if start + _LEAST_OVERLAP < self._initiative_end:
                situations.add("interrupts")
        return situations


@lru_cache(maxsize=1 << 12)
def _read_label(scheme: Scheme, dimension: str, function: str) -> tuple[Meaning, bool]:
    """The label's usual main act, and whether its reading depends on the situation."""
    acts = scheme.acts(dimension, function) or [Meaning()]
    return acts[0], any(part.cases for part in scheme.parts(function) or ())
