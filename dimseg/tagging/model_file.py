"""The file that holds a model.

It is a zip archive of JSON, NumPy arrays without pickles, and for the encoder an ONNX graph.
Opening one runs no code.
"""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from dimseg.errors import InputError
from dimseg.formats.base.output import atomic_write

FORMAT = "dimseg-model"
FORMAT_VERSION = 1
SHIPPED_MODEL = Path(__file__).with_name("data") / "english.dimseg"

_MANIFEST, _STATE = "manifest.json", "state.json"
_MOST_UNPACKED_BYTES = 4 << 30
_SIGNS_OF_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, MemoryError),
    *(LookupError, TypeError, ValueError, AttributeError, RuntimeError),
)


class StoredModel(NamedTuple):
    manifest: dict[str, Any]
    state: dict[str, Any]
    digest: str


def write_model(
    path: Path, manifest: Mapping[str, Any], state: Mapping[str, Any], inputs: Collection[Path]
) -> None:
    members: dict[str, bytes] = {}

    def add_member(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        name = f"{len(members)}.{'bin' if isinstance(value, bytes) else 'npy'}"
        if not isinstance(value, bytes):
            np.save(buffer := io.BytesIO(), value, allow_pickle=False)
            value = buffer.getvalue()
        members[name] = value
        return {"$member": name}

    texts = {
        _MANIFEST: json.dumps(
            {"format": FORMAT, "format_version": FORMAT_VERSION, **manifest}, indent=1
        ),
        _STATE: json.dumps(state, default=add_member),
    }
    with atomic_write([path], inputs) as (draft,), zipfile.ZipFile(draft, "w") as archive:
        for name, content in (texts | members).items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


@contextmanager
def open_model(path: Path) -> Iterator[StoredModel]:
    """The file's contents. If the block fails on them, the file is reported as damaged."""
    try:
        data = path.read_bytes()
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            yield StoredModel(*_read(path, archive), hashlib.sha256(data).hexdigest())
    except InputError:
        raise
    except OSError as error:
        raise InputError(
            f"{path}: cannot be read: {error.strerror or error}. Check the path."
        ) from error
    except _SIGNS_OF_DAMAGE as error:
        raise InputError(
            f"{path}: is not a dimseg model, or is damaged ({str(error)[:80]}). Copy it again, or "
            "make one with `dimseg train`."
        ) from error


def _read(path: Path, archive: zipfile.ZipFile) -> tuple[dict[str, Any], dict[str, Any]]:
    if sum(member.file_size for member in archive.infolist()) > _MOST_UNPACKED_BYTES:
        raise InputError(f"{path}: unpacks to over the limit of 4 GB.")
    manifest = json.loads(archive.read(_MANIFEST))
    if manifest.pop("format") != FORMAT:
        raise ValueError("another format")
    if (version := manifest.pop("format_version")) != FORMAT_VERSION:
        raise InputError(
            f"{path}: has format version {version}, and this dimseg "
            f"reads version {FORMAT_VERSION}. Upgrade dimseg."
        )

    def read_member(value: dict[str, Any]) -> Any:
        if value.keys() != {"$member"}:
            return value
        content = archive.read(name := value["$member"])
        return (
            np.load(io.BytesIO(content), allow_pickle=False) if name.endswith(".npy") else content
        )

    return manifest, json.loads(archive.read(_STATE), object_hook=read_member)
