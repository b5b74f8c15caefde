"""Corpora whose speaker labels are roles, or people."""

from dataclasses import replace

from dimseg.dialogue import Dialogue

_ROLES = {
    "maptask": {"g": "giver", "f": "follower"},
    "oasis": {"a": "agent", "b": "caller"},
}


def with_roles(dialogue: Dialogue) -> Dialogue:
    roles, speakers = _ROLES.get(dialogue.scheme or "", {}), dialogue.speakers
    if dialogue.scheme == "mrda":
        speakers = tuple(replace(s, person=s.person or s.label) for s in speakers)
    elif roles and all(s.label in roles and not s.role for s in speakers):
        speakers = tuple(replace(s, role=roles[s.label]) for s in speakers)
    return dialogue if speakers is dialogue.speakers else dialogue.changed(speakers=speakers)
