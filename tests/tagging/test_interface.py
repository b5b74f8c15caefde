import re
from collections import Counter
from dataclasses import dataclass

import pytest
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from dimseg import api
from dimseg.classifiers import Ripper, register_classifier
from dimseg.classifiers.registry import CLASSIFIERS
from dimseg.dialogue import Segment
from dimseg.errors import InputError, UsageError
from dimseg.tagging.registry import TAGGERS
from dimseg.tagging.settings import Settings
from dimseg.tagging.tagger import Tagger

pytestmark = pytest.mark.filterwarnings("ignore::dimseg.errors.DimsegWarning")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--steps 5", "--steps does not apply to the light tagger.*--classifier encoder"),
        ("--steps 5 --order nonsense", "--order, --steps do not apply to the light tagger"),
        ("--no-roles", "--roles does not apply to the light tagger.*--classifier cascade"),
        ("--without words", "can leave out prosody, but not words"),
        ("--classifier nb --learner ib1", "--learner does not apply to the classifier nb"),
        ("--classifier cascade --encoder shipped", "--encoder does not apply to the cascade"),
        ("--encoder shipped --without prosody", "--without does not apply to the encoder"),
        ("--classifier cascade --learner previous-tag", "no learner 'previous-tag'"),
        ("--classifier cascade --order nonsense", "no dimension 'nonsense'"),
    ],
)
def test_an_option_that_does_not_apply_is_refused(run, options, message, tmp_path):
    ran = run("train", "example", "-o", "m.dimseg", *options.split())
    assert ran.code == 2 and re.search(message, ran.err)
    assert not (tmp_path / "m.dimseg").exists()


def test_evaluate_refuses_the_cascades_options_without_the_cascade():
    with pytest.raises(UsageError, match="--order does not apply"):
        api.evaluate("example", classifier="nb", order="task")


def test_tag_refuses_entities_for_a_model_that_has_none():
    with pytest.raises(UsageError, match="--entities"):
        api.tag("example", entities="fr")


@pytest.mark.parametrize(
    "classifier", [Ripper(), RandomForestClassifier(3)], ids=["ripper", "forest"]
)
def test_a_model_of_an_estimator_is_saved_and_opened(classifier, example, tmp_path):
    model = api.train(example[1:3], classifier=classifier, features="words", order="task")
    model.save(str(tmp_path / "m.dimseg"))
    opened = api.load_model(str(tmp_path / "m.dimseg"))
    assert opened.tag(example[0]).segments == model.tag(example[0]).segments != ()
    assert repr(opened) == repr(model) and type(classifier).__name__ in repr(model)
    opened.save(tmp_path / "again.dimseg")
    assert api.load_model(tmp_path / "again.dimseg").tag(example[0]) == model.tag(example[0])


def test_an_estimator_that_a_file_cannot_describe_is_saved_under_a_registered_name(
    example, tmp_path
):
    bagging, path = BaggingClassifier(DecisionTreeClassifier(), 2), tmp_path / "m.dimseg"
    options = {"features": "words", "dimension": "task", "output": path}
    with pytest.raises(UsageError, match=r"holds no code.*register_classifier"):
        api.train(example[1:3], classifier=bagging, **options)
    register_classifier("bagging", bagging)
    try:
        model = api.train(example[1:3], classifier="bagging", **options)
        assert api.load_model(path).tag(example[0]) == model.tag(example[0])
    finally:
        del CLASSIFIERS["bagging"]
    with pytest.raises(InputError, match="registered as 'bagging'"):
        api.load_model(path)


@dataclass(frozen=True)
class LexiconSettings(Settings):
    fewest: int = 1


class Lexicon(Tagger):
    """Knows the words that were segments by themselves."""

    kind, settings_type = "lexicon", LexiconSettings

    def learn(self, dialogues, seed, jobs):
        counts = Counter(
            (d.words.tokens[s.words[0]], s.dimension, s.function)
            for d in dialogues
            for s in d.segments
            if len(s.words) == 1
        )
        self.labels = {
            word: label for (word, *label), n in counts.items() if n >= self.settings.fewest
        }

    def find_segments(self, dialogue, options):
        return [
            Segment(f"s{at}", dialogue.words.speaker[at], *self.labels[word], (at,))
            for at, word in enumerate(dialogue.words.tokens)
            if word in self.labels
        ]

    def state(self):
        return self.labels

    def restore(self, state):
        self.labels = state


def test_a_tagger_from_a_script_is_trained_stored_and_used(example, tmp_path):
    path = tmp_path / "m.dimseg"
    with pytest.raises(UsageError, match="Call fit first"):
        Lexicon().tag(example[0])
    api.register_tagger(Lexicon)
    try:
        api.train(example, classifier="lexicon", fewest=5, dimension="timeManagement", output=path)
        assert api.load_model(path).settings == LexiconSettings(5)
        (tagged,) = api.tag("example", only="*-library", model=path)
        assert {tagged.words.tokens[s.words[0]] for s in tagged.segments} == {"um", "uh", "well"}
        assert {s.function for s in tagged.segments} == {"stalling"}
        with pytest.raises(UsageError, match=r"--fewest does not apply.*--classifier lexicon"):
            api.train(example, fewest=5)
    finally:
        del TAGGERS["lexicon"]
    with pytest.raises(InputError, match=r"'lexicon'.*register_tagger"):
        api.load_model(path)
