"""Finding a dialogue that is there twice, so that it never lies on both sides of a split."""

from collections import Counter
from collections.abc import Callable, Sequence

from dimseg.conversion.matching import phrases_of
from dimseg.dialogue import Dialogue

_PHRASE_WORDS = 6
_FEWEST_PHRASES = 40
_SHARED_SHARE = 0.5


def find_repeats(
    kept: Sequence[Dialogue],
    suspects: Sequence[Dialogue],
    can_repeat: Callable[[Dialogue, Dialogue], bool],
) -> dict[int, Dialogue]:
    """For each suspect that repeats a kept dialogue or an earlier suspect, its index and that one.

    Two transcriptions of one dialogue share most of their six-word phrases.
    """
    every, repeats = [*kept, *suspects], {}
    holders: dict[tuple[str, ...], list[int]] = {}
    sizes = []
    for index, dialogue in enumerate(every):
        phrases = phrases_of(dialogue, _PHRASE_WORDS)
        sizes.append(len(phrases))
        shared = Counter(other for phrase in phrases for other in holders.get(phrase, ()))
        for other, count in shared.most_common(5) if index >= len(kept) else ():
            fewest = min(sizes[other], len(phrases))
            same = (
                dialogue.words == every[other].words and dialogue.segments == every[other].segments
            )
            alike = fewest >= _FEWEST_PHRASES and count > _SHARED_SHARE * fewest
            if (same or alike) and can_repeat(every[other], dialogue):
                repeats[index - len(kept)] = every[other]
                break
        else:
            for phrase in phrases:
                if len(holders.setdefault(phrase, [])) < 20:  # a stock phrase says nothing
                    holders[phrase].append(index)
    return repeats
