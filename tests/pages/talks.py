"""Dialogues for the tests of the viewer."""

from dataclasses import replace

import numpy as np
import soundfile
from builders import RATE, dialogue_of, voice, words_of

from dimseg.dialogue import Speaker

TRAP = "</script><script>window.ran=1</script><img/src=x/onerror=window.ran=1>"


def changed(dialogue, **by_id):
    """With other values in some segments: ``changed(talk, s2={"function": "inform"})``."""
    segments = (replace(s, **by_id.get(s.id, {})) for s in dialogue.segments)
    return replace(dialogue, segments=tuple(segments))


def long_talk(rounds=120):
    """Rounds of five seconds, too many to be drawn at once. In round n, B names room n."""
    turns, acts = [], []
    for n in range(rounds):
        turns += ["A: Which room is it?", f"B: um it is room number {n}."]
        first = 10 * n
        acts += [
            ("task:setQuestion", range(first, first + 4)),
            ("timeManagement:stalling", [first + 4]),
            ("task:answer", range(first + 5, first + 10), f"s{3 * n + 1}"),
        ]
    return dialogue_of(words_of(*turns, timed=True), *acts, scheme="iso")


def with_sound(dialogue, path, *stretches):
    """Each stretch is a pitch in Hz, or 0 for digital silence, and its length in seconds."""
    sounds = [
        voice(hz, seconds=length) if hz else np.zeros(round(length * RATE))
        for hz, length in stretches
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, np.concatenate(sounds), RATE)
    return dialogue.changed(speakers=tuple(Speaker(s.label, audio=path) for s in dialogue.speakers))
