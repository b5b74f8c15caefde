"""Arrays kept on disk between runs. An entry holds no pickle, and a damaged one is a miss."""

import contextlib
import hashlib
import os
import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

from dimseg import __version__

Arrays = dict[str, NDArray[Any]]


def cache_folder() -> Path:
    return Path(os.environ.get("DIMSEG_CACHE") or user_cache_path("dimseg"))


def file_stamp(path: Path) -> tuple[str, int, int, int]:
    """What changes when a file does. The change time catches copies that keep the date."""
    status = path.stat()
    return str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns


class Entry:
    """The arrays stored for a key, which is any value with a faithful ``repr``."""

    def __init__(self, kind: str, key: object) -> None:
        digest = hashlib.sha256(repr((__version__, key)).encode()).hexdigest()[:32]
        self.path = cache_folder() / kind / f"{digest}.npz"

    def load(self) -> Arrays | None:
        try:
            with self.path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
                return dict(stored)
        except (OSError, ValueError, EOFError, zipfile.BadZipFile):
            return None

    def store(self, arrays: Mapping[str, Any]) -> None:
        # A full or read-only disk costs time on the next run, not this run's result.
        with contextlib.suppress(OSError):
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.path.parent) as scratch:
                draft = Path(scratch, self.path.name)
                np.savez(draft, **arrays)
                draft.replace(self.path)
