"""Arrays kept on disk between runs. An entry holds no pickle, and a damaged one is a miss."""

import contextlib
import hashlib
import os
import tempfile
import zipfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

Arrays = dict[str, NDArray[Any]]


def cache_folder() -> Path:
    return Path(os.environ.get("DIMSEG_CACHE") or user_cache_path("dimseg"))


def file_stamp(path: Path) -> tuple[object, ...]:
    """What changes when a file does. The change time catches copies that keep the date."""
    status = path.stat()
    return path.name, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


@cache
def _code_digest() -> str:
    """Two installs from a repository can differ and still have one version number."""
    package = Path(__file__).parents[1]
    files = sorted([*package.rglob("*.py"), *package.rglob("*.toml")])
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


class Entry:
    """The arrays stored for a key, which is any value with a faithful ``repr``.

    Unless it is ``lasting``, an entry holds only for the dimseg that computed it.
    """

    def __init__(self, kind: str, key: object, *, lasting: bool = False) -> None:
        stamped = repr((None if lasting else _code_digest(), key))
        digest = hashlib.sha256(stamped.encode()).hexdigest()[:32]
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
