"""DiAML as XML: TEI words on a timeline, span groups over them, and dialogue acts on those."""

import math
from collections.abc import Sequence
from itertools import count, groupby
from pathlib import Path
from typing import Any

from lxml import etree

from dimseg.dialogue import QUALIFIERS, Dialogue, Link, LinkKind, Segment, Speaker
from dimseg.errors import listed, warn
from dimseg.formats.base.builder import UNNAMED_SPEAKER, DialogueBuilder
from dimseg.formats.base.output import add_element, write_xml
from dimseg.formats.base.request import ReadRequest, ReadResult
from dimseg.formats.base.source_file import SourceFile
from dimseg.formats.base.times import seconds
from dimseg.formats.dialogbank.events import PAUSES, event_text
from dimseg.formats.dialogbank.links import ActFinder, link_fields, main_first, name_acts
from dimseg.schemes import UNSPECIFIED, load_scheme
from dimseg.words import TIME_FLAGS

_ID = "{http://www.w3.org/XML/1998/namespace}id"
_DIAML = "http://www.iso.org/diaml"
_DEPENDENCES: tuple[LinkKind, ...] = ("functional", "feedback")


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
        self.builder = DialogueBuilder(file.stem, file.path)
        self.elements = {element.get(_ID): element for element in self.root.iter("{*}*")}
        self.labels = {e.get(_ID): e.get("n", e.get(_ID)) for e in self.root.iter("{*}particDescr")}
        self.words: dict[str, list[int]] = {}

    def dialogue(self) -> Dialogue:
        for word in self.root.iter("{*}w"):
            self._add_word(word)
        self.order = {name: index for index, name in enumerate(self.words)}
        self.in_order = list(self.words.values())
        acts = [
            (act, self._words_of(_references(act, "target")))
            for act in self.root.iter("{*}dialogueAct")
        ]
        for act, words in acts:
            if not words or len({self.builder.speaker[word] for word in words}) > 1:
                problem = "the words of two speakers" if words else "no word"
                warn(
                    f"{self.file.place(act.sourceline)}: "
                    f"left out {act.get(_ID)}, which has {problem}."
                )
        kept = [pair for pair in acts if len({self.builder.speaker[word] for word in pair[1]}) == 1]
        self.act_ids = {act.get(_ID) for act, _ in kept}
        self.finder = ActFinder((act.get(_ID), words) for act, words in kept)
        self.rhetorical = self._rhetorical_links()
        for act, words in kept:
            self._add_act(act, words)
        if self.rhetorical:
            warn(f"{self.file}: left out rhetorical links from no act: {listed(self.rhetorical)}.")
        declared = next((e.get("dimensions") for e in self.root.iter("{*}diaml")), None)
        nine = list(load_scheme("iso").dimensions)[:9] if kept else []
        roles = (
            Speaker(self.labels[e.get(_ID)], role=(e.text or "").strip() or None)
            for e in self.root.iter("{*}particDescr")
            if e.get(_ID)
        )
        dimensions = nine if declared is None else filter(None, declared.split("|"))
        return self.builder.dialogue(dimensions=tuple(dimensions), speakers=tuple(roles))

    def _add_word(self, element: Any) -> None:
        text = (element.text or "").strip()
        turn = next(element.iterancestors("{*}u"), element)
        who = next(iter(_references(turn, "who")), UNNAMED_SPEAKER)
        start, end = (self._time(element, edge) for edge in ("start", "end"))
        kind = element.get("type")
        event = event_text(text) if kind is None else text if kind == "vocal" else None
        self.words[element.get(_ID)] = self.builder.add_word(
            "" if kind is None and text in PAUSES else event or text,
            self.labels.get(who, who),
            start,
            end,
            vocal=event is not None,
            estimated=element.get("cert") == "low",
            verbatim=kind in ("word", "vocal"),
        )
        for flag in set(_references(element, "ana")).intersection(TIME_FLAGS[1:]):
            getattr(self.builder, flag).update(self.words[element.get(_ID)])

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

    def _words_of(self, names: list[str]) -> list[int]:
        """Follow references through feature structures and span groups to the words."""
        words: set[int] = set()
        waiting, seen = list(names), set()
        while waiting:
            if (name := waiting.pop()) in seen or name not in self.elements:
                continue
            seen.add(name)
            words.update(self.words.get(name, []))
            for part in self.elements[name].iter("{*}f", "{*}span"):
                first, last = _references(part, "from"), _references(part, "to")
                if first and last and first[0] in self.order and last[0] in self.order:
                    spanned = self.in_order[self.order[first[0]] : self.order[last[0]] + 1]
                    words.update(word for numbers in spanned for word in numbers)
                waiting += _references(part, "fVal", "from", "target")
        return sorted(words)

    def _rhetorical_links(self) -> dict[str, list[Link]]:
        """By the id of the act that they start from."""
        links: dict[str, list[Link]] = {}
        for element in self.root.iter("{*}rhetoricalLink"):
            antecedents = _references(element, "rhetoAntecedent", "rhetoRelatum")
            for name in _references(element, "dact"):
                links.setdefault(name, []).extend(
                    self._link("rhetorical", antecedent, name, element.get("rhetoRel"))
                    for antecedent in antecedents
                )
        return links

    def _link(self, kind: LinkKind, name: str, source: str, relation: str | None = None) -> Link:
        """``name`` is that of an act, or of some words."""
        if name in self.act_ids or not (words := self._words_of([name])):
            return Link(kind, name, relation)
        noted = self.elements[name].get("corresp")
        target = self.finder.about(words, source) if noted is None else noted.lstrip("#") or None
        return Link(kind, target, relation, tuple(words))

    def _add_act(self, act: Any, words: list[int]) -> None:
        name = act.get(_ID)
        dependences = [
            self._link(kind, target, name)
            for kind in _DEPENDENCES
            for target in _references(act, f"{kind}Dependence")
        ]
        addressees = [self.labels.get(p, p) for p in _references(act, "addressee", "addresse")]
        try:
            confidence = float(act.get("confidence")) if act.get("confidence") else None
        except ValueError:
            raise self.file.error(
                "confidence is not a number. Correct it.", act.sourceline
            ) from None
        dimension = act.get("dimension") or "task"
        if len(dimension) > 3:  # a user's own short name is not one of ISO's abbreviations
            dimension = load_scheme("iso").dimension_named(dimension) or dimension
        rhetorical = self.rhetorical.pop(name, [])
        self.builder.add_segment(
            self.builder.speaker[words[0]],
            dimension,
            act.get("communicativeFunction") or UNSPECIFIED,
            words,
            id=name,
            addressee=",".join(addressees) or None,
            confidence=confidence,
            qualifiers={key: act.get(key) for key in QUALIFIERS if act.get(key)} or None,
            checked=act.get("checked") == "true",
            **link_fields(dimension, dependences, rhetorical, self.act_ids),
        )


def write(dialogues: Sequence[Dialogue], path: Path, folder: Path) -> None:
    """One dialogue, laid out as DialogBank's files are."""
    (dialogue,) = dialogues
    root = etree.Element("TEI", nsmap={"tei": "http://www.tei-c.org/ns/1.0"})
    addressed = (name for s in dialogue.segments if s.addressee for name in s.addressee.split(","))
    roles = {speaker.label: speaker.role for speaker in dialogue.speakers}
    people = {label: f"p{n}" for n, label in enumerate(dict.fromkeys([*roles, *addressed]), 1)}
    profile = add_element(root, "profileDescr")
    for label, name in people.items():
        add_element(profile, "particDescr", roles.get(label), **{_ID: name, "n": label})
    text = add_element(root, "text")
    _write_words(dialogue, text, people)
    _ActWriter(dialogue, text, people).write()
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
    flags = [(name, getattr(dialogue.words, name)) for name in TIME_FLAGS[1:]]
    for speaker, run in groupby(enumerate(dialogue.words), lambda pair: pair[1].speaker):
        turn = add_element(speech, "u", who=f"#{people[speaker]}")
        for position, word in run:
            times = {
                "start": moment(word.start),
                "end": moment(word.end),
                "cert": "low" if word.estimated else None,
                "ana": " ".join(f"#{name}" for name, flag in flags if flag[position]) or None,
            }
            add_element(turn, "w", word.text, **{_ID: f"w{position}", "type": word.kind, **times})


class _ActWriter:
    def __init__(self, dialogue: Dialogue, text: Any, people: dict[str, str]) -> None:
        self.segments = [segment for segment in dialogue.segments if segment.words]
        self.people, self.names = people, name_acts(dialogue)
        self.spans, self.numbers = add_element(text, "div"), count(1)
        self.acts = etree.SubElement(text, f"{{{_DIAML}}}diaml", nsmap={None: _DIAML})
        self.acts.set("dimensions", "|".join(dialogue.dimensions))

    def write(self) -> None:
        for segment in self.segments:
            self._add_act(segment)
        for segment in self.segments:
            for link in segment.links:
                if link.kind == "rhetorical":
                    add_element(
                        self.acts,
                        f"{{{_DIAML}}}rhetoricalLink",
                        dact=f"#{self.names[segment.id]}",
                        rhetoAntecedent=self._refer(link),
                        rhetoRel=link.relation,
                    )

    def _add_stretch(self, words: Sequence[int], corresp: str | None = None) -> str:
        """Returns the reference to it."""
        number = next(self.numbers)
        group = add_element(
            self.spans, "spanGrp", **{_ID: f"ves{number}", "type": "functionalVerbalSegment"}
        )
        for position in words:
            add_element(group, "span", **{"from": f"#w{position}"})
        structure = add_element(
            self.spans, "fs", **{_ID: f"fs{number}"}, type="functionalSegment", corresp=corresp
        )
        add_element(structure, "f", name="verbalComponent", fVal=f"#ves{number}")
        return f"#fs{number}"

    def _refer(self, link: Link) -> str:
        act = f"#{self.names[link.target]}" if link.target else ""
        return self._add_stretch(link.words, act) if link.words else act

    def _add_act(self, segment: Segment) -> None:
        addressees = segment.addressee.split(",") if segment.addressee else []
        links = main_first(segment.all_links, segment.responds_to)
        attributes = {
            _ID: self.names[segment.id],
            "target": self._add_stretch(segment.words),
            "sender": f"#{self.people[segment.speaker]}",
            "addressee": " ".join(f"#{self.people[name]}" for name in addressees) or None,
            "dimension": segment.dimension,
            "communicativeFunction": None if segment.function == UNSPECIFIED else segment.function,
            **(segment.qualifiers or {}),
            "confidence": None if segment.confidence is None else repr(segment.confidence),
            "checked": "true" if segment.checked else None,
        }
        for kind in _DEPENDENCES:
            targets = [self._refer(link) for link in links if link.kind == kind]
            attributes[f"{kind}Dependence"] = " ".join(targets) or None
        add_element(self.acts, f"{{{_DIAML}}}dialogueAct", **attributes)
