"""Keeping Python's cycle collector out of the way."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_collection() -> Iterator[None]:
    """Pause garbage collection.

    While millions of lasting objects are made, each collection would walk them all for nothing.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            if not gc.get_freeze_count():  # or the user has frozen objects, which must stay so
                gc.freeze()  # with unfreeze, this moves them to the oldest generation unvisited
                gc.unfreeze()
            gc.enable()
