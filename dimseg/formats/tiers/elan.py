"""ELAN's annotation format, EAF. Any version is read, and 3.0 is written."""

import json
import math
import mimetypes
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

from lxml import etree

from dimseg.audio.files import AUDIO_SUFFIXES
from dimseg.dialogue import Dialogue, Interval, Speaker
from dimseg.errors import listed, warn
from dimseg.formats.base.output import add_element, write_xml
from dimseg.formats.base.request import ReadRequest, ReadResult
from dimseg.formats.base.source_file import SourceFile
from dimseg.formats.dialogue_json import relative_link, speaker_from, speaker_record
from dimseg.formats.tiers.reading import read_tiers
from dimseg.formats.tiers.roles import RawTier
from dimseg.formats.tiers.writing import tiers_of

_SPEAKERS_PROPERTY = "dimseg.speakers"
_SCHEMA = "{http://www.w3.org/2001/XMLSchema-instance}noNamespaceSchemaLocation"


def read(file: SourceFile, request: ReadRequest) -> ReadResult:
    if file.xml.tag != "ANNOTATION_DOCUMENT":
        raise file.error("is not an ELAN file. In ELAN, use Save As.")
    try:
        result = read_tiers(file, _Document(file).tiers(), request)
        linked = [d.changed(speakers=tuple(_speakers(file, d))) for d in result.dialogues]
        return replace(result, dialogues=linked)
    except (KeyError, TypeError, AttributeError, OverflowError, json.JSONDecodeError) as error:
        problem = f"refers to something that it does not hold ({error}). Check that ELAN opens it."
        raise file.error(problem) from error


class _Document:
    """Works out every annotation's time, a parent tier before those that depend on it."""

    def __init__(self, file: SourceFile) -> None:
        self.file = file
        self.slots = {
            slot.get("TIME_SLOT_ID"): _milliseconds(file, slot, "TIME_VALUE")
            for slot in file.xml.iter("TIME_SLOT")
        }
        self.unaligned = {name for name, time in self.slots.items() if math.isnan(time)}
        self.spans: dict[str, tuple[float, float, bool]] = {}

    def tiers(self) -> list[RawTier]:
        elements = list(self.file.xml.iter("TIER"))
        done: dict[str | None, RawTier | None] = {None: None}
        while waiting := [each for each in elements if each.get("TIER_ID", "") not in done]:
            ready = [each for each in waiting if (each.get("PARENT_REF") or None) in done]
            if not ready:
                raise KeyError(waiting[0].get("PARENT_REF"))
            done |= {element.get("TIER_ID", ""): self._tier(element) for element in ready}
        return [tier for element in elements if (tier := done[element.get("TIER_ID", "")])]

    def _tier(self, element: Any) -> RawTier:
        aligned, referring = (list(element.iter(f"{k}_ANNOTATION")) for k in ("ALIGNABLE", "REF"))
        self._time_aligned(aligned)
        self._time_referring(referring)
        timed = [(self.spans[each.get("ANNOTATION_ID")], each) for each in aligned + referring]
        intervals = [
            Interval(a, b, each.findtext("ANNOTATION_VALUE") or "") for (a, b, _), each in timed
        ]
        estimated = 2 * sum(span[2] for span, _ in timed) > len(timed)
        participant = (element.get("PARTICIPANT") or "").strip() or None
        return RawTier(
            element.get("TIER_ID", ""), intervals, participant, element.get("PARENT_REF"), estimated
        )

    def _time_aligned(self, annotations: list[Any]) -> None:
        """Slots with no value share out the time between the nearest that have one."""
        edges = [(each.get("TIME_SLOT_REF1"), each.get("TIME_SLOT_REF2")) for each in annotations]
        following = dict(edges)
        for first, second in edges:
            chain = [first, second]
            while (
                math.isnan(self.slots[chain[-1]])
                and chain[-1] in following
                and len(chain) <= len(edges)
            ):
                chain.append(following[chain[-1]])
            start, end = self.slots[first], self.slots[chain[-1]]
            for step, slot in enumerate(chain[1:-1], 1):
                self.slots[slot] = round(start + (end - start) * step / (len(chain) - 1), 3)
        for annotation, (first, second) in zip(annotations, edges, strict=True):
            start, end = self.slots[first], self.slots[second]
            if not start <= end:
                problem = "an annotation has no time, or ends before it starts. Align it in ELAN."
                raise self.file.error(problem, annotation.sourceline)
            estimated = first in self.unaligned or second in self.unaligned
            self.spans[annotation.get("ANNOTATION_ID")] = (start, end, estimated)

    def _time_referring(self, annotations: list[Any]) -> None:
        """An association takes its parent's time, and a symbolic subdivision a share of it."""

        def parent(annotation: Any) -> str:
            return annotation.get("ANNOTATION_REF")

        for name, group in groupby(sorted(annotations, key=parent), parent):
            children = list(group)
            after = {child.get("PREVIOUS_ANNOTATION"): child for child in children}
            if len(after) == len(children) and None in after:
                children = [after[None]]
                while len(children) < len(after):
                    children.append(after[children[-1].get("ANNOTATION_ID")])
            start, end, estimated = self.spans[name]
            edges = [
                round(start + (end - start) * n / len(children), 3)
                for n in range(len(children) + 1)
            ]
            for child, first, last in zip(children, edges, edges[1:], strict=False):
                self.spans[child.get("ANNOTATION_ID")] = (
                    first,
                    last,
                    estimated or len(children) > 1,
                )


def _milliseconds(file: SourceFile, element: Any, attribute: str) -> float:
    try:
        return int(element.get(attribute)) / 1000 if element.get(attribute) else math.nan
    except ValueError:
        problem = f"{attribute} is {element.get(attribute)!r}, not milliseconds. Correct it."
        raise file.error(problem, element.sourceline) from None


def _speakers(file: SourceFile, dialogue: Dialogue) -> list[Speaker]:
    """As dimseg noted them in the file, or else with the linked media as their audio."""
    noted = file.xml.findtext(f"HEADER/PROPERTY[@NAME='{_SPEAKERS_PROPERTY}']") or "[]"
    known = {
        each.label: each for each in (speaker_from(r, file.path.parent) for r in json.loads(noted))
    }
    media = _media(file)
    sounds = {
        path: offset for path, offset in media.items() if path.suffix.lower() == ".wav"
    } or media
    speakers = []
    for speaker in (known.get(each.label, each) for each in dialogue.speakers):
        own = [
            path
            for path in sounds
            if speaker.label.casefold() in re.split(r"[\W_]+", path.stem.casefold())
        ]
        choice = own if len(own) == 1 and len(sounds) > 1 else list(sounds)
        if not (isinstance(speaker.audio, Path) and speaker.audio.is_file()):
            path = choice[0] if len(choice) == 1 else None
            speaker = replace(speaker, audio=path, offset=sounds[path] if path else speaker.offset)
        speakers.append(speaker)
    if sounds and any(speaker.audio is None for speaker in speakers) and not known:
        warn(f"{file}: links {listed(p.name for p in sounds)}. Say whose is which with --speakers.")
    return speakers


def _media(file: SourceFile) -> dict[Path, float]:
    """The linked files that are there, each with the dialogue time at which it begins."""
    found = {}
    for link in file.xml.iter("MEDIA_DESCRIPTOR"):
        urls = [link.get(name) or "" for name in ("RELATIVE_MEDIA_URL", "MEDIA_URL")]
        names = [re.sub(r"^file:(//)?", "", url).replace("\\", "/") for url in urls if url]
        names += [unquote(name) for name in names]
        # Never a network share: opening a file must not make a connection.
        places = [name for name in names if not name.startswith("//")]
        places += [PurePosixPath(name).name for name in names]
        for path in (file.path.parent / place for place in places if len(place) < 250):
            if path.suffix.lower() in AUDIO_SUFFIXES and path.is_file():
                origin = _milliseconds(file, link, "TIME_ORIGIN")
                found[path] = 0.0 if math.isnan(origin) else -origin
                break
    return found


def write(dialogues: Sequence[Dialogue], path: Path, folder: Path) -> None:
    """One dialogue."""
    (dialogue,) = dialogues
    tiers = tiers_of(dialogue, digits=3)
    if any(interval.start < 0 for tier in tiers for interval in tier.intervals):
        raise SourceFile(folder / path.name).error(
            "ELAN cannot hold times before 0. Write a TextGrid."
        )
    date = datetime.now(UTC).isoformat(timespec="seconds")
    root = etree.Element("ANNOTATION_DOCUMENT", AUTHOR="", DATE=date, FORMAT="3.0", VERSION="3.0")
    root.set(_SCHEMA, "http://www.mpi.nl/tools/elan/EAFv3.0.xsd")
    _write_header(root, dialogue, folder, sum(len(tier.intervals) for tier in tiers))
    order = add_element(root, "TIME_ORDER")
    slots, taken = list[Any](), set[str]()
    for tier in tiers:
        name = tier.name
        while name in taken:
            name += "_"
        taken.add(name)
        element = add_element(
            root,
            "TIER",
            LINGUISTIC_TYPE_REF="default-lt",
            PARTICIPANT=tier.participant,
            TIER_ID=name,
        )
        for start, end, label in tier.intervals:
            identifier = f"a{len(slots) // 2 + 1}"
            annotation = add_element(
                add_element(element, "ANNOTATION"), "ALIGNABLE_ANNOTATION", ANNOTATION_ID=identifier
            )
            add_element(annotation, "ANNOTATION_VALUE", label)
            slots += [(start, annotation, "TIME_SLOT_REF1"), (end, annotation, "TIME_SLOT_REF2")]
    for number, (time, annotation, edge) in enumerate(sorted(slots, key=lambda slot: slot[0]), 1):
        add_element(
            order, "TIME_SLOT", TIME_SLOT_ID=f"ts{number}", TIME_VALUE=str(round(time * 1000))
        )
        annotation.set(edge, f"ts{number}")
    add_element(
        root,
        "LINGUISTIC_TYPE",
        GRAPHIC_REFERENCES="false",
        LINGUISTIC_TYPE_ID="default-lt",
        TIME_ALIGNABLE="true",
    )
    write_xml(path, root)


def _write_header(root: Any, dialogue: Dialogue, folder: Path, n_annotations: int) -> None:
    header = add_element(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    offsets = {s.audio: s.offset for s in dialogue.speakers if isinstance(s.audio, Path)}
    for audio, offset in offsets.items():
        link = relative_link(audio, folder)
        kind = "audio/x-wav" if audio.suffix.lower() == ".wav" else mimetypes.guess_type(audio)[0]
        add_element(
            header,
            "MEDIA_DESCRIPTOR",
            MEDIA_URL=unquote(audio.resolve().as_uri()),
            MIME_TYPE=kind or "audio/*",
            RELATIVE_MEDIA_URL=link if link.startswith("../") else f"./{link}",
            TIME_ORIGIN=str(round(-1000 * offset)) if offset < 0 else None,
        )
    records = [speaker_record(speaker, folder) for speaker in dialogue.speakers]
    add_element(
        header, "PROPERTY", json.dumps(records, ensure_ascii=False), NAME=_SPEAKERS_PROPERTY
    )
    add_element(header, "PROPERTY", str(n_annotations), NAME="lastUsedAnnotationId")
