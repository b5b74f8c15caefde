"""RIPPER for one class against those after it: grow, prune, stop, optimise, simplify."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dimseg.classifiers.ripper.bins import Bins, RowSet, Test
from dimseg.classifiers.ripper.counting import best_test
from dimseg.classifiers.ripper.description_length import exception_bits, rule_bits


class Settings(NamedTuple):
    prune_share: float
    min_covered: int
    optimisations: int
    surplus_bits: float


class Draft(NamedTuple):
    """A rule under construction, and the rows that pass all its tests."""

    tests: tuple[Test, ...]
    rows: RowSet


@dataclass
class ClassLearner:
    """Learns the rules that pick the positives out of ``rows``."""

    bins: Bins
    rows: RowSet
    is_positive: NDArray[np.bool_]
    settings: Settings
    random: np.random.Generator

    def __post_init__(self) -> None:
        self.positives = self.bins.row_set(self.is_positive) & self.rows
        self.negatives = self.rows & ~self.positives
        self.n_rows, self.n_positives = self.rows.bit_count(), self.positives.bit_count()

    def learn(self) -> list[Draft]:
        rules = self.cover([])
        for _ in range(self.settings.optimisations):
            rules = self.simplify(self.cover(self.optimise(rules)))
        return rules

    def cover(self, rules: list[Draft]) -> list[Draft]:
        """Add rules for the positives left, until they cost too many bits or err too often."""
        shortest = self.description_length(rules)
        while (left := self.rows & ~_union(rules)) & self.positives:
            growing, pruning = self.split(left)
            rule = self.prune(self.grow((), growing), pruning)
            length = self.description_length([*rules, rule])
            shortest = min(shortest, length)
            if length > shortest + self.settings.surplus_bits or not self.is_sound(rule, left):
                break
            rules = [*rules, rule]
        return rules

    def split(self, rows: RowSet) -> tuple[RowSet, RowSet]:
        """A growing and a pruning set, each with its share of the positives."""
        held_out = np.zeros(self.bins.n_rows, dtype=bool)
        for stratum in (rows & self.positives, rows & self.negatives):
            members = self.bins.indices(stratum)
            size = int(len(members) * self.settings.prune_share)
            held_out[self.random.choice(members, size, replace=False, shuffle=False)] = True
        pruning = self.bins.row_set(held_out)
        return rows & ~pruning, pruning

    def grow(self, tests: tuple[Test, ...], rows: RowSet) -> tuple[Test, ...]:
        """Add the test with the best FOIL gain until the rule covers no negative."""
        rows &= self.draft(tests).rows
        while rows & self.negatives:
            low, high, positives, _ = best_test(
                self.bins.layout, self.bins.indices(rows), self.is_positive
            )
            if positives < self.settings.min_covered:
                break
            tests = (*tests, (low, high))
            rows &= self.bins.passing((low, high))
        return tests

    def prune(self, tests: tuple[Test, ...], rows: RowSet, *, for_set: bool = False) -> Draft:
        """Keep the shortest beginning that does best on the pruning rows.

        A new rule is judged by its own precision, (p + 1) / (p + n + 2). During optimisation a
        rule is judged ``for_set``: by the errors it leaves, on rows that no other rule covers.
        """

        def worth(covered: RowSet) -> float:
            right, size = (covered & self.positives).bit_count(), covered.bit_count()
            return right - (size - right) if for_set else (right + 1) / (size + 2)

        best, length = worth(rows), 0
        for index, test in enumerate(tests, 1):
            rows &= self.bins.passing(test)
            if (value := worth(rows)) > best:
                best, length = value, index
        return self.draft(tests[:length])

    def optimise(self, rules: list[Draft]) -> list[Draft]:
        """Set each rule against a replacement grown anew and a revision grown from it."""
        rules, left = list(rules), self.rows
        for index, rule in enumerate(rules):
            if rule.rows & left:
                growing, pruning = self.split(left)
                pruning &= ~_union(rules[index + 1 :])
                grown = (self.grow(rule.tests, growing), self.grow((), growing))
                rivals = [self.prune(tests, pruning, for_set=True) for tests in grown]
                rules[index] = min(
                    [rule, *(rival for rival in rivals if rival.tests)],
                    key=lambda variant: self.simplified_length(rules, index, variant),
                )
            left &= ~rules[index].rows
        return rules

    def simplified_length(self, rules: list[Draft], index: int, variant: Draft) -> float:
        return self.description_length(
            self.simplify([*rules[:index], variant, *rules[index + 1 :]], start=index)
        )

    def simplify(self, rules: list[Draft], start: int = 0) -> list[Draft]:
        """From the last rule back to ``start``, drop those that do not pay for themselves."""
        before = [0]
        for rule in rules:
            before.append(before[-1] | rule.rows)
        kept: list[Draft] = []
        after, bits = 0, self.exception_bits(before[-1])
        for index in reversed(range(start, len(rules))):
            rule, without = rules[index], self.exception_bits(before[index] | after)
            cost = rule_bits(len(rule.tests), self.bins.n_possible_tests)
            if bits + cost < without and self.is_sound(rule, self.rows & ~before[index]):
                kept.append(rule)
                after |= rule.rows
            else:
                bits = without
        return [*rules[:start], *reversed(kept)]

    def is_sound(self, rule: Draft, rows: RowSet) -> bool:
        """Whether the rule tests something, and is right on more than half of what it covers."""
        covered = rule.rows & rows
        return bool(rule.tests) and 2 * (covered & self.negatives).bit_count() < covered.bit_count()

    def description_length(self, rules: list[Draft]) -> float:
        theory = sum(rule_bits(len(rule.tests), self.bins.n_possible_tests) for rule in rules)
        return theory + self.exception_bits(_union(rules))

    def exception_bits(self, covered: RowSet) -> float:
        wrong = (covered & self.negatives).bit_count()
        return exception_bits(self.n_rows, self.n_positives, covered.bit_count(), wrong)

    def draft(self, tests: tuple[Test, ...]) -> Draft:
        rows = self.rows
        for test in tests:
            rows &= self.bins.passing(test)
        return Draft(tests, rows)


def _union(rules: list[Draft]) -> RowSet:
    rows = 0
    for rule in rules:
        rows |= rule.rows
    return rows
