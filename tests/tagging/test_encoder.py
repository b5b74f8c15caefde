from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from builders import dialogue_of, library, words_of
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from dimseg import api
from dimseg.tagging.fine_tuning.batches import Batch, Batches, make_examples
from dimseg.tagging.sequence.encoder import EncoderTagger
from dimseg.tagging.sequence.outputs import INSIDE, MEMBERSHIP, Outputs
from dimseg.tagging.sequence.subwords import NO_WORD, WINDOW, Vocabulary
from dimseg.tagging.sequence.view import view_of
from dimseg.tagging.tagger import Card

PIECES = ["[UNK]", "[CLS]", "[SEP]", "[MASK]", "'", "um", "we", "re", "go", "##ing", "on", "so"]
FLUENT = ["we're", "going", "on", "so", "go"]


def tokenizer():
    made = Tokenizer(models.WordPiece({piece: at for at, piece in enumerate(PIECES)}))
    made.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    made.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    return made


def hesitant(seed, length=300):
    """Random words, of which each "um" is a hesitation."""
    said = np.random.default_rng(seed).choice([*FLUENT, "um"], length).tolist()
    stalls = [("mine:hesitation", [at]) for at, word in enumerate(said) if word == "um"]
    return dialogue_of(
        words_of(f"A: {' '.join(said)}"), *stalls, id=str(seed), dimensions=("mine",)
    )


def word_f1(reference, model, dimension):
    tagged = api.tag(reference, model=model, verbatim="yes")
    return api.score(reference, tagged).scores[dimension]["word_f1"]


@given(st.integers(1, 3 * WINDOW))
def test_each_word_is_read_in_one_window_at_its_first_piece(length):
    view = view_of(hesitant(length, length))
    windows = list(Vocabulary(tokenizer()).split(view).covering_windows(view))
    ids, _, words = map(np.concatenate, zip(*windows, strict=True))
    assert words[words != NO_WORD].tolist() == list(range(length))
    assert [PIECES[at] for at in ids[words != NO_WORD]] == [word[:2] for word in view.tokens]
    assert all(PIECES[w.ids[0]] == "[CLS]" and len(w.ids) <= WINDOW for w in windows)


def test_an_added_word_changes_only_the_windows_near_it():
    said = np.random.default_rng(0).choice(["we", "go", "on", "so", "um"], 3000).tolist()

    def list_windows(words):
        view = view_of(dialogue_of(words_of(f"A: {' '.join(words)}")))
        return {w.ids.tobytes() for w in Vocabulary(tokenizer()).split(view).covering_windows(view)}

    before, after = list_windows(said), list_windows(["so", *said])
    assert len(before) > 20 and len(before - after) < 8


def test_a_batch_keeps_each_target_at_its_word_also_across_short_dialogues():
    dialogues = [hesitant(0), hesitant(1, 20), hesitant(2, 3)]
    outputs = Outputs.of(dialogues)
    batches = Batches(
        make_examples(dialogues, [1, 10, 50], outputs), Vocabulary(tokenizer()), outputs, 4, 0
    )
    for batch in map(batches.__getitem__, range(20)):
        pieces = np.array(PIECES)[batch.ids.ravel()]
        counted, shown = batch.emphasis[:, MEMBERSHIP] > 0, pieces != "[MASK]"
        assert set(pieces[counted & shown]) == {"um", "we", "go", "on", "so"}
        assert (batch.targets[:, INSIDE] == (pieces == "um"))[counted & shown].all()


@pytest.mark.filterwarnings("ignore::dimseg.errors.DimsegWarning")
def test_an_encoder_of_format_version_1_opens():
    assert word_f1(hesitant(9), Path(__file__).parents[1] / "data/encoder-v1.dimseg", "mine") > 0.9


@pytest.fixture
def tiny(tmp_path):
    """The folder of an untrained encoder."""
    transformers = pytest.importorskip("transformers")
    transformers.set_seed(0)
    config = transformers.BertConfig(
        vocab_size=len(PIECES),
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=WINDOW,
    )
    transformers.BertModel(config).save_pretrained(tmp_path / "tiny")
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer()).save_pretrained(
        tmp_path / "tiny"
    )
    return tmp_path / "tiny"


@pytest.mark.torch
@pytest.mark.filterwarnings("ignore::dimseg.errors.DimsegWarning")
def test_an_encoder_from_a_folder_learns_a_users_dimension(tiny, tmp_path):
    api.train([hesitant(0), hesitant(1)], encoder=tiny, steps=300, output=tmp_path / "m.dimseg")
    assert word_f1(hesitant(9), tmp_path / "m.dimseg", "mine") > 0.9


@pytest.mark.torch
def test_training_from_the_shipped_encoder_starts_from_what_it_knows(example):
    pytest.importorskip("transformers")
    model = api.train(library(), encoder="shipped", steps=1)
    assert word_f1(example, model, "timeManagement") > 0.8


@pytest.mark.torch
@pytest.mark.filterwarnings("ignore::dimseg.errors.DimsegWarning")
def test_a_network_learns_from_a_teachers_probabilities(tiny):
    from dimseg.tagging.fine_tuning.encoders import export_encoder, train_network
    from dimseg.tagging.fine_tuning.loop import FineTuningSchedule

    known, schedule = [hesitant(0), hesitant(1)], FineTuningSchedule(steps=300, windows=4, seed=0)
    outputs = Outputs.of(known)
    examples = [
        replace(example, targets=np.where(example.targets, 0.9, 0.05).astype(np.float16))
        for example in make_examples(known, [1, 1], outputs)
    ]
    student = EncoderTagger()
    student.card, student.outputs = Card.of(known, {}), outputs
    student.encoder = export_encoder(train_network(str(tiny), outputs, examples, schedule))
    assert word_f1(hesitant(9), student, "mine") > 0.9


@pytest.mark.torch
def test_interrupted_training_goes_on_to_the_same_weights(tiny, monkeypatch):
    from dimseg.tagging.fine_tuning import loop
    from dimseg.tagging.fine_tuning.encoders import train_network

    outputs, steps = Outputs.of([hesitant(0)]), []

    def weights(stop_at=None):
        def watched(items, *_):
            for item in items:
                if item[0] == stop_at:
                    raise KeyboardInterrupt
                steps.append(item[0])
                yield item

        monkeypatch.setattr(loop, "track", watched)
        examples = make_examples([hesitant(0)], [1], outputs)
        trained = train_network(
            str(tiny), outputs, examples, loop.FineTuningSchedule(steps=6, windows=2, seed=0)
        )
        return trained.network.heads.weight.detach().cpu().numpy()

    whole = weights()
    monkeypatch.setattr(loop, "_SECONDS_BETWEEN_CHECKPOINTS", -1)
    with pytest.raises(KeyboardInterrupt):
        weights(stop_at=4)
    np.testing.assert_allclose(weights(), whole, atol=1e-6)
    assert steps == 2 * list(range(6))


@pytest.mark.torch
def test_the_loss_is_the_surprise_at_the_allowed_choices():
    torch = pytest.importorskip("torch")
    from dimseg.tagging.fine_tuning.loop import loss

    # Two heads, with the probabilities (0.1, 0.3, 0.6) and (0.2, 0.8).
    logits = torch.tensor([[1.0, 3, 6, 200, 800]]).log()
    in_head = torch.block_diag(torch.ones(3, 1), torch.ones(2, 1))
    allowed, emphasis = torch.tensor([[1, 1, 0, 0, 1]]).bool(), torch.tensor([[1.0, 2]])
    found = loss(logits, Batch(None, None, allowed, emphasis), in_head)
    assert found.item() == pytest.approx(-np.log(0.4) - 2 * np.log(0.8), rel=1e-5)
    taught = loss(logits, Batch(None, None, torch.tensor([[0.5, 0.5, 0, 0, 1]]), emphasis), in_head)
    assert taught.item() == pytest.approx(-np.log(0.1 * 0.3) / 2 - 2 * np.log(0.8), rel=1e-5)
