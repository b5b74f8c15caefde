"""Reading a corpus, a long table and many small ones, each also at a tenth of the size."""

import os
import random
from pathlib import Path

from lxml import etree

from benchmarks.measuring import Clock, Options, measure, row
from dimseg import api

_WORDS = "yes no so the kettle is green it um well okay right where we you".split()  # noqa: SIM905


def parse_with_lxml(clock: Clock, root: Path) -> None:
    layers = ("words", "dialogueActs", "disfluency")
    paths = [path for layer in layers for path in (root / layer).iterdir()]
    with clock.running():
        for path in paths:
            etree.parse(path)


def read(clock: Clock, source: Path, cache: Path) -> str:
    os.environ["DIMSEG_CACHE"] = str(cache)
    api.read("example")
    with clock.running():
        dialogues = api.read(source)
    return f"{sum(len(dialogue.words) for dialogue in dialogues):,} words"


def check(clock: Clock, source: Path) -> None:
    api.check("example")
    with clock.running():
        api.check(source)


def convert(clock: Clock, source: Path, output: Path) -> None:
    api.read("example")
    with clock.running():
        api.convert(source, output=output, format="csv")


def _say(chance: random.Random) -> str:
    return " ".join(chance.choices(_WORDS, k=chance.randint(1, 12)))


def _write_untimed_segments(path: Path, size: int) -> Path:
    chance = random.Random(0)
    labels = chance.choices(["task,inform", "feedback,positive", "time,stall"], k=size)
    rows = [f"{label},{_say(chance)}" for label in labels]
    path.write_text("\n".join(["dimension,function,text", *rows]))
    return path


def _write_small_tables(folder: Path, size: int) -> Path:
    chance = random.Random(0)
    folder.mkdir()
    for number in range(size):
        rows = [f"{'AB'[n % 2]},{3 * n},{3 * n + 2},{_say(chance)},tell" for n in range(10)]
        (folder / f"talk{number}.csv").write_text("\n".join(["speaker,start,end,text,act", *rows]))
    return folder


def run(options: Options) -> None:
    ami, scratch = options.data / "ami", options.scratch
    parsing = measure(parse_with_lxml, ami)
    for work, cache, cores in (
        ("first run, one core", "one", 1),
        ("first run, two cores", "two", 2),
        ("second run", "two", 1),
    ):
        ours = measure(read, ami, scratch / cache, cores=cores)
        row(f"reading all of AMI, {work}", ours, "lxml, parsing only", parsing, ours.result)

    small, large = (
        measure(check, _write_untimed_segments(scratch / f"{size}.csv", size))
        for size in (300, 3000)
    )
    row("check, 3,000 untimed segments", large, "300 segments", small)

    folders = [_write_small_tables(scratch / f"tables{size}", size) for size in (100, 1000)]
    for which in ("first", "again"):
        small, large = (measure(convert, folder, folder.with_suffix(".out")) for folder in folders)
        row(f"convert 1,000 CSVs into a folder, {which}", large, "100 CSVs", small)
    small, large = (measure(read, folder.with_suffix(".out"), scratch) for folder in folders)
    row("reading those 1,000 back", large, "100 CSVs", small, large.result)
