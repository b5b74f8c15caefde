"""From what the user names (files, folders, ``example``) to the files and corpora to read."""

import os
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

from dimseg.audio.files import AUDIO_SUFFIXES
from dimseg.corpora import example
from dimseg.errors import InputError
from dimseg.formats.tables.result_tables import holds_results
from dimseg.sources.readers import CORPUS_READERS, known_suffixes


def source_path(source: str | Path) -> Path:
    if source == example.NAME and not Path(source).exists():
        return example.FOLDER
    path = Path(source).expanduser()
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        raise InputError(f"{path}: there is no such file or folder. Check the path.")
    return path


def find_files(sources: Collection[Path], output: Path | None = None) -> dict[Path, Path]:
    """Each file to read, or corpus folder with a reader of its own, and the folder that it is in.

    For a file that was found by searching, that is the folder which the user named. A folder
    ``output`` that lies inside a source is not searched.
    """
    suffixes = {*known_suffixes(), *AUDIO_SUFFIXES}
    closed = frozenset([output.resolve()] if output else [])
    found = {
        path.resolve(): (path, source if source.is_dir() else source.parent)
        for source in sources
        for path in _search(source, suffixes, closed - {source.resolve()})
    }
    return dict(found.values())


def _search(path: Path, suffixes: set[str], closed: frozenset[Path]) -> Iterator[Path]:
    """``closed`` folders are not entered, which also ends a loop of links."""
    if not path.is_dir() or any(reader.recognises(path) for reader in CORPUS_READERS):
        yield path
    elif path.resolve() not in closed:
        try:
            children = sorted(
                child for child in path.iterdir() if not child.name.startswith((".", "~$", "__"))
            )
        except OSError as error:
            raise InputError(f"{path}: cannot be listed: {error.strerror}.") from error
        closed |= {path.resolve()}
        for child in children:
            if _is_source(child, suffixes):
                yield from _search(child, suffixes, closed)


def _is_source(path: Path, suffixes: set[str]) -> bool:
    """The reports and tables of results that dimseg wrote into a folder are not read back."""
    with suppress(OSError):  # whoever reads it will say what is wrong
        if path.is_dir():
            return b"dimseg" not in (path / "report.html").read_bytes()
        return path.suffix.lower() in suffixes and not holds_results(path)
    return True
