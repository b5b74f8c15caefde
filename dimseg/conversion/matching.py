"""Matching the dialogues and words of two transcripts that differ a little."""

from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher

from dimseg.dialogue import Dialogue, Words
from dimseg.formats.base.alignment import spelling

_PHRASE_WORDS = 5
_SHARED_PHRASES = 0.3


def _spoken_positions(words: Words, speaker: str | None = None) -> list[int]:
    return [
        position
        for position in range(len(words))
        if not words.vocal[position] and speaker in (None, words.speaker[position])
    ]


def match_words(one: Words, other: Words) -> dict[int, int]:
    """For each spoken word of ``one`` that ``other`` has too, its position there.

    Overlapping speech may be ordered differently, so speakers are matched one by one if possible.
    """
    if (one.text, one.speaker) == (other.text, other.speaker):
        return {position: position for position in _spoken_positions(one)}
    if one.by_speaker.keys() == other.by_speaker.keys():
        matches = _align_by_speaker(one, other, {speaker: speaker for speaker in one.by_speaker})
        if len(matches) > 0.9 * min(len(_spoken_positions(one)), len(_spoken_positions(other))):
            return matches
    whole = _align(one, _spoken_positions(one), other, _spoken_positions(other))
    votes = Counter((one.speaker[a], other.speaker[b]) for a, b in whole.items())
    counterpart = {a: b for (a, b), _ in reversed(votes.most_common())}
    by_speaker = (
        _align_by_speaker(one, other, counterpart)
        if len(set(counterpart.values())) == len(counterpart)
        else {}
    )
    return max(whole, by_speaker, key=len)


def _align_by_speaker(one: Words, other: Words, counterpart: dict[str, str]) -> dict[int, int]:
    pairs = (
        _align(one, _spoken_positions(one, a), other, _spoken_positions(other, b))
        for a, b in counterpart.items()
    )
    return {a: b for matches in pairs for a, b in matches.items()}


def _align(one: Words, ones: list[int], other: Words, others: list[int]) -> dict[int, int]:
    left, right = (
        [spelling(one.text[position]) for position in ones],
        [spelling(other.text[position]) for position in others],
    )
    if left == right:
        return dict(zip(ones, others, strict=True))
    blocks = SequenceMatcher(None, left, right, autojunk=len(right) > 5000).get_matching_blocks()
    return {ones[a + step]: others[b + step] for a, b, size in blocks for step in range(size)}


def match_dialogues(
    ones: Sequence[Dialogue], others: Sequence[Dialogue]
) -> list[tuple[Dialogue, Dialogue]]:
    """Pairs by id, or else by their words: one corpus's sw00-0004 is another's 4327."""
    if len(ones) == len(others) == 1:
        return [(ones[0], others[0])]
    by_id = {dialogue.id: dialogue for dialogue in others}
    pairs = {one.id: (one, by_id[one.id]) for one in ones if one.id in by_id}
    left, right = (
        [dialogue for dialogue in side if dialogue.id not in pairs] for side in (ones, others)
    )
    swapped = len(right) < len(left)
    few, many = (right, left) if swapped else (left, right)
    wanted = [
        (dialogue, phrases) for dialogue in few if (phrases := phrases_of(dialogue, _PHRASE_WORDS))
    ]
    for candidate in many if wanted else ():
        candidate_phrases = phrases_of(candidate, _PHRASE_WORDS)
        for dialogue, phrases in wanted:
            if len(candidate_phrases & phrases) > max(
                _SHARED_PHRASES * min(len(candidate_phrases), len(phrases)), 10
            ):
                pair = (candidate, dialogue) if swapped else (dialogue, candidate)
                pairs.setdefault(pair[0].id, pair)
    return list(pairs.values())


def phrases_of(dialogue: Dialogue, length: int) -> set[tuple[str, ...]]:
    """The runs of so many words near the start of each speaker's speech."""
    words, phrases = dialogue.words, set[tuple[str, ...]]()
    for positions in words.by_speaker.values():
        spoken = [
            spelling(words.text[position])
            for position in positions[~words.vocal[positions]][:400].tolist()
        ]
        phrases.update(zip(*(spoken[skip:] for skip in range(length)), strict=False))
    return phrases
