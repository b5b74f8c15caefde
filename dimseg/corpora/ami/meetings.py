"""Reading AMI's meetings: their layers, people, audio and splits."""

import os
from collections.abc import Sequence
from pathlib import Path

from dimseg.audio.files import AUDIO_SUFFIXES
from dimseg.corpora.ami import iso_view, nxt
from dimseg.corpora.packed import entry_for, packed, unpacked
from dimseg.corpora.splits import split_of
from dimseg.dialogue import Dialogue, Speaker
from dimseg.errors import InputError, counted, listed, warn
from dimseg.formats.base.builder import DialogueBuilder
from dimseg.formats.base.request import ReadRequest, ReadResult
from dimseg.formats.base.source_file import SourceFile
from dimseg.runtime.progress import track
from dimseg.schemes import FLAT_DIMENSION

_LAYERS = ("words", "dialogueActs", "disfluency")


def recognises(folder: Path) -> bool:
    return any((folder / "words").glob("*.words.xml"))


def read(root: Path, request: ReadRequest) -> ReadResult:
    """The ISO view, or with the scheme ``ami`` the fifteen original tags."""
    files: dict[str, list[Path]] = {}
    for layer in (root / name for name in _LAYERS if (root / name).is_dir()):
        for name in sorted(os.listdir(layer)):  # noqa: PTH208 (several times faster than iterdir)
            files.setdefault(name.partition(".")[0], []).append(layer / name)
    speakers = {
        m: [p.name.split(".")[1] for p in own if p.name.endswith(".words.xml")]
        for m, own in files.items()
    }
    meetings = [
        meeting
        for meeting, labels in speakers.items()
        if meeting and labels and request.wants(meeting)
    ]
    corpus = _Corpus(root, original=request.scheme == "ami")
    view = (corpus.original, sorted(corpus.types.items(), key=str))
    entries = {meeting: entry_for("ami", files[meeting], view) for meeting in meetings}
    found = {
        meeting: unpacked(stored, root)[0]
        for meeting, entry in entries.items()
        if (stored := entry.load())
    }
    new = [meeting for meeting in meetings if meeting not in found]
    for meeting in track(new, "Reading AMI", len(new)):
        found[meeting] = corpus.annotations(meeting, speakers[meeting])
        entries[meeting].store(packed(found[meeting]))
    dialogues = [corpus.with_speakers(found[meeting], speakers[meeting]) for meeting in meetings]
    if incomplete := [dialogue for dialogue in dialogues if dialogue.unlabelled]:
        warn(
            f"{root}: there is no labelled act for "
            f"{counted(sum(len(d.unlabelled) for d in incomplete), 'word')} in "
            f"{listed((d.id for d in incomplete), 4)}. Such words count as unknown."
        )
    skipped = request.unwanted(meeting for meeting, labels in speakers.items() if labels)
    return ReadResult(dialogues, skipped=skipped)


def headset_channels(root: Path) -> dict[str, list[str]]:
    """The numbers in the names of each meeting's headset recordings."""
    channels: dict[str, list[str]] = {}
    for (meeting, _), person in _people(root).items():
        channels.setdefault(meeting, []).append(person["channel"])
    return {meeting: sorted(own) for meeting, own in channels.items() if meeting.isalnum()}


def _people(root: Path) -> dict[tuple[str, str], dict[str, str]]:
    listing = root / "corpusResources" / "meetings.xml"
    return {
        (meeting.get("observation", ""), person.get("nxt_agent")): dict(person.attrib)
        for meeting in (SourceFile(listing).xml if listing.exists() else ())
        for person in meeting
        if person.get("channel", "").isdigit()
    }


class _Corpus:
    def __init__(self, root: Path, *, original: bool) -> None:
        self.root, self.original = root, original
        self.types: dict[str, str] = {}
        for layer, name in (("dialogueActs", "da"), ("dialogueActs", "ap"), ("disfluency", "dsfl")):
            path = root / "ontologies" / f"{name}-types.xml"
            if path.exists():
                self.types |= nxt.ontology(path)
            elif name != "ap" and (root / layer).is_dir():
                raise InputError(
                    f"{path}: is missing, and names the labels. Unpack the whole corpus."
                )
        self.people = _people(root)
        # As `dimseg fetch` lays them out, or as the official download script does.
        tops = [path for path in root.iterdir() if path.name not in _LAYERS and path.is_dir()]
        sounds = (
            path
            for top in tops
            for pattern in ("*.*", "audio/*.*", "*/audio/*.*")
            for path in top.glob(pattern)
        )
        usable = (path for path in sounds if path.suffix.lower() in AUDIO_SUFFIXES)
        self.signals = {
            p.stem: p for p in sorted(usable, key=lambda p: -AUDIO_SUFFIXES.index(p.suffix.lower()))
        }

    def with_speakers(self, dialogue: Dialogue, labels: Sequence[str]) -> Dialogue:
        return dialogue.changed(
            speakers=tuple(self._speaker(dialogue.id, label) for label in labels)
        )

    def annotations(self, name: str, labels: Sequence[str]) -> Dialogue:
        transcript = DialogueBuilder(name, self.root)
        layers = [nxt.SpeakerLayers(self.root, name, label, transcript) for label in labels]
        acts = {act.id: act for layer in layers for act in layer.acts(self.types) or ()}
        if not acts:
            return transcript.dialogue(split=split_of("ami", name))
        pairs: dict[str, list[nxt.Pair]] = {}
        for target, pair in nxt.adjacency_pairs(self.root, name, self.types):
            pairs.setdefault(target, []).append(pair)
        found = [] if self.original else [layer.disfluencies(self.types) for layer in layers]
        disfluencies = [each for own in found for each in own or ()] if any(found) else None
        if self.original:
            dimensions: tuple[str, ...] = (FLAT_DIMENSION,)
            labelled = [
                iso_view.Labelled(FLAT_DIMENSION, a.tag, a.words, a)
                for a in acts.values()
                if a.tag and a.words
            ]
        else:
            dimensions = iso_view.DIMENSIONS if disfluencies else iso_view.WITHOUT_DISFLUENCIES
            labelled = list(iso_view.iso_segments(transcript, acts, pairs, disfluencies))
        _add_segments(transcript, labelled, pairs)
        transcript.utterances = [act.words for act in acts.values()]
        known = {word for act in acts.values() if act.tag for word in act.words}
        transcript.unlabelled = [
            at for at, vocal in enumerate(transcript.vocal) if not (vocal or at in known)
        ]
        return transcript.dialogue(
            scheme="ami" if self.original else "iso",
            dimensions=dimensions,
            origin="ami",
            split=split_of("ami", name),
        )

    def _speaker(self, meeting: str, label: str) -> Speaker:
        """With their own headset where it is there, and otherwise the mix of all headsets."""
        person = self.people.get((meeting, label), {})
        stems = [f"{meeting}.Headset-{person.get('channel')}", f"{meeting}.Mix-Headset"]
        found = (self.signals[stem] for stem in stems if stem in self.signals)
        return Speaker(label, person.get("global_name"), person.get("role"), next(found, None))


def _add_segments(
    transcript: DialogueBuilder, labelled: list[iso_view.Labelled], pairs: dict[str, list[nxt.Pair]]
) -> None:
    labelled.sort(key=lambda each: transcript.start[each.words[0]])
    ids = {each.act.id: f"s{number}" for number, each in enumerate(labelled, 1) if each.act}
    for dimension, function, words, act in labelled:
        sources = (
            [ids[pair.source] for pair in pairs.get(act.id, ()) if pair.source in ids]
            if act
            else []
        )
        transcript.add_segment(
            transcript.speaker[words[0]],
            dimension,
            function,
            words,
            addressee=act.addressee if act else None,
            responds_to=sources[0] if sources else None,
        )
