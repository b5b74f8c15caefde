"""On the example's synthetic speech, with a small Whisper."""

from dataclasses import replace

import numpy as np
import pytest
import soundfile

from dimseg import api
from dimseg.dialogue import Dialogue, Interval, Samples, Speaker, Words
from dimseg.errors import DimsegWarning, InputError, UsageError
from dimseg.speech import hearing
from dimseg.speech.recognition import transcribe

pytestmark = pytest.mark.filterwarnings("ignore::dimseg.errors.DimsegWarning")

(TRUTH,) = api.read("example", only="*-library")
SOUND, RATE = soundfile.read(TRUTH.speakers[0].audio)
WHISPER = "openai/whisper-base"  # whisper-tiny understands little of this synthesiser


def true_speakers(words):
    """Who speaks at the middle of each word, or nearest to it."""
    middles = ((words.start + words.end) / 2)[:, None]
    distances = np.maximum(TRUTH.words.start - middles, middles - TRUTH.words.end)
    return np.array(TRUTH.words.speaker)[distances.argmin(axis=1)]


def recording(samples):
    speaker = Speaker("A", audio=Samples(samples, RATE))
    return Dialogue("talk", Words.of([]), speakers=(speaker,))


@pytest.fixture
def whisper_says(monkeypatch, tmp_path):
    """Whisper's inventions cannot be had on demand, so these tests dictate its text."""
    monkeypatch.setenv("DIMSEG_CACHE", str(tmp_path / "cache"))

    def dictate(text, prompted=None):
        class Dictated:
            def recognise(self, sounds, language, prompt, timed):
                said = (prompt and prompted) or text
                return [[Interval(0, len(sound) / RATE, said)] for sound in sounds]

        monkeypatch.setattr(hearing, "load_whisper", lambda name: Dictated())

    return dictate


def opening(seconds):
    said = np.flatnonzero(TRUTH.words.end < seconds)
    return recording(SOUND[: round(TRUTH.words.end[said[-1]] * RATE) + 800].sum(axis=1)), said


@pytest.mark.parametrize("prompted", [None, "Um, I was thinking. " * 20, "Um, so, uh, I- I was"])
def test_invented_words_are_dropped_and_a_derailed_text_is_replaced(whisper_says, prompted):
    dialogue, said = opening(12)
    whisper_says(f"{TRUTH.words.quote(said)} Um, um, um, um.", prompted)
    words = transcribe(dialogue, language="en", speaker_count=1).words
    assert words.text == TRUTH.words.at(said).text
    assert words.aligned.all()
    assert np.median(abs(words.start - TRUTH.words.start[said])) < 0.03


@pytest.mark.parametrize("text", ["Okay.", "Thank you for watching!", "La, la, " * 50])
def test_noise_has_no_words(whisper_says, text):
    whisper_says(text)
    bursts = np.sin(np.arange(8 * RATE) * 4 / RATE) > 0
    noise = np.random.default_rng(0).normal(0, 0.05, len(bursts)) * (bursts + 0.01)
    with pytest.raises(InputError, match="no speech was recognised"):
        transcribe(recording(noise), language="en")


def test_without_an_aligner_for_the_language_times_are_estimates(whisper_says):
    whisper_says("Euh, bonjour à tous.")
    with pytest.warns(DimsegWarning, match="in 'fr' are only estimated.*--aligner"):
        words = transcribe(opening(5)[0], language="fr-CA", speaker_count=1).words
    assert words.timing == ["estimated"] * 4


def test_an_rttm_wins_over_the_voices(whisper_says, write, tmp_path):
    dialogue, said = opening(12)
    whisper_says(TRUTH.words.quote(said))
    soundfile.write(tmp_path / "talk.wav", dialogue.speakers[0].audio.values, RATE)
    lines = (
        "SPEAKER talk 1 0 6 <NA> <NA> Ann <NA> <NA>",
        "SPEAKER talk 1 6 6 <NA> <NA> Bo <NA> <NA>",
    )
    (marked,) = api.read(write("talk.rttm", "\n".join(lines)))
    words = transcribe(marked, language="en").words
    assert words.speaker == tuple(np.where(words.start + words.end < 12, "Ann", "Bo"))


@pytest.mark.parametrize("count", [None, 2])
def test_a_transcript_without_speakers_gets_them(count):
    words = replace(TRUTH.words, speaker=("A",) * len(TRUTH.words))
    told = transcribe(replace(recording(SOUND.sum(axis=1)), words=words), speaker_count=count)
    assert [speaker.label for speaker in told.speakers] == ["A", "B"]
    assert np.mean(np.array(told.words.speaker) == TRUTH.words.speaker) > 0.93


def test_one_voice_is_not_split_and_named_speakers_are_kept():
    alone = TRUTH.words.at(TRUTH.words.by_speaker["A"][:40])
    dialogue = replace(recording(SOUND[: round(alone.end[-1] * RATE), 0]), words=alone)
    with pytest.warns(DimsegWarning, match="1 speaker could be told apart by voice, not 2"):
        assert transcribe(dialogue, speaker_count=2).words == alone
    with pytest.warns(DimsegWarning, match="keeps its 2 speakers"):
        assert transcribe(TRUTH, speaker_count=3) is TRUTH
    with pytest.raises(UsageError, match="--speaker-count takes"):
        transcribe(dialogue, speaker_count=0)


@pytest.mark.torch
def test_bleed_gives_no_words(tmp_path):
    pytest.importorskip("transformers")
    sound = SOUND[: 20 * RATE]
    soundfile.write(tmp_path / "talk.wav", sound + sound[:, ::-1] / 10, RATE)
    (dialogue,) = api.tag(tmp_path / "talk.wav", recogniser=WHISPER)
    words = dialogue.words
    assert len(words) == pytest.approx((TRUTH.words.end < 20).sum(), rel=0.2)
    expected = np.where(true_speakers(words) == "A", "channel1", "channel2")
    assert np.mean(expected == words.speaker) > 0.95
    assert words.aligned.mean() > 0.9


@pytest.mark.torch
def test_stereo_of_one_scene_is_one_channel_of_several_voices(tmp_path):
    pytest.importorskip("transformers")
    mix = SOUND[: 25 * RATE].sum(axis=1)
    soundfile.write(tmp_path / "talk.wav", np.column_stack([mix, np.roll(mix, 11)]), RATE)
    words = transcribe(api.read(tmp_path / "talk.wav")[0], WHISPER, language="en").words
    assert np.mean(true_speakers(words) == words.speaker) > 0.9


@pytest.mark.torch
def test_another_language_takes_whispers_rough_times_and_an_unknown_one_is_refused():
    pytest.importorskip("transformers")
    dialogue = opening(6)[0]
    words = transcribe(dialogue, WHISPER, language="de", speaker_count=1).words
    assert words.estimated.all() and 0 <= words.start[0] < words.end[-1] < 6.5
    with pytest.raises(UsageError, match="does not know the language 'xx'"):
        transcribe(dialogue, WHISPER, language="xx")
