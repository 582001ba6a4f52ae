"""Passes and raises. Only the hand with the ball can make one, and a pass changes which hand that is.

So every movement says something about its neighbours, and all are judged together, as a chain whose hidden
state is the hand that holds the ball. Weights of evidence are natural logarithms of odds.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from kinescore_ml.pose.skeleton import SIDES
from kinescore_ml.tasks.movements.ball_bouts import Bout, bouts_of
from kinescore_ml.tasks.movements.ball_handling import Handling
from kinescore_ml.types import Floats

PASS, RAISE, HOLD = "pass", "raise", "hold"
_KINDS = (PASS, RAISE, HOLD)

_LEAST_LIFT = (0.055, 0.09)
_LEAST_CLOSING = (0.035, 0.11)
_OF_THE_USUAL = 0.52
"""A movement is a twitch if it is under this share of the child's usual one, within the bounds above."""
_MET = 0.4
"""The share of their gap that hands close for a pass, and seldom for a raise."""
_UNASKED, _IDLE_HAND = 2.0, 3.5
"""Against a raise that the task never asks for, and against the empty hand going up by itself."""
_TOSSING, _MAY_BE_A_TOSS = 0.1, 0.25
"""Hands that usually close less than the first may be tossing; a stir then has the second chance of it."""
_TOUCHING, _WIDEST = 0.13, 0.29
"""Gaps between the hands."""
_HANDING_S = 0.1
"""A ball on its way is nearer to one hand, and seems to be in it, for about this long."""
_UNNOTICED_CHANGE = np.exp(-6)
_WEIGHT_A_SECOND = 20.0
_BY_HANDS, _BY_BALL = 5.0, 8.0
"""The most that each can weigh."""


@dataclass(frozen=True)
class Move:
    kind: str
    """`HOLD` for a twitch, or a movement of the empty hand."""
    chances: dict[str, float]
    start_s: float
    second_part_s: tuple[float, float]
    """While the ball goes across or down. A pass ends in the other hand."""
    lift: float
    words: str
    dropped: bool = False


def moves_of(handling: Handling, *, raises: bool = True) -> list[Move]:
    """In order of time. Where a task never asks for `raises`, it takes more to call something one."""
    bouts = [bout for bout in bouts_of(handling) if not _stoops(handling, bout)]
    if not bouts:
        return []
    least = (
        _least([bout.lift.size for bout in bouts if bout.lift], _LEAST_LIFT),
        _least([bout.closing.size for bout in bouts if bout.closing], _LEAST_CLOSING),
    )
    crossings_s = np.maximum.accumulate([_crossing_s(handling, bout) for bout in bouts])
    edges_s = [handling.time_s[0], *crossings_s, handling.time_s[-1]]
    in_left = np.diff(np.interp(edges_s, handling.time_s, handling.leftness_s)) * _WEIGHT_A_SECOND
    weights = np.array([_weights(handling, bout, *least) for bout in bouts])
    # Hands that toss a ball move little more than hands that twitch.
    subtle = not handling.handovers and least[1] < _OF_THE_USUAL * _TOSSING
    weights *= 0.5 if subtle else 1
    weights[:, _KINDS.index(RAISE)] -= 0 if raises else _UNASKED
    chances = _chances(np.exp(weights), np.exp(np.outer(in_left.clip(-_BY_BALL, _BY_BALL), [0.5, -0.5])))
    for bout, of_bout in zip(bouts, chances, strict=True):
        if subtle and bout.lifts and bout.closing:
            of_bout += _MAY_BE_A_TOSS * (np.array([[0.5], [0], [0]]) - of_bout)
    return _with_drops(handling, [_move(handling, *judged) for judged in zip(bouts, chances, strict=True)])


def _with_drops(handling: Handling, moves: list[Move]) -> list[Move]:
    """A lost ball is put down to the move just before."""
    for lost_s, within_s in handling.losses_s():
        before = [n for n, move in enumerate(moves) if move.kind != HOLD and move.start_s < lost_s]
        if before and lost_s - moves[before[-1]].second_part_s[1] < within_s:
            moves[before[-1]] = replace(moves[before[-1]], dropped=True)
    return moves


def _stoops(handling: Handling, bout: Bout) -> bool:
    start_s, end_s = bout.span_s
    return bool(handling.stooping[handling.figure.frames(start_s - 0.3, end_s)].any())


def _least(sizes: Sequence[float], bounds: tuple[float, float]) -> float:
    large = sorted(size for size in sizes if size > bounds[0]) or [0]
    return min(max(_OF_THE_USUAL * large[2 * len(large) // 3], bounds[0]), bounds[1])


def _crossing_s(handling: Handling, bout: Bout) -> float:
    """When the ball reached the other hand, if it did. The hands part as soon as it has."""
    if bout.handover:
        return bout.handover.arrived_s + _HANDING_S / 2
    return bout.closing.fall_s[0] if bout.closing else bout.span_s[1]


def _weights(handling: Handling, bout: Bout, least_lift: float, least_closing: float) -> Floats:
    """[kind, hand that had the ball] How well each would explain this bout, taken alone."""
    frames, watched = handling.figure.frames(*bout.span_s), _ball_watched(handling, bout)
    lifts = np.array([bout.lifts[hand].size if hand in bout.lifts else 0 for hand in (0, 1)])
    raised = _over(lifts, least_lift)
    if watched:
        raised = _over(bout.ball_lift.size if bout.ball_lift else 0, least_lift) + raised / 4

    # A raise takes one hand, so it counts for a pass if the other comes to meet it, or rises too.
    closing, left = (bout.closing.size, max(handling.gap[bout.closing.top], 0)) if bout.closing else (0, 1)
    meets = np.clip((closing / (closing + left) - _MET) / 0.08, -4.5, 3) + min(lifts.min() / 0.03, 1.5)
    for_pass, for_raise = max(meets, 0), max(-meets, 0)
    by_closing = _over(closing, least_closing) - for_raise * max(raised.max(), 0) / _BY_HANDS
    # The hand that gives is the one that rises more.
    passed = max(raised.max() - for_raise, by_closing) - ((lifts[::-1] - lifts - 0.01) / 0.02).clip(
        0, _BY_HANDS
    )
    if bout.handover:
        passed = passed.clip(0)
    else:
        passed -= _out_of_reach(handling, frames, flicked=bool(bout.lifts))

    if len(bout.lifts) > 1 and handling.gap[frames].max(initial=0) > 2 * _WIDEST:  # Arms that are spread.
        raised = np.minimum(raised, -1)
    idle = np.zeros(2) if watched else (raised[::-1] - for_pass - _IDLE_HAND).clip(0)
    return np.array([passed, raised - for_pass, idle])


def _over(size: Floats | float, least: float) -> Floats:
    return np.asarray(np.clip(12 * (size / least - 1), -_BY_HANDS, _BY_HANDS))


def _out_of_reach(handling: Handling, frames: slice, *, flicked: bool) -> float:
    """The weight against a pass between hands that stay far apart, or apart with no sign of a toss."""
    gaps = handling.gap[frames]
    apart = ((gaps - _TOUCHING) / 0.06).clip(0, 1) * (1 - (1 if flicked else 0.7) * handling.ready[frames])
    return 2 * _BY_HANDS * float((apart + ((gaps - _WIDEST) / 0.08).clip(0, 1)).min(initial=1))


def _ball_watched(handling: Handling, bout: Bout) -> bool:
    seen = handling.ball_seen[handling.figure.frames(*bout.span_s)]
    return bool(seen.sum() > 0.8 * len(seen))


def _chances(likely: Floats, holding: Floats) -> Floats:
    """[bout, kind, hand] By the forward-backward algorithm. `holding` [bout + 1, hand] lies between bouts."""
    keep, swap = np.eye(2), np.eye(2)[::-1]
    after = np.array([swap, keep, keep]) + _UNNOTICED_CHANGE
    steps = likely[..., None] * after * holding[1:, None, None]
    forwards, backwards = [holding[0]], [np.ones(2)]
    for early, late in zip(steps.sum(axis=1)[:-1], steps.sum(axis=1)[:0:-1], strict=True):
        forwards.append(forwards[-1] @ early / forwards[-1].sum())
        backwards.append(late @ backwards[-1] / backwards[-1].sum())
    chances = np.einsum("bh,bkhg,bg->bkh", forwards, steps, backwards[::-1])
    return np.asarray(chances / chances.sum(axis=(1, 2), keepdims=True))


def _move(handling: Handling, bout: Bout, chances: Floats) -> Move:
    best = int(chances.sum(axis=1).argmax())
    kind, hand = _KINDS[best], int(chances[best].argmax())
    watched = _ball_watched(handling, bout)
    lift = bout.lifts.get(hand) or bout.ball_lift or bout.lift
    first = max(filter(None, (lift, bout.closing)), default=None)
    parts = [swell for swell in (lift, bout.closing) if swell and first and swell.size > first.size / 3]
    start_s = min((swell.rising_s[0] for swell in parts), default=bout.span_s[0])
    second_part_s = lift.fall_s if lift else bout.span_s
    size = lift.size if lift else 0.0
    if kind == PASS:
        arrived_s = _crossing_s(handling, bout)
        left_s = (bout.handover.left_s if bout.handover else arrived_s) - _HANDING_S
        second_part_s = (min(second_part_s[0], left_s) if size > _LEAST_LIFT[0] else left_s, arrived_s)
        words = _pass_in_words(handling, bout, hand)
    elif kind == RAISE:
        what = f"ball rises in the {SIDES[hand]} hand" if watched else f"{SIDES[hand]} hand rises"
        words = f"The {what} by {size:.0%} of the child's height"
    elif watched and not bout.ball_lift and size > _LEAST_LIFT[0]:
        words = "Only the empty hand moves"
    else:
        words = f"A hand stirs by {first.size if first else 0:.0%} of the child's height"
    of_kinds = dict(zip(_KINDS, chances.sum(axis=1).tolist(), strict=True))
    return Move(kind, of_kinds, start_s, second_part_s, size, words)


def _pass_in_words(handling: Handling, bout: Bout, hand: int) -> str:
    if bout.handover:
        return f"The ball goes from the {SIDES[hand]} hand to the {SIDES[1 - hand]}"
    if bout.closing:
        gap = max(float(handling.gap[bout.closing.top]), 0)
        return f"The ball isn't seen to cross, but the hands close to {gap:.0%} of the child's height"
    return "The ball isn't seen to cross, but the hands change roles"
