"""DiAML as XML: TEI words on a timeline, span groups over them, and dialogue acts on those."""

import math
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from lxml import etree

from dimseg.dialogue import Dialogue, Segment, Speaker
from dimseg.errors import warn
from dimseg.formats.base.builder import UNNAMED_SPEAKER, DialogueBuilder
from dimseg.formats.base.output import add_element, write_xml
from dimseg.formats.base.request import ReadRequest, ReadResult
from dimseg.formats.base.source_file import SourceFile
from dimseg.formats.base.times import seconds
from dimseg.formats.dialogbank.events import PAUSES, event_text
from dimseg.schemes import UNSPECIFIED, load_scheme

_ID = "{http://www.w3.org/XML/1998/namespace}id"
_QUALIFIERS = ("certainty", "conditionality", "sentiment")


def recognises(file: SourceFile, request: ReadRequest) -> bool:
    return any(True for _ in file.xml.iter("{*}diaml", "{*}dialogueAct"))


def read(file: SourceFile, request: ReadRequest) -> ReadResult:
    return ReadResult([_Document(file).dialogue()])


def _references(element: Any, *attributes: str) -> list[str]:
    """The ids in the first of these attributes that is there, with or without their ``#``."""
    value = next(filter(None, map(element.get, attributes)), "")
    return [name.lstrip("#") for name in value.replace(",", " ").split()]


class _Document:
    def __init__(self, file: SourceFile) -> None:
        self.file, self.root = file, file.xml
        self.transcript = DialogueBuilder(file.stem, file.path)
        self.elements = {element.get(_ID): element for element in self.root.iter("{*}*")}
        self.labels = {e.get(_ID): e.get("n", e.get(_ID)) for e in self.root.iter("{*}particDescr")}
        self.words: dict[str, list[int]] = {}

    def dialogue(self) -> Dialogue:
        for word in self.root.iter("{*}w"):
            self._add_word(word)
        self.order = {name: index for index, name in enumerate(self.words)}
        self.in_order = list(self.words.values())
        acts = [(act, self._words_of(act, "target")) for act in self.root.iter("{*}dialogueAct")]
        for act, words in acts:
            if not words or len({self.transcript.speaker[word] for word in words}) > 1:
                problem = "the words of two speakers" if words else "no word"
                warn(
                    f"{self.file.place(act.sourceline)}: "
                    f"left out {act.get(_ID)}, which has {problem}."
                )
        kept = [
            pair for pair in acts if len({self.transcript.speaker[word] for word in pair[1]}) == 1
        ]
        self.act_ids = {act.get(_ID) for act, _ in kept}
        self.act_of_word = {
            w: act.get(_ID) for act, words in sorted(kept, key=lambda p: len(p[1])) for w in words
        }
        for act, words in kept:
            self._add_act(act, words)
        declared = next((e.get("dimensions") for e in self.root.iter("{*}diaml")), None)
        nine = list(load_scheme("iso").dimensions)[:9] if kept else []
        roles = (
            Speaker(self.labels[e.get(_ID)], role=(e.text or "").strip() or None)
            for e in self.root.iter("{*}particDescr")
            if e.get(_ID)
        )
        dimensions = nine if declared is None else filter(None, declared.split("|"))
        return self.transcript.dialogue(dimensions=tuple(dimensions), speakers=tuple(roles))

    def _add_word(self, element: Any) -> None:
        text = (element.text or "").strip()
        turn = next(element.iterancestors("{*}u"), element)
        who = next(iter(_references(turn, "who")), UNNAMED_SPEAKER)
        start, end = (self._time(element, edge) for edge in ("start", "end"))
        kind = element.get("type")
        event = event_text(text) if kind is None else text if kind == "vocal" else None
        self.words[element.get(_ID)] = self.transcript.add_word(
            "" if kind is None and text in PAUSES else event or text,
            self.labels.get(who, who),
            start,
            end,
            vocal=event is not None,
            estimated=element.get("cert") == "low",
        )

    def _time(self, element: Any, edge: str) -> float:
        for name in _references(element, edge):
            when = self.elements.get(name)
            try:
                unit = 0.001 if when.getparent().get("unit") == "ms" else 1.0  # type: ignore[union-attr]
                return seconds(when.get("interval") or when.get("absolute"), unit)  # type: ignore[union-attr]
            except (AttributeError, ValueError):
                problem = f"the {edge} {name!r} is no time on the timeline. Correct it."
                raise self.file.error(problem, element.sourceline) from None
        return math.nan

    def _words_of(self, element: Any, attribute: str) -> list[int]:
        """Follow an act's reference through its feature structure and span group to the words."""
        words: set[int] = set()
        waiting, seen = _references(element, attribute), set()
        while waiting:
            if (name := waiting.pop()) in seen or name not in self.elements:
                continue
            seen.add(name)
            words.update(self.words.get(name, []))
            for part in self.elements[name].iter("{*}f", "{*}span"):
                first, last = _references(part, "from"), _references(part, "to")
                if first and last and first[0] in self.order and last[0] in self.order:
                    spanned = self.in_order[self.order[first[0]] : self.order[last[0]] + 1]
                    words.update(word for each in spanned for word in each)
                waiting += _references(part, "fVal", "from", "target")
        return sorted(words)

    def _add_act(self, act: Any, words: list[int]) -> None:
        named = [
            n
            for n in _references(act, "functionalDependence")
            + _references(act, "feedbackDependence")
            if n in self.act_ids
        ]
        about = [
            self.act_of_word[w]
            for w in self._words_of(act, "feedbackDependence")
            if w in self.act_of_word
        ]
        target = next((name for name in [*named, *reversed(about)] if name != act.get(_ID)), None)
        addressees = [
            self.labels.get(name, name) for name in _references(act, "addressee", "addresse")
        ]
        qualifiers = " ".join(filter(None, map(act.get, _QUALIFIERS)))
        try:
            confidence = float(act.get("confidence")) if act.get("confidence") else None
        except ValueError:
            raise self.file.error(
                "confidence is not a number. Correct it.", act.sourceline
            ) from None
        dimension = act.get("dimension") or "task"
        self.transcript.add_segment(
            self.transcript.speaker[words[0]],
            load_scheme("iso").dimension_named(dimension) or dimension
            if len(dimension) > 3
            else dimension,
            act.get("communicativeFunction") or UNSPECIFIED,
            words,
            id=act.get(_ID),
            addressee=",".join(addressees) or None,
            responds_to=target,
            confidence=confidence,
            extra={"qualifiers": qualifiers} if qualifiers else None,
        )


def write(dialogues: Sequence[Dialogue], path: Path, folder: Path) -> None:
    """One dialogue, laid out as DialogBank's files are."""
    (dialogue,) = dialogues
    root = etree.Element(
        "TEI", nsmap={"tei": "http://www.tei-c.org/ns/1.0", "diaml": "http://www.iso.org/diaml"}
    )
    addressed = (name for s in dialogue.segments if s.addressee for name in s.addressee.split(","))
    roles = {speaker.label: speaker.role for speaker in dialogue.speakers}
    people = {label: f"p{n}" for n, label in enumerate(dict.fromkeys([*roles, *addressed]), 1)}
    profile = add_element(root, "profileDescr")
    for label, name in people.items():
        add_element(profile, "particDescr", roles.get(label), **{_ID: name, "n": label})
    text = add_element(root, "text")
    _write_words(dialogue, text, people)
    spans = add_element(text, "div")
    acts = add_element(text, "diaml", dimensions="|".join(dialogue.dimensions))
    segments = [segment for segment in dialogue.segments if segment.words]
    numbers = {segment.id: number for number, segment in enumerate(segments, 1)}
    for segment in segments:
        _write_act(segment, numbers, people, spans, acts)
    write_xml(path, root)


def _write_words(dialogue: Dialogue, text: Any, people: dict[str, str]) -> None:
    timeline = add_element(add_element(text, "div"), "timeline", **{_ID: "timeline", "unit": "s"})
    add_element(timeline, "when", **{_ID: "t0", "absolute": "00:00:00"})
    moments: dict[float, str] = {}

    def moment(time: float | None) -> str | None:
        if time is not None and time not in moments:
            moments[time] = f"t{len(moments) + 1}"
            add_element(
                timeline, "when", **{_ID: moments[time], "interval": repr(time), "since": "#t0"}
            )
        return None if time is None else f"#{moments[time]}"

    speech = add_element(text, "div")
    for speaker, run in groupby(enumerate(dialogue.words), lambda pair: pair[1].speaker):
        turn = add_element(speech, "u", who=f"#{people[speaker]}")
        for position, word in run:
            times = {
                "start": moment(word.start),
                "end": moment(word.end),
                "cert": "low" if word.estimated else None,
            }
            add_element(turn, "w", word.text, **{_ID: f"w{position}", "type": word.kind, **times})


def _write_act(
    segment: Segment, numbers: dict[str, int], people: dict[str, str], spans: Any, acts: Any
) -> None:
    number = numbers[segment.id]
    group = add_element(
        spans, "spanGrp", **{_ID: f"ves{number}", "type": "functionalVerbalSegment"}
    )
    for position in segment.words:
        add_element(group, "span", **{"from": f"#w{position}"})
    structure = add_element(spans, "fs", **{_ID: f"fs{number}", "type": "functionalSegment"})
    add_element(structure, "f", name="verbalComponent", fVal=f"#ves{number}")
    link = (
        "feedbackDependence" if segment.dimension.endswith("Feedback") else "functionalDependence"
    )
    addressees = segment.addressee.split(",") if segment.addressee else []
    attributes = {
        _ID: f"da{number}",
        "target": f"#fs{number}",
        "sender": f"#{people[segment.speaker]}",
        "addressee": " ".join(f"#{people[name]}" for name in addressees) or None,
        "dimension": segment.dimension,
        "communicativeFunction": None if segment.function == UNSPECIFIED else segment.function,
        link: f"#da{numbers[segment.responds_to]}" if segment.responds_to in numbers else None,
        "confidence": None if segment.confidence is None else repr(segment.confidence),
    }
    add_element(acts, "dialogueAct", **attributes)
