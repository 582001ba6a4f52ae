"""When one foot is off the floor while the other stays on it. All lengths are in body heights."""

from dataclasses import dataclass

import numpy as np

from kinescore_ml.pose.smoothing import running_median
from kinescore_ml.tasks.figure import Figure
from kinescore_ml.tasks.signals import runs, velocity
from kinescore_ml.types import Floats, Mask

SIDES = ("left", "right")

_TOUCHING = 0.018
_MIN_LIFT = 0.035
_MAX_TILT = 0.05
_MAX_DEPTH = 0.16
"""How much higher in the picture a foot can be merely by standing further from the camera."""
_MAX_STRADDLE = 0.3
_SLIDING_A_SECOND = 0.5
_STILL_A_SECOND = 0.3
_HOP = 0.022
_BRACED = 0.045
_MIN_S = 0.25


@dataclass(frozen=True)
class Stance:
    frames: slice
    lift: float
    """The raised foot's usual height."""
    sway: float
    """The standard deviation of the hips' place across the picture."""
    braced: bool
    ended_by_hop: bool
    cut_short: bool
    """Its start or its end is out of sight."""


def stances_on(figure: Figure, side: str) -> list[Stance]:
    standing = SIDES.index(side)
    raised = 1 - standing
    visible = figure.in_picture("ankle") & figure.in_picture("hip")
    ankles, heels, toes = (figure.points(part) for part in ("ankle", "heel", "foot_index"))
    feet, hips = (ankles + heels + toes) / 3, figure.points("hip").mean(axis=1)
    lowest = np.minimum(heels[..., 1], toes[..., 1])
    # A raised heel lifts the ankle alone, and a turned foot its lowest point alone.
    lift = np.minimum(*(heights[:, raised] - heights[:, standing] for heights in (lowest, ankles[..., 1])))
    # Two feet on the floor are rarely level in the picture.
    level = lift[visible & (np.abs(lift) < _MAX_TILT)]
    if len(level) and np.percentile(level, 75) - np.percentile(level, 25) < _TOUCHING:
        lift = lift - _floor(lift[visible], level)
    in_3d = figure.above_floor(f"{SIDES[raised]}_ankle") - figure.above_floor(f"{side}_ankle")

    across, up = (np.abs(velocity(figure.time_s, feet[:, raised, axis])) for axis in (0, 1))
    further_off = (lift < _MAX_DEPTH) & (lift > _MIN_LIFT) & (in_3d < 0.3 * lift)
    further_off &= np.abs(feet[:, raised, 0] - feet[:, standing, 0]) < _MAX_STRADDLE
    down = (lift < _TOUCHING) & (across < _SLIDING_A_SECOND)
    down |= further_off & (np.hypot(across, up) < _STILL_A_SECOND)
    swinging = np.abs(velocity(figure.time_s, feet[:, standing, 0])) > _SLIDING_A_SECOND
    hopping = _rise(figure, feet[:, standing, 1]) > _HOP
    hopping &= _rise(figure, hips[:, 1]) > _HOP / 2

    braced = _distance_to_leg(figure, feet[:, raised], standing) < _BRACED
    braced &= figure.confidence("ankle")[:, raised] > 0.5
    hidden = np.pad(~visible, 1, constant_values=True)
    return [
        Stance(
            frames=frames,
            lift=float(np.median(np.maximum(lift, in_3d)[frames])),
            sway=float(hips[frames, 0].std()),
            braced=bool(braced[frames].mean() > 0.5),
            ended_by_hop=bool(hopping[frames.stop : frames.stop + 1].any()),
            cut_short=bool(hidden[frames.start] or hidden[frames.stop + 1]),
        )
        for frames in runs(_with_edges(lift, visible & ~down & ~hopping, visible & ~hopping))
        if figure.seconds(frames) >= _MIN_S
        and swinging[frames].mean() < 0.5
        and np.percentile(lift[frames], 75) > _MIN_LIFT
    ]


def _floor(lift: Floats, level: Floats) -> float:
    """The usual lift with both feet down. A foot that is held low all the time must not pass for it."""
    usual = float(np.median(level))
    lower = lift[(lift < usual - _TOUCHING) & (lift > -_MAX_TILT)]
    return float(np.median(lower)) if usual > _TOUCHING and len(lower) > len(level) / 20 else usual


def _with_edges(lift: Floats, off: Mask, allowed: Mask) -> Mask:
    """Add the first and last centimetres of each lift, but leave the lowest frame of a touch between two."""
    off = off.copy()
    for run in runs(off):
        for frame, step in ((run.start - 1, -1), (run.stop, 1)):
            while 0 < frame < len(lift) - 1 and allowed[frame] and not off[frame + step]:
                if not _TOUCHING / 3 < lift[frame] < _TOUCHING or lift[frame + step] >= lift[frame]:
                    break
                off[frame] = True
                frame += step
    return off


def _rise(figure: Figure, height: Floats) -> Floats:
    return height - running_median(figure.time_s, height, 1.2)


def _distance_to_leg(figure: Figure, foot: Floats, side: int) -> Floats:
    hip, knee, ankle = (figure.points(part)[:, side] for part in ("hip", "knee", "ankle"))
    along = np.linspace(0, 1, 5)[:, None, None]
    leg = np.concatenate([hip + along * (knee - hip), knee + along * (ankle - knee)])
    return np.asarray(np.linalg.norm(leg - foot, axis=2).min(axis=0))
