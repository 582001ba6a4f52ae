"""Hand pat: the flat hand pats the thigh or a table."""

from collections.abc import Sequence

import numpy as np

from kinescore_ml.pose import PoseSequence
from kinescore_ml.pose.region import within
from kinescore_ml.pose.sequence import HAND_COLUMNS
from kinescore_ml.pose.skeleton import both, pair
from kinescore_ml.tasks.figure import Figure, nothing_to_score
from kinescore_ml.tasks.movements.strokes import Stroke, Trace, travel
from kinescore_ml.tasks.scorers.rapid import NOT_COUNTED, Rapid, Verdict
from kinescore_ml.tasks.signals import filled_in
from kinescore_ml.types import Floats, Mask

_HAND = 0.11
"""Its length, as a share of height. The other lengths here are in hands."""
_LEAST_LIFT = 0.14
_BELOW_THE_SHOULDER = 0.8
_STEP = 0.6
_SWEEP = 0.6
_AROUND_S = 0.8
_BODY_IN_VIEW = 0.25
_BY_FLOW, _BY_THE_ARM = 0.5, 0.2
"""How far the body's knuckles are trusted, with the second pass and without."""
_PALM = ("hand_wrist", "hand_middle_mcp")
_UPRIGHT = 0.7
"""The sine of its slope."""


class HandPat(Rapid):
    version = 1
    activity = "patting with a hand"
    closer_look = "hands"
    responses = {"pat": "Pat"} | NOT_COUNTED
    repetitions = ("pat",)
    limb = "hand"
    size_in = "its length"
    if_astray = "It may not have come down on anything."

    def _traces(self, pose: PoseSequence) -> Sequence[Trace] | str:
        hands_xy = np.full((len(pose.time_s), 2, 1, 2), np.nan)
        if pose.has_hands:
            hands_xy = np.stack([pose.image_xy[:, columns] for columns in HAND_COLUMNS], axis=1)
        no_body = nothing_to_score(pose)
        if not no_body and pose.seen.mean() >= _BODY_IN_VIEW:
            return _on_the_body(Figure(pose), hands_xy.mean(axis=2))
        lengths_px = np.linalg.norm(np.ptp(hands_xy, axis=2), axis=2)
        if not (lengths_px > 0).any():
            return no_body or "The child is seldom in view. Check that the video shows the task."
        places = hands_xy.mean(axis=2) * [1, -1] / np.median(lengths_px[lengths_px > 0])
        held_up, trust = _held_up(pose), np.ones(len(places))
        return [_trace(pose.time_s, places[:, side], held_up[:, side], trust) for side in (0, 1)]

    def _verdicts(self, trace: Trace, strokes: Sequence[Stroke]) -> list[Verdict]:
        rough = "The fingers couldn't be followed here, so this is less exact."
        trusts = [float(trace.beside[at.frame, 0]) for at in strokes]
        return [
            Verdict("pat", trust * min(at.margin, 2), rough if trust < 1 else "")
            for at, trust in zip(strokes, trusts, strict=True)
        ]


def _on_the_body(figure: Figure, hands_xy: Floats) -> list[Trace]:
    """The hand's own joints are the closer look. The body's knuckles stand in wherever they are missing."""
    pose, time_s = figure.pose, figure.time_s
    knuckles = figure.points("index") / _HAND
    # Tied to the hand at both ends of a gap, the knuckles' error can't add up from one pat to the next.
    offsets = (figure.placed(hands_xy) / _HAND - knuckles).reshape(-1, 4).T
    places = knuckles + np.column_stack([filled_in(time_s, at) for at in offsets]).reshape(-1, 2, 2)
    places[~within(pose.image_xy[:, pair("index")], pose.image_size) & np.isnan(hands_xy[..., 0])] = np.nan

    aside, below = (figure.points("shoulder") / _HAND - knuckles).transpose(2, 0, 1)
    in_the_air = below < np.maximum(_BELOW_THE_SHOULDER, 0.6 * np.abs(aside))
    in_the_air |= _held_up(pose)
    steady = [figure.points("shoulder").mean(axis=1)]
    if figure.in_picture("ankle").all():
        steady.append(figure.points("ankle").reshape(-1, 4))
    stepping = travel(time_s, np.hstack(steady) / _HAND, _AROUND_S).max(axis=1) > _STEP
    rough = np.isnan(hands_xy[..., 0]) & (pose.depth != "measured")
    trust = np.where(rough, _BY_FLOW if pose.has_hands else _BY_THE_ARM, 1)
    return [
        _trace(time_s, places[:, side], in_the_air[:, side] | stepping, trust[:, side]) for side in (0, 1)
    ]


def _held_up(pose: PoseSequence) -> Mask:
    """[T, 2] Whether the palm points upwards, as it does for finger taps and never as a pat lands."""
    if not pose.has_hands:
        return np.zeros((len(pose.time_s), 2), bool)
    wrists, knuckles = (pose.xyz_m[:, [pose.joints.index(at) for at in both(part)]] for part in _PALM)
    return np.asarray((knuckles - wrists)[..., 1] > _UPRIGHT * np.linalg.norm(knuckles - wrists, axis=2))


def _trace(time_s: Floats, places: Floats, astray: Mask, trust: Floats) -> Trace:
    across, up = travel(time_s, places, _AROUND_S).T
    return Trace(
        time_s,
        places[:, 1],
        _LEAST_LIFT,
        astray | (across > np.maximum(up, _SWEEP)),
        shortest_run=5,
        beside=trust[:, None],
    )


SCORER = HandPat
