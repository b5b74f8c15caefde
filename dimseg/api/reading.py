"""Reading sources: the options that every command shares."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, TypedDict, Unpack

from dimseg.conversion.by_similarity import convert, declare_scheme
from dimseg.corpora.splits import split_named
from dimseg.dialogue import Dialogue
from dimseg.errors import InputError, UsageError, choose, counted, inform, listed, warn
from dimseg.formats.base.mapping import TierMapping
from dimseg.formats.base.request import ReadRequest
from dimseg.formats.tables.speaker_table import assign_speakers
from dimseg.schemes import load_scheme
from dimseg.sources.loading import Loaded, Source, audio_files, load
from dimseg.sources.speaker_audio import Audio, with_named_audio

Sources = Source | Iterable[Source]
Names = str | Sequence[str]


class ReadOptions(TypedDict, total=False):
    """
    Attributes
    ----------
    only
        Patterns for the ids of the dialogues to read, such as ``"ES2002*"``.
    split
        The corpus's own parts to read: ``train``, ``dev`` or ``test``.
    scheme
        The tag set to work in, by name or ``.toml`` file. Other labels are converted to it.
    from_scheme
        The tag set that the sources are in, where their labels do not show it.
    mapping, tier
        A mapping file, and single ``PATTERN=ROLE`` rules, for the user's tiers and columns.
    audio
        ``[SPEAKER=]FILE[:CHANNEL][@OFFSET]``, several of those, (samples, rate), or a dict of
        any of them by speaker.
    speakers
        A table of people, roles, audio files and channels.
    """

    only: Names
    split: Names
    scheme: str | Path | None
    from_scheme: str | Path | None
    mapping: str | Path | None
    tier: Names
    audio: Audio | None
    speakers: str | Path | None


def read(*sources: Sources, **options: Unpack[ReadOptions]) -> list[Dialogue]:
    """The dialogues in files, folders, corpora or ``"example"``.

    >>> read("example", only="*-library")
    [<Dialogue example-library: 2 speakers, ...>]
    """
    return load_sources(sources, options).dialogues


def as_names(given: Any, separator: str | None = ",") -> tuple[Any, ...]:
    """One value or several, where a string may list several."""
    several = () if given is None else given if isinstance(given, list | tuple | set) else [given]
    parts = (
        each.split(separator) if isinstance(each, str) and separator else [each] for each in several
    )
    return tuple(part.strip() if isinstance(part, str) else part for own in parts for part in own)


def flatten_sources(sources: Iterable[Sources]) -> list[Source]:
    flat = [
        each
        for source in sources
        for each in ([source] if isinstance(source, str | Path | Dialogue) else source)
    ]
    if not flat:
        raise UsageError(
            "Give at least one source: a file, a folder, a corpus or the word example."
        )
    return flat


def reading_for(options: ReadOptions, dimensions: Sequence[str] = ()) -> ReadRequest:
    if unknown := options.keys() - ReadOptions.__annotations__.keys():
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    scheme, mapping = options.get("scheme"), options.get("mapping")
    return ReadRequest(
        load_scheme(scheme).name if scheme else None,
        as_names(options.get("only"), None),
        TierMapping.load(
            Path(mapping) if mapping else None, as_names(options.get("tier"), None), dimensions
        ),
    )


def load_sources(
    sources: Iterable[Sources],
    options: ReadOptions,
    dimensions: Sequence[str] = (),
    *,
    keep_going: bool = False,
    closest: bool = False,
    pooled: bool = False,
) -> Loaded:
    """The sources' dialogues and files, and what their readers noted.

    With ``pooled``, different schemes are brought to one: ISO, unless another is asked for.
    """
    reading = reading_for(options, dimensions)
    found = load(flatten_sources(sources), reading, keep_going=keep_going)
    found.files |= {
        Path(str(path)) for key in ("mapping", "speakers") if (path := options.get(key))
    }
    dialogues = _in_splits(found.dialogues, as_names(options.get("split")))
    if table := options.get("speakers"):
        dialogues = assign_speakers(dialogues, Path(table), complete=not reading.only)
    if (
        (audio := options.get("audio")) is not None
        and dialogues
        and not (isinstance(audio, list | tuple) and not audio)
    ):
        dialogues = with_named_audio(dialogues, audio)
    used = audio_files(dialogues)
    found.files |= used
    stray = [path for path in found.stray_audio if path.resolve() not in used]
    if stray and not reading.only:
        warn(
            f"No transcript uses {counted(len(stray), 'recording')}: "
            f"{listed(stray, 4)}. Assign them with --speakers."
        )
    if source := options.get("from_scheme"):
        dialogues = [declare_scheme(dialogue, load_scheme(source)) for dialogue in dialogues]
    several = len({dialogue.scheme for dialogue in dialogues if dialogue.segments} - {None}) > 1
    found.dialogues = in_scheme(
        dialogues, reading.scheme or ("iso" if pooled and several else None), closest=closest
    )
    return found


def in_scheme(
    dialogues: Sequence[Dialogue], scheme: str | None, *, closest: bool = False
) -> list[Dialogue]:
    if scheme is None:
        return list(dialogues)
    converted, summaries = convert(dialogues, load_scheme(scheme), closest=closest)
    for summary in summaries:
        inform(str(summary), always=True)
    return converted


def only_dimensions(dialogues: list[Dialogue], wanted: Sequence[str]) -> list[Dialogue]:
    known = dict.fromkeys(name for dialogue in dialogues for name in dialogue.dimensions)
    kept = {choose("dimension", name, known) for name in wanted}
    return [dialogue.in_dimensions(kept) for dialogue in dialogues] if kept else dialogues


def with_pitch_range(
    dialogues: Sequence[Dialogue], pitch_range: Sequence[float] | None
) -> list[Dialogue]:
    if pitch_range is None:
        return list(dialogues)
    if len(pitch_range) != 2 or not 10 <= pitch_range[0] < pitch_range[1] <= 4000:
        raise UsageError(
            "--pitch-range takes a floor and a higher ceiling, "
            f"from 10 to 4000 Hz; not {pitch_range}."
        )
    fixed = (float(pitch_range[0]), float(pitch_range[1]))
    return [
        d.changed(speakers=tuple(replace(s, pitch_range=fixed) for s in d.speakers))
        for d in dialogues
    ]


def _in_splits(dialogues: list[Dialogue], wanted: Sequence[str]) -> list[Dialogue]:
    splits = {split_named(name) or name for name in wanted}
    kept = [dialogue for dialogue in dialogues if not splits or dialogue.split in splits]
    if dialogues and not kept:
        there = (
            listed(dict.fromkeys(d.split for d in dialogues if d.split))
            or "none; pick dialogues with --only"
        )
        raise InputError(
            f"{dialogues[0].source}: has no split {listed(wanted)}. Its splits are {there}."
        )
    return kept


def load_counterparts(
    dialogues: Sequence[Dialogue], other: Sources, options: ReadOptions, dimensions: Sequence[str]
) -> Loaded:
    """The second source, or enough of it to hold these dialogues, whatever their ids are there."""
    shared: Any = {key: value for key, value in options.items() if key != "split"}
    sources = flatten_sources([other])
    if shared.get("only"):
        # Where the ids agree, the rest of a large corpus need not be read.
        with suppress(InputError):
            second = load_sources(sources, shared, dimensions)
            if {each.id for each in dialogues} <= {each.id for each in second.dialogues}:
                return second
        del shared["only"]
    return load_sources(sources, shared, dimensions)
