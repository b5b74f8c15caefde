"""What each tier of a file holds: by the mapping, by its usual name, or plainly by its content."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from operator import itemgetter
from statistics import median

from dimseg.dialogue import Interval
from dimseg.errors import InputError, counted
from dimseg.formats.base.mapping import Role, TierMapping
from dimseg.formats.tables.columns import iso_dimension, squeeze_name
from dimseg.schemes import FLAT_DIMENSION

OWN_DIMENSION_ENDING = " acts"
INPUT_ENDING = " (input)"  # of a tier that stays a plain one, whatever else its name says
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
    "mod pos ge rx ft mb ref gloss gesture gestures comment comments notes "
    "gaze eyegaze blik blick regard mirada sguardo translation tone tones",
}
_DESCRIBES = re.compile(
    r"gaze|blick|gest[uie]|mimik|posture|situation|context|non-?verbal|comment|kommentar|translat"
    r"|(?:\b|_)(?:looks?|looking|eyes?|face|hands?|actions?|events?|notes?|topics?)(?:\b|_)",
    re.IGNORECASE,
)
"""In the name of a tier that describes what happens, in phrases that could pass for speech."""
_SLOWEST_WORD_SECONDS = 1.5
_KIND_OF = {name: kind for kind, names in _NAMES.items() for name in names.split()}
_NOTE = re.compile(rf"(.*\S)\s+\((\d+|{UNTIMED}|{ESTIMATED}|{EMPTY})\)")
_SEPARATOR = re.compile(r"\s+-\s+|\s*[@:]\s*|[\s_.-]")
_SPEAKER_NAME = re.compile(
    r"[A-H]|(?:speaker|spk|participant|[SPL])[\s_-]?(?:\d+|\b[A-H])", re.IGNORECASE
)


@dataclass
class RawTier:
    """A tier as its file gives it.

    ``estimated`` says that its times were shared out and not drawn, and ``points`` that its
    intervals have no length. On a tier of acts, ``doubtful`` intervals have a label such as ``sp``,
    which is a function where it lies on words and silence elsewhere.
    """

    name: str
    intervals: list[Interval]
    participant: str | None = None
    parent: str | None = None
    estimated: bool = False
    annotator: str | None = None
    points: bool = False
    doubtful: Sequence[Interval] = ()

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
    def labels(self) -> list[str]:
        return list(map(itemgetter(2), self.intervals))

    @property
    def words_per_label(self) -> float:
        return (" ".join(map(str.strip, self.labels)).count(" ") + 1) / max(len(self.intervals), 1)

    @property
    def seconds_per_word(self) -> float:
        return median((end - start) / len(label.split()) for start, end, label in self.intervals)


def make_intervals(
    starts: Iterable[float], ends: Iterable[float], labels: Iterable[str]
) -> list[Interval]:
    """Without a Python call for each, which counts in a corpus's million words."""
    return list(map(partial(tuple.__new__, Interval), zip(starts, ends, labels, strict=True)))


def tier_roles(tiers: Sequence[RawTier], mapping: TierMapping, place: str) -> list[Role | None]:
    """A role for each tier, None where it is unknown. Each speaker gets at most one of words."""
    mapped = [mapping.role(tier.name) or mapping.role(tier.bare_name) for tier in tiers]
    roles = [
        Role("nothing", tier.bare_name)
        if tier.points
        else role or role_by_name(tier.bare_name, mapping)
        for tier, role in zip(tiers, mapped, strict=True)
    ]
    if not any(role and role.kind in ("words", "text") for role in roles):
        for index in _find_plain_speech(tiers, roles):
            roles[index] = Role("text", None, tiers[index].participant or tiers[index].bare_name)
    _settle_speakers(tiers, roles, mapped)
    _pick_transcripts(tiers, roles, mapped, place)
    return roles


def is_named_for_words(name: str) -> bool:
    role = role_by_name(name, TierMapping())
    return role is not None and role.kind == "words"


def would_be_misread(name: str) -> bool:
    """Whether a plain tier of this name would be taken for something else."""
    role = role_by_name(name, TierMapping())
    return role is not None and role.kind not in ("nothing", "text")


def ambiguity(place: str, problem: str, tiers: Sequence[RawTier]) -> InputError:
    described = "".join(f"\n  {tier}" for tier in tiers)
    return InputError(
        f"{place}: {problem}. It has these tiers:{described}\nSay what they hold with --tier "
        "'NAME=words' or --tier 'NAME=dimension', or draft a mapping with `dimseg check --draft`."
    )


def _usual_role(name: str, mapping: TierMapping) -> Role | None:
    if name.endswith(OWN_DIMENSION_ENDING) and squeeze_name(name) not in _KIND_OF:
        return Role("dimension", name.removesuffix(OWN_DIMENSION_ENDING))
    chosen = [given for given in mapping.dimensions if squeeze_name(given) == squeeze_name(name)]
    if dimension := iso_dimension(name) or (chosen[0] if chosen else None):
        return Role("dimension", dimension)
    kind = _KIND_OF.get(squeeze_name(name))
    if kind is None or name == "MOT":  # in CHILDES the mother, not French for a word
        return None
    return Role(kind, FLAT_DIMENSION if kind == "dimension" else name)


def role_by_name(name: str, mapping: TierMapping) -> Role | None:
    """Names such as ``words``, ``A - words``, ``Anna_task`` and ``tx@B``."""
    speaker, dash, rest = name.rpartition(" - ")
    if name.endswith(INPUT_ENDING):
        return Role("nothing", rest, speaker or None)
    if dash and (role := _usual_role(rest, mapping)):
        return role._replace(speaker=speaker)
    if _SPEAKER_NAME.fullmatch(name) and not _usual_role(name, mapping):
        return None
    readings = (
        [_usual_role(name, mapping)]
        if not name.endswith(OWN_DIMENSION_ENDING) or not _SEPARATOR.search(name)
        else []
    )
    for cut in _SEPARATOR.finditer(name):
        before, after = name[: cut.start()], name[cut.end() :]
        for content, speaker in ((after, before), (before, after)):
            if speaker and (role := _usual_role(content, mapping)) and role.kind != "speaker":
                readings.append(role._replace(speaker=speaker))
    readings = [_usual_role(name, mapping)] if squeeze_name(name) in _KIND_OF else readings
    roles = [role for role in readings if role]
    # "words-pos" is about words, and holds none.
    return next((role for role in roles if role.kind == "nothing"), roles[0] if roles else None)


def _find_plain_speech(tiers: Sequence[RawTier], roles: Sequence[Role | None]) -> list[int]:
    """Unknown tiers that can only be speakers' transcripts, each named after its speaker."""
    open_tiers = [
        index
        for index, tier in enumerate(tiers)
        if not (roles[index] or tier.parent or _DESCRIBES.search(tier.name)) and tier.intervals
    ]

    def is_speech(tier: RawTier) -> bool:
        labels = tier.labels
        if not any(letter.isalpha() for label in labels for letter in label):
            return False
        varied = tier.words_per_label >= 1.8 and 2 * len(set(labels)) > len(labels)
        return varied or bool(_SPEAKER_NAME.fullmatch(tier.bare_name))

    speech = [index for index in open_tiers if is_speech(tiers[index])]
    brisk = [i for i in speech if tiers[i].seconds_per_word < 2 * _SLOWEST_WORD_SECONDS]
    if brisk:  # beside those, a phrase that lasts many seconds describes something
        speech = [i for i in speech if i in brisk or _SPEAKER_NAME.fullmatch(tiers[i].bare_name)]
    parents = {tier.parent for tier in tiers}
    if speech:  # beside real speech, a tier with dependants or a person of its own is a speaker too
        people = {tiers[index].participant for index in speech} | {None}
        speech += [
            index
            for index in open_tiers
            if index not in speech
            and (tiers[index].name in parents or tiers[index].participant not in people)
            and not _holds_codes(tiers[index], people)
        ]
    edges = Counter(interval[:2] for index in speech for interval in tiers[index].intervals)
    # Tiers on the same intervals are a transcript and its translation or labels: which is which?
    return [] if 4 * sum(count > 1 for count in edges.values()) > len(edges) else speech


def _holds_codes(tier: RawTier, people: Collection[str | None]) -> bool:
    """Gaze and the like: single letters or numbers, held too long for words, or about a speaker."""
    name = set(_SEPARATOR.split((tier.participant or tier.bare_name).casefold()))
    about_speaker = any(
        set(_SEPARATOR.split(person.casefold())) < name for person in people if person
    )
    return (
        all(re.fullmatch(r"[A-Za-z]|[\W\d]+", label.strip()) for label in tier.labels)
        or tier.seconds_per_word > _SLOWEST_WORD_SECONDS
        or about_speaker
    )


def _settle_speakers(
    tiers: Sequence[RawTier], roles: list[Role | None], mapped: Sequence[Role | None]
) -> None:
    """The mapping decides, then ELAN's parent tier or participant, then the tier's name."""
    index_of = {tier.name: index for index, tier in enumerate(tiers)}

    def speaker_of(index: int, depth: int = 0) -> str | None:
        tier, role = tiers[index], roles[index]
        if role and role.speaker and mapped[index]:
            return role.speaker
        if tier.participant:
            return tier.participant
        if tier.parent in index_of and depth < len(tiers):
            return speaker_of(index_of[str(tier.parent)], depth + 1)
        return role.speaker if role else None

    speakers = [speaker_of(index) for index in range(len(tiers))]
    # A tier "L1" of participant Anna makes "L1_task" hers too.
    aliases = {
        alias: speaker
        for tier, role, speaker in zip(tiers, roles, speakers, strict=True)
        if role and role.kind in ("words", "text") and speaker
        for alias in (tier.bare_name, role.speaker)
    }
    for index, (role, speaker) in enumerate(zip(roles, speakers, strict=True)):
        if role:
            roles[index] = role._replace(speaker=aliases.get(speaker, speaker) if speaker else None)
        else:
            tiers[index].participant = speaker


def _pick_transcripts(
    tiers: Sequence[RawTier], roles: list[Role | None], mapped: Sequence[Role | None], place: str
) -> None:
    """Prefer the mapping's choice, then words to utterances, then drawn times to estimates."""
    candidates: dict[str | None, list[tuple[tuple[bool, ...], int]]] = {}
    for index, (tier, role) in enumerate(zip(tiers, roles, strict=True)):
        if role and role.kind in ("words", "text"):
            rank = (
                bool(tier.intervals),
                bool(mapped[index]),
                role.kind == "words",
                not tier.estimated,
            )
            candidates.setdefault(role.speaker, []).append((rank, index))
            roles[index] = Role("nothing", role.name, role.speaker)
    best = {speaker: max(rank for rank, _ in ranked) for speaker, ranked in candidates.items()}
    if None in best and len(best) > 1:  # a tier for everyone, beside a tier for each
        beaten = (
            [None] if best[None] <= max(r for s, r in best.items() if s) else [s for s in best if s]
        )
        candidates = {s: ranked for s, ranked in candidates.items() if s not in beaten}
    for speaker, ranked in candidates.items():
        winners = [index for rank, index in ranked if rank == best[speaker]]
        if len(winners) > 1 and len({tuple(tiers[index].labels) for index in winners}) > 1:
            names = " and ".join(repr(tiers[index].name) for index in winners)
            raise ambiguity(place, f"{names} could each hold the words", tiers)
        roles[winners[0]] = Role("words", None, speaker)
