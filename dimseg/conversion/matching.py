"""Matching the dialogues and words of two transcripts that differ a little."""

from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher

from dimseg.dialogue import Dialogue, Words
from dimseg.formats.base.alignment import spelling

_PHRASE_WORDS = 5
_SHARED_PHRASES = 0.3


def _spoken(words: Words, speaker: str | None = None) -> list[int]:
    return [
        at
        for at in range(len(words))
        if not words.vocal[at] and speaker in (None, words.speaker[at])
    ]


def match_words(one: Words, other: Words) -> dict[int, int]:
    """For each spoken word of ``one`` that ``other`` has too, its position there.

    Overlapping speech may be ordered differently, so speakers are matched one by one if possible.
    """
    if (one.text, one.speaker) == (other.text, other.speaker):
        return {at: at for at in _spoken(one)}
    if one.by_speaker.keys() == other.by_speaker.keys():
        found = _by_speaker(one, other, {speaker: speaker for speaker in one.by_speaker})
        if len(found) > 0.9 * min(len(_spoken(one)), len(_spoken(other))):
            return found
    whole = _aligned(one, _spoken(one), other, _spoken(other))
    votes = Counter((one.speaker[a], other.speaker[b]) for a, b in whole.items())
    counterpart = {a: b for (a, b), _ in reversed(votes.most_common())}
    apart = (
        _by_speaker(one, other, counterpart)
        if len(set(counterpart.values())) == len(counterpart)
        else {}
    )
    return max(whole, apart, key=len)


def _by_speaker(one: Words, other: Words, counterpart: dict[str, str]) -> dict[int, int]:
    pairs = (
        _aligned(one, _spoken(one, a), other, _spoken(other, b)) for a, b in counterpart.items()
    )
    return {a: b for own in pairs for a, b in own.items()}


def _aligned(one: Words, ones: list[int], other: Words, others: list[int]) -> dict[int, int]:
    left, right = (
        [spelling(one.text[at]) for at in ones],
        [spelling(other.text[at]) for at in others],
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
    left, right = ([each for each in side if each.id not in pairs] for side in (ones, others))
    swapped = len(right) < len(left)
    few, many = (right, left) if swapped else (left, right)
    wanted = [
        (dialogue, phrases) for dialogue in few if (phrases := phrases_of(dialogue, _PHRASE_WORDS))
    ]
    for candidate in many if wanted else ():
        its = phrases_of(candidate, _PHRASE_WORDS)
        for dialogue, phrases in wanted:
            if len(its & phrases) > max(_SHARED_PHRASES * min(len(its), len(phrases)), 10):
                pair = (candidate, dialogue) if swapped else (dialogue, candidate)
                pairs.setdefault(pair[0].id, pair)
    return list(pairs.values())


def phrases_of(dialogue: Dialogue, length: int) -> set[tuple[str, ...]]:
    """The runs of so many words near the start of each speaker's speech."""
    words, phrases = dialogue.words, set[tuple[str, ...]]()
    for own in words.by_speaker.values():
        spoken = [spelling(words.text[at]) for at in own[~words.vocal[own]][:400].tolist()]
        phrases.update(zip(*(spoken[skip:] for skip in range(length)), strict=False))
    return phrases
