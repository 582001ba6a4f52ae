"""When one foot is off the floor while the other stays on it. All lengths are in body heights."""

from dataclasses import dataclass

import numpy as np

from kinescore_ml.pose.skeleton import SIDES
from kinescore_ml.pose.smoothing import running_median
from kinescore_ml.tasks.figure import Figure
from kinescore_ml.tasks.signals import bridged, runs, velocity
from kinescore_ml.types import Floats, Mask

_TOUCHING = 0.016
_MIN_LIFT = 0.03
_MAX_TILT = 0.05
_MAX_DEPTH = 0.16
"""How much higher in the picture a foot can be merely by standing further from the camera."""
_MAX_STRADDLE = 0.3
_SLIDING_A_SECOND = 0.5
_STILL_A_SECOND = 0.3
_LIFTING_A_SECOND = 0.11
_EDGE_S = 0.055
_STANDING_S = 0.4
_PLANTED = 0.006
"""The most that a foot on the floor seems to move, as a standard deviation."""
_HOP = 0.015
_HOPPING_A_SECOND = 0.22
_BRACED = 0.045
_BENT_DOUBLE = 0.1
"""Shoulders lower over the hips than this mean a deep bend, in which hands and feet get confused."""
_MIN_S = 0.25
_AROUND_S = 1.5
_TURNED_DEG, _STEPPED = 30, 0.07


@dataclass(frozen=True)
class Stance:
    frames: slice
    lift: float
    """The raised foot's usual height."""
    lowest: float
    """Its least height, away from the ends."""
    may_be_behind: bool
    """In three dimensions, the foot looks further away rather than higher."""
    is_behind: bool
    """So it does, and it was seen neither to go up nor to come down while the child kept their place."""
    braced: bool
    ended_by_hop: bool


def feet_visible(figure: Figure) -> Mask:
    return np.asarray(figure.in_picture("ankle") & figure.in_picture("hip") & ~figure.feet_hidden)


def stances_on(figure: Figure, side: str) -> list[Stance]:
    feet = _Feet(figure, side)
    hopping, braced, swinging = feet.hopping(), feet.braced(), feet.swinging()
    bent_double = figure.trunk_height < _BENT_DOUBLE
    free = feet.visible & ~hopping
    off = _with_edges(figure.time_s, feet.lift, free & ~feet.down(), free)
    shifted = feet.shifted(off)
    return [
        Stance(
            frames=frames,
            lift=float(np.median(np.maximum(feet.lift, feet.lift_in_3d)[frames])),
            lowest=float(min(feet.lift[_away_from_the_ends(figure, frames)], default=np.inf)),
            may_be_behind=bool(feet.further_off[frames].mean() > 0.8)
            and feet.is_planted(frames, feet.visible[frames]),
            is_behind=bool((feet.further_off & shifted)[frames].mean() > 0.5),
            braced=bool(braced[frames].mean() > 0.5),
            ended_by_hop=bool(hopping[frames.stop : frames.stop + 1].any()),
        )
        for frames in runs(off)
        if figure.seconds(frames) >= _MIN_S
        and (swinging | bent_double)[frames].mean() < 0.5
        and np.percentile(feet.lift[frames], 75) > _MIN_LIFT
    ]


def hovering(figure: Figure, side: str) -> list[slice]:
    """Where the other foot counts as down, but its ankle and knee are a little higher than usual.

    From above, a foot that is held low and towards the camera looks just like that.
    """
    feet, free = _Feet(figure, side), 1 - SIDES.index(side)
    heights = (figure.points("ankle") + figure.points("knee"))[..., 1] / 2
    lift, down = heights[:, free] - heights[:, 1 - free], feet.visible & (np.abs(feet.lift) < _MIN_LIFT)
    if not down.any():
        return []
    first = down & (figure.time_s < figure.time_s[down][0] + 2 * _STANDING_S)
    raised = down & (lift - np.median(lift[first]) > _TOUCHING / 2)
    return runs(bridged(figure.time_s, raised, _STANDING_S) & down)


def _away_from_the_ends(figure: Figure, frames: slice) -> slice:
    return figure.frames(
        figure.time_s[frames.start] + _STANDING_S, figure.ends_s[frames.stop - 1] - _STANDING_S
    )


class _Feet:
    """The free foot's height above the standing one, and what else tells whether it is on the floor."""

    def __init__(self, figure: Figure, side: str) -> None:
        self._figure = figure
        self._standing, self._free = SIDES.index(side), 1 - SIDES.index(side)
        self.visible = feet_visible(figure)
        self.hips = figure.points("hip").mean(axis=1)
        self._heading = np.diff(figure.in_space("shoulder"), axis=1)[:, 0, ::2] @ [1, 1j]
        ankles, heels, toes = (figure.points(part) for part in ("ankle", "heel", "foot_index"))
        self._middles = (ankles + heels + toes) / 3
        self._jolts = self._above_usual(self._middles[:, self._standing, 1])
        self._across, up = (np.abs(velocity(figure.time_s, axis)) for axis in self._middles[:, self._free].T)
        still = np.hypot(self._across, up) < _STILL_A_SECOND

        # A raised heel lifts the ankle alone, and a turned foot its lowest point alone, so both must rise.
        heights = np.stack([np.minimum(heels, toes)[..., 1], ankles[..., 1]], axis=1)
        lifts = heights[..., self._free] - heights[..., self._standing]
        self._floor = self._level_of_standing(lifts, still)
        self.lift = (lifts - (0 if self._floor is None else self._floor)).min(axis=1)

        self.lift_in_3d = figure.above_floor(f"{SIDES[self._free]}_ankle") - figure.above_floor(
            f"{side}_ankle"
        )
        beside = np.abs(np.diff(self._middles[..., 0])[:, 0]) < _MAX_STRADDLE
        self.further_off = still & beside & (self.lift < _MAX_DEPTH) & (self.lift_in_3d < 0.3 * self.lift)

    def down(self) -> Mask:
        down = (self.lift < _TOUCHING) & (self._across < _SLIDING_A_SECOND)
        for run in runs(down):  # A foot that is held low dips this far by noise alone.
            seconds = self._figure.seconds(run)
            down[run] = seconds > _STANDING_S or self.lift[run].min() < 0.65 * _TOUCHING
            # Where the network takes one leg for the other for a moment, it is the standing foot that moves.
            down[run] &= seconds > _MIN_S or self._jolts[run].max() < 2 * _HOP
        if self._floor is None:  # The feet never stood side by side. Depth is a poor guide, but the only one.
            return np.asarray(down | self.further_off)
        # A foot may land a little behind where it stood. It has, if it stays far below its height in a hold.
        raised = self.lift[self.visible & (self.lift > _MIN_LIFT)]
        low = self.lift < min(0.3 * np.percentile(raised, 75), _MAX_TILT) if len(raised) else down
        for run in runs(low & (self._across < _SLIDING_A_SECOND)):
            landed = self.lift[run] < np.median(self.lift[run]) + _TOUCHING
            if self._figure.seconds(run) > 2 * _STANDING_S and self.is_planted(run, landed):
                down[run] |= landed
        return np.asarray(down)

    def shifted(self, off: Mask) -> Mask:
        """Where the foot seems to be off the floor only between turns or steps, which move it in depth."""
        shifted = np.zeros_like(off)
        for run in runs(bridged(self._figure.time_s, off, _STANDING_S)):
            edges = [frame for frame in (run.start, run.stop) if 0 < frame < len(off)]
            shifted[run] = bool(edges) and all(map(self._shifts_at, edges))
        return shifted

    def _shifts_at(self, frame: int) -> bool:
        figure = self._figure
        around = figure.frames(figure.time_s[frame] - _AROUND_S, figure.time_s[frame] + _AROUND_S)
        turned_deg = np.ptp(np.unwrap(np.angle(self._heading[around], deg=True), period=360))
        stepped = np.ptp(self._middles[around, self._standing], axis=0).max()
        return bool(turned_deg > _TURNED_DEG or stepped > _STEPPED)

    def is_planted(self, run: slice, landed: Mask) -> bool:
        """A foot in the air never keeps quite still."""
        place = (self._middles[run, self._free] - self._middles[run, self._standing])[landed]
        return bool(1.5 * np.median(np.abs(place - np.median(place, axis=0)), axis=0).max() < _PLANTED)

    def _above_usual(self, height: Floats) -> Floats:
        return np.asarray(height - running_median(self._figure.time_s, height, 1.2))

    def hopping(self) -> Mask:
        hips = self._above_usual(self.hips[:, 1])
        shoulders = self._above_usual(self._figure.points("shoulder")[..., 1].mean(axis=1))
        hopping = np.asarray((self._jolts > _HOP) & (np.minimum(hips, shoulders) > 0.7 * _HOP))
        speed = np.abs(velocity(self._figure.time_s, hips))
        for run in runs(hopping):  # A camera that is held by hand moves the child too, but slowly.
            hopping[run] = speed[max(run.start - 2, 0) : run.stop + 2].max() > _HOPPING_A_SECOND
        return hopping

    def swinging(self) -> Mask:
        """Where the foot that should be standing is on its way somewhere."""
        return np.abs(velocity(self._figure.time_s, self._middles[:, self._standing, 0])) > _SLIDING_A_SECOND

    def braced(self) -> Mask:
        hip, knee, ankle = (self._figure.points(part)[:, self._standing] for part in ("hip", "knee", "ankle"))
        along = np.linspace(0, 1, 5)[:, None, None]
        leg = np.concatenate([hip + along * (knee - hip), knee + along * (ankle - knee)])
        near = np.linalg.norm(leg - self._middles[:, self._free], axis=2).min(axis=0) < _BRACED
        return np.asarray(near & (self._figure.confidence("ankle")[:, self._free] > 0.5))

    def _level_of_standing(self, lifts: Floats, still: Mask) -> Floats | None:
        """Two feet on the floor are rarely level in the picture. This is how they lie around the task."""
        figure = self._figure
        level = self.visible & still & (np.abs(lifts).max(axis=1) < _MAX_TILT)
        stands = [run for run in runs(level) if figure.seconds(run) >= _STANDING_S]
        if not stands:
            return None
        start_s, end_s = figure.time_s[stands[0].start], figure.ends_s[stands[-1].stop - 1]
        ends = figure.frames(start_s, start_s + _STANDING_S), figure.frames(end_s - _STANDING_S, end_s)
        first, last = (np.median(lifts[frames], axis=0) for frames in ends)
        from_first, from_last = (
            np.abs(np.angle(self._heading * self._heading[frames].mean().conjugate(), deg=True))
            for frames in ends
        )
        if from_first[ends[1]].mean() > _TURNED_DEG:  # They lie otherwise for each way that the child faces.
            return np.where((from_first < from_last)[:, None], first, last)
        return np.asarray(min(first, last, key=np.sum))


def _with_edges(time_s: Floats, lift: Floats, off: Mask, allowed: Mask) -> Mask:
    """Add the first and last centimetres of each lift, but leave the lowest frame of a touch between two."""
    off = off.copy()
    for run in runs(off):
        for frame, step in ((run.start - 1, -1), (run.stop, 1)):
            edge_s = time_s[frame - step]
            while 0 < frame < len(lift) - 1 and allowed[frame] and not off[frame + step]:
                if abs(time_s[frame] - edge_s) > max(_EDGE_S, abs(time_s[frame] - time_s[frame - step])):
                    break
                slope = (lift[frame - step] - lift[frame + step]) / abs(
                    time_s[frame - step] - time_s[frame + step]
                )
                if not _TOUCHING / 3 < lift[frame] < _TOUCHING or slope < _LIFTING_A_SECOND:
                    break
                off[frame] = True
                frame += step
    return off
