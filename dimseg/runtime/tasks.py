"""Independent tasks, run here or on joblib's workers with the same results in the same order."""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from dimseg.errors import UsageError
from dimseg.runtime.progress import track

Result = TypeVar("Result")

_WORKER_START_SECONDS = 3.0


def run_tasks(
    function: Callable[..., Result],
    arguments: Sequence[tuple[Any, ...]],
    description: str,
    *,
    jobs: int | None,
    seconds: float,
) -> list[Result]:
    """Call ``function`` with each tuple of arguments.

    With ``jobs=None`` all cores are used, unless the expected ``seconds`` of work would not repay
    starting the workers.
    """
    check_jobs(jobs)
    results: Iterable[Result]
    if jobs == 1 or len(arguments) < 2 or (jobs is None and seconds < 2 * _WORKER_START_SECONDS):
        results = (function(*task) for task in arguments)
    else:
        results = _on_workers(function, arguments, jobs or -1)
    return list(track(results, description, len(arguments)))


def check_jobs(jobs: int | None) -> None:
    if jobs == 0:
        raise UsageError("--jobs takes a number of processes, or -1 for all cores; not 0.")


def _on_workers(
    function: Callable[..., Result], arguments: Sequence[tuple[Any, ...]], jobs: int
) -> Iterator[Result]:
    from joblib import Parallel, delayed

    pool = Parallel(n_jobs=jobs, return_as="generator")
    for result, caught in pool(delayed(_keeping_warnings)(function, task) for task in arguments):
        for warning in caught:
            warnings.warn(warning, stacklevel=2)
        yield result


def _keeping_warnings(
    function: Callable[..., Result], task: tuple[Any, ...]
) -> tuple[Result, list[Any]]:
    """A worker's warnings belong to the caller, who may collect or filter them."""
    with warnings.catch_warnings(record=True) as caught:
        return function(*task), [warning.message for warning in caught]
