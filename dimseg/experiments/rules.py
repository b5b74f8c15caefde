"""RIPPER's rules, with how far each can be trusted and examples from the corpus.

A rule learned from all instances has no held-out data of its own. So the rules are learned again
in each fold, and a rule's *counterpart* there is the one with its label that decides mostly the
same training instances. The counterparts' results on their held-out instances are the rule's.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dimseg.classifiers import Ripper, Table
from dimseg.classifiers.ripper import RuleList
from dimseg.errors import counted
from dimseg.experiments.study import TAG_TARGET, Problem, Study
from dimseg.experiments.summary import RunSummary
from dimseg.experiments.validation import fitted_on
from dimseg.result import Record, Result
from dimseg.runtime.tasks import run_tasks
from dimseg.segmentation import NONE, Unit
from dimseg.tagging.explanations import premise

_SAME_RULE = 0.5  # Jaccard overlap of the instances decided
_SECONDS_PER_ROW = 4e-5
_EXAMPLES_KEPT = 6


class Example(NamedTuple):
    dialogue: int
    unit: Unit
    label: str


@dataclass(frozen=True)
class InducedRule:
    premise: str
    label: str
    covered: int
    errors: int
    folds_found: int
    held_out_covered: int
    held_out_errors: int
    right: tuple[Example, ...]
    wrong: tuple[Example, ...]

    def __str__(self) -> str:
        return f"{self.premise} => {self.label} ({self.covered}/{self.errors})"


class RuleSet(NamedTuple):
    """The rules for one dimension, or for the whole tag, and the accuracy of all held-out rules."""

    dimension: str
    rules: tuple[InducedRule, ...]
    n_folds: int
    accuracy: float
    majority: float


@dataclass(frozen=True, repr=False)
class Rules(Result):
    setting: RunSummary
    segmentation: str
    sets: tuple[RuleSet, ...]
    n_examples: int

    @property
    def finding(self) -> str:
        rules = [(rule, each.n_folds) for each in self.sets for rule in each.rules[:-1]]
        stable = sum(2 * rule.folds_found > n_folds for rule, n_folds in rules)
        return (
            f"Given {self.setting.protocol.given}, "
            f"RIPPER finds {counted(len(rules), 'rule')}, and {stable} of them again in most folds."
            + " The others depend on which instances it sees."
            * (stable < len(rules))
        )

    def quote(self, example: Example) -> str:
        """The example's words, with an ellipsis for each gap."""
        words = self.setting.dialogues[example.dialogue].words
        return " … ".join(words.quote(run) for run in words.runs(example.unit.words))

    def _records(self) -> Iterator[Record]:
        for each in self.sets:
            for number, rule in enumerate(each.rules, 1):
                counts = ("covered", "errors", "folds_found", "held_out_covered", "held_out_errors")
                yield {
                    "dimension": each.dimension,
                    "segmentation": self.segmentation,
                    "number": number,
                    "rule": str(rule),
                    "conditions": rule.premise,
                    "label": rule.label,
                    **{name: getattr(rule, name) for name in counts},
                    "folds": each.n_folds,
                    "right": " | ".join(map(self.quote, rule.right[: self.n_examples])),
                    "wrong": " | ".join(
                        f"{self.quote(e)} [{e.label}]" for e in rule.wrong[: self.n_examples]
                    ),
                }


def induce(
    study: Study, segmentation: str, wanted: Sequence[str], *, whole_tag: bool, n_examples: int
) -> Rules:
    dimensions = study.chosen_dimensions(wanted)
    if whole_tag:
        problems = {
            TAG_TARGET: study.whole_problem(
                segmentation, TAG_TARGET, dimensions if wanted else study.common_dimensions
            )
        }
    else:
        problems = {name: study.problem(segmentation, name) for name in dimensions}
    learner, tasks = Ripper(random_state=study.protocol.seed), {}
    for name, problem in problems.items():
        table = problem.dataset.features.restricted(study.protocol.groups)[problem.rows]
        for fold in (None, *np.unique(problem.folds).tolist()):
            if (training := problem.folds != fold).any():
                tasks[name, fold] = (learner, table, problem.labels, training)
    work = _SECONDS_PER_ROW * sum(len(task[1]) for task in tasks.values())
    results = run_tasks(
        _learn, list(tasks.values()), "Inducing rules", jobs=study.protocol.jobs, seconds=work
    )
    learned = dict(zip(tasks, results, strict=True))
    sets = [
        _rule_set(
            study,
            name,
            problem,
            {fold: found for (own, fold), found in learned.items() if own == name},
            max(n_examples, _EXAMPLES_KEPT),
        )
        for name, problem in problems.items()
    ]
    return Rules(RunSummary.of(study, problems.values()), segmentation, tuple(sets), n_examples)


def _learn(
    learner: Ripper, table: Table, labels: NDArray[Any], training: NDArray[np.bool_]
) -> tuple[RuleList, NDArray[np.intp]]:
    """The rules, and which of them decides each row, held out or not."""
    model, columns = fitted_on(learner, table[training], labels[training])
    return model.rules_, model.apply(table.select(columns))


def _rule_set(
    study: Study,
    name: str,
    problem: Problem,
    learned: dict[Any, tuple[RuleList, NDArray[np.intp]]],
    n_examples: int,
) -> RuleSet:
    rules, deciding = learned.pop(None)
    tallies, n_right = np.zeros((len(rules), 3), dtype=int), 0
    for fold, (others, other_deciding) in learned.items():
        held_out = problem.folds == fold
        wrong = (
            np.array([rule.label for rule in others], dtype=object)[other_deciding]
            != problem.labels
        )
        n_right += int((held_out & ~wrong).sum())
        shared = np.zeros((len(rules), len(others)))
        np.add.at(shared, (deciding[~held_out], other_deciding[~held_out]), 1)
        overlap = shared / np.maximum(
            shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared, 1
        )
        for index, rule in enumerate(rules):
            counterpart = int(overlap[index].argmax())
            if (
                overlap[index, counterpart] >= _SAME_RULE
                and others[counterpart].label == rule.label
            ):
                decided = held_out & (other_deciding == counterpart)
                tallies[index] += (1, decided.sum(), (decided & wrong).sum())

    shuffled = np.random.default_rng(study.protocol.seed).permutation(len(deciding))
    prefix = "" if name == TAG_TARGET else f"{study.parent_of[name]}:"
    induced = []
    for index, rule in enumerate(rules):
        rows = shuffled[deciding[shuffled] == index]
        agrees = problem.labels[rows] == rule.label
        right, wrong_examples = (
            _examples(problem, rows[mask][:n_examples]) for mask in (agrees, ~agrees)
        )
        label = rule.label if rule.label == NONE else prefix + rule.label
        found, covered, errors = tallies[index].tolist()
        induced.append(
            InducedRule(
                premise(rule),
                label,
                rule.covered,
                rule.errors,
                found,
                covered,
                errors,
                right,
                wrong_examples,
            )
        )
    majority = np.unique(problem.labels.astype(str), return_counts=True)[1].max()
    return RuleSet(
        name, tuple(induced), len(learned), n_right / len(deciding), majority / len(deciding)
    )


def _examples(problem: Problem, rows: NDArray[np.intp]) -> tuple[Example, ...]:
    dataset = problem.dataset
    return tuple(
        Example(
            int(dataset.dialogue_of[problem.rows[at]]),
            dataset.unit(problem.rows[at]),
            problem.labels[at],
        )
        for at in rows
    )
