"""The mapping file: what a user's tiers, columns, silence marks and labels stand for.

::

    empty_tier = "no function"
    silence = ["xxx"]

    [tiers]
    "{speaker}_ortho" = "words"
    "{speaker}_DA" = "dimension: task"
    "L1" = "words of Anna"
    "gaze*" = "nothing"

    [labels]
    "Questoin" = "question"
"""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Self

from dimseg.errors import InputError, UsageError
from dimseg.formats.base.source_file import SourceFile
from dimseg.formats.base.tokens import SILENCE

TIER_ROLES = ("words", "speaker", "dimension", "uniform", "unlabelled", "nothing")
COLUMN_ROLES = ("dialogue", "start", "end", "duration")
_ROLE = re.compile(
    rf"({'|'.join(TIER_ROLES + COLUMN_ROLES)})(?:\s*:\s*(.+?))?(?:\s+of\s+(.+))?", re.IGNORECASE
)
_EMPTY_TIER = ("unannotated", "no function")
_TIME_UNITS = {"seconds": 1.0, "milliseconds": 0.001}


class Role(NamedTuple):
    """What a tier or column holds; ``name`` is that of its dimension, or its own."""

    kind: str
    name: str | None = None
    speaker: str | None = None
    annotator: str | None = None


@dataclass(frozen=True)
class TierMapping:
    rules: tuple[tuple[str, Role], ...] = ()
    silence: frozenset[str] = SILENCE
    labels: dict[str, str] = field(default_factory=dict)
    empty_is_annotated: bool = False
    time_unit: float | None = None
    dimensions: tuple[str, ...] = ()
    """Names from ``--dimension``: a tier or column of that name holds that dimension."""

    @classmethod
    def load(
        cls, path: Path | None, assignments: Iterable[str] = (), dimensions: Iterable[str] = ()
    ) -> Self:
        """From the file, if any, and from ``PATTERN=ROLE`` assignments, which come first."""
        rules = []
        for assignment in assignments:
            pattern, _, text = assignment.rpartition("=")
            if not pattern or (role := _role(text)) is None:
                raise UsageError(f"--tier takes PATTERN=ROLE, not {assignment!r}. {_ROLES}")
            rules.append((pattern.strip(), role))
        if path is None:
            return cls(tuple(rules), dimensions=tuple(dimensions))
        file = SourceFile(path)
        try:
            data = tomllib.loads(file.text)
            for pattern, text in {**data.pop("tiers", {}), **data.pop("columns", {})}.items():
                if (role := _role(text)) is None:
                    raise file.error(f"{pattern!r} has the unknown role {text!r}. {_ROLES}")
                rules.append((pattern, role))
            silence = SILENCE.union(mark.lower() for mark in list(data.pop("silence", [])))
            labels = {old: new.strip() for old, new in data.pop("labels", {}).items()}
            empty = _one_of(file, "empty_tier", data.pop("empty_tier", "unannotated"), _EMPTY_TIER)
            times = data.pop("times", None)
            unit = _TIME_UNITS[_one_of(file, "times", times, _TIME_UNITS)] if times else None
        except (tomllib.TOMLDecodeError, TypeError, AttributeError, RecursionError) as error:
            problem = f"is not a mapping file: {error}. `dimseg check --draft` writes one."
            raise file.error(problem) from error
        if data:
            known = "tiers, columns, labels, silence, empty_tier and times"
            raise file.error(f"has the unknown key {next(iter(data))!r}. The keys are {known}.")
        return cls(tuple(rules), silence, labels, empty == "no function", unit, tuple(dimensions))

    def role(self, name: str) -> Role | None:
        """The role that the first matching pattern gives, in any letter case."""
        for pattern, role in self.rules:
            if found := _compiled(pattern).fullmatch(name.strip()):
                named = found.groupdict()
                own_name = (
                    role.name or named.get("dimension") or _without(name, named.get("speaker"))
                )
                return Role(role.kind, own_name, role.speaker or named.get("speaker"))
        return None

    def is_silence(self, label: str) -> bool:
        return not label.strip() or label.strip().lower() in self.silence


_ROLES = f"A role is one of {', '.join(TIER_ROLES + COLUMN_ROLES)}, or dimension:NAME."


def _role(text: str) -> Role | None:
    found = _ROLE.fullmatch(text.strip())
    return Role(found[1].lower(), found[2], found[3]) if found else None


def _one_of(file: SourceFile, key: str, value: str, allowed: Iterable[str]) -> str:
    if value.lower() not in allowed:
        raise InputError(f"{file}: {key} is {value!r}. Use {' or '.join(map(repr, allowed))}.")
    return value.lower()


def _compiled(pattern: str) -> re.Pattern[str]:
    wildcards = {"{speaker}": "(?P<speaker>.+?)", "{dimension}": "(?P<dimension>.+?)", "*": ".*"}
    pieces = re.split(r"(\{speaker\}|\{dimension\}|\*)", pattern)
    return re.compile(
        "".join(
            (wildcards.get(piece) if piece == "*" else wildcards.pop(piece, "")) or re.escape(piece)
            for piece in pieces
        ),
        re.IGNORECASE,
    )


def _without(name: str, speaker: str | None) -> str:
    bare = name.strip()
    if speaker:
        bare = (
            bare.removeprefix(speaker) if bare.startswith(speaker) else bare.removesuffix(speaker)
        )
    return bare.strip(" -_@.:") or name
