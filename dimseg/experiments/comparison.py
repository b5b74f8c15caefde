"""The result of `compare`, and what may be concluded from it."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import pandas as pd

from dimseg.errors import counted, joined
from dimseg.experiments.summary import RunSummary
from dimseg.experiments.word_scores import WordScorer, WordScores
from dimseg.result import Record, Result
from dimseg.scoring.intervals import Estimate
from dimseg.segmentation import PER_DIMENSION, SPLIT, UNIFORM

RIVALS = (UNIFORM, SPLIT)
FEWEST_SEGMENTS = 20
_LEAST_KAPPA = 0.05  # the shifted control stays below this

BETTER, WORSE, UNCLEAR, UNLEARNED = "better", "worse", "not clearly different", "unlearned"


@dataclass(frozen=True)
class DimensionComparison:
    """
    Attributes
    ----------
    scores
        By classifier, then by segmentation.
    by_instance, instances, control
        Only in the paper's protocol: its accuracy, by classifier and segmentation; the number of
        instances; and the same comparison on the shifted control.
    """

    scorer: WordScorer
    scores: Mapping[str, Mapping[str, WordScores]]
    ceilings: Mapping[str, float]
    by_instance: Mapping[str, Mapping[str, float]] = field(default_factory=dict)
    instances: Mapping[str, int] = field(default_factory=dict)
    control: "DimensionComparison | None" = None

    @property
    def dimension(self) -> str:
        return self.scorer.dimension

    @property
    def is_too_small(self) -> bool:
        return self.scorer.n_segments < FEWEST_SEGMENTS

    def gain(self, classifier: str, rival: str = UNIFORM, metric: str = "kappa") -> Estimate:
        """Per-dimension less the rival, in ``kappa`` or ``accuracy`` by word, as a paired value."""
        ours, theirs = (self.scores[classifier][name].replicates for name in (PER_DIMENSION, rival))
        difference = getattr(ours, metric) - getattr(theirs, metric)
        return self.scorer.jackknife.estimate(difference, (-2, 2))

    def instance_gain(self, classifier: str, rival: str = UNIFORM) -> float:
        return self.by_instance[classifier][PER_DIMENSION] - self.by_instance[classifier][rival]

    def verdict(self, classifier: str, rival: str = UNIFORM) -> str:
        """How per-dimension segmentation compares with a rival under one classifier."""
        row = self.scores[classifier]
        if not any(row[name].kappa.value >= _LEAST_KAPPA for name in (PER_DIMENSION, rival)):
            return UNLEARNED
        return {1: BETTER, -1: WORSE, 0: UNCLEAR}[self.gain(classifier, rival).sign]

    @property
    def finding(self) -> str:
        """One sentence on per-dimension against uniform segmentation."""
        if self.is_too_small:
            return f"Only {counted(self.scorer.n_segments, 'segment')}: too few to learn from."
        if self.control is not None:
            real, shifted = (
                joined(
                    [
                        f"{100 * side.gain(name, UNIFORM, 'accuracy').value:+z.1f}"
                        for name in self.scores
                    ]
                )
                for side in (self, self.control)
            )
            return f"Against uniform, {real} points by word; on the shifted control, {shifted}."
        verdicts = {name: self.verdict(name) for name in self.scores}
        if set(verdicts.values()) == {UNLEARNED}:
            return f"Nothing is learned: kappa stays below {_LEAST_KAPPA} on both sides."
        clauses = []
        for wording, meant in (
            (BETTER, {BETTER}),
            (WORSE, {WORSE}),
            (UNCLEAR, {UNCLEAR, UNLEARNED}),
        ):
            names = [name for name, verdict in verdicts.items() if verdict in meant]
            gains = [f"{name} ({self.gain(name).value:+z.2f})" for name in names]
            clauses += [f"{wording} with {joined(gains)}"] if gains else []
        sentence = "; ".join(clauses)
        return f"{sentence[0].upper()}{sentence[1:]}."

    def list_records(self) -> Iterator[Record]:
        yield {"metric": "none_word_accuracy", "value": self.scorer.always_none}
        for segmentation, ceiling in self.ceilings.items():
            yield {"segmentation": segmentation, "metric": "word_ceiling", "value": ceiling}
        for classifier, row in self.scores.items():
            for segmentation in row:
                place = {"classifier": classifier, "segmentation": segmentation}
                yield from (place | record for record in self._score_records(**place))
            for record in self._gain_records(classifier):
                yield {"classifier": classifier, "segmentation": PER_DIMENSION} | record

    def _score_records(self, classifier: str, segmentation: str) -> Iterator[Record]:
        scores = self.scores[classifier][segmentation]
        if self.by_instance:
            accuracy, size = (
                self.by_instance[classifier][segmentation],
                self.instances[segmentation],
            )
            yield {"metric": "accuracy", "value": accuracy, "instances": size}
        yield {"metric": "word_kappa", **scores.kappa._asdict()}
        yield {"metric": "word_accuracy", **scores.accuracy._asdict()}
        yield {"metric": "word_macro_f1", "value": scores.macro_f1}
        if not math.isnan(scores.segment_f1):
            yield {"metric": "segment_f1", "value": scores.segment_f1}

    def _gain_records(self, classifier: str) -> Iterator[Record]:
        row = self.scores[classifier]
        stronger = max((SPLIT, UNIFORM), key=lambda name: row[name].accuracy.value)
        for metric, rival in (("kappa", UNIFORM), ("kappa", SPLIT), ("accuracy", stronger)):
            gain = self.gain(classifier, rival, metric)._asdict()
            if self.control is not None:
                gain["control"] = self.control.gain(classifier, rival, metric).value
            yield {"metric": f"word_{metric}_difference", "rival": rival, **gain}
        if self.control is not None:
            for rival in RIVALS:
                value, control = (d.instance_gain(classifier, rival) for d in (self, self.control))
                gain = {"rival": rival, "value": value, "control": control}
                yield {"metric": "accuracy_difference", **gain}


@dataclass(frozen=True, repr=False)
class Comparison(Result):
    """``unsupplied`` names the rows of the paper's table for which the corpus has no segments."""

    summary: RunSummary
    dimensions: tuple[DimensionComparison, ...]
    unsupplied: tuple[str, ...] = ()

    @property
    def finding(self) -> str:
        """What the differences from uniform segmentation amount to, in plain words."""
        protocol = self.summary.protocol
        if not protocol.predicted_boundaries:
            return (
                f"Given {protocol.given}, these figures compare with the paper's and support no "
                "verdict: the shape of a reference unit gives its label away, even when the "
                "segments are moved to random places."
            )
        names: dict[str, list[str]] = {}
        for compared in self.dimensions:
            verdicts = {compared.verdict(classifier) for classifier in compared.scores}
            if not compared.is_too_small and verdicts != {UNLEARNED}:
                names.setdefault(_overall(verdicts), []).append(compared.dimension)
        if all(compared.is_too_small for compared in self.dimensions):
            return f"No dimension has the {FEWEST_SEGMENTS} segments that a comparison needs."
        if not names:
            return "No dimension is learned well enough to compare its segmentations."
        clauses = [f"{text} in {joined(names[text])}" for text in _OVERALL if text in names]
        return f"Against uniform segmentation, per-dimension segmentation is {'; '.join(clauses)}."

    @property
    def predictions(self) -> pd.DataFrame:
        """Every scored word's reference label, and its held-out label in each condition."""
        frames = []
        for compared in self.dimensions:
            columns = {
                f"{classifier} {segmentation}": scores.predicted_by_trial()
                for classifier, row in compared.scores.items()
                for segmentation, scores in row.items()
            }
            labels = pd.concat(columns, axis=1).sort_index()
            words = compared.scorer.frame(labels.index.get_level_values(0).to_numpy())
            frames.append(pd.concat([words, labels.reset_index(drop=True)], axis=1))
        return pd.concat(frames, ignore_index=True)

    def _records(self) -> Iterator[Record]:
        given = {"given": self.summary.protocol.given}
        for compared in self.dimensions:
            for record in compared.list_records():
                yield {"dimension": compared.dimension} | record | given


_OVERALL = (
    BETTER,
    f"{BETTER} with some classifiers",
    f"{BETTER} or {WORSE}, by classifier,",
    f"{WORSE} with some classifiers",
    WORSE,
    UNCLEAR,
)


def _overall(verdicts: set[str]) -> str:
    """One of ``_OVERALL``, from the verdicts under each classifier."""
    clear = [verdict for verdict in (BETTER, WORSE) if verdict in verdicts]
    if len(clear) == 2:
        return f"{BETTER} or {WORSE}, by classifier,"
    if not clear:
        return UNCLEAR
    return clear[0] if len(verdicts) == 1 else f"{clear[0]} with some classifiers"
