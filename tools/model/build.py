"""Train the shipped model: ``make model``. Run again after an interruption, it goes on."""

import argparse
from pathlib import Path

from dimseg.tagging.model import SHIPPED_MODEL
from dimseg.tagging.sequence.calibration import calibrate, outputs_on
from dimseg.tagging.sequence.encoder import EncoderTagger
from tools.model.training_data import corpora, training_set

BASE = "sentence-transformers/all-MiniLM-L6-v2"
STEPS = 5000


def build(data: Path, checkpoints: Path | None) -> EncoderTagger:
    sources = (data / "ami", data / "mrda-original")
    dialogues, weights = training_set(*sources)
    tagger = EncoderTagger.trained(
        dialogues, BASE, steps=STEPS, seed=0, weights=weights, checkpoints=checkpoints
    )
    held_out = corpora(*sources, "dev")
    calibrate(tagger, outputs_on(tagger, held_out))
    tagger.card.settings["language"] = "en"
    tagger.card.training["calibrated_on_dialogues"] = len(held_out)
    return tagger


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds ami and mrda-original")
    parser.add_argument("--checkpoints", type=Path, help="by default, in dimseg's cache")
    arguments = parser.parse_args()
    build(arguments.data, arguments.checkpoints).save(SHIPPED_MODEL)
