"""A classifier for each role and dimension, each seeing the dimensions before it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from dimseg.classifiers import Table
from dimseg.classifiers.base import TableClassifier
from dimseg.classifiers.table import MISSING
from dimseg.features.table import FeatureTable, Schema
from dimseg.segmentation import NONE
from dimseg.tagging.cascade.units import LOOKS_AT, UnitFeatures, looked_at

ANY_ROLE = ""
_FEWEST_UNITS_OF_A_ROLE = 30
_MOST_UNITS_FOR_SEARCH = 4000

Rows = NDArray[np.intp]
Codes = NDArray[np.int32]
"""Shaped (n_units, n_dimensions): indices into each dimension's labels; MISSING if unannotated."""


@dataclass
class Link:
    """A fitted classifier, and the training rows that it saw."""

    classifier: Any
    rows: Rows


@dataclass(eq=False)
class Chain:
    """Classifiers that tag a unit one dimension after another.

    ``labels`` has each dimension's tags, the first being none; ``order`` indexes the dimensions.
    """

    labels: Mapping[str, Sequence[str]]
    order: Sequence[int]
    history: str
    schema: Schema
    links: dict[tuple[str, int], Link] = field(default_factory=dict)

    @classmethod
    def fitted(
        cls,
        units: UnitFeatures,
        codes: Codes,
        rows: Rows,
        labels: Mapping[str, Sequence[str]],
        learner: TableClassifier,
        *,
        order: Sequence[int],
        history: str,
        by_role: bool,
    ) -> Self:
        """Learn from ``rows``, with reference tags as history. An empty order is searched for."""
        whole = FeatureTable.of({"": units.columns}, len(units)).table
        columns = whole[rows].occurring()
        static = whole.select(columns)
        chain = cls(labels, list(order), history, Schema.of(static))
        chain.order = chain.order or chain._searched_order(static, units, codes, rows, learner)
        groups = {ANY_ROLE: rows}
        for role in sorted(set(units.roles[rows]) - {None}) if by_role else ():
            if _FEWEST_UNITS_OF_A_ROLE <= len(own := rows[units.roles[rows] == role]) < len(rows):
                groups[role] = own
        for role, own in groups.items():
            for step, dimension in enumerate(chain.order):
                if len(known := own[codes[own, dimension] != MISSING]):
                    table = chain.table(
                        static[known], units.earlier[known], codes, codes[known], chain.order[:step]
                    )
                    chain.links[role, dimension] = Link(
                        clone(learner).fit(table, codes[known, dimension]), known
                    )
        return chain

    def table(
        self,
        static: Table,
        earlier: Rows,
        history_codes: Codes,
        own_codes: Codes,
        before: Sequence[int],
    ) -> Table:
        """The static features, the tags of the units looked at, and the unit's own tags so far."""
        names, levels, used = list(self.labels), list(self.labels.values()), looked_at(self.history)
        seen = [
            np.where(
                earlier[:, [at]] < 0, [len(own) for own in levels], history_codes[earlier[:, at]]
            )
            for at in used
        ]
        added = [f"{LOOKS_AT[at]}_{name}" for at in used for name in names] + [
            f"own_{names[at]}" for at in before
        ]
        added_levels = [(*own, "nothing") for _ in used for own in levels] + [
            tuple(levels[at]) for at in before
        ]
        return replace(
            static,
            categories=np.hstack([static.categories, *seen, own_codes[:, list(before)]]).astype(
                np.int32
            ),
            names=np.insert(static.names, static.first_sparse, added),
            levels=(*static.levels, *added_levels),
        )

    def predict(
        self, units: UnitFeatures, rows: Rows, reference: Codes | None = None, explain: Any = None
    ) -> Codes:
        """Tags for ``rows``, which must be whole dialogues.

        With ``reference``, history is an oracle. ``explain`` is called with each link, the rows it
        labels, their table and its dimension.
        """
        static = self.schema.table(units.columns, len(units))
        codes = np.zeros((len(units), len(self.labels)), dtype=np.int32)
        roles = np.array(
            [role if (role, self.order[0]) in self.links else ANY_ROLE for role in units.roles],
            dtype=object,
        )
        for wave in [rows] if reference is not None else units.waves(rows):
            for role in dict.fromkeys(roles[wave]):
                own = wave[roles[wave] == role]
                features, earlier = static[own], units.earlier[own]
                for step, dimension in enumerate(self.order):
                    if link := self.links.get((role, dimension)) or self.links.get(
                        (ANY_ROLE, dimension)
                    ):
                        table = self.table(
                            features,
                            earlier,
                            codes if reference is None else reference,
                            codes[own],
                            self.order[:step],
                        )
                        codes[own, dimension] = link.classifier.predict(table)
                        if explain is not None:
                            explain(link, own, table, dimension)
        return codes

    def _searched_order(
        self, static: Table, units: UnitFeatures, codes: Codes, rows: Rows, learner: TableClassifier
    ) -> list[int]:
        """Greedily, the dimension that errs least given those before it, on a held-out quarter."""
        remaining, order = list(range(len(self.labels))), list[int]()
        rows = rows[:_MOST_UNITS_FOR_SEARCH]
        learning, held_out = np.split(rows, [len(rows) * 3 // 4])
        guessed = codes.copy()
        while len(remaining) > 1 and len(learning):
            errors, guesses = {}, {}
            for dimension in remaining:
                known = learning[codes[learning, dimension] != MISSING]
                guesses[dimension] = np.zeros(len(held_out), dtype=np.int32)
                if len(known):
                    tables = [
                        self.table(static[at], units.earlier[at], codes, own[at], order)
                        for at, own in ((known, codes), (held_out, guessed))
                    ]
                    guesses[dimension] = (
                        clone(learner).fit(tables[0], codes[known, dimension]).predict(tables[1])
                    )
                # Against the errors of always saying none,
                # or a rare dimension would always go first.
                errors[dimension] = (guesses[dimension] != codes[held_out, dimension]).sum() / max(
                    (codes[held_out, dimension] != 0).sum(), 0.5
                )
                errors[dimension] += not codes[held_out, dimension].any()
            order.append(best := min(errors, key=errors.__getitem__))
            guessed[held_out, best] = guesses[best]
            remaining.remove(best)
        return order + remaining


def coded(tags: Mapping[str, Sequence[str | None]]) -> tuple[dict[str, list[str]], Codes]:
    """Each dimension's labels, and the codes of the given tags, of which None is unannotated."""
    labels = {
        name: [NONE, *sorted({str(tag) for tag in own if tag not in (None, NONE)})]
        for name, own in tags.items()
    }
    lookups = {
        name: {label: code for code, label in enumerate(own)} for name, own in labels.items()
    }
    columns = [
        [MISSING if tag is None else lookups[name][tag] for tag in own]
        for name, own in tags.items()
    ]
    return labels, np.array(columns, dtype=np.int32).T
