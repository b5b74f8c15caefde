"""`turns` and `score` on all of AMI, once it is in the cache."""

import subprocess
import sys
from pathlib import Path

from benchmarks.measuring import Clock, Options, measure, row


def run_command(clock: Clock, *arguments: str | Path) -> None:
    """From the start of the program to its end."""
    with clock.running():
        subprocess.run(
            [sys.executable, "-m", "dimseg", *arguments], check=True, capture_output=True
        )


def run(options: Options) -> None:
    root, table = options.data / "ami", options.scratch / "transitions.csv"
    measure(run_command, "turns", root)  # fills the cache
    row("turns, all of AMI", measure(run_command, "turns", root))
    row("turns, all of AMI, with the table", measure(run_command, "turns", root, "-o", table))
    report = options.scratch / "report"
    row("turns, all of AMI, with the report", measure(run_command, "turns", root, "-o", report))
    row("score, all of AMI against itself", measure(run_command, "score", root, root))
