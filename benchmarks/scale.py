"""Whole corpora: experiments on them, and how soon the command line starts."""

import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path
from typing import Any

import dimseg
from benchmarks.measuring import Clock, Options, measure, row
from dimseg import api


def induce_rules(clock: Clock, root: Path) -> str:
    with clock.running():
        return f"{len(api.rules(root, jobs=2).records())} rules"


def compare_all(clock: Clock, root: Path) -> str:
    with clock.running():
        return f"{len(api.compare(root, jobs=2).summary.dialogues)} meetings"


def compare_four(clock: Clock, root: Path) -> None:
    with clock.running():
        api.compare(root, only="ES2002*")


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
    row("dimseg --help", measure(command, ["-m", "dimseg", "--help"], 10, {}, folder))
    fit = (
        "from dimseg.classifiers import *\nfor kind in Ripper, IB1: "
        "kind().fit([[0], [1]] * 9, [0, 1] * 9).predict([[0]])"
    )
    home, install = {"XDG_CACHE_HOME": str(folder / "home")}, _read_only_copy(folder / "install")
    for which in ("first", "second"):
        row(
            f"RIPPER and IB1 from a read-only install, {which} run",
            measure(command, ["-c", fit], 1, home, install),
        )
    row("compare on ES2002a-d, two cores", measure(compare_four, ami, cores=2))
    ours = measure(compare_all, ami, cores=2)
    row("compare on AMI, three classifiers, two cores", ours, note=ours.result)
    ours = measure(induce_rules, options.data / "swda", cores=2)
    row("rules on Switchboard, two cores", ours, note=ours.result)
