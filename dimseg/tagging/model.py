"""What every trained model is, and the file that holds one.

A model file is a zip archive of JSON, NumPy arrays without pickles, and for the encoder an ONNX
graph. Opening one runs no code.
"""

import hashlib
import io
import json
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from dimseg import __version__
from dimseg.dialogue import Dialogue, Segment
from dimseg.errors import InputError
from dimseg.formats.base.output import atomic_write

FORMAT = "dimseg-model"
FORMAT_VERSION = 1
SHIPPED_MODEL = Path(__file__).with_name("data") / "english.dimseg"

_MANIFEST, _STATE = "manifest.json", "state.json"
_MOST_UNPACKED_BYTES = 4 << 30
_KINDS = {
    "cascade": ("dimseg.tagging.cascade.tagger", "Cascade"),
    "light": ("dimseg.tagging.sequence.light", "LightTagger"),
    "encoder": ("dimseg.tagging.sequence.encoder", "EncoderTagger"),
}


@dataclass(frozen=True)
class TagOptions:
    """How to tag.

    Attributes
    ----------
    keep_segments
        Label the dialogue's own segments, without looking at their functions.
    back_off
        Give a more general function where no specific one is likely enough.
    explain
        Note on each segment the rule that fired, or the nearest examples.
    entities
        Entity files to use in place of the model's, as for another language.
    """

    keep_segments: bool = False
    back_off: bool = True
    explain: bool = False
    entities: tuple[str, ...] = ()
    jobs: int | None = None


@dataclass
class Card:
    """What a model says of itself."""

    scheme: str | None
    labels: dict[str, list[str]]
    settings: dict[str, Any] = field(default_factory=dict)
    training: dict[str, Any] = field(default_factory=dict)
    scores: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, dialogues: Sequence[Dialogue], settings: Mapping[str, Any]) -> Self:
        counts = Counter(
            (s.dimension, s.function) for dialogue in dialogues for s in dialogue.segments
        )
        labels: dict[str, list[str]] = {}
        for dimension, function in sorted(counts):
            labels.setdefault(dimension, []).append(function)
        training = {
            "dialogues": len(dialogues),
            "words": sum(int((~dialogue.words.vocal).sum()) for dialogue in dialogues),
            "segments": counts.total(),
            "label_counts": {
                f"{dimension}:{function}": n for (dimension, function), n in counts.most_common()
            },
            "dimseg": __version__,
        }
        # A user's scheme file may be gone when the model is used, so only a built-in one is named.
        scheme = next(
            (d.scheme for d in dialogues if d.scheme and not d.scheme.endswith(".toml")), None
        )
        return cls(scheme, labels, dict(settings), training)


class Model(ABC):
    kind: ClassVar[str]
    card: Card
    digest: str | None = None
    """Of the file that it was read from."""

    @abstractmethod
    def tag(self, dialogue: Dialogue, tagging: TagOptions) -> Dialogue:
        """The dialogue with this model's segments in place of any that it had."""

    @abstractmethod
    def state(self) -> dict[str, Any]:
        """JSON values, arrays and bytes."""

    @classmethod
    @abstractmethod
    def from_state(cls, card: Card, state: dict[str, Any]) -> Self: ...

    def __repr__(self) -> str:
        training = self.card.training
        return (
            f"<{self.card.settings.get('classifier', self.kind)} "
            f"model of {', '.join(self.card.labels)}, "
            f"trained on {training.get('dialogues')} dialogues "
            f"with {training.get('segments')} segments>"
        )

    def save(self, path: Path, inputs: Collection[Path] = ()) -> None:
        manifest = {
            "format": FORMAT,
            "format_version": FORMAT_VERSION,
            "kind": self.kind,
            **vars(self.card),
        }
        members: dict[str, bytes] = {}

        def stored(value: Any) -> Any:
            if isinstance(value, np.generic):
                return value.item()
            name = f"{len(members)}.{'bin' if isinstance(value, bytes) else 'npy'}"
            if not isinstance(value, bytes):
                np.save(buffer := io.BytesIO(), value, allow_pickle=False)
                value = buffer.getvalue()
            members[name] = value
            return {"$member": name}

        texts = {
            _MANIFEST: json.dumps(manifest, indent=1),
            _STATE: json.dumps(self.state(), default=stored),
        }
        with atomic_write([path], inputs) as (draft,), zipfile.ZipFile(draft, "w") as archive:
            for name, content in (texts | members).items():
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)


def relabelled(
    dialogue: Dialogue,
    segments: Sequence[Segment],
    card: Card,
    dimensions: tuple[str, ...],
    tagging: TagOptions,
) -> Dialogue:
    """The dialogue's words and speakers, with nothing left of its earlier annotation."""
    return replace(
        dialogue,
        segments=tuple(segments),
        scheme=card.scheme,
        dimensions=dimensions,
        utterances=dialogue.utterances if tagging.keep_segments else (),
        unlabelled=(),
        origin=None,
        unmeasurable=(),
    )


def load_model(path: Path) -> Model:
    try:
        data = path.read_bytes()
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            model = _read(path, archive)
    except InputError:
        raise
    except OSError as error:
        raise InputError(
            f"{path}: cannot be read: {error.strerror or error}. Check the path."
        ) from error
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        LookupError,
        TypeError,
        ValueError,
        AttributeError,
        RuntimeError,
        MemoryError,
    ) as error:
        raise InputError(
            f"{path}: is not a dimseg model, or is damaged ({str(error)[:80]}). Copy it again, or "
            "make one with `dimseg train`."
        ) from error
    model.digest = hashlib.sha256(data).hexdigest()
    return model


def _read(path: Path, archive: zipfile.ZipFile) -> Model:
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

    def restored(value: dict[str, Any]) -> Any:
        if value.keys() != {"$member"}:
            return value
        content = archive.read(value["$member"])
        return (
            np.load(io.BytesIO(content), allow_pickle=False)
            if value["$member"].endswith(".npy")
            else content
        )

    module, name = _KINDS[manifest.pop("kind")]
    card = Card(**manifest)
    if card.scheme is not None and not card.scheme.isalnum():
        raise ValueError("its scheme is not a built-in one")
    state = json.loads(archive.read(_STATE), object_hook=restored)
    return getattr(import_module(module), name).from_state(card, state)
