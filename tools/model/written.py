"""The project's own dialogues, which are model-written and model-labelled."""

from collections.abc import Iterator
from pathlib import Path
from random import Random

from dimseg.dialogue import Dialogue
from tools.model.editing import PUNCTUATION, TASK, expand_words
from tools.model.meetings import DIMENSIONS
from tools.model.turn_rules import add_turn_management
from tools.script_markup import read_script

FOR_TRAINING = Path(__file__).with_name("dialogues")
HELD_OUT = FOR_TRAINING / "held_out"
_TITLES = ("Miss", "Sir", "Mum", "Mom", "Dad", "Doctor", "love", "guys", "everyone", "children")
_NAMES = (
    *("Ben", "Anna", "Tom", "Sarah", "Mohammed", "Lucy", "James", "Emily", "Carlos", "Mei", "Joe"),
    *("Kate", "David", "Fatima", "Luke", "Rosie", "Adam", "Nina", "Will", "Mrs Jones", "Mr Lee"),
)
_ADDRESS_SHARE = 0.07


def read_written(folder: Path = FOR_TRAINING) -> Iterator[Dialogue]:
    for path in sorted(folder.glob("*.txt")):
        for number, block in enumerate(path.read_text("utf-8").strip().split("\n\n")[1:], 1):
            script, _ = read_script(f"{path.stem}-{number}", block.splitlines(), path)
            dialogue = script.dialogue(scheme="iso", dimensions=DIMENSIONS, origin="written")
            yield add_turn_management(dialogue)


def add_forms_of_address(dialogue: Dialogue, random: Random) -> Dialogue:
    """A name or title at either end of some acts. The starting model took these for courtesies."""
    text, replacements = dialogue.words.text, {}
    n_segments = [0] * len(text)
    for word in (word for segment in dialogue.segments for word in segment.words):
        n_segments[word] += 1
    for segment in dialogue.segments:
        if segment.dimension == TASK and random.random() < _ADDRESS_SHARE:
            *title, name = random.choice(random.choice((_TITLES, _NAMES))).split()
            first, last = segment.words[0], segment.words[-1]
            if random.random() < 0.5 and n_segments[first] == 1 and text[first].istitle():
                replacements[first] = [*title, f"{name},", text[first]]
            elif n_segments[last] == 1 and text[last][-1] in PUNCTUATION:
                replacements[last] = [f"{text[last][:-1]},", *title, name + text[last][-1]]
    return expand_words(dialogue, replacements)[0]
