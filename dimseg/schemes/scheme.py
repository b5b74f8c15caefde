"""A tag set: its dimensions and labels, how they are spelled, and what they mean."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from dimseg.schemes.meaning import Features, Meaning

UNSPECIFIED = "unspecified"
"""The function of a segment of which only the dimension is known."""

FLAT_DIMENSION = "act"
"""The one dimension of a scheme that gives each utterance one label."""


class Case(NamedTuple):
    """What a label is taken to mean where all these situations hold: its main act, and others."""

    situations: frozenset[str]
    meaning: Meaning
    also: tuple[Meaning, ...] = ()


@dataclass(frozen=True)
class Label:
    """A function or a dimension.

    Attributes
    ----------
    meaning
        What its definition guarantees, its parent's and its dimension's features included.
    usual
        That, and what a conversion guesses of it where none of its ``cases`` holds.
    also
        Further acts that it reports, in other dimensions.
    dimension
        The only dimension in which it occurs, if there is one.
    general
        It names a group of labels and is not itself used by annotators.
    extension
        Some corpora use it, but conversions do not produce it.
    gives_way, separate
        In a compound label, it yields to a part that contradicts it, or stands for its own act.
    """

    name: str
    means: str
    meaning: Meaning
    usual: Meaning
    parent: str | None = None
    dimension: str | None = None
    also: tuple[Meaning, ...] = ()
    variants: tuple[str, ...] = ()
    general: bool = False
    extension: bool = False
    gives_way: bool = False
    separate: bool = False
    cases: tuple[Case, ...] = ()

    def guess(self, situations: frozenset[str]) -> Case:
        """The first of its cases that holds, or else what is usual."""
        fitting = (case for case in self.cases if case.situations <= situations)
        return next(fitting, Case(frozenset(), self.usual))


@dataclass(frozen=True, eq=False)
class Scheme:
    name: str
    title: str
    source: str
    features: Features
    dimensions: Mapping[str, Label]
    labels: Mapping[str, Label]
    default_dimension: str | None = None
    joiners: str | None = None
    ignored_after: str | None = None

    def __repr__(self) -> str:
        return f"<Scheme {self.name}: {len(self.labels)} labels>"

    @property
    def flat(self) -> bool:
        return len(self.dimensions) == 1

    def dimension_named(self, spelling: str) -> str | None:
        """The dimension that this spells, whatever its case, spaces and hyphens."""
        return self._dimension_spellings.get(_normalise(spelling))

    def label_named(self, spelling: str) -> str | None:
        if spelling in self.labels or spelling == UNSPECIFIED:
            return spelling
        return self._label_spellings.get(_normalise(spelling))

    def parts(self, function: str) -> list[Label] | None:
        """The label, or the parts of a compound such as ``s^bk.%--``; None if any is unknown."""
        if (name := self.label_named(function)) is not None:
            return [] if name == UNSPECIFIED else [self.labels[name]]
        if self.joiners is None:
            return None
        compound = function.split(self.ignored_after)[0] if self.ignored_after else function
        names = [self.label_named(part) for part in re.split(self.joiners, compound) if part]
        return None if None in names or not names else [self.labels[str(name)] for name in names]

    def acts(
        self,
        dimension: str,
        function: str,
        *,
        guess: bool = True,
        situations: frozenset[str] = frozenset(),
    ) -> list[Meaning] | None:
        """The acts that a segment's label reports, the main one first; None if it is unknown.

        With ``guess`` they have what is usual in these situations, and else only what is certain.
        """
        parts = self.parts(function)
        if parts is None:
            return None
        within = self.dimensions.get(self.dimension_named(dimension) or "")
        main, further, guesses = Meaning(), list[Meaning](), list[Meaning]()
        for index, part in enumerate(parts):
            meaning, case = part.meaning, part.guess(situations)
            further += [*part.also, *(case.also if guess else ())]
            if part.separate and index:
                further.append(case.meaning if guess else meaning)
            elif not main.conflicts(meaning):
                main |= meaning
                guesses.append(case.meaning)
            elif main == parts[0].meaning and parts[0].gives_way:
                main, guesses = meaning, [case.meaning]
            else:
                further.append(case.meaning if guess else meaning)
        if within is not None and not main.conflicts(within.meaning):
            main |= within.meaning
        # A guess about one part never overrules what another part or the dimension guarantees.
        for meaning in guesses if guess else ():
            main = main if main.conflicts(meaning) else main | meaning
        return [main, *further]

    def ancestors(self, function: str) -> list[str]:
        """The label and those above it, nearest first."""
        line = [function]
        while line[-1] in self.labels and (parent := self.labels[line[-1]].parent):
            line.append(parent)
        return line

    def labels_in(self, dimension: str) -> list[Label]:
        return [label for label in self.labels.values() if label.dimension in (None, dimension)]

    @cached_property
    def _dimension_spellings(self) -> dict[str, str]:
        return _index_spellings(self.dimensions)

    @cached_property
    def _label_spellings(self) -> dict[str, str]:
        return _index_spellings(self.labels)


@lru_cache(maxsize=4096)
def _normalise(spelling: str) -> str:
    return re.sub(r"(?<=\w)[\s_-]+(?=\w)", "", spelling.strip()).casefold()


def _index_spellings(labels: Mapping[str, Label]) -> dict[str, str]:
    pairs = [(n, label.name) for label in labels.values() for n in (label.name, *label.variants)]
    return {_normalise(spelling): name for spelling, name in reversed(pairs)}
