"""Which of the commands are the test's items, by what was said between them and by the form's count."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np

from kinescore_ml.speech.mentions import EXPLANATION, Mention, Transcript, letters_in

_PRACTISING = ("practice", "practise", "lets try", "try some", "try a few", "copy what", "copy me", "warm up")
_BEGINNING = (
    *("lets begin", "lets start", "we begin", "we can start", "time to begin", "time to start"),
    *("for real", "real game", "real thing", "real test", "keep playing", "practice is over"),
)
_CORRECTING = ("remember", "not quite", "try again", "try another", "opposite")
_LONG_TALK = 24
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


@dataclass(frozen=True)
class Items:
    positions: range
    sure: bool
    """That the commands before and after them are no items, and that none of them is practice."""


def items_among(
    transcript: Transcript, commands: Sequence[Mention], others: Sequence[Mention], count: int | None
) -> Items:
    """`count` is the form's number of items."""
    lulls, total = _lulls(transcript, commands, others), len(commands)
    breaks = [0, *(index for index, lull in enumerate(lulls) if index and (lull.spoken or lull.rests))]
    begun = [index for index in breaks if lulls and lulls[index].begins]
    if count and (whole := [at for at in breaks if at + count in (*breaks, total)]):
        # Practice must not make up for items that went unheard.
        practised = any(lull.practises or lull.teaches for lull in lulls)
        if whole := [at for at in whole if not (practised and any(at < x < at + count // 2 for x in begun))]:
            first = max(whole, key=lambda at: (at in begun, -sum(at < x < at + count for x in breaks), at))
            before = (
                first == 0 or first in begun or (lulls[first].spoken and len(whole) == 1 and first < count)
            )
            inside = lulls[first].practises or any(
                x.practises or x.begins for x in lulls[first + 1 : first + count]
            )
            rounds = sum(at in begun for at in whole)
            return Items(
                range(first, first + count), before and not inside and first + count == total and rounds < 2
            )
    if begun:
        first = min(begun, key=lambda at: abs(total - at - count)) if count else begun[-1]
        return Items(range(first, total), not any(lull.practises for lull in lulls[first:]))
    taught = [index for index in breaks if index and (lulls[index].teaches or lulls[index].talks)]
    practised = any(lull.practises for lull in lulls)
    if count:
        first = min([0, *taught], key=lambda at: abs(total - at - count))
        if first < total and lulls[first].practises and total - first > count:
            return Items(range(total - count, total), sure=False)
        if first < total and lulls[first].practises and total - first <= count / 2:
            return Items(range(total, total), sure=False)
    else:
        first = max((at for at in taught if at <= total / 2), default=0) if practised else 0
    return Items(range(first, total), not (first or practised))


def _lulls(transcript: Transcript, commands: Sequence[Mention], others: Sequence[Mention]) -> list[_Lull]:
    practising, beginning, correcting = (
        np.array([sign.end_s for sign in transcript.signs(phrases)])
        for phrases in (_PRACTISING, _BEGINNING, _CORRECTING)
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
        talks = letters_in(transcript.between(from_s, to_s)) > _LONG_TALK
        # Of "let's start with some practice", the last word counts.
        rests = to_s - from_s > 2.5 * pace_s
        lulls.append(_Lull(practises > begins, begins >= max(practises, 0), teaches >= 0, talks, rests))
        from_s = command.match.end_s
    return lulls
