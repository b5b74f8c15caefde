"""Timing a contender in a process of its own, so that its peak memory is its own too."""

import multiprocessing
import os
import resource
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple


@dataclass(frozen=True)
class Options:
    """``full`` runs the slow peers on every fold and the longest recordings and dialogues."""

    data: Path
    scratch: Path
    full: bool


class Measured(NamedTuple):
    seconds: float
    megabytes: float
    result: Any


class Clock:
    """Adds up the timed blocks: processor seconds, of child processes too, or else wall seconds."""

    def __init__(self, *, wall: bool) -> None:
        self.wall, self.seconds = wall, 0.0

    def _now(self) -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return (
            time.perf_counter()
            if self.wall
            else time.process_time() + children.ru_utime + children.ru_stime
        )

    @contextmanager
    def running(self) -> Iterator[None]:
        start = self._now()
        yield
        self.seconds += self._now() - start


def measure(contender: Callable[..., Any], *arguments: Any, cores: int = 1) -> Measured:
    """Calls ``contender(clock, *arguments)``, which times its work but not its preparation."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_run, contender, arguments, cores).result()


def _run(contender: Callable[..., Any], arguments: tuple[Any, ...], cores: int) -> Measured:
    from threadpoolctl import threadpool_limits

    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-cores:])
    warnings.simplefilter("ignore")
    clock = Clock(wall=cores > 1)
    with threadpool_limits(cores):
        result = contender(clock, *arguments)
    # ru_maxrss would start from the parent's size, which a new process inherits.
    peak = next(
        int(line.split()[1])
        for line in Path("/proc/self/status").read_text().splitlines()
        if line.startswith("VmHWM")
    )
    if cores > 1:
        from joblib.externals.loky import get_reusable_executor

        get_reusable_executor().shutdown()
    return Measured(
        clock.seconds,
        max(peak, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss) / 1024,
        result,
    )


def row(
    work: str, ours: Measured, peer: str = "", theirs: Measured | None = None, note: str = ""
) -> None:
    line = f"{work:<52}{ours.seconds:8.2f} s {ours.megabytes:5.0f} MB"
    if theirs is not None:
        line += (
            f" | {peer:<22}{theirs.seconds:8.2f} s {theirs.megabytes:5.0f} "
            f"MB | {theirs.seconds / ours.seconds:7.1f}x"
        )
    print(f"{line} | {note}" if note else line, flush=True)
