"""From what the user names (files, folders, corpora, ``example``) to dialogues."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from dimseg.audio.files import AUDIO_SUFFIXES
from dimseg.corpora import example
from dimseg.corpora.tagged_lines import with_roles
from dimseg.dialogue import Dialogue
from dimseg.errors import InputError, counted, listed, warn
from dimseg.formats.base.labels import respell_labels
from dimseg.formats.base.mapping import Role, TierMapping
from dimseg.formats.base.request import ReadRequest
from dimseg.formats.base.source_file import SourceFile, in_either_case
from dimseg.formats.tables.sheet import sheets_of
from dimseg.runtime.memory import without_collection
from dimseg.runtime.progress import track
from dimseg.schemes import recognise_scheme
from dimseg.sources.readers import CORPUS_READERS, READERS, SUFFIXES, TABLES, suffix_by_content
from dimseg.sources.speaker_audio import recording, with_audio_beside

Source = str | Path | Dialogue


@dataclass
class Loaded:
    """Dialogues, every file that they came from, and the errors that were set aside."""

    dialogues: list[Dialogue] = field(default_factory=list)
    files: set[Path] = field(default_factory=set)
    errors: list[str] = field(default_factory=list)
    roles: dict[str, Role | None] = field(default_factory=dict)


@without_collection()
def load(sources: Sequence[Source], reading: ReadRequest, *, keep_going: bool = False) -> Loaded:
    """With ``keep_going``, a file that cannot be read is noted, and the others still are."""
    loaded = Loaded(
        [each for each in sources if isinstance(each, Dialogue) and reading.wants(each.id)]
    )
    paths = [_path(source) for source in sources if not isinstance(source, Dialogue)]
    reading.named = {path for path in paths if not path.is_dir()}
    source_of = dict({p.resolve(): (p, path) for path in paths for p in _places(path)}.values())
    places = list(source_of)
    reading.files = [place for place in places if not place.is_dir()]
    read: dict[Path, list[Dialogue] | None] = {}
    # Recordings come last: one that a transcript turns out to use is no dialogue of its own.
    transcripts = [place for place in places if not _is_audio(place)]
    for place in track(transcripts, "Reading", len(transcripts)):
        try:
            read[place] = _read(place, reading)
        except InputError as error:
            if not keep_going:
                raise
            loaded.errors.append(str(error))
    read = _without_companions(read, reading)
    for _, group in groupby(
        read, lambda place: source_of[place] if source_of[place].is_dir() else place.parent
    ):
        files = [read[place] or [] for place in group]
        found = [
            with_audio_beside(each, alone_in_file=len(own) == 1) for own in files for each in own
        ]
        loaded.dialogues += _with_scheme(found)
    loaded.dialogues += _bare_recordings(places, loaded, reading, keep_going=keep_going)
    if unknown := [str(place) for place, found in read.items() if found is None]:
        warn(f"Passed over {counted(len(unknown), 'file')} with no dialogue: {listed(unknown, 4)}.")
    if not loaded.dialogues and not loaded.errors:
        raise InputError(_why_nothing(sources, reading))
    loaded.dialogues = _with_own_ids(loaded.dialogues)
    audio = (speaker.audio for dialogue in loaded.dialogues for speaker in dialogue.speakers)
    loaded.files = {
        *reading.files,
        *reading.companions,
        *(each for each in audio if isinstance(each, Path)),
    }
    return loaded


def _path(source: str | Path) -> Path:
    if source == example.NAME and not Path(source).exists():
        return example.FOLDER
    path = Path(source).expanduser()
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a name that is too long)
        raise InputError(f"{path}: there is no such file or folder. Check the path.")
    return path


def _is_audio(path: Path) -> bool:
    return path.suffix.lower() in AUDIO_SUFFIXES and not path.is_dir()


def _places(path: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """The files to read, and the corpus folders that have a reader of their own."""
    if not path.is_dir() or any(reader.recognises(path) for reader in CORPUS_READERS):
        yield path
    elif path.resolve() not in above:
        try:
            children = sorted(
                child for child in path.iterdir() if not child.name.startswith((".", "~$", "__"))
            )
        except OSError as error:
            raise InputError(f"{path}: cannot be listed: {error.strerror}.") from error
        for child in children:
            if child.is_dir() or child.suffix.lower() in SUFFIXES + AUDIO_SUFFIXES:
                yield from _places(child, above | {path.resolve()})


def _read(path: Path, reading: ReadRequest) -> list[Dialogue] | None:
    """None for a file in a folder that is of no known kind."""
    if path.is_dir():
        return next(r for r in CORPUS_READERS if r.recognises(path)).read(path, reading)
    file, suffix = SourceFile(path), path.suffix.lower()
    if suffix == ".trans":
        dadb = in_either_case(path.with_suffix(".dadb"))
        return [] if dadb in reading.files else _read(dadb, reading)
    if suffix not in SUFFIXES:
        raise file.error(
            f"{suffix or 'no extension'} is not a known format. "
            f"Known: {', '.join(SUFFIXES)}, and audio."
        )
    if not file.data.strip():
        if path in reading.named:
            raise file.error("is empty. Check that it was saved.")
        return None
    suffix, passed_over = suffix_by_content(file, reading), len(reading.passed_over)
    for reader in READERS:
        if suffix in reader.suffixes and reader.recognises(file, reading):
            found = reader.read(file, reading)
            if (
                any(len(d.words) or d.segments or d.tiers for d in found)
                or len(reading.passed_over) > passed_over
            ):
                return found
            if path in reading.named:
                raise file.error("holds no words or segments. Check that it was saved whole.")
            return None
    if path not in reading.named:
        return None
    if suffix in TABLES:
        raise file.error(
            "has no column of words or text among "
            f"{listed(map(repr, sheets_of(file, reading.mapping)[0].header), 12)}. "
            "Name it with --tier 'COLUMN=words', or add a header row such as speaker,text."
        )
    raise file.error(
        "is not one of the kinds of JSON or XML that dimseg reads. See docs/formats.md."
    )


def _without_companions(
    read: dict[Path, list[Dialogue] | None], reading: ReadRequest
) -> dict[Path, list[Dialogue] | None]:
    """Leave out files read as part of another, and RTTMs that a transcript makes needless."""
    companions = {path.resolve() for path in reading.companions}
    transcribed = {
        d.id for path, found in read.items() if path.suffix.lower() != ".rttm" for d in found or ()
    }
    kept = {
        path: found
        for path, found in read.items()
        if path.resolve() not in companions or path.suffix.lower() == ".trans"
    }
    for path, found in kept.items():
        if path.suffix.lower() == ".rttm" and found:
            kept[path] = [dialogue for dialogue in found if dialogue.id not in transcribed]
    return kept


def _bare_recordings(
    places: Iterable[Path], loaded: Loaded, reading: ReadRequest, *, keep_going: bool
) -> list[Dialogue]:
    used = {
        s.audio.resolve().with_suffix("")
        for d in loaded.dialogues
        for s in d.speakers
        if isinstance(s.audio, Path)
    }
    bare = {
        place.with_suffix(""): place
        for place in places
        if _is_audio(place) and place.resolve().with_suffix("") not in used
    }
    # Beside transcripts, a stray recording is more likely some speaker's than a dialogue.
    paths = [
        path
        for path in bare.values()
        if path in reading.named or not (loaded.dialogues or loaded.errors)
    ]
    reading.stray_audio = [path for path in bare.values() if path not in paths]
    dialogues = []
    for path in filter(lambda path: reading.wants(path.stem), paths):
        try:
            dialogues.append(recording(path))
        except InputError as error:
            if len(paths) == 1 and not keep_going:
                raise
            loaded.errors.append(str(error))
    return dialogues


def _why_nothing(sources: Sequence[Source], reading: ReadRequest) -> str:
    place = listed((source.id if isinstance(source, Dialogue) else source for source in sources), 3)
    if reading.passed_over:
        ids = listed(dict.fromkeys(reading.passed_over))
        return f"{place}: no dialogue matches --only {' '.join(reading.only)}. The ids are {ids}."
    return (
        f"{place}: holds no dialogue. dimseg reads {', '.join(SUFFIXES)}, audio, and AMI's folder."
    )


def _with_scheme(dialogues: list[Dialogue]) -> list[Dialogue]:
    """One dialogue may have too few labels to show its scheme, but its whole source does."""
    unknown = [dialogue.scheme is None and bool(dialogue.segments) for dialogue in dialogues]
    pairs = ((s.dimension, s.function) for dialogue in dialogues for s in dialogue.segments)
    if any(unknown) and (scheme := recognise_scheme(pairs)):
        dialogues = [
            respell_labels(dialogue.changed(scheme=scheme), TierMapping()) if wanting else dialogue
            for dialogue, wanting in zip(dialogues, unknown, strict=True)
        ]
    return [with_roles(dialogue) for dialogue in dialogues]


def _with_own_ids(dialogues: list[Dialogue]) -> list[Dialogue]:
    """Dialogues with the same id get their folder's name, their file's, or else a number."""
    for attempt in range(3):
        counts = Counter(dialogue.id for dialogue in dialogues)
        for name in (name for name, count in counts.items() if count > 1):
            twins = [at for at, dialogue in enumerate(dialogues) if dialogue.id == name]
            paths = [(dialogues[at].source or Path()).resolve() for at in twins]
            marks = (
                [p.parent.name for p in paths],
                [p.name for p in paths],
                range(1, len(twins) + 1),
            )[attempt]
            if len(set(marks)) > 1:
                for at, mark in zip(twins, marks, strict=True):
                    own = str(mark) if str(mark).startswith(f"{name}.") else f"{mark}/{name}"
                    dialogues[at] = dialogues[at].changed(id=own)
    return dialogues
