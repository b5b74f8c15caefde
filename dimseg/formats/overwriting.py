"""When an annotation file may be replaced without ``--overwrite``.

Any file that is there may hold someone's corrections, so it stays. The one exception is a file that
is still, byte for byte, what the same command wrote from the same sources. The cache remembers the
checksums of such files; without it every file stays, so losing the cache loses no work.
"""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path

from dimseg.dialogue import Dialogue
from dimseg.runtime.cache import Entry

# What ELAN's header says of the time and place of writing.
_CIRCUMSTANCES = re.compile(rb' (?:DATE|MEDIA_URL)="[^"]*"')


def same_content(path: Path, draft: Path) -> bool:
    return path.is_file() and _content(path) == _content(draft)


def _content(path: Path) -> tuple[bytes, bytes]:
    data = path.read_bytes()
    body = data.find(b"<TIME_ORDER") if path.suffix.lower() == ".eaf" else 0
    return _CIRCUMSTANCES.sub(b"", data[:body]), data[body:]


class OwnOutput:
    """The files that a command has written from these dialogues' sources."""

    def __init__(self, command: str, dialogues: Sequence[Dialogue]) -> None:
        sources = {str(source.resolve()) for source in {d.source for d in dialogues} if source}
        self.origin = command, sorted(sources)

    def remember(self, path: Path) -> None:
        self._entry(path).store({})

    def may_replace(self, path: Path) -> bool:
        return not path.exists() or not path.stat().st_size or self._entry(path).load() is not None

    def _entry(self, path: Path) -> Entry:
        with path.open("rb") as file:
            checksum = hashlib.file_digest(file, "sha256").hexdigest()
        return Entry("written", (self.origin, checksum), lasting=True)
