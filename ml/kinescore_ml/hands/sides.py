"""Which of the hands that were followed are the child's left and right."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kinescore_ml.hands.arms import Arms
from kinescore_ml.hands.hand import ANCHORS
from kinescore_ml.hands.tracking import HandTrack
from kinescore_ml.pose.track import IMAGE
from kinescore_ml.tasks.signals import runs
from kinescore_ml.types import Floats, Ints, Mask

# Costs are for a second, in the hand lengths by which a hand misses the end of the arm.
_COST_OF_NOBODY = 1.0
_COST_OF_THE_WRONG_SHAPE = 0.4
_COST_OF_A_SWITCH = 0.15
_MIN_TRACK_S = 0.1


class Stretch(NamedTuple):
    """Consecutive frames in which one of the child's hands is known."""

    side: int
    """0 for the left, 1 for the right."""
    frames: slice
    joints: Floats
    presence: Floats
    m_per_px: Floats


class _Claim(NamedTuple):
    worth: float
    track: HandTrack
    side: int
    looks: Mask


def assign_sides(
    tracks: Sequence[HandTrack], arms: Arms, lasts_s: Floats, *, mirrored: bool
) -> list[Stretch]:
    """`lasts_s` [T] is how long each frame is shown. Of two claims to one side, the better has it."""
    claims = []
    for track in tracks:
        weights_s = lasts_s[track.frames]
        costs = weights_s[:, None] * _costs(track, arms, mirrored=mirrored)
        # Away from the body, only the hand's shape tells its side, and some postures mislead the network.
        switch = _COST_OF_A_SWITCH if arms.seen[track.frames].any() and not arms.close_up else np.inf
        owners = cheapest_path(costs, switch)
        for side in (0, 1):
            looks = owners == side
            if weights_s[looks].sum() >= _MIN_TRACK_S:
                claims.append(_Claim(float((costs[looks, 2] - costs[looks, side]).sum()), track, side, looks))

    taken = np.zeros((2, len(lasts_s)), bool)
    stretches = []
    for _, track, side, looks in sorted(claims, key=lambda claim: -claim.worth):
        for run in runs(looks & ~taken[side, track.frames]):
            frames = slice(track.start + run.start, track.start + run.stop)
            taken[side, frames] = True
            stretches.append(
                Stretch(side, frames, track.joints[run], track.presence[run], track.m_per_px[run])
            )
    return stretches


def _costs(track: HandTrack, arms: Arms, *, mirrored: bool) -> Floats:
    """[N, 3] Of calling each look the child's left hand, the child's right hand, or neither."""
    rightness = 1 - track.rightness if mirrored else track.rightness
    misses = arms.misses(track.frames, track.joints[:, ANCHORS, IMAGE])
    own = np.nan_to_num(misses).clip(max=2) + _COST_OF_THE_WRONG_SHAPE * np.column_stack(
        [rightness, 1 - rightness]
    )
    return np.column_stack([own, np.full(len(own), _COST_OF_NOBODY)])


def cheapest_path(costs: Floats, switch: float) -> Ints:
    """[N] A state for each row of costs [N, states], when every change costs too (Viterbi's algorithm)."""
    totals = costs.copy()
    for row in range(1, len(costs)):
        totals[row] += np.minimum(totals[row - 1], totals[row - 1].min() + switch)
    path = np.asarray(totals.argmin(axis=1))
    for row in range(len(costs) - 2, -1, -1):
        if totals[row, path[row + 1]] <= totals[row].min() + switch:
            path[row] = path[row + 1]
    return path
