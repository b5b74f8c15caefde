"""Every figure of the model card: ``make model-card``."""

import argparse
import warnings
from pathlib import Path

from dimseg import api
from dimseg.dialogue import Dialogue
from dimseg.tagging.model_file import SHIPPED_MODEL
from dimseg.tagging.registry import load_model
from dimseg.tagging.sequence.encoder import EncoderTagger
from dimseg.tagging.sequence.settings import EncoderSettings
from dimseg.tagging.tagger import TagOptions
from studies.shipped_model import score_model, tag_blank
from studies.tables import print_table
from tools.model.editing import strip_punctuation

CORPORA = ("mrda", "swda", "maptask", "oasis", "ami")
# The encoder that each tagger starts from, if any.
TAGGERS = {
    "light": None,
    "shipped": EncoderSettings("shipped"),
    "roberta": EncoderSettings("FacebookAI/roberta-base", 2000),
}


def score_on_corpus(
    data: Path, name: str, split: str, encoder: EncoderSettings | None
) -> list[str | float]:
    """A tagger that is trained and tested in the corpus's own scheme."""

    def read(part: str) -> list[Dialogue]:
        dialogues = api.read(data / name, split=part, scheme=name)
        return list(map(strip_punctuation, dialogues)) if name == "ami" else dialogues

    # No confidence is scored here, so an encoder holds nothing out to set them.
    model = EncoderTagger(encoder).fit(read("train")) if encoder else api.train(read("train"))
    tested = read(split)
    given = [model.tag(d, TagOptions(keep_segments=True, back_off=False)) for d in tested]
    (labelled,) = api.score(tested, given).scores.values()
    if name != "mrda":
        return [name, labelled["accuracy"], "", ""]
    errors = (
        next(iter(api.score(version, tag_blank(model, version)).scores.values()))["dser"]
        for version in (list(map(strip_punctuation, tested)), tested)
    )
    return [name, labelled["accuracy"], *errors]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--only", choices=["model", *TAGGERS], action="append")
    parser.add_argument("--corpus", choices=CORPORA, action="append")
    parser.add_argument("--model", type=Path, default=SHIPPED_MODEL)
    given = parser.parse_args()
    for kind in given.only or ["model", *TAGGERS]:
        if kind == "model":
            scores = score_model(load_model(given.model), given.data, given.split)
            print_table("The shipped model, %", ["measure", "dimseg", "baseline"], scores)
        else:
            rows = (
                score_on_corpus(given.data, name, given.split, TAGGERS[kind])
                for name in given.corpus or CORPORA
            )
            header = ["corpus", "accuracy, segments given", "DSER, bare", "DSER, as transcribed"]
            print_table(f"Trained on each corpus: {kind}, %", header, rows)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main()
