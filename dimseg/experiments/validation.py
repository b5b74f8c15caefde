"""Out-of-fold predictions. Whatever is learned, vocabulary included, is learned inside a fold."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone

from dimseg.classifiers.base import TableClassifier
from dimseg.classifiers.registry import BASELINES, PREVIOUS_TAG
from dimseg.classifiers.table import UNSEEN, Table
from dimseg.experiments.study import TAG_TARGET, Problem, Study
from dimseg.features.history import NO_UNIT
from dimseg.runtime.tasks import run_tasks
from dimseg.scoring.folds import TRAINING_ONLY
from dimseg.segmentation import NONE
from dimseg.tagging.partial_labels import Labels, fit_with_open_labels

_SECONDS_PER_ROW_AND_FOLD = 1.5e-5


class Run(NamedTuple):
    """One learner on one problem, with the protocol's feature groups less those left out."""

    problem: Problem
    name: str
    learner: TableClassifier
    without: Collection[str] = ()


def out_of_fold(
    study: Study, runs: Sequence[Run], description: str = "Cross-validating"
) -> list[Labels]:
    """For each run, every row's label from the model that did not see it.

    A row that was never held out has None.
    """
    tags = _first_pass(study, runs) if study.protocol.predicted_history else {}
    tables: dict[object, Table] = {}
    tasks, owners = [], []
    for index, run in enumerate(runs):
        problem, groups = run.problem, _groups(study, run)
        key = (id(problem.dataset), groups)
        if key not in tables:
            tables[key] = problem.dataset.features.restricted(groups)
        seen = tables[key]
        if "history" in groups and tags:
            seen = _with_history(
                seen, problem, tags[problem.dataset.segmentation, _first_pass_name(run, runs)]
            )
        names, codes = np.unique(problem.labels.astype(str), return_inverse=True)
        open_to = _coded(problem.open_to, names)
        for fold in np.setdiff1d(problem.folds, TRAINING_ONLY):
            held_out = problem.folds == fold
            tasks.append((run.learner, tables[key], seen, problem.rows, codes, open_to, held_out))
            owners.append((index, names, held_out))
    work = sum(
        len(task[3]) * (10 if runs[owner[0]].name in ("linear", "wittgenstein") else 1)
        for task, owner in zip(tasks, owners, strict=True)
    )
    results = run_tasks(
        _predict_fold,
        tasks,
        description,
        jobs=study.protocol.jobs,
        seconds=work * _SECONDS_PER_ROW_AND_FOLD,
    )
    predictions = [np.full(len(run.problem.rows), None, dtype=object) for run in runs]
    for (index, names, held_out), found in zip(owners, results, strict=True):
        predictions[index][held_out] = NONE if found is None else names.astype(object)[found]
    return predictions


def _groups(study: Study, run: Run) -> tuple[str, ...]:
    if run.name in BASELINES:
        return ("history",) if run.name == PREVIOUS_TAG else ()
    return tuple(group for group in study.protocol.groups if group not in run.without)


def _coded(open_to: NDArray[Any] | None, names: NDArray[Any]) -> NDArray[Any] | None:
    if open_to is None:
        return None
    sets = {
        each: frozenset(np.flatnonzero(np.isin(names, list(each))).tolist())
        for each in set(open_to)
    }
    return np.array([sets[each] for each in open_to], dtype=object)


def fitted_on(
    learner: TableClassifier, table: Table, labels: NDArray[Any], open_to: Any = None
) -> tuple[Any, NDArray[np.bool_]]:
    """A fitted copy of the learner, and the columns it was given: those that these rows have."""
    columns = table.occurring()
    return fit_with_open_labels(clone(learner), table.select(columns), labels, open_to), columns


def _predict_fold(
    learner: TableClassifier,
    table: Table,
    seen_in_test: Table,
    rows: NDArray[np.intp],
    labels: NDArray[np.intp],
    open_to: NDArray[Any] | None,
    held_out: NDArray[np.bool_],
) -> NDArray[np.intp] | None:
    if held_out.all():  # a dimension that only this fold's dialogues have
        return None
    partial = None if open_to is None else open_to[~held_out]
    model, columns = fitted_on(learner, table[rows[~held_out]], labels[~held_out], partial)
    return model.predict(seen_in_test[rows[held_out]].select(columns))


def _first_pass_name(run: Run, runs: Sequence[Run]) -> str:
    """A baseline cannot tag by itself, so it sees the tags of the first real learner."""
    real = [each.name for each in runs if each.name not in BASELINES]
    return run.name if run.name in real or not real else real[0]


def _first_pass(study: Study, runs: Sequence[Run]) -> dict[tuple[str, str], Labels]:
    """The whole tag of every unit, predicted without history by the model of the unit's fold."""
    learners = {run.name: run.learner for run in runs}
    needed = dict.fromkeys(
        (run.problem.dataset.segmentation, _first_pass_name(run, runs))
        for run in runs
        if "history" in _groups(study, run)
    )
    problems = {
        name: study.whole_problem(name, TAG_TARGET)
        for name in dict.fromkeys(key[0] for key in needed)
    }
    first = [
        Run(
            problems[segmentation],
            "majority",
            clone(learners[name]).set_params(given=None),
            ["history"],
        )
        if name == PREVIOUS_TAG
        else Run(problems[segmentation], name, learners[name], ["history"])
        for segmentation, name in needed
    ]
    return (
        dict(zip(needed, out_of_fold(study, first, "Predicting history"), strict=True))
        if first
        else {}
    )


def _with_history(table: Table, problem: Problem, tags: Labels) -> Table:
    """The table with these tags of the context's units in place of the reference's."""
    categories, names = table.categories.copy(), table.names[table.first_category :].tolist()
    shown, first = np.append(tags, NO_UNIT), names.index("prev1")
    for column, units in enumerate(problem.dataset.history.T, first):
        code_of = {level: code for code, level in enumerate(table.levels[column])}
        categories[:, column] = [code_of.get(tag, UNSEEN) for tag in shown[units]]
    return replace(table, categories=categories)
