"""RIPPER for one class against those after it: grow, prune, stop, optimise, simplify."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dimseg.classifiers.ripper.bins import Bins, Test
from dimseg.classifiers.ripper.counting import best_test, empty_histogram, recount
from dimseg.classifiers.ripper.description_length import exception_bits, rule_bits
from dimseg.classifiers.ripper.row_sets import RowSet, count_rows, draw, row_set, weigh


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
        self.positives = row_set(self.is_positive) & self.rows
        self.n_positives, self.n_negatives = self.tally(self.rows)
        self.steps = self.bins.steps(self.is_positive)
        self.split_counts = empty_histogram(self.bins.index, len(self.rows))
        self.rule_counts = empty_histogram(self.bins.index, len(self.rows))

    def learn(self) -> list[Draft]:
        rules = self.cover([])
        for _ in range(self.settings.optimisations):
            rules = self.simplify(self.cover(self.optimise(rules)))
        return rules

    def cover(self, rules: list[Draft]) -> list[Draft]:
        """Add rules for the positives left, until they cost too many bits or err too often."""
        shortest = self.description_length(rules)
        while self.tally(left := self.rows & ~self.union(rules))[0]:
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
        pruning = draw(rows & self.positives, self.settings.prune_share, self.random)
        pruning |= draw(rows & ~self.positives, self.settings.prune_share, self.random)
        # With these at hand, the growing set is counted by taking the smaller pruning set away.
        recount(self.bins.index, self.split_counts, self.split_counts, rows, self.steps)
        return rows & ~pruning, pruning

    def grow(self, tests: tuple[Test, ...], rows: RowSet) -> tuple[Test, ...]:
        """Add the test with the best FOIL gain until the rule covers no negative."""
        rows = rows & self.draft(tests).rows
        while self.tally(rows)[1]:
            recount(self.bins.index, self.rule_counts, self.split_counts, rows, self.steps)
            low, high, positives = best_test(self.bins.index, self.rule_counts)
            if positives < self.settings.min_covered * self.bins.unit:
                break
            tests = (*tests, (low, high))
            rows = rows & self.bins.passing((low, high))
        return tests

    def prune(self, tests: tuple[Test, ...], rows: RowSet, *, for_set: bool = False) -> Draft:
        """Keep the shortest beginning that does best on the pruning rows.

        A new rule is judged by its own precision, (p + 1) / (p + n + 2). During optimisation a
        rule is judged ``for_set``: by the errors it leaves, on rows that no other rule covers.
        """

        def worth(covered: RowSet) -> float:
            right, wrong = self.tally(covered)
            return right - wrong if for_set else (right + 1) / (right + wrong + 2)

        best, length = worth(rows), 0
        for index, test in enumerate(tests, 1):
            rows = rows & self.bins.passing(test)
            if (value := worth(rows)) > best:
                best, length = value, index
        return self.draft(tests[:length])

    def optimise(self, rules: list[Draft]) -> list[Draft]:
        """Set each rule against a replacement grown anew and a revision grown from it."""
        rules, left = list(rules), self.rows
        for index, rule in enumerate(rules):
            if count_rows(rule.rows & left):
                growing, pruning = self.split(left)
                pruning &= ~self.union(rules[index + 1 :])
                grown = (self.grow(rule.tests, growing), self.grow((), growing))
                rivals = [self.prune(tests, pruning, for_set=True) for tests in grown]
                variants = {draft.tests: draft for draft in (rule, *rivals) if draft.tests}
                rules[index] = min(
                    variants.values(),
                    key=lambda variant: self.simplified_length(rules, index, variant),
                )
            left = left & ~rules[index].rows
        return rules

    def simplified_length(self, rules: list[Draft], index: int, variant: Draft) -> float:
        return self.description_length(
            self.simplify([*rules[:index], variant, *rules[index + 1 :]], start=index)
        )

    def simplify(self, rules: list[Draft], start: int = 0) -> list[Draft]:
        """From the last rule back to ``start``, drop those that do not pay for themselves."""
        before = [self.union([])]
        for rule in rules:
            before.append(before[-1] | rule.rows)
        kept: list[Draft] = []
        after, bits = self.union([]), self.exception_bits(before[-1])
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
        right, wrong = self.tally(rule.rows & rows)
        return bool(rule.tests) and wrong < right

    def description_length(self, rules: list[Draft]) -> float:
        theory = sum(rule_bits(len(rule.tests), self.bins.n_possible_tests) for rule in rules)
        return theory + self.exception_bits(self.union(rules))

    def exception_bits(self, covered: RowSet) -> float:
        right, wrong = self.tally(covered)
        total = self.n_positives + self.n_negatives
        return exception_bits(total, self.n_positives, right + wrong, wrong)

    def tally(self, rows: RowSet) -> tuple[float, float]:
        """The positives and the negatives among the rows, by weight."""
        positives, negatives = weigh(rows, self.positives, self.bins.planes)
        return positives / self.bins.unit, negatives / self.bins.unit

    def draft(self, tests: tuple[Test, ...]) -> Draft:
        rows = self.rows
        for test in tests:
            rows = rows & self.bins.passing(test)
        return Draft(tests, rows)

    def union(self, rules: list[Draft]) -> RowSet:
        rows = np.zeros(len(self.rows), dtype=np.uint64)
        for rule in rules:
            rows |= rule.rows
        return rows
