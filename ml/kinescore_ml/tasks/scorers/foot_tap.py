"""Foot tap: the front of the foot taps the floor, and the heel stays down."""

from collections.abc import Sequence

import numpy as np

from kinescore_ml.pose import PoseSequence
from kinescore_ml.pose.region import within
from kinescore_ml.pose.skeleton import pair
from kinescore_ml.tasks.figure import Figure, nothing_to_score
from kinescore_ml.tasks.movements.strokes import Trace, extremes, travel
from kinescore_ml.tasks.scorers.rapid import NOT_COUNTED, Rapid

_FOOT = 0.15
"""Its length, as a share of height. The other lengths here are in feet."""
_LEAST_LIFT = 0.12
_OFF_THE_FLOOR, _WITH_THE_TOES = 0.35, 0.55
"""The most that the other foot rises, and the tapping one, whose ankle seems to go up with its toes."""
_STEP = 0.4
_AROUND_S = 0.8


class FootTap(Rapid):
    version = 1
    activity = "tapping a foot"
    closer_look = "feet"
    responses = {"tap": "Tap"} | NOT_COUNTED
    repetitions = ("tap",)
    limb = "foot"
    size_in = "its length"
    if_astray = "More than the foot moves, so it may be a step."

    def _traces(self, pose: PoseSequence) -> Sequence[Trace] | str:
        if reason := nothing_to_score(pose):
            return reason
        figure, time_s = Figure(pose), pose.time_s
        toes, ankles = figure.points("foot_index") / _FOOT, figure.points("ankle") / _FOOT
        seen = within(pose.image_xy[:, pair("foot_index")], pose.image_size) & ~figure.feet_hidden[:, None]
        heights = np.stack([toes[..., 1], ankles[..., 1]])
        # A tap leaves the heel or the toes on the floor, and the child where they are.
        clear = np.min([at - extremes(time_s, at, 2 * _AROUND_S)[0] for at in heights], axis=0)
        own, other = (extremes(time_s, clear, over_s)[1] for over_s in (_AROUND_S, 2 * _AROUND_S))
        lifted = (own > _WITH_THE_TOES) | (other[:, ::-1] > _OFF_THE_FLOOR)
        hips = figure.points("hip").mean(axis=1) / _FOOT
        moving = travel(time_s, np.column_stack([ankles[..., 0], hips]), _AROUND_S).max(axis=1) > _STEP
        return [
            Trace(
                time_s,
                np.where(seen[:, side], toes[:, side, 1], np.nan),
                _LEAST_LIFT,
                lifted[:, side] | moving,
                shortest_run=5,
                beside=ankles[:, side, 1:],
            )
            for side in (0, 1)
        ]


SCORER = FootTap
