"""The usual names of columns."""

import re
import unicodedata

from dimseg.schemes import load_scheme

_NAMES = {
    "dialogue": "dialogue dialog dialogueid dialogid conversation conversationid conversationno "
    "convid meeting meetingid recording recordingid call callid session sessionid interview",
    "speaker": "speaker speakerid speakername speakerlabel spk spkr participant sender caller who "
    "talker locuteur sprecher hablante",
    "start": "start starttime begin begintime onset tmin xmin tstart from debut beginn anfang",
    "end": "end endtime offset stop stoptime tmax xmax tend to fin ende",
    "duration": "duration dur",
    "word": "word token mot wort palabra",
    "text": "text utterance utterancetext transcript transcription sentence speech content texte",
    "function": "function label act dialogueact dialogact da datag dalabel acttag tag speechact "
    "communicativefunction move",
    "dimension": "dimension dim",
    "words": "words",
    "kind": "kind",
    "id": "id segmentid",
    "responds_to": "respondsto replyto",
    "addressee": "addressee",
    "confidence": "confidence",
}
_ROLE_OF = {name: role for role, names in _NAMES.items() for name in names.split()}
_OF_OTHER_TABLES = {
    "markables",
    "fstext",
    "turntranscription",
    "person",
    "role",
    "audio",
    "channel",
}
_UNIT = re.compile(r"(?:in)?(ms|msec|millis|milliseconds?|s|secs?|seconds?|ssmsec|hhmmssms|mmss)$")


def squeeze_name(name: str) -> str:
    """Lower case, without accents, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name).casefold())


def usual_role(name: str) -> tuple[str | None, float | None]:
    """What a column of this name holds, and the unit in seconds if the name gives one.

    >>> usual_role("Start Time (ms)"), usual_role("Dialogue_Act")
    (('start', 0.001), ('function', None))
    """
    bare = squeeze_name(name)
    if bare in _ROLE_OF:
        return _ROLE_OF[bare], None
    for cut in range(len(bare) - 1, 1, -1):
        role = _ROLE_OF.get(bare[:cut])
        if role in ("start", "end", "duration") and (unit := _UNIT.match(bare[cut:])):
            return role, 0.001 if unit[1].startswith(("ms", "milli")) else 1.0
    return None, None


def is_known(name: str) -> bool:
    if len(name) > 60:
        return False
    return bool(
        usual_role(name)[0] or squeeze_name(name) in _OF_OTHER_TABLES or iso_dimension(name)
    )


def iso_dimension(name: str) -> str | None:
    """Abbreviations such as ``DS`` or ``Tim`` could be anything, so only full names count."""
    return (
        load_scheme("iso").dimension_named(name)
        if len(squeeze_name(name)) > 5 or squeeze_name(name) == "task"
        else None
    )
