"""Rewriting words as entity classes, by dictionaries and small rules in data files.

English and French yield the same classes, so a model trained in one language runs on the other.
"""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from dimseg.errors import InputError, choose
from dimseg.formats.base.source_file import SourceFile

KINDS = ("named", "task", "linguistic")
NUMBER = "NUMBER"
_DATA = Path(__file__).parent


class Entities:
    """From the contents of entity files; a later file's phrase overrides an earlier one's.

    >>> Entities.load(["en"]).rewritten("could you send twenty five pounds to london".split())
    ['POLITE_REQUEST', 'send', 'AMOUNT', 'to', 'PLACE']
    """

    def __init__(self, files: Sequence[dict[str, Any]]) -> None:
        self.files = list(files)
        self._elides = any(file.get("elision") for file in files)
        self._phrases: dict[tuple[str, ...], str] = {}
        for file in files:
            for name, phrases in (entry for kind in KINDS for entry in file.get(kind, {}).items()):
                listed = phrases.split(",") if isinstance(phrases, str) else phrases
                self._phrases |= {
                    tuple(self._pieces(phrase.lower().split())[0]): name for phrase in listed
                }
        self._longest = {
            phrase[0]: len(phrase) for phrase in sorted(filter(None, self._phrases), key=len)
        }
        self._rules = [
            (pattern.split()[0].rstrip("+"), pattern.split(), str(name))
            for file in files
            for pattern, name in file.get("rules", {}).items()
        ]
        self._firsts = {first for first, _, _ in self._rules}

    @classmethod
    def load(cls, names: Sequence[str]) -> Self:
        """By the names of shipped languages, or the paths of ``.toml`` files."""
        shipped, files = {path.stem: path for path in _DATA.glob("*.toml")}, []
        for name in (each for each in names if each != "none"):
            file = SourceFile(
                Path(name)
                if name.endswith(".toml")
                else shipped[choose("entity file", name, shipped)]
            )
            try:
                files.append(tomllib.loads(file.text))
                if unknown := files[-1].keys() - {*KINDS, "rules", "elision"}:
                    raise ValueError(f"[{min(unknown)}] is not a section")
                cls(files[-1:])
            except (ValueError, AttributeError, TypeError, IndexError) as error:
                sections = ", ".join(f"[{kind}]" for kind in (*KINDS, "rules"))
                raise InputError(
                    f"{file}: is not an entity file: {error}. Its sections are {sections}."
                ) from error
        return cls(files)

    def rewritten(self, tokens: Sequence[str]) -> list[str]:
        return self.spans(tokens)[0]

    def spans(self, tokens: Sequence[str]) -> tuple[list[str], list[int]]:
        """The rewritten tokens, and for each the index of the first token that it stands for."""
        if not self.files:
            return list(tokens), list(range(len(tokens)))
        pieces, origins = self._pieces(tokens)
        rewritten, starts, position = [], [], 0
        while position < len(pieces):
            piece = pieces[position]
            size = min(self._longest.get(piece, 0), len(pieces) - position)
            while (
                size and (phrase := tuple(pieces[position : position + size])) not in self._phrases
            ):
                size -= 1
            if size:
                piece = self._phrases[phrase]
            elif not piece.isalpha() and piece.replace(".", "").replace(",", "").isdigit():
                piece = NUMBER
            rewritten.append(piece)
            starts.append(origins[position])
            position += size or 1
        for first, pattern, name in () if self._firsts.isdisjoint(rewritten) else self._rules:
            position = 0
            while first in rewritten[position:]:
                position = rewritten.index(first, position)
                if end := _match(pattern, rewritten, position):
                    rewritten[position:end], starts[position:end] = [name], [starts[position]]
                position += 1
        return rewritten, starts

    def _pieces(self, tokens: Sequence[str]) -> tuple[list[str], list[int]]:
        """French is cut at apostrophes and hyphens: ``j'ai`` and ``j' ai`` are the same."""
        if not self._elides:
            return list(tokens), list(range(len(tokens)))
        pairs = [
            (piece, position)
            for position, token in enumerate(tokens)
            for piece in token.replace("'", "' ").replace("-", " ").split()
        ]
        return [piece for piece, _ in pairs], [position for _, position in pairs]


def _match(pattern: Sequence[str], tokens: Sequence[str], position: int) -> int:
    """Where the pattern ends if it begins here, else 0. ``X+`` is one or more; ``*`` any word."""
    for element in pattern:
        wanted = element.rstrip("+")
        if position == len(tokens) or wanted not in (tokens[position], "*"):
            return 0
        position += 1
        while element.endswith("+") and position < len(tokens) and tokens[position] == wanted:
            position += 1
    return position
