"""Whole corpora: reading them, learning from them, and how soon the command line starts."""

import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
from lxml import etree

import dimseg
from benchmarks.measuring import Clock, Options, measure, row
from dimseg import api


def parse_with_lxml(clock: Clock, root: Path) -> None:
    paths = [
        path
        for layer in ("words", "dialogueActs", "disfluency")
        for path in (root / layer).iterdir()
    ]
    with clock.running():
        for path in paths:
            etree.parse(path)


def read(clock: Clock, root: Path, cache: Path) -> int:
    os.environ["DIMSEG_CACHE"] = str(cache)
    with clock.running():
        return sum(len(dialogue.words) for dialogue in api.read(root))


def learn_from_all(clock: Clock, root: Path, name: str, share: float) -> str:
    """One fold of AMI's fifteen tags, with the default features."""
    from dimseg.classifiers.registry import CLASSIFIERS
    from dimseg.experiments.protocol import Protocol
    from dimseg.experiments.study import Study

    dialogues = api.read(root, scheme="ami")
    problem = Study(dialogues[: round(share * len(dialogues))], Protocol(jobs=1)).problem(
        "uniform", "act"
    )
    table, tested = problem.dataset.features.table, problem.folds == 0
    del dialogues
    learner = CLASSIFIERS[name]()
    learner.fit(table[np.arange(300)], problem.labels[:300]).predict(table[np.arange(9)])
    with clock.running():
        predicted = learner.fit(table[~tested], problem.labels[~tested]).predict(table[tested])
    rules = f", {len(learner.rules_)} rules" if hasattr(learner, "rules_") else ""  # type: ignore[attr-defined]
    return (
        f"{(~tested).sum():,} rows, {len(table.names):,} columns{rules}, "
        f"accuracy {np.mean(predicted == problem.labels[tested]):.1%}"
    )


def compare_all(clock: Clock, root: Path) -> str:
    with clock.running():
        return f"{len(api.compare(root, jobs=2).setting.dialogues)} meetings"


def command(
    clock: Clock, arguments: list[str], times: int, environment: dict[str, Any], folder: Path
) -> None:
    with clock.running():
        for _ in range(times):
            subprocess.run(
                [sys.executable, *arguments],
                check=True,
                capture_output=True,
                env=os.environ | environment,
                cwd=folder,
            )
    clock.seconds /= times


def _read_only_copy(folder: Path) -> Path:
    """A file stands where each __pycache__ would go, since root may write to any folder."""
    package = shutil.copytree(
        Path(dimseg.__file__).parent,
        folder / "dimseg",
        ignore=shutil.ignore_patterns("__pycache__"),
    )
    for initial in package.rglob("__init__.py"):
        (initial.parent / "__pycache__").touch(stat.S_IRUSR)
    return folder


def run(options: Options) -> None:
    ami, folder = options.data / "ami", options.scratch
    parse = measure(parse_with_lxml, ami)
    for which in ("first", "second"):
        row(
            f"reading all of AMI, {which} run",
            measure(read, ami, folder / "cache"),
            "a plain lxml parse",
            parse,
        )
    for name in ("ripper", "ib1", "nb"):
        for share in (0.1, 1.0):
            found = measure(learn_from_all, ami, name, share)
            row(
                f"{name}, one fold of {'all' if share == 1 else 'a tenth'} of AMI",
                found,
                note=found.result,
            )
    row("dimseg --help", measure(command, ["-m", "dimseg", "--help"], 10, {}, folder))
    fit = (
        "from dimseg.classifiers import *\nfor each in Ripper, IB1: "
        "each().fit([[0], [1]] * 9, [0, 1] * 9).predict([[0]])"
    )
    home, install = {"XDG_CACHE_HOME": str(folder / "home")}, _read_only_copy(folder / "install")
    for which in ("first", "second"):
        row(
            f"RIPPER and IB1 from a read-only install, {which} run",
            measure(command, ["-c", fit], 1, home, install),
        )
    if options.full:
        found = measure(compare_all, ami, cores=2)
        row("compare on AMI, three classifiers, two cores", found, note=found.result)
