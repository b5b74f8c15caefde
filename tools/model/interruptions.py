"""Repairs in MRDA, from the points at which its transcribers heard a speaker break off.

Its ``.trans`` files have a dash at each such point, and ``==`` after an abandoned utterance. What
is replaced, the *reparandum*, is mostly a rough copy of what follows::

    so we see what the p- - the very bottom looks like
                   ======   ========
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

from dimseg.dialogue import Dialogue
from dimseg.formats.base.tokens import is_punctuation
from dimseg.schemes import observe_words
from tools.model.editing import (
    FILLERS,
    OWN,
    Disfluency,
    add_disfluencies,
    add_doubts,
    list_spoken,
    spell_words,
)

_BREAKS = ("-", "==")
_EDITING_TERMS = (("i", "mean"), ("you", "know"), ("well",), ("or",), ("sorry",), ("no",))
_CLAUSE_OPENERS = {
    *("i", "you", "we", "they", "he", "she", "it", "that", "this", "there", "the", "let", "maybe"),
    *("what", "how", "why", "where", "when", "if", "is", "are", "do", "does", "so", "but", "and"),
}
_LONGEST_REPARANDUM, _LONGEST_RESTART, _LONGEST_FRAGMENT = 8, 4, 5


def read_breaks(meeting: Dialogue, folder: Path) -> set[int]:
    """The positions of the words after which a speaker breaks off."""
    words, breaks = meeting.words, set[int]()
    starts = zip(words.speaker, words.start.tolist(), strict=True)
    position_at = {key: position for position, key in enumerate(starts)}
    texts = {row[0]: row[-1].split() for row in _read_rows(folder / f"{meeting.id}.trans")}
    for row in _read_rows(folder / f"{meeting.id}.dadb"):
        times, tokens = [word.split("+")[0] for word in row[4].split("|")], texts.get(row[2], [])
        n_spoken, breaks_after = 0, []
        for token in tokens:
            if token in _BREAKS and n_spoken:
                breaks_after.append(n_spoken - 1)
            n_spoken += token not in (*_BREAKS, "|") and not is_punctuation(token)
        if n_spoken == len(times):
            timed = (times[index] for index in breaks_after if times[index] != "XXXX")
            keys = ((row[7], float(time)) for time in timed)
            breaks.update(position_at[key] for key in keys if key in position_at)
    return breaks


def _read_rows(path: Path) -> list[list[str]]:
    return [line.split(",") for line in path.read_text("latin-1").splitlines() if line]


def label_repairs(meeting: Dialogue, breaks: set[int]) -> Dialogue:
    """Breaks that no rule explains are left in doubt. A mere repetition is no repair."""
    tokens, repairs, doubts = spell_words(meeting), list[Disfluency](), list[Sequence[int]]()
    for utterance in meeting.utterances:
        for before, after, since_break in _split_at_breaks(meeting, utterance, breaks, tokens):
            fresh = before[-since_break:]
            term, after = _split_editing_term(after, tokens)
            length = _measure_reparandum([tokens[w] for w in before], [tokens[w] for w in after])
            if length:
                cut = before[-length:]
                kept = _find_replacement(cut, after, tokens)
                if not _is_repetition([tokens[w] for w in cut], [tokens[w] for w in kept]):
                    _add_correction(repairs, [*cut, *term], kept)
            elif "no-content" in observe_words([tokens[word] for word in fresh]):
                doubts.append(fresh)
            elif _is_restart(before, fresh, [tokens[word] for word in after[:1]]):
                repairs.append(Disfluency(OWN, "retraction", fresh))
                doubts.append([*term, *after[:1]])
            else:
                doubts.append([*fresh[-4:], *term, *after[:2]])
    sure = {word for repair in repairs for word in (*repair.cut, *repair.kept)}
    unexplained = ([word for word in doubt if word not in sure] for doubt in doubts)
    return add_doubts(add_disfluencies(meeting, repairs), unexplained, OWN)


def _add_correction(repairs: list[Disfluency], cut: list[int], kept: list[int]) -> None:
    """A repair of a repair joins it."""
    if repairs and not {*repairs[-1].cut, *repairs[-1].kept}.isdisjoint(cut):
        earlier = repairs.pop()
        cut, kept = [*earlier.cut, *cut], [*earlier.kept, *kept]
    repairs.append(Disfluency(OWN, "selfCorrection", cut, kept))


def _is_restart(before: Sequence[int], fresh: Sequence[int], following: Sequence[str]) -> bool:
    """Whether a few words near the start of an utterance are given up for a new clause, or none."""
    longest = _LONGEST_RESTART if following else _LONGEST_FRAGMENT
    begins_anew = all(word.partition("'")[0] in _CLAUSE_OPENERS for word in following)
    return begins_anew and len(fresh) <= longest and len(before) - len(fresh) <= _LONGEST_RESTART


def _split_at_breaks(
    meeting: Dialogue, utterance: Sequence[int], breaks: set[int], tokens: Sequence[str]
) -> Iterator[tuple[list[int], list[int], int]]:
    """The words before and after each break, fillers aside, and how many since the last break."""
    spoken = list_spoken(meeting, utterance)
    content = [word for word in spoken if tokens[word] not in FILLERS]
    n_before, n_at_last_break = 0, 0
    for word in spoken:
        n_before += tokens[word] not in FILLERS
        if word in breaks and n_before > n_at_last_break:
            yield content[:n_before], content[n_before:], n_before - n_at_last_break
            n_at_last_break = n_before


def _split_editing_term(after: list[int], tokens: Sequence[str]) -> tuple[list[int], list[int]]:
    for term in _EDITING_TERMS:
        if len(after) > len(term) and tuple(tokens[w] for w in after[: len(term)]) == term:
            return after[: len(term)], after[len(term) :]
    return [], after


def _measure_reparandum(before: Sequence[str], after: Sequence[str]) -> int:
    """How many words back the best copy of what follows begins; 0 if there is none.

    >>> _measure_reparandum("we see what the p".split(), "the very bottom".split())
    2
    """
    best, most_copied = 0, 0
    for length in range(1, min(len(before), _LONGEST_REPARANDUM) + 1):
        pairs = zip(before[-length:], after, strict=False)
        alike = [old.partition("'")[0] == new.partition("'")[0] for old, new in pairs]
        if len(alike) == length:
            alike[-1] |= after[length - 1].startswith(before[-1])  # a word that was cut off
        n_copied = [*alike, False].index(False)
        if n_copied > most_copied and length <= 2 + 2 * n_copied:
            best, most_copied = length, n_copied
    return best


def _find_replacement(cut: Sequence[int], after: list[int], tokens: Sequence[str]) -> list[int]:
    """As many words as were cut, or a few more if the last comes again after an insertion."""
    ends = (end for end in range(len(cut), len(cut) + 3) if end <= len(after))
    same_end = (end for end in ends if tokens[after[end - 1]] == tokens[cut[-1]])
    return after[: next(same_end, len(cut))]


def _is_repetition(cut: Sequence[str], kept: Sequence[str]) -> bool:
    return " ".join(kept).startswith(" ".join(cut))
