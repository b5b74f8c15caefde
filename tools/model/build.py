"""Train the shipped model: ``make model``. Run again after an interruption, it goes on.

Several large encoders learn from the references, and the small one that ships learns from them.
"""

import argparse
import json
from pathlib import Path

from dimseg.tagging.fine_tuning.encoders import as_tagger, card_of, fine_tuned
from dimseg.tagging.fine_tuning.lessons import lessons_of
from dimseg.tagging.fine_tuning.loop import Schedule
from dimseg.tagging.fine_tuning.teaching import advised
from dimseg.tagging.links import WEIGHTS
from dimseg.tagging.model import SHIPPED_MODEL
from dimseg.tagging.sequence.calibration import calibrate, outputs_on
from dimseg.tagging.sequence.encoder import EncoderTagger
from dimseg.tagging.sequence.outputs import Outputs
from tools.model.link_weights import link_weights
from tools.model.training_data import corpora, training_set
from tools.model.turn_rules import TURN

TEACHER, PUPIL = "FacebookAI/roberta-base", "sentence-transformers/all-MiniLM-L6-v2"
TEACHERS = [Schedule(steps=1300, windows=32, seed=seed) for seed in (1, 2, 3)]
PUPILS = Schedule(steps=3000, windows=64, seed=0)
# The meetings mark few turn signals, so this is chosen on DialogBank's development dialogues.
TURN_EAGERNESS = 1.5


def trained(data: Path) -> EncoderTagger:
    dialogues, weights = training_set(corpora(data, "train"))
    outputs = Outputs.of(dialogues)
    lessons = lessons_of(dialogues, weights, outputs)
    teachers = [fine_tuned(TEACHER, outputs, lessons, schedule) for schedule in TEACHERS]
    lessons = advised(lessons, [each.network for each in teachers], teachers[0].vocabulary, outputs)
    card = card_of(dialogues, PUPIL, PUPILS)
    card.settings |= {"teacher": TEACHER, "language": "en"}
    return as_tagger(fine_tuned(PUPIL, outputs, lessons, PUPILS), outputs, card)


def calibrated(tagger: EncoderTagger, data: Path) -> EncoderTagger:
    held_out = corpora(data, "dev")
    tagger.eagerness = {TURN: TURN_EAGERNESS}
    calibrate(tagger, outputs_on(tagger, held_out))
    tagger.card.training["calibrated_on_dialogues"] = len(held_out)
    return tagger


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds ami and mrda-original")
    folder = parser.parse_args().data
    calibrated(trained(folder), folder).save(SHIPPED_MODEL)
    WEIGHTS.write_text(json.dumps(link_weights(corpora(folder, "train")), indent=1) + "\n", "utf-8")
