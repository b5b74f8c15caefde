"""Induced rules, as people read them and as they are applied."""

import html
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from dimseg.classifiers.table import Table


@dataclass(frozen=True)
class Condition:
    """A test on one feature. A missing value fails every test."""

    feature: str
    operator: Literal["=", "<=", ">=", "present", "absent"]
    value: Any
    column: int

    def holds(self, table: Table) -> NDArray[np.bool_]:
        values = table.column(self.column)
        match self.operator:
            case "=":
                return values == table.levels[self.column - table.first_category].index(self.value)
            case "<=":
                return values <= self.value
            case ">=":
                return values >= self.value
            case "present":
                return np.abs(values) > 0
            case "absent":
                return values == 0

    def __str__(self) -> str:
        match self.operator:
            case "present":
                return f"({self.feature})"
            case "absent":
                return f"(not {self.feature})"
            case "=":
                return f"({self.feature} = {self.value})"
            case _:
                return f"({self.feature} {self.operator} {self.value:.8g})"


@dataclass(frozen=True)
class Rule:
    """``covered`` training instances reached this rule and met it; ``errors`` had another label."""

    conditions: tuple[Condition, ...]
    label: Any
    covered: int = 0
    errors: int = 0

    def __str__(self) -> str:
        premise = " and ".join(map(str, self.conditions)) or "otherwise"
        return f"{premise} => {self.label} ({self.covered}/{self.errors})"


@dataclass(frozen=True)
class RuleList:
    """Rules in order. The first that matches decides, and the last matches everything."""

    rules: tuple[Rule, ...]

    def __len__(self) -> int:
        return len(self.rules)

    def __iter__(self) -> Iterator[Rule]:
        return iter(self.rules)

    def __getitem__(self, index: int) -> Rule:
        return self.rules[index]

    def __str__(self) -> str:
        return "\n".join(map(str, self.rules))

    def _repr_html_(self) -> str:
        cells = (
            (" and ".join(map(str, r.conditions)) or "otherwise", r.label, r.covered, r.errors)
            for r in self
        )
        rows = ("".join(f"<td>{html.escape(str(cell))}</td>" for cell in row) for row in cells)
        header = "<th>if</th><th>then</th><th>covered</th><th>errors</th>"
        return f"<table>{''.join(f'<tr>{row}</tr>' for row in (header, *rows))}</table>"

    def first_match(self, table: Table) -> NDArray[np.intp]:
        """For each row, the index of the rule that decides it."""
        deciding = np.empty(len(table), dtype=np.intp)
        for index, rule in reversed(list(enumerate(self.rules))):
            met = np.ones(len(table), dtype=bool)
            for condition in rule.conditions:
                met &= condition.holds(table)
            deciding[met] = index
        return deciding
