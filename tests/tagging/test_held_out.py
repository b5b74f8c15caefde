import warnings
from dataclasses import replace

import numpy as np
import pytest
from builders import RATE, dialogue_of, library, voice, words_of

from dimseg import api
from dimseg.errors import DimsegWarning
from dimseg.tagging.held_out import score_held_out
from dimseg.tagging.splitting import make_splits

PHRASES = {"ask": "is it red", "tell": "it is blue", "thank": "thank you then"}


def talk(seed, length=120, shuffled=False):
    """Each function has its own phrase, unless the functions are shuffled."""
    random = np.random.default_rng(seed)
    functions = random.choice(list(PHRASES), length, p=[0.25, 0.5, 0.25])
    lines = [f"{'AB'[n % 2]}: um {PHRASES[function]}" for n, function in enumerate(functions)]
    labels = random.permutation(functions) if shuffled else functions
    acts = [(f"act:{label}", range(4 * n + 1, 4 * n + 4)) for n, label in enumerate(labels)]
    stalls = [("time:stall", [4 * n]) for n in range(length)]
    return dialogue_of(words_of(*lines), *acts, *stalls, id=f"talk{seed}")


def test_the_scores_of_a_worked_example():
    words = words_of("A: " + "so um " * 20)
    functions, guesses = "a" * 12 + "b" * 8, "a" * 10 + "b" * 9
    reference, tagged = (
        dialogue_of(
            words,
            *((f"act:{label}", [2 * n]) for n, label in enumerate(labels)),
            *(("time:stall", [2 * n + 1]) for n in range(n_stalls)),
        )
        for labels, n_stalls in ((functions, 10), (guesses, 5))
    )
    scores = score_held_out([reference], [tagged])
    # It finds 19 segments and errs on two; it gains 7 on the majority and loses 2: z = 5 / 3.
    assert scores["act"] == pytest.approx(
        {
            **{"scored_on": "segments", "n": 19, "word_f1": 38 / 39, "accuracy": 17 / 19},
            **{"majority": 12 / 19, "kappa": 140 / 178, "beats_majority": "unclear"},
        },
        abs=1e-4,
    )
    time = scores["time"]
    assert (time["scored_on"], time["accuracy"], time["majority"]) == ("words", 35 / 40, 30 / 40)


@pytest.mark.parametrize("n_dialogues", [1, 5])
def test_every_word_is_held_out_once_and_never_trained_on_as_well(n_dialogues):
    dialogues = [
        replace(d, words=replace(d.words, text=tuple(f"{d.id}.{n}" for n in range(120))))
        for d in (talk(seed, 30) for seed in range(n_dialogues))
    ]
    every, held = sorted(text for d in dialogues for text in d.words.text), []
    for split in make_splits(dialogues, 5, seed=0):
        training, held_out = ([text for d in side for text in d.words.text] for side in split)
        assert sorted(training + held_out) == every
        held += held_out
    assert sorted(held) == every


@pytest.mark.parametrize("classifier", ["light", "nb"])
def test_a_model_of_one_dialogue_is_scored_and_then_learns_from_all_of_it(classifier):
    with warnings.catch_warnings(action="error", category=DimsegWarning):
        model = api.train(talk(0), classifier=classifier, dimension="act")
    act = model.card.scores["act"]
    assert (act["n"], act["beats_majority"]) == (120, "yes") and act["accuracy"] > 0.95
    assert model.card.training["segments"] == 120


@pytest.mark.parametrize("n_dialogues", [1, 5])
def test_shuffled_functions_do_not_pass_for_a_success(n_dialogues):
    dialogues = [talk(seed, 120 // n_dialogues, shuffled=True) for seed in range(n_dialogues)]
    with pytest.warns(DimsegWarning, match="does not beat the majority baseline.* in act\\."):
        scores = api.train(dialogues).card.scores
    assert scores["act"]["word_f1"] > 0.95 and abs(scores["act"]["kappa"]) < 0.2
    assert scores["time"]["beats_majority"] == "yes"


def test_a_copy_of_a_training_dialogue_is_not_scored():
    copies = [replace(talk(0, 20, shuffled=True), id=f"copy{n}") for n in range(5)]
    with pytest.warns(DimsegWarning, match="no score"):
        assert api.train(copies, classifier="ib1").card.scores == {}


def test_too_little_data_gives_no_score():
    with pytest.warns(DimsegWarning, match="too little to hold out"):
        assert api.train(library()).card.scores == {}


def test_the_command_prints_the_scores_and_the_file_keeps_them(run, tmp_path):
    api.convert(talk(0, 60), output=tmp_path / "talk.json")
    ran = run("train", "talk.json", "-o", "m.dimseg")
    scores = api.load_model(tmp_path / "m.dimseg").scores.set_index("dimension")
    (line,) = [line.split() for line in ran.out.splitlines() if line.startswith("  act")]
    assert line[-4:] == ["1.00", f"{scores.majority['act']:.2f}", "1.00", "yes"]


@pytest.mark.filterwarnings("ignore::dimseg.errors.DimsegWarning")
@pytest.mark.parametrize("classifier", ["light", "nb"])
def test_a_recording_of_only_the_start_still_gives_a_score_of_the_whole(classifier):
    untimed, starts = talk(0, 30), np.arange(120) / 2
    timed = replace(untimed, words=replace(untimed.words, start=starts, end=starts + 0.4))
    sound = np.concatenate([voice(130, 130, 130)] * 8)
    model = api.train(timed, classifier=classifier, dimension="act", audio=(sound, RATE))
    assert model.card.training["held_out"] == "5 held-out parts"
