"""The usual names of columns."""

import re
import unicodedata
from functools import lru_cache

from dimseg.schemes import load_scheme

TIMES = ("start", "end", "duration")

_ID = ("", "id", "no", "nr", "num", "number", "name")
_CONVERSATIONS = (
    "dialogue dialog conversation conv convo meeting recording call session interview gesprach"
)
_ANNOTATORS = "annotator coder rater labeler labeller judge"
_NAMES = {
    "dialogue": " ".join(noun + end for noun in _CONVERSATIONS.split() for end in _ID)
    + " transcriptid transcriptno transcriptname chatid",
    "annotator": " ".join(noun + end for noun in _ANNOTATORS.split() for end in _ID) + " workerid",
    "speaker": "speaker speakerid speakername speakerlabel spk spkr participant sender caller who "
    "talker interlocutor locuteur sprecher hablante spreker",
    "start": "start starttime timestart begin begintime onset tmin xmin tstart wordstart "
    "starttimestamp tbegin from debut beginn anfang startzeit inicio",
    "end": "end endtime timeend offset stop stoptime tmax xmax tend wordend endtimestamp to fin "
    "ende endzeit",
    "duration": "duration dur",
    "word": "word token mot wort palabra",
    "text": "text utterance utterancetext transcript transcription sentence speech content texte "
    "texto tekst transkript ausserung enonce",
    "function": "function label act acts dialogueact dialogueacts dialogact dialogacts da das "
    "datag dalabel acttag tag speechact speechacts communicativefunction move",
    "dimension": "dimension dim",
    "words": "words",
    "kind": "kind",
    "id": "id segmentid",
    "responds_to": "respondsto replyto",
    "addressee": "addressee",
    "confidence": "confidence",
}
_UNITS = ("utterance", "utt", "turn", "segment")
# Names with other meanings too: they count only where no column above has the role.
_SECOND_CHOICES = {
    "speaker": "participantid speakerrole name person role actor character author user from",
    "start": "time timestamp timecode timespan datetime "
    + " ".join(f"{unit}start" for unit in _UNITS),
    "end": " ".join(f"{unit}end" for unit in _UNITS),
    "text": "message msg utt ort mots orthography turntext value",
}
_ROLE_OF, _SECOND_ROLE_OF = (
    {name: role for role, names in table.items() for name in names.split()}
    for table in (_NAMES, _SECOND_CHOICES)
)
_OF_OTHER_TABLES = {"markables", "fstext", "turntranscription", "audio", "channel", "tier"}
_WITH_UNIT = re.compile(
    r"(.{2,}?)(?:in)?(?:(ms|msecs?|millis|milliseconds?)|(mins?|minutes?)"
    r"|s|secs?|seconds?|ssmsec|(?:hh)?mmss(?:ms)?)"
)
_ONE_ANNOTATORS = re.compile(
    rf"(?:(.*?)[\W_]*)((?:{'|'.join(_ANNOTATORS.split())})(?:[\W_]*\d+|[\W_]+[a-z]))", re.IGNORECASE
)


@lru_cache(maxsize=4096)
def squeeze_name(name: str) -> str:
    """Lower case, without accents, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name).casefold())


def usual_role(name: str, *, second_choice: bool = False) -> tuple[str | None, float | None]:
    """What a column of this name holds, and the unit in seconds if the name gives one.

    >>> usual_role("Start Time (ms)"), usual_role("Dialogue_Act")
    (('start', 0.001), ('function', None))
    """
    bare, roles = squeeze_name(name), _SECOND_ROLE_OF if second_choice else _ROLE_OF
    if bare in roles:
        return roles[bare], None
    if (parts := _WITH_UNIT.fullmatch(bare)) and roles.get(parts[1]) in TIMES:
        return roles[parts[1]], 0.001 if parts[2] else 60.0 if parts[3] else 1.0
    return None, None


def annotator_in(name: str) -> tuple[str, str] | None:
    """For a column of one annotator's labels: the rest of its name, and the annotator.

    >>> annotator_in("act_coder1"), annotator_in("Rater B")
    (('act', 'coder1'), ('', 'Rater B'))
    """
    parts = _ONE_ANNOTATORS.fullmatch(name)
    return (parts[1], parts[2]) if parts else None


def is_known(name: str) -> bool:
    return len(name) <= 60 and _is_known(name)


@lru_cache(maxsize=4096)
def _is_known(name: str) -> bool:
    role = usual_role(name)[0] or usual_role(name, second_choice=True)[0]
    return bool(role or squeeze_name(name) in _OF_OTHER_TABLES or iso_dimension(name))


def iso_dimension(name: str) -> str | None:
    """Abbreviations such as ``DS`` or ``Tim`` could be anything, so only full names count."""
    bare = squeeze_name(name)
    return load_scheme("iso").dimension_named(name) if len(bare) > 5 or bare == "task" else None
