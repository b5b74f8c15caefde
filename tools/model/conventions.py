"""One convention for any number of speakers, where the meetings and ISO 24617-2 differ.

*You know* and *I mean* are stalls where punctuation sets them off.
"""

from collections.abc import Iterator, Set
from itertools import pairwise
from random import Random

from dimseg.dialogue import Dialogue
from tools.model.editing import (
    FILLERS,
    OWN,
    PUNCTUATION,
    TASK,
    TIME,
    Disfluency,
    add_disfluencies,
    add_doubts,
    collect_words,
    list_spoken,
    replace_text,
    spell_words,
)

_STALLING_PHRASES = {("you", "know"), ("i", "mean")}
# Beside one of these, the phrase is part of its sentence: "do you know where".
_LITERAL_AFTER = {"do", "did", "don't", "if", "as", "what", "would", "when", "how", "let"}
_LITERAL_BEFORE = {"what", "how", "where", "about", "by", "why", "who"}
_OPENERS = {"well", "yeah", "okay", "oh", "no", "yes", "so"}
_CLAUSE_OPENERS = {"which", "but", "because", "so", "like"}
_COMMA_AT_BREAK, _COMMA_AT_CLAUSE = 0.85, 0.5


def label_stalling_phrases(dialogue: Dialogue) -> Dialogue:
    text, stalls, doubts = dialogue.words.text, [], []
    labelled = {segment.words for segment in dialogue.segments if segment.dimension == TIME}
    in_disfluencies = collect_words(dialogue, TIME, OWN)
    for before, first, second, _ in _find_phrases(dialogue):
        is_set_off = text[second][-1] in ",." and text[before][-1] in PUNCTUATION
        if is_set_off and in_disfluencies.isdisjoint((first, second)):
            stalls.append(Disfluency(TIME, "stalling", (first, second)))
        elif not is_set_off and (first, second) in labelled:
            doubts.append((first, second))
    return add_doubts(add_disfluencies(dialogue, stalls), doubts, TIME, TASK)


def _find_phrases(dialogue: Dialogue) -> Iterator[tuple[int, ...]]:
    """The two words of each phrase, between their speaker's words before and after."""
    tokens = dialogue.words.tokens
    for positions in dialogue.words.by_speaker.values():
        spoken = list_spoken(dialogue, positions.tolist())
        for four in zip(spoken, spoken[1:], spoken[2:], spoken[3:], strict=False):
            if (tokens[four[1]], tokens[four[2]]) in _STALLING_PHRASES:
                yield four


def add_commas(meeting: Dialogue, breaks: Set[int], random: Random) -> Dialogue:
    """As many transcribers do: around fillers and stalling phrases, and where speech breaks off.

    Some go between clauses, or a comma would always mean a disfluency.
    """
    tokens, commas = spell_words(meeting), set[int]()
    for before, _, second, after in _find_phrases(meeting):
        if tokens[before] not in _LITERAL_AFTER and tokens[after] not in _LITERAL_BEFORE:
            commas.update((before, second))
    for utterance in meeting.utterances:
        spoken = list_spoken(meeting, utterance)
        commas.update(word for word in spoken[:1] if tokens[word] in _OPENERS)
        commas.update(spoken[-1:])
        for word, following in pairwise(spoken):
            if tokens[word] in FILLERS or tokens[following] in FILLERS:
                commas.add(word)
            elif word in breaks or tokens[following] in _CLAUSE_OPENERS:
                chance = _COMMA_AT_BREAK if word in breaks else _COMMA_AT_CLAUSE
                commas.update([word] * (random.random() < chance))
    return replace_text(
        meeting,
        (
            f"{text}," if position in commas and text[-1:] not in PUNCTUATION else text
            for position, text in enumerate(meeting.words.text)
        ),
    )
