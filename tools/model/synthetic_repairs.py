"""Made-up repairs in fluent text, after Wang et al. (2020).

Words are put before the fluent ones, so the labels are certain::

    replacement   on the left, I mean, | on the right
    insertion     the button, | the big button
    restart       we could, | it's too dear
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from random import Random

from dimseg.dialogue import Dialogue
from tools.model.editing import (
    FILLERS,
    OWN,
    TASK,
    TIME,
    Disfluency,
    add_disfluencies,
    collect_words,
    expand_words,
    spell_words,
)

_FLUENT_WORDS = 4
_RESTART_SHARE = 0.55  # of the repairs at the start of an act
_START_ODDS = 3  # how much likelier a repair is there than at any other word
_INSERTION_SHARE, _CUT_OFF_SHARE, _COMMA_SHARE = 0.25, 0.2, 0.8
_EDITING_TERMS = {
    "": 62, "uh": 13, "um": 5, "I mean": 6, "you know": 3, "well": 3, "or": 3, "sorry": 2, "no": 2,
    "or rather": 0.5, "excuse me": 0.5,
}  # fmt: skip


class RepairMaker:
    """Draws what is replaced from a corpus: words that fit the context, and beginnings of acts."""

    def __init__(self, corpus: Iterable[Dialogue]) -> None:
        self._following: defaultdict[str, list[str]] = defaultdict(list)
        self._beginnings: list[list[str]] = []
        for dialogue in corpus:
            tokens = spell_words(dialogue)
            for words, opens_act in _find_fluent_stretches(dialogue, tokens):
                self._following[tokens[words[0]]].append(tokens[words[1]])
                if opens_act:
                    self._beginnings.append([tokens[word] for word in words])

    def add_repairs(self, dialogue: Dialogue, rate: float, random: Random) -> Dialogue:
        """About ``rate`` repairs for each fluent word of an untimed dialogue."""
        tokens, text = spell_words(dialogue), dialogue.words.text
        has_commas = any(word.endswith(",") for word in text)
        replacements, plans, free_from = {}, [], 0
        for words, opens_act in _find_fluent_stretches(dialogue, tokens):
            if words[0] < free_from or random.random() > rate * (_START_ODDS if opens_act else 1):
                continue
            fluent = [tokens[word] for word in words]
            if opens_act and random.random() < _RESTART_SHARE:
                cut, n_kept = random.choice(self._beginnings)[: random.randint(1, 4)], 0
            else:
                cut, n_kept = self._misspeak(fluent, tokens[words[0] - 1], random)
            if " ".join(fluent).startswith(" ".join(cut)):
                continue
            (term,) = random.choices(list(_EDITING_TERMS), list(_EDITING_TERMS.values()))
            said = _transcribe(cut, term.split(), has_commas, random)
            replacements[words[0]], free_from = [*said, text[words[0]]], words[-1] + 2
            plans.append((words[0], len(cut), term, n_kept))
        dialogue, places = expand_words(dialogue, replacements)
        disfluencies = []
        for first, n_cut, term, n_kept in plans:
            *added, resumed = places[first]
            if term in FILLERS:
                disfluencies.append(Disfluency(TIME, "stalling", added[n_cut:]))
                added = added[:n_cut]
            function = "selfCorrection" if n_kept else "retraction"
            disfluencies.append(Disfluency(OWN, function, added, range(resumed, resumed + n_kept)))
        return add_disfluencies(dialogue, disfluencies)

    def _misspeak(self, fluent: list[str], before: str, random: Random) -> tuple[list[str], int]:
        """A wrong version of the first few words, and how many words put it right."""
        (length,) = random.choices((1, 2, 3, 4), (2, 4, 3, 2))
        if length > 1 and random.random() < _INSERTION_SHARE:
            missing = random.randrange(length - 1)
            return fluent[:missing] + fluent[missing + 1 : length], length
        # Mostly the last word is the wrong one; otherwise the speaker notices late.
        wrong = length - 1 if random.random() < 0.75 else random.randrange(length)
        context = fluent[wrong - 1] if wrong else before
        other = random.choice(self._following.get(context) or fluent)
        return [*fluent[:wrong], other, *fluent[wrong + 1 : length]], length


def _transcribe(cut: list[str], term: list[str], has_commas: bool, random: Random) -> list[str]:
    last = cut[-1]
    if len(cut) > 1 and len(last) > 3 and random.random() < _CUT_OFF_SHARE:
        last = last[: random.randint(1, len(last) - 2)] + random.choice(("-", "-", ""))
    comma = "," * (has_commas and random.random() < _COMMA_SHARE)
    return [*cut[:-1], last + comma, *term[:-1], *(word + comma for word in term[-1:])]


def _find_fluent_stretches(
    dialogue: Dialogue, tokens: Sequence[str]
) -> Iterator[tuple[Sequence[int], bool]]:
    """Runs of a few words of one act with no sign of trouble, and whether each opens the act."""
    troubled = collect_words(dialogue, TIME, OWN)
    troubled.update(dialogue.words.vocal.nonzero()[0].tolist())
    for position, (token, following) in enumerate(pairwise(tokens)):
        if token in FILLERS or token == following or dialogue.words.tokens[position].endswith("-"):
            troubled.update((position, position + 1))
    acts = sorted(segment.words for segment in dialogue.segments if segment.dimension == TASK)
    for act in acts:
        for start in range(len(act) - _FLUENT_WORDS + 1):
            words = act[start : start + _FLUENT_WORDS]
            if words[-1] - words[0] < _FLUENT_WORDS and troubled.isdisjoint(words):
                yield words, start == 0
