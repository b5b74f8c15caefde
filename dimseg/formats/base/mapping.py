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
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

from dimseg.errors import InputError, UsageError
from dimseg.formats.base.source_file import SourceFile
from dimseg.formats.base.tokens import SILENCE

TIER_ROLES = ("words", "speaker", "dimension", "uniform", "unlabelled", "nothing")
COLUMN_ROLES = ("dialogue", "annotator", "start", "end", "duration")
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
            if not pattern or (role := _parse_role(text)) is None:
                raise UsageError(f"--tier takes PATTERN=ROLE, not {assignment!r}. {_ROLES}")
            rules.append((pattern.strip(), role))
        if path is None:
            return cls(tuple(rules), dimensions=tuple(dimensions))
        file = SourceFile(path)
        try:
            data = tomllib.loads(file.text)
            for pattern, text in {**data.pop("tiers", {}), **data.pop("columns", {})}.items():
                if (role := _parse_role(text)) is None:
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
            if match := _compile_pattern(pattern).fullmatch(name.strip()):
                named = match.groupdict()
                speaker, annotator = named.get("speaker"), named.get("annotator")
                bare = _without(_without(name, annotator), speaker)
                own_name = role.name or named.get("dimension") or bare
                return Role(role.kind, own_name, role.speaker or speaker, annotator)
        return None

    def is_silence(self, label: str) -> bool:
        return not label.strip() or label.strip().lower() in self.silence


_ROLES = f"A role is one of {', '.join(TIER_ROLES + COLUMN_ROLES)}, or dimension:NAME."


def _parse_role(text: str) -> Role | None:
    match = _ROLE.fullmatch(text.strip())
    return Role(match[1].lower(), match[2], match[3]) if match else None


def _one_of(file: SourceFile, key: str, value: str, allowed: Iterable[str]) -> str:
    if value.lower() not in allowed:
        raise InputError(f"{file}: {key} is {value!r}. Use {' or '.join(map(repr, allowed))}.")
    return value.lower()


@cache
def _compile_pattern(pattern: str) -> re.Pattern[str]:
    """A wildcard that comes a second time stands for itself."""
    unused = {f"{{{name}}}": f"(?P<{name}>.+?)" for name in ("speaker", "dimension", "annotator")}
    pieces = re.split(r"(\{\w+\}|\*)", pattern)
    parts = (".*" if piece == "*" else unused.pop(piece, re.escape(piece)) for piece in pieces)
    return re.compile("".join(parts), re.IGNORECASE)


def _without(name: str, part: str | None) -> str:
    """The name, less a part at its beginning or end."""
    bare = name.strip()
    if part:
        bare = bare.removeprefix(part) if bare.startswith(part) else bare.removesuffix(part)
    return bare.strip(" -_@.:") or name
