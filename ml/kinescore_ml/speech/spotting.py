"""Finding a phrase in the model's letter probabilities, though it may be misspelt or half drowned.

A phrase's cost is how far its best CTC alignment falls short of the filler, which is the likeliest letter in
every frame. No slip costs more than its kind allows, because the model is too sure of itself in noise.
"""

from typing import NamedTuple

import numpy as np

from kinescore_ml.speech.hearing import ALPHABET, BLANK, FRAME_S, SPACE, Hearing, letters_of
from kinescore_ml.types import Floats, Ints

_UNHEARD, _EXTRA, _OTHER, _AKIN = 4.0, 3.5, 6.0, 3.0
"""The most that it costs when a letter is missing, is one too many, is another, or is one of like sound."""
_OVERHANG = 2.2
"""For each letter by which a word goes on beyond the phrase: "ahead" is not "head"."""
_KIN = ("aeiouy", "ouw", "td", "sz", "sc", "ckqg", "bp", "mn", "fv", "jg", "lw")
_SILENT_STARTS, _UNSPELT = ("kn", "wr"), 1.0
"""Unsure of a word, the model spells it by ear: "nees"."""
_TRUST = 0.4
"""In the model's own log-probabilities."""
_FILLER = 1.1
"""What the filler pays for a letter. Noise loses more letters than it adds, which favours short words."""
_LAG_S = 0.06
"""The model names a word's first letter this long after its sound began."""
_QUIET_S = 0.14
_QUIET_IN_WORD, _QUIET_BETWEEN_WORDS = 1.0, 0.06
"""What a frame costs that is so far from any letter."""


class Match(NamedTuple):
    start_s: float
    word_s: float
    """When the starred word began."""
    end_s: float
    cost: float
    """Against the filler. Of two phrases in one place, the cheaper is the likelier."""
    miss: float
    """What its slips cost, as a share of what they would if nothing had been said."""
    word_miss: float
    """The same for the starred word alone."""
    rest_miss: float
    """And for the other words; 0 if there are none."""

    def overlaps(self, other: "Match") -> bool:
        return self.start_s < other.end_s - _LAG_S and other.start_s < self.end_s - _LAG_S


class Spotter:
    def __init__(self, hearing: Hearing) -> None:
        self._time_s = hearing.time_s
        costs = np.minimum(_TRUST * hearing.shortfall, _slips()[hearing.likeliest]).T.astype(float)
        lettered = hearing.likeliest > SPACE
        letters_s = np.concatenate([[-np.inf], self._time_s[lettered], [np.inf]])
        after = np.searchsorted(letters_s, self._time_s)
        apart_s = np.minimum(letters_s[after] - self._time_s, self._time_s - letters_s[after - 1])
        quiet = (apart_s > _QUIET_S) * np.diff(self._time_s, prepend=self._time_s[:1]) / FRAME_S
        nothing = np.minimum(costs[BLANK], costs[SPACE])
        self._letters = costs + _QUIET_IN_WORD * quiet
        self._in_word, self._between = (nothing + at * quiet for at in (_QUIET_IN_WORD, _QUIET_BETWEEN_WORDS))
        self._to_start, self._to_end = np.zeros((2, len(self._time_s)))
        for frames in hearing.spelled:
            inside = np.arange(frames[0], frames[-1] + 1)
            self._to_start[inside] = _OVERHANG * np.searchsorted(frames, inside)
            self._to_end[inside] = _OVERHANG * (len(frames) - np.searchsorted(frames, inside, "right"))

    def find(self, phrase: str, most_miss: float) -> list[Match]:
        """Where it may have been said, in order. A star marks the word whose time is wanted."""
        states, starred, count = self._states(phrase)
        if len(self._time_s) < len(states):
            return []
        totals, entries = self._aligned(states)
        total = totals[-1] + self._to_end
        ends = np.flatnonzero(total <= most_miss * _UNHEARD * count)
        ends = ends[np.argsort(total[ends], kind="stable")]
        began, ended = _traced(entries, ends)
        first, last, letters = starred.start, starred.stop - 1, len(starred) // 2 + 1
        word_cost = (total[ends] if last == len(states) - 1 else totals[last][ended[last]]) - (
            totals[first - 1][ended[first - 1]] if first else 0
        )
        taken, matches = np.zeros(len(self._time_s), bool), []
        for index, end in enumerate(ends):
            if not taken[(frames := slice(began[0, index], end + 1))].any():
                taken[frames] = True
                start_s, word_s = (self._time_s[began[[0, first], index]] - _LAG_S).clip(0).round(3).tolist()
                cost, in_word = float(total[end]), float(word_cost[index])
                misses = cost / count, in_word / letters, (cost - in_word) / max(count - letters, 1)
                end_s = round(float(self._time_s[end]) + FRAME_S, 3)
                cost -= _FILLER * count
                matches.append(Match(start_s, word_s, end_s, cost, *(at / _UNHEARD for at in misses)))
        return sorted(matches)

    def _states(self, phrase: str) -> tuple[list[Floats], range, int]:
        """Each frame's cost in each letter and each gap between two; the starred word's; how many letters."""
        states: list[Floats] = []
        starred = None
        for word in phrase.split():
            first = len(states) + bool(states)
            for index, letter in enumerate(letters_of(word)):
                if states:
                    states.append(self._in_word if index else self._between)
                states.append(self._letters[letter])
                if not index and word.lstrip("*").startswith(_SILENT_STARTS):
                    states[-1] = np.minimum(states[-1], self._in_word + _UNSPELT)
            starred = range(first, len(states)) if "*" in word else starred
        return states, starred or range(len(states)), len(states) // 2 + 1

    def _aligned(self, states: list[Floats]) -> tuple[list[Floats], list[Ints]]:
        """Viterbi, a state at a time: the least cost of being in each at each frame, and since which frame.

        A gap may be passed in no frames at all, which shows as having entered it a frame later.
        """
        frames = np.arange(len(self._time_s), dtype=np.int32)
        totals: list[Floats] = []
        entries, entering = [], self._to_start
        for index, costs in enumerate(states):
            spent = np.cumsum(costs)
            stake = entering - spent + costs
            least = np.minimum.accumulate(stake)
            total, entry = least + spent, np.maximum.accumulate(np.where(stake <= least, frames, 0))
            if index % 2:
                passed = totals[-1] <= total
                total, entry = np.where(passed, totals[-1], total), np.where(passed, frames + 1, entry)
            totals.append(total)
            entries.append(entry)
            entering = np.concatenate([[np.inf], total[:-1]])
        return totals, entries


def _traced(entries: list[Ints], ends: Ints) -> tuple[Ints, Ints]:
    """[states, ends]: each state's first and last frame."""
    began, ended = np.empty((2, len(entries), len(ends)), int)
    for state in reversed(range(len(entries))):
        ended[state] = ends
        began[state] = entries[state][ends]
        ends = began[state] - 1
    return began, ended


def _slips() -> Floats:
    """[letter heard, letter meant]."""
    slips = np.full((len(ALPHABET), len(ALPHABET)), _OTHER, np.float32)
    for kin in map(letters_of, _KIN):
        slips[np.ix_(kin, kin)] = _AKIN
    slips[[BLANK, SPACE]] = _UNHEARD
    slips[:, [BLANK, SPACE]] = _EXTRA
    return slips
