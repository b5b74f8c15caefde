"""Progress of work that turns out to take a while."""

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

from dimseg.errors import inform

Item = TypeVar("Item")

_QUIET_SECONDS = 1.0
_SECONDS_BETWEEN_LOG_LINES = 10.0


def track(items: Iterable[Item], description: str, total: int) -> Iterator[Item]:
    """Yield the items. A terminal shows a passing bar; elsewhere a line is logged now and then.

    A notebook shows those lines without any logging set up.
    """
    terminal = sys.stderr is not None and sys.stderr.isatty()
    pause = _QUIET_SECONDS if terminal else _SECONDS_BETWEEN_LOG_LINES
    due = time.monotonic() + pause
    remaining = iter(items)
    for done, item in enumerate(remaining, 1):
        yield item
        if time.monotonic() < due or done == total:
            continue
        if terminal:
            yield from _with_bar(remaining, description, done, total)
            return
        inform(f"{description}: {done:,} of {total:,}", always="ipykernel" in sys.modules)
        due = time.monotonic() + pause


def _with_bar(items: Iterator[Item], description: str, done: int, total: int) -> Iterator[Item]:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(description, total=total, completed=done)
        for item in items:
            yield item
            bar.advance(task)
