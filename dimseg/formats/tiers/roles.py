"""What each tier of a file holds: by the mapping, by its usual name, or plainly by its content."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from dimseg.dialogue import Interval
from dimseg.errors import InputError, counted
from dimseg.formats.base.mapping import Role, TierMapping
from dimseg.formats.tables.columns import iso_dimension, squeeze_name
from dimseg.schemes import FLAT_DIMENSION

OWN_DIMENSION_ENDING = " acts"
UNTIMED, ESTIMATED, EMPTY = "untimed", "estimated", "none"

_NAMES = {
    "words": "word words mot mots wort worter palabras token tokens ort ortmau",
    "text": "text transcript transcription ortho orthography orthographic utterance utterances utt "
    "phrase phrases sentence sentences speech tx ipu ipus turn turns",
    "speaker": "speaker speakers spk locuteur sprecher",
    "dimension": (
        "act acts da das dialogueact dialogueacts dialogact dialogacts speechact speechacts"
    ),
    "uniform": "uniform",
    "unlabelled": "unlabelled unlabeled",
    "nothing": "phone phones phoneme phonemes mau kan kanmau syll syllable syllables mor gra pho "
    "mod pos ge rx ft mb ref gloss gaze gesture gestures comment comments notes "
    "translation tone tones",
}
_KIND_OF = {name: kind for kind, names in _NAMES.items() for name in names.split()}
_NOTE = re.compile(rf"(.*\S)\s+\((\d+|{UNTIMED}|{ESTIMATED}|{EMPTY})\)")
_SEPARATOR = re.compile(r"\s+-\s+|\s*[@:]\s*|[\s_.-]")
_SPEAKER_NAME = re.compile(
    r"[A-H]|(?:speaker|spk|participant|[SPL])[\s_-]?(?:\d+|\b[A-H])", re.IGNORECASE
)


@dataclass
class RawTier:
    """A tier as its file gives it. ``estimated`` says that its times were shared out, not drawn."""

    name: str
    intervals: list[Interval]
    participant: str | None = None
    parent: str | None = None
    estimated: bool = False

    def __post_init__(self) -> None:
        noted = _NOTE.fullmatch(self.name)
        self.bare_name: str = noted[1] if noted else self.name.strip()
        self.note: str | None = noted[2] if noted else None

    def __str__(self) -> str:
        examples = ", ".join(repr(interval.label[:24]) for interval in self.intervals[:2])
        return (
            f"{self.name!r} "
            f"({counted(len(self.intervals), 'interval')}{': ' * bool(examples)}{examples})"
        )

    @property
    def words_per_label(self) -> float:
        labels = [interval.label for interval in self.intervals]
        return sum(label.strip().count(" ") + 1 for label in labels) / max(len(labels), 1)


def tier_roles(tiers: Sequence[RawTier], mapping: TierMapping, place: str) -> list[Role | None]:
    """A role for each tier, None where it is unknown. Each speaker gets at most one of words."""
    mapped = [mapping.role(tier.name) or mapping.role(tier.bare_name) for tier in tiers]
    roles = [role or _by_name(tier, mapping) for tier, role in zip(tiers, mapped, strict=True)]
    if not any(role and role.kind in ("words", "text") for role in roles):
        for at in _plain_speech(tiers, roles):
            roles[at] = Role("text", None, tiers[at].participant or tiers[at].bare_name)
    _settle_speakers(tiers, roles, mapped)
    _one_transcript_each(tiers, roles, mapped, place)
    return roles


def ambiguity(place: str, problem: str, tiers: Sequence[RawTier]) -> InputError:
    found = "".join(f"\n  {tier}" for tier in tiers)
    return InputError(
        f"{place}: {problem}. It has these tiers:{found}\nSay what they hold with --tier "
        "'NAME=words' or --tier 'NAME=dimension', or draft a mapping with `dimseg check --draft`."
    )


def _named(name: str, mapping: TierMapping) -> Role | None:
    if name.endswith(OWN_DIMENSION_ENDING) and squeeze_name(name) not in _KIND_OF:
        return Role("dimension", name.removesuffix(OWN_DIMENSION_ENDING))
    chosen = [each for each in mapping.dimensions if squeeze_name(each) == squeeze_name(name)]
    if dimension := iso_dimension(name) or (chosen[0] if chosen else None):
        return Role("dimension", dimension)
    kind = _KIND_OF.get(squeeze_name(name))
    if kind is None or name == "MOT":  # in CHILDES the mother, not French for a word
        return None
    return Role(kind, FLAT_DIMENSION if kind == "dimension" else name)


def _by_name(tier: RawTier, mapping: TierMapping) -> Role | None:
    """Names such as ``words``, ``A - words``, ``Anna_task`` and ``tx@B``."""
    name = tier.bare_name
    speaker, dash, rest = name.rpartition(" - ")
    if dash and (role := _named(rest, mapping)):
        return role._replace(speaker=speaker)
    if _SPEAKER_NAME.fullmatch(name) and not _named(name, mapping):
        return None
    readings = (
        [_named(name, mapping)]
        if not name.endswith(OWN_DIMENSION_ENDING) or not _SEPARATOR.search(name)
        else []
    )
    for cut in _SEPARATOR.finditer(name):
        before, after = name[: cut.start()], name[cut.end() :]
        for own, speaker in ((after, before), (before, after)):
            if speaker and (role := _named(own, mapping)) and role.kind != "speaker":
                readings.append(role._replace(speaker=speaker))
    readings = [_named(name, mapping)] if squeeze_name(name) in _KIND_OF else readings
    found = [role for role in readings if role]
    # "words-pos" is about words, and holds none.
    return next((role for role in found if role.kind == "nothing"), found[0] if found else None)


def _plain_speech(tiers: Sequence[RawTier], roles: Sequence[Role | None]) -> list[int]:
    """Unknown tiers that can only be speakers' transcripts, each named after its speaker."""
    open_tiers = [
        at for at, tier in enumerate(tiers) if not roles[at] and tier.intervals and not tier.parent
    ]

    def is_speech(tier: RawTier) -> bool:
        labels = [interval.label for interval in tier.intervals]
        if not any(letter.isalpha() for label in labels for letter in label):
            return False
        varied = tier.words_per_label >= 1.8 and 2 * len(set(labels)) > len(labels)
        return varied or bool(_SPEAKER_NAME.fullmatch(tier.bare_name))

    speech = [at for at in open_tiers if is_speech(tiers[at])]
    parents = {tier.parent for tier in tiers}
    if speech:  # beside real speech, a tier with dependants or a person of its own is a speaker too
        people = {tiers[at].participant for at in speech} | {None}
        speech += [
            at
            for at in open_tiers
            if at not in speech
            and (tiers[at].name in parents or tiers[at].participant not in people)
        ]
    edges = Counter(interval[:2] for at in speech for interval in tiers[at].intervals)
    # Tiers on the same intervals are a transcript and its translation or labels: which is which?
    return [] if 4 * sum(count > 1 for count in edges.values()) > len(edges) else speech


def _settle_speakers(
    tiers: Sequence[RawTier], roles: list[Role | None], mapped: Sequence[Role | None]
) -> None:
    """The mapping decides, then ELAN's parent tier or participant, then the tier's name."""
    index = {tier.name: at for at, tier in enumerate(tiers)}

    def speaker_of(at: int, depth: int = 0) -> str | None:
        tier, role = tiers[at], roles[at]
        if role and role.speaker and mapped[at]:
            return role.speaker
        if tier.participant:
            return tier.participant
        if tier.parent in index and depth < len(tiers):
            return speaker_of(index[str(tier.parent)], depth + 1)
        return role.speaker if role else None

    speakers = [speaker_of(at) for at in range(len(tiers))]
    # A tier "L1" of participant Anna makes "L1_task" hers too.
    aliases = {
        alias: speaker
        for tier, role, speaker in zip(tiers, roles, speakers, strict=True)
        if role and role.kind in ("words", "text") and speaker
        for alias in (tier.bare_name, role.speaker)
    }
    for at, (role, speaker) in enumerate(zip(roles, speakers, strict=True)):
        if role:
            roles[at] = role._replace(speaker=aliases.get(speaker, speaker) if speaker else None)
        else:
            tiers[at].participant = speaker


def _one_transcript_each(
    tiers: Sequence[RawTier], roles: list[Role | None], mapped: Sequence[Role | None], place: str
) -> None:
    """Prefer the mapping's choice, then words to utterances, then drawn times to estimates."""
    candidates: dict[str | None, list[tuple[tuple[bool, ...], int]]] = {}
    for at, (tier, role) in enumerate(zip(tiers, roles, strict=True)):
        if role and role.kind in ("words", "text"):
            rank = (
                bool(tier.intervals),
                bool(mapped[at]),
                role.kind == "words",
                not tier.estimated,
            )
            candidates.setdefault(role.speaker, []).append((rank, at))
            roles[at] = Role("nothing", role.name, role.speaker)
    best = {speaker: max(rank for rank, _ in ranked) for speaker, ranked in candidates.items()}
    if None in best and len(best) > 1:  # a tier for everyone, beside a tier for each
        beaten = (
            [None] if best[None] <= max(r for s, r in best.items() if s) else [s for s in best if s]
        )
        candidates = {s: ranked for s, ranked in candidates.items() if s not in beaten}
    for speaker, ranked in candidates.items():
        winners = [at for rank, at in ranked if rank == best[speaker]]
        if len({tuple(each.label for each in tiers[at].intervals) for at in winners}) > 1:
            names = " and ".join(repr(tiers[at].name) for at in winners)
            raise ambiguity(place, f"{names} could each hold the words", tiers)
        roles[winners[0]] = Role("words", None, speaker)
