"""The cascade as a model: trained on dialogues, applied to bare turns, stored in a file."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from dimseg.classifiers import IB1, Ripper, Table
from dimseg.classifiers.registry import make_classifiers
from dimseg.dialogue import Dialogue, Segment
from dimseg.errors import UsageError, choose
from dimseg.features.entities import Entities
from dimseg.features.table import Schema
from dimseg.schemes import load_scheme
from dimseg.segmentation import Reference, Segmenter, Unit, scored_dimensions
from dimseg.tagging.cascade.boundaries import BoundaryModel
from dimseg.tagging.cascade.chain import Chain, Codes, Link, coded
from dimseg.tagging.cascade.settings import CASCADE, CascadeSettings
from dimseg.tagging.cascade.stored_links import classifier_state, restored_classifier
from dimseg.tagging.cascade.units import UnitFeatures
from dimseg.tagging.explanations import premise
from dimseg.tagging.links import with_links
from dimseg.tagging.model import Card, Model, TagOptions, relabelled

_NEAREST_SHOWN = 3


@dataclass(eq=False)
class Memory:
    """The training units, which IB1 keeps: features, what each looks at, tags and words."""

    static: Table
    earlier: NDArray[np.intp]
    codes: Codes
    texts: list[str]


@dataclass(eq=False, repr=False)
class Cascade(Model):
    kind = CASCADE

    card: Card
    settings: CascadeSettings
    entities: Entities
    parent_of: dict[str, str]
    chain: Chain
    boundaries: BoundaryModel
    memory: Memory

    @classmethod
    def trained(
        cls,
        dialogues: Sequence[Dialogue],
        settings: CascadeSettings,
        *,
        name: str,
        seed: int,
        jobs: int | None = None,
    ) -> Self:
        (learner,), entities = (
            make_classifiers([settings.learner], seed).values(),
            Entities.load(settings.entities),
        )
        segmenters, parent_of = (
            [Segmenter(dialogue) for dialogue in dialogues],
            scored_dimensions(dialogues),
        )
        units = UnitFeatures.of(
            segmenters, [each.uniform for each in segmenters], settings, entities, jobs
        )
        labels, codes = coded(
            {name: _tags(segmenters, name, parent) for name, parent in parent_of.items()}
        )
        chain = Chain.fitted(
            units,
            codes,
            np.arange(len(units)),
            labels,
            learner,
            order=order_of(settings, list(labels)),
            history=settings.history,
            by_role=settings.roles,
        )
        # Only IB1 needs the training units afterwards, so no other model carries their words.
        kept = slice(None if isinstance(learner, IB1) else 0)
        memory = Memory(
            chain.schema.table(units.columns, len(units))[kept],
            units.earlier[kept],
            codes[kept],
            units.texts[kept],
        )
        found = {
            "classifier": name,
            **asdict(settings),
            "order": [list(labels)[at] for at in chain.order],
            "seed": seed,
        }
        boundaries = learn_boundaries(segmenters, entities)
        return cls(
            Card.of(dialogues, found), settings, entities, parent_of, chain, boundaries, memory
        )

    def tag(self, dialogue: Dialogue, tagging: TagOptions) -> Dialogue:
        if tagging.explain and self.settings.learner not in ("ripper", "ib1"):
            raise UsageError(
                "Only a model of RIPPER or IB1 can say why. Train one with --classifier ripper."
            )
        entities = Entities.load(tagging.entities) if tagging.entities else self.entities
        segmenter = Segmenter(dialogue)
        found = (
            segmenter.uniform
            if tagging.keep_segments
            else cut_turns(segmenter, self.boundaries, entities)
        )
        # Features must not see an earlier annotation, as through the units that a segment touches.
        bare = Segmenter(relabelled(dialogue, (), self.card, (), tagging))
        units = UnitFeatures.of([bare], [found], self.settings, entities, tagging.jobs)
        reasons: dict[tuple[int, int], str] = {}

        def explain(link: Link, rows: NDArray[np.intp], table: Table, dimension: int) -> None:
            reasons.update(
                zip(
                    ((row, dimension) for row in rows.tolist()),
                    self._reasons(link, table, dimension),
                    strict=True,
                )
            )

        codes = (
            self.chain.predict(
                units, np.arange(len(units)), explain=explain if tagging.explain else None
            )
            if found
            else ()
        )
        segments: list[Segment] = []
        for row, (unit, tags) in enumerate(zip(found, codes, strict=True)):
            for at, (name, labels) in enumerate(self.chain.labels.items()):
                if tags[at]:
                    why = {"why": reasons[row, at]} if tagging.explain else None
                    segments.append(
                        Segment(
                            f"s{len(segments) + 1}",
                            unit.speaker,
                            self.parent_of[name],
                            labels[tags[at]],
                            unit.words,
                            extra=why,
                        )
                    )
        if self.card.scheme:
            segments = with_links(segments, load_scheme(self.card.scheme))
        return relabelled(dialogue, segments, self.card, tuple(self.parent_of.values()), tagging)

    def _reasons(self, link: Link, table: Table, dimension: int) -> list[str]:
        labels, classifier = list(self.chain.labels.values())[dimension], link.classifier
        if isinstance(classifier, Ripper):
            fired = (classifier.rules_[at] for at in classifier.apply(table))
            return [
                f"{premise(rule)} => {labels[rule.label]} ({rule.covered}/{rule.errors})"
                for rule in fired
            ]
        nearest = link.rows[classifier.kneighbors(table, _NEAREST_SHOWN)[1]]
        memory = self.memory
        return [
            "nearest: "
            + "; ".join(
                f'"{memory.texts[at]}" ({labels[memory.codes[at, dimension]]})' for at in own
            )
            for own in nearest
        ]

    def state(self) -> dict[str, Any]:
        chain, memory, sparse = self.chain, self.memory, self.memory.static.sparse
        links = [
            {
                "role": role,
                "dimension": at,
                "rows": link.rows[: len(memory.codes)],
                "learned": classifier_state(link.classifier),
            }
            for (role, at), link in chain.links.items()
        ]
        return {
            "settings": asdict(self.settings),
            "entities": self.entities.files,
            "dimensions": self.parent_of,
            "labels": chain.labels,
            "order": chain.order,
            "schema": asdict(chain.schema),
            "links": links,
            "boundaries": [[*gram, count] for gram, count in self.boundaries.counts.items()],
            "memory": {
                "blocks": [
                    memory.static.numbers,
                    memory.static.categories,
                    sparse.data,
                    sparse.indices,
                    sparse.indptr,
                ],
                **{name: getattr(memory, name) for name in ("earlier", "codes", "texts")},
            },
        }

    @classmethod
    def from_state(cls, card: Card, state: dict[str, Any]) -> Self:
        fields: dict[str, Any] = {
            k: tuple(v) if isinstance(v, list) else v for k, v in state["settings"].items()
        }
        settings = CascadeSettings(**fields)
        schema, stored = Schema(**state["schema"]), state["memory"]
        static = schema.assembled(
            stored["blocks"][0],
            stored["blocks"][1],
            csr_array(
                tuple(stored["blocks"][2:]), shape=(len(stored["codes"]), len(schema.sparse))
            ),
        )
        memory = Memory(static, stored["earlier"], stored["codes"], stored["texts"])
        chain = Chain(state["labels"], state["order"], settings.history, schema)
        for link in state["links"]:
            rows, at = link["rows"], link["dimension"]
            table = chain.table(
                static[rows],
                memory.earlier[rows],
                memory.codes,
                memory.codes[rows],
                chain.order[: chain.order.index(at)],
            )
            (learner,) = make_classifiers([settings.learner], 0).values()
            chain.links[link["role"], at] = Link(
                restored_classifier(learner, link["learned"], table, memory.codes[rows, at]), rows
            )
        boundaries = BoundaryModel(
            {tuple(entry[:-1]): int(entry[-1]) for entry in state["boundaries"]}
        )
        return cls(
            card,
            settings,
            Entities(state["entities"]),
            state["dimensions"],
            chain,
            boundaries,
            memory,
        )


def order_of(settings: CascadeSettings, dimensions: Sequence[str]) -> list[int]:
    """The given order, completed; empty if it is to be searched for."""
    given = [dimensions.index(choose("dimension", name, dimensions)) for name in settings.order]
    return list(dict.fromkeys([*given, *range(len(dimensions))])) if given else []


def _tags(segmenters: Sequence[Segmenter], dimension: str, parent: str) -> list[str | None]:
    """Each unit's commonest label by word, so that one "um" does not make a sentence a stall."""
    tags: list[str | None] = []
    for segmenter in segmenters:
        reference, weights = (
            Reference(segmenter.dialogue),
            np.where(segmenter.words.vocal, 0.01, 1.0),
        )
        if parent in segmenter.dialogue.dimensions:
            tags += reference.functions(
                reference.majority_segments(segmenter.uniform, dimension, weights)
            )
        else:
            tags += [None] * len(segmenter.uniform)
    return tags


def learn_boundaries(segmenters: Sequence[Segmenter], entities: Entities) -> BoundaryModel:
    turns: list[list[list[str]]] = []
    for segmenter in segmenters:
        tokens, turn_of = segmenter.words.tokens, segmenter.turn_of
        own: dict[int, list[list[str]]] = {}
        for unit in segmenter.uniform:
            said = entities.rewritten([tokens[at] for at in unit.words])
            own.setdefault(turn_of[unit.words[0]], []).append(said)
        turns += own.values()
    return BoundaryModel.learn(turns)


def cut_turns(segmenter: Segmenter, boundaries: BoundaryModel, entities: Entities) -> list[Unit]:
    units = []
    for turn in segmenter.turns:
        tokens, starts = entities.spans([segmenter.words.tokens[at] for at in turn])
        cuts = sorted({0, *(starts[cut] for cut in boundaries.cuts(tokens)), len(turn)})
        units += [
            Unit(segmenter.words.speaker[turn[0]], turn[start:stop])
            for start, stop in pairwise(cuts)
        ]
    return sorted(units, key=lambda unit: unit.words[0])
