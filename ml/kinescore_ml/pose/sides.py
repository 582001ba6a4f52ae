"""Repairing the moments in which the network takes left for right."""

from dataclasses import replace

import numpy as np

from kinescore_ml.pose.skeleton import INDEX, JOINTS, OPPOSITE, pair
from kinescore_ml.pose.track import IMAGE, SHAPE, Track
from kinescore_ml.types import Floats, Mask

_LEGS_SWAPPED = [OPPOSITE[joint] if joint >= INDEX["left_knee"] else joint for joint in range(len(JOINTS))]

# In body heights of jerky movement: the network is believed unless swapping saves more than it costs.
# The cost of a second is multiplied by the distance between the sides, since what a swap saves grows with it.
_COST_OF_A_SWITCH = 0.05
_COST_OF_A_TURNED_SECOND = 0.4
_COST_OF_A_CROSSED_SECOND = 3.0


def repair_sides(track: Track) -> Track:
    """First where the whole body's front was taken for its back, then where only the legs were confused."""
    joints = track.joints.copy()
    repaired = replace(track, joints=joints)
    turned = _swapped(repaired, pair("shoulder") + pair("hip"), _COST_OF_A_TURNED_SECOND)
    joints[turned] = joints[turned][:, OPPOSITE]
    joints[turned, :, SHAPE.stop - 1] *= -1  # Near was taken for far, too.
    crossed = _swapped(repaired, pair("knee") + pair("ankle"), _COST_OF_A_CROSSED_SECOND)
    joints[crossed] = joints[crossed][:, _LEGS_SWAPPED]
    return repaired


def _swapped(track: Track, joints: list[int], cost_of_a_second: float) -> Mask:
    apart = track.joints[:, joints[::2], IMAGE] - track.joints[:, joints[1::2], IMAGE]
    return out_of_turn(track.time_s, apart / track.size[:, None, None], cost_of_a_second)


def out_of_turn(time_s: Floats, apart: Floats, cost_of_a_second: float) -> Mask:
    """[N] The looks in which to swap some joints so that they move most smoothly (Viterbi's algorithm).

    `apart` [N, pairs, 2] leads from each right joint to the left one, in body heights. Smoothness goes by
    three looks and not two, since legs seen from the side really do change places.
    """
    count = len(time_s)
    if count < 3:
        return np.zeros(count, bool)
    bends = _bends(time_s, apart)
    if (bends[:, 0, 0] < bends.reshape(-1, 4).min(axis=1) + _COST_OF_A_SWITCH).all():
        return np.zeros(count, bool)

    # A state is whether the last two looks are swapped. Only the changes between looks decide a bend.
    before, middle, after = np.indices((2, 2, 2))
    steps = bends[:, before ^ middle, middle ^ after] + _COST_OF_A_SWITCH * (middle ^ after)
    swapped = np.diff(time_s)[1:] * (np.linalg.norm(apart[2:], axis=2).mean(axis=1) + 0.02)
    steps += cost_of_a_second * swapped[:, None, None, None] * after
    total = np.array([[0, _COST_OF_A_SWITCH], [_COST_OF_A_SWITCH, 0.01]])
    came_from = np.empty((count - 2, 2, 2), np.int8)
    for row, step in enumerate(steps):
        options = total[:, :, None] + step
        came_from[row], total = options.argmin(axis=0), options.min(axis=0)
    path = list(divmod(int(total.argmin()), 2))[::-1]
    for choices in came_from[::-1]:
        path.append(choices[path[-1], path[-2]])
    return np.array(path[::-1], bool)


def _bends(time_s: Floats, apart: Floats) -> Floats:
    """[N - 2, 2, 2] How far each look lies off the line between its neighbours, with neither, either or both
    of them swapped against it. `apart` [N, pairs, 2] leads from right to left, so a swap negates it.
    """
    share = ((time_s[1:-1] - time_s[:-2]) / (time_s[2:] - time_s[:-2]))[:, None, None]
    bends = np.empty((len(share), 2, 2))
    for first, last in np.ndindex(2, 2):
        between = (-1) ** first * (1 - share) * apart[:-2] + (-1) ** last * share * apart[2:]
        bends[:, first, last] = np.linalg.norm(apart[1:-1] - between, axis=2).mean(axis=1)
    return bends
