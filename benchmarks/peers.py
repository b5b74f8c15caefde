"""Running Weka and TiMBL as their users do: on files, from the command line."""

import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

WEKA_JAR = Path("/usr/share/java/weka.jar")
HAS_WEKA = WEKA_JAR.exists() and bool(shutil.which("java"))
HAS_TIMBL = bool(shutil.which("timbl"))


def write_for_peers(frame: pd.DataFrame, n_numbers: int, rows: Sequence[int], path: Path) -> None:
    """The numbers come first and the label last. Writes ``path`` as .csv and as .arff."""
    body = frame.iloc[rows].to_csv(header=False, index=False)
    kinds = [
        "numeric" if index < n_numbers else "{" + ",".join(map(str, sorted(set(column)))) + "}"
        for index, (_, column) in enumerate(frame.items())
    ]
    header = "".join(f"@attribute a{index} {kind}\n" for index, kind in enumerate(kinds))
    path.with_suffix(".csv").write_text(body)
    path.with_suffix(".arff").write_text(f"@relation table\n{header}@data\n{body}")


def weka(classifier: str, training: Path, test: Path) -> tuple[int, int]:
    """The number of test rows that it gets right, and of rules."""
    command: list[str | Path] = ["java", "-cp", WEKA_JAR, f"weka.classifiers.{classifier}", "-v"]
    command += ["-t", training.with_suffix(".arff"), "-T", test.with_suffix(".arff")]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    rules = re.search(r"Number of Rules : (\d+)", output)
    return int(re.findall(r"Correctly Classified Instances\s+(\d+)", output)[-1]), int(
        rules[1]
    ) if rules else 0


def timbl(training: Path, test: Path, n_numbers: int = 0, *options: str) -> list[str]:
    """Its label for each test row, with gain-ratio weights."""
    output = test.with_suffix(".out")
    metric = f"-mO:N1-{n_numbers}" if n_numbers else "-mO"
    command: list[str | Path] = [
        "timbl",
        "-f",
        training.with_suffix(".csv"),
        "-t",
        test.with_suffix(".csv"),
        "-o",
        output,
    ]
    subprocess.run(
        [*command, "-F", "C4.5", metric, "-N", "5000", *options], capture_output=True, check=True
    )
    return [line.rpartition(",")[2] for line in output.read_text().splitlines()]
