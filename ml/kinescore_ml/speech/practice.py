"""Which of the commands are the test's items, by what was said between them and by the form's count."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

import numpy as np

from kinescore_ml.speech.mentions import EXPLANATION, Mention, Transcript, letters_in

PRACTISING = ("practice", "practise", "lets try", "try some", "try a few", "copy what", "copy me", "warm up")
BEGINNING = (
    *("lets begin", "lets start", "we begin", "we can start", "time to begin", "time to start"),
    *("for real", "the real game", "the real thing", "the real test", "keep playing", "practice is over"),
)
_CORRECTING = ("remember", "not quite", "try again", "try another", "opposite")
LONG_TALK = 24
"""In letters: more than a word of praise."""


@dataclass(frozen=True)
class _Lull:
    """What was heard before a command, since the one before."""

    practises: bool
    begins: bool
    teaches: bool
    talks: bool
    rests: bool

    @property
    def spoken(self) -> bool:
        return self.practises or self.begins or self.teaches or self.talks


class Items(NamedTuple):
    """A slice of the commands."""

    first: int
    stop: int
    sure: bool
    """That the commands before and after it are no items, and that none in it is practice."""


def items_among(
    transcript: Transcript, commands: Sequence[Mention], others: Sequence[Mention], count: int | None
) -> Items:
    """`count` is the form's number of items."""
    if not commands:
        return Items(0, 0, sure=True)
    lulls = _lulls(transcript, commands, others)
    return (count and _by_count(lulls, count)) or _by_words(lulls, count)


def _by_count(lulls: Sequence[_Lull], count: int) -> Items | None:
    """The form's number of commands, with a break before and after, if there is such a run."""
    edges = {0, len(lulls), *(index for index, lull in enumerate(lulls) if lull.spoken or lull.rests)}
    practised = any(lull.practises or lull.teaches for lull in lulls)
    firsts = [
        first
        for first in edges
        if first + count in edges
        # Practice items must not make up for test items that went unheard.
        and not (practised and any(lull.begins for lull in lulls[first + 1 : first + (count + 1) // 2]))
        and not _taught_early(lulls[first : first + count])
    ]
    if not firsts:
        return None
    first = max(firsts, key=lambda at: (lulls[at].begins, -len(edges & set(range(at, at + count))), at))
    stop, opening, inner = first + count, lulls[first], lulls[first + 1 : first + count]
    if opening.begins:
        starts_surely = sum(lulls[at].begins for at in firsts) == 1
    else:
        starts_surely = first == 0 or (opening.spoken and len(firsts) == 1 and first < count)
    practice_inside = opening.practises or any(lull.practises or lull.begins for lull in inner)
    return Items(first, stop, starts_surely and not practice_inside and stop == len(lulls))


def _by_words(lulls: Sequence[_Lull], count: int | None) -> Items:
    total, practised = len(lulls), any(lull.practises for lull in lulls)
    taught = [index for index, lull in enumerate(lulls) if lull.teaches or lull.talks]
    # With no word of practice, a beginning that would cost most of the test was misheard.
    latest = total - count / 2 if count and not practised else total
    begun = [index for index, lull in enumerate(lulls) if lull.begins and index <= latest]
    if count:
        # An item is more often missed than one too many is given.
        first = min(begun or [0, *taught], key=lambda at: max(2.5 * (total - at - count), at + count - total))
    else:
        first = max(begun or [at for at in taught if practised and at <= total / 2], default=0)
    if count and lulls[first].practises and not count / 2 < total - first <= count:
        # Either practice ran straight into the test, or there is nothing but practice.
        return Items(total - count if total - first > count else total, total, sure=False)
    if begun:
        return Items(first, total, not any(lull.practises for lull in lulls[first:]))
    return Items(first, total, not (first or practised or _taught_early(lulls)))


def _taught_early(lulls: Sequence[_Lull]) -> bool:
    """Feedback after the first few commands makes them look like practice."""
    return any(lull.teaches for lull in lulls[1 : len(lulls) // 3 + 1])


def _lulls(transcript: Transcript, commands: Sequence[Mention], others: Sequence[Mention]) -> list[_Lull]:
    said = [command.match for command in commands]
    # "Green light" in noise is not far from "begin".
    practising, beginning, correcting = (
        np.array([sign.end_s for sign in transcript.signs(phrases) if not any(map(sign.overlaps, said))])
        for phrases in (PRACTISING, BEGINNING, _CORRECTING)
    )
    teaching = np.array([*correcting, *(at.time_s for at in others if at.why_not == EXPLANATION)])
    pace_s = median(np.diff([at.time_s for at in commands])) if len(commands) > 1 else 0
    lulls, from_s = [], 0.0
    for command in commands:
        to_s = command.match.start_s
        practises, begins, teaches = (
            ends_s[(from_s < ends_s) & (ends_s < command.time_s + 0.1)].max(initial=-1)
            for ends_s in (practising, beginning, teaching)
        )
        talks = letters_in(transcript.between(from_s, to_s)) > LONG_TALK
        # Of "let's start with some practice", the last word counts.
        rests = to_s - from_s > 2.5 * pace_s
        lulls.append(_Lull(practises > begins, begins >= max(practises, 0), teaches >= 0, talks, rests))
        from_s = command.match.end_s
    return lulls
