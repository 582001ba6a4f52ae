"""Where the hands stop, and what they touch there.

Hands pass the knees on the way to the toes, and the shoulders on the way to the head, so nearness alone
says nothing. Only a turn or a pause in the hands' height counts.
"""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from kinescore_ml.pose.skeleton import ANKLE_TO_SHOULDER
from kinescore_ml.pose.smoothing import running_median
from kinescore_ml.tasks.figure import UPRIGHT, Figure
from kinescore_ml.tasks.signals import bridged, runs, turning_points, velocity
from kinescore_ml.types import Floats

REACH = {"head": 0.12, "shoulders": 0.10, "knees": 0.115, "toes": 0.135}
"""How near the middle of the hand comes to each part's joint in a touch. All lengths are in body heights."""

_TURN = 0.06
_STOP_DEPTH = 0.035
_CONTACT = 0.1
"""A touch lasts while the hands stay within this share of the reach of where they stopped."""
_BREAK_S = 0.3
JOLT_S = 0.28
_MOVING_A_SECOND = 0.2
_PAUSE_SPEED = 0.22
"""As a share of the top speed before it, and after it."""
_RAISED = 0.3
"""As a share of the way from the hips to the shoulders."""
_STOOPED = 0.055
_THICKNESS = 0.07
"""How far in front of a joint a hand can be while it lies on the body."""
_FOLDED = 0.17
_SUNKEN = 0.16
"""Two thirds of the shin. A knee that is lower has been lost, or is on the floor."""


@dataclass(frozen=True)
class Stop:
    start_s: float
    end_s: float
    turn: int
    """1 where the hands stop rising to fall, -1 where they stop falling to rise, 0 for a pause on the way."""
    nearest: str
    distance: float
    """To the nearest part, as a share of its `REACH`."""
    lead: float
    """How much further off the next part is, in the same units."""
    effort: float
    """How far from standing at ease: above 1 is clearly raised, and below -1 clearly stooped."""
    visibility: float

    @property
    def touched(self) -> str | None:
        return self.nearest if self.distance < 1 else None


class Reaches:
    def __init__(self, figure: Figure) -> None:
        self._figure = figure
        hands = np.mean([figure.points(part) for part in ("wrist", "index", "pinky")], axis=0)
        self._distances = _distances(figure, hands)
        ankles_y = running_median(figure.time_s, figure.points("ankle")[..., 1].min(axis=1), 2.0)
        self._heights = hands[..., 1] - ankles_y[:, None]
        hips, shoulders = (
            figure.points(part)[..., 1].mean(axis=1) - ankles_y for part in ("hip", "shoulder")
        )
        standing = np.percentile(shoulders[figure.seen], 90)
        raised = np.maximum(self._heights - hips[:, None], 0) / (
            _RAISED * np.percentile(shoulders - hips, 90)
        )
        stooped = np.maximum(standing - shoulders, 0)[:, None] / _STOOPED
        self._efforts = np.where(raised > 1, raised, np.where(stooped > raised, -stooped, raised))
        drop = min(standing, ANKLE_TO_SHOULDER + _STOOPED) - shoulders  # A jump is no standing taller.
        self._folds = self._lost_in_a_bend(drop, ankles_y) if figure.pose.depth == "measured" else []

    def of_both_hands(self) -> list[Stop]:
        # Seen from the side, the far hand is a guess.
        confidence = self._figure.confidence("wrist").mean(axis=0) + 0.05
        return self._stops(confidence / confidence.sum())

    def of_each_hand(self) -> list[Stop]:
        return sorted(
            (stop for hand in np.eye(2) for stop in self._stops(hand)), key=lambda stop: stop.start_s
        )

    def _stops(self, weights: Floats) -> list[Stop]:
        """Of a point between the two hands."""
        figure, height = self._figure, self._heights @ weights
        distances, effort = self._distances @ weights, self._efforts @ weights
        visibility = figure.confidence("wrist") @ weights
        speed = np.abs(velocity(figure.time_s, height))
        stops = []
        for seen in runs(figure.in_picture("wrist")):
            for halt, turn in _halts(height[seen], speed[seen]):
                frames = slice(seen.start + halt.start, seen.start + halt.stop)
                typical = np.percentile(distances[frames], 35, axis=0)
                first, second = np.argsort(typical)[:2]
                touch = typical[first] < 1
                contact = _contact(frames, seen, distances[:, first], typical[first]) if touch else frames
                stop = Stop(
                    start_s=float(figure.time_s[contact.start]),
                    end_s=float(figure.ends_s[contact.stop - 1]),
                    turn=turn,
                    nearest=list(REACH)[first],
                    distance=float(typical[first]),
                    lead=float(typical[second] - typical[first]),
                    effort=float(np.median(effort[frames])),
                    visibility=float(visibility[frames].mean()),
                )
                # Hands that are moving as they come into view, or leave it, may be on their way elsewhere.
                at_an_edge = frames.start == seen.start or frames.stop == seen.stop
                passing = at_an_edge and speed[frames].min() > _MOVING_A_SECOND
                if not passing or stop.touched in ("head", "toes"):
                    stops.append(stop)
        for fold in self._folds:
            stops = [
                stop
                for stop in stops
                if not fold.start_s - _BREAK_S < stop.start_s < fold.end_s + 2 * _BREAK_S
            ]
            stops = sorted([*stops, fold], key=lambda stop: stop.start_s)
        return _joined(_without_jolts(_joined(stops)))

    def _lost_in_a_bend(self, drop: Floats, ankles_y: Floats) -> list[Stop]:
        """A depth sensor can't tell arms from legs in a body folded double, and its skeleton collapses.

        If the hands are then well below where the knees were, they are most likely on the toes.
        """
        figure = self._figure
        sunk = ankles_y - np.median(ankles_y[drop <= max(_STOOPED, drop.min())])  # The feet get lost too.
        knees = figure.points("knee")[..., 1].max(axis=1) - ankles_y + sunk
        hands = self._heights.min(axis=1) + sunk
        folds = []
        for run in runs(bridged(figure.time_s, (drop > _FOLDED) & figure.seen, 2 * _BREAK_S)):
            collapsed = np.percentile(knees[run], 30) < _SUNKEN
            low = np.percentile(hands[run], 10) < _SUNKEN
            if collapsed and low and figure.seconds(run) > 2 * _BREAK_S:
                start_s, end_s = float(figure.time_s[run.start]), float(figure.ends_s[run.stop - 1])
                effort = -float(drop[run].max()) / _STOOPED
                folds.append(Stop(start_s, end_s, -1, "toes", 0.9, lead=0.1, effort=effort, visibility=0.3))
        return folds


def _joined(stops: list[Stop]) -> list[Stop]:
    """Hands that stay on a part while the body bobs up and down make one touch."""
    joined = stops[:1]
    for stop in stops[1:]:
        last = joined[-1]
        if stop.touched and stop.touched == last.touched and stop.start_s < last.end_s + _BREAK_S:
            closer = min(last, stop, key=lambda at: at.distance)
            joined[-1] = replace(
                closer, start_s=min(last.start_s, stop.start_s), end_s=max(last.end_s, stop.end_s)
            )
        else:
            joined.append(stop)
    return joined


def _without_jolts(stops: list[Stop]) -> list[Stop]:
    """As the face turns to the floor and back, the estimated hands jump about, and seem to stop."""
    bends = [stop for stop in stops if stop.touched == "toes"]
    return [
        stop
        for stop in stops
        if stop.touched == "toes"
        or stop.end_s - stop.start_s > JOLT_S
        or not any(
            bend.start_s - _BREAK_S < stop.end_s and stop.start_s < bend.end_s + _BREAK_S for bend in bends
        )
    ]


def _contact(halt: slice, within: slice, distance: Floats, typical: float) -> slice:
    """The frames of a halt that are in reach of a part, and those next to them that are nearly as close."""
    hits = halt.start + np.flatnonzero(distance[halt] < 1)
    start, stop = int(hits[0]), int(hits[-1]) + 1
    while start > within.start and distance[start - 1] < typical + _CONTACT:
        start -= 1
    while stop < within.stop and distance[stop] < typical + _CONTACT:
        stop += 1
    return slice(start, stop)


def _distances(figure: Figure, hands: Floats) -> Floats:
    """[T, parts, 2] From each hand to each part, as a share of its reach."""
    ears, neck = (figure.points(part).mean(axis=1, keepdims=True) for part in ("ear", "shoulder"))
    head = ears + 0.03 * (ears - neck) / (np.linalg.norm(ears - neck, axis=2, keepdims=True) + 1e-6)
    toes = (2 * figure.points("foot_index") + figure.points("ankle")) / 3
    # A deep bend hides the legs, and the network may then put the feet anywhere. They are where they stood.
    upright = figure.seen & (figure.trunk_height > UPRIGHT)
    if upright.any():
        stood = np.apply_along_axis(
            lambda axis: np.interp(figure.time_s, figure.time_s[upright], axis[upright]), 0, toes
        )
        toes = np.where(toes[..., 1:] > stood[..., 1:] + _TURN, stood, toes)
    targets = {
        "head": head,
        "shoulders": figure.points("shoulder"),
        "knees": figure.points("knee"),
        "toes": toes,
    }
    if figure.pose.depth == "measured":  # Only then is a hand in front of a part told from one on it.
        hands = _with_depth(figure, hands, "index")
        joints = ("ear", "shoulder", "knee", "foot_index")
        targets = {
            part: _with_depth(figure, targets[part], joint) for part, joint in zip(REACH, joints, strict=True)
        }
    columns = []
    for part, reach in REACH.items():
        same, crossed = (_apart(hands, targets[part][:, ::step]) for step in (1, -1))
        columns.append(np.where((crossed.sum(axis=1) < same.sum(axis=1))[:, None], crossed, same) / reach)
    return np.stack(columns, axis=1)


def _with_depth(figure: Figure, points: Floats, joint: str) -> Floats:
    depths = figure.in_space(joint)[..., 2:]
    return np.concatenate([np.broadcast_to(points, (*depths.shape[:2], 2)), depths], axis=2)


def _apart(one: Floats, other: Floats) -> Floats:
    offsets = np.abs(one - other)
    offsets[..., 2:] = np.maximum(offsets[..., 2:] - _THICKNESS, 0)
    return np.asarray(np.linalg.norm(offsets, axis=2))


def _halts(height: Floats, speed: Floats) -> list[tuple[slice, int]]:
    """The frames around each turn and each pause, in order, with `Stop.turn`."""
    turns = turning_points(height, _TURN)
    halts = []
    for index, frame in enumerate(turns):
        before, after = turns[max(index - 1, 0)], turns[min(index + 1, len(turns) - 1)]
        within = slice(before if index else 0, after + 1 if after != frame else len(height))
        rising = np.sign(2 * height[frame] - height[before] - height[after])
        halts.append((_level_with(height, frame, within, _STOP_DEPTH if rising else np.inf), int(rising)))
    for (left, _), (right, _) in pairwise(halts[:]):
        between = slice(left.stop, right.start)
        rates = speed[between]
        top = np.minimum(np.maximum.accumulate(rates), np.maximum.accumulate(rates[::-1])[::-1])
        covered = 0
        for slow in runs(rates < _PAUSE_SPEED * top):
            middle = left.stop + (slow.start + slow.stop) // 2
            if middle >= covered:
                halts.append((_level_with(height, middle, between, _STOP_DEPTH / 2), 0))
                covered = halts[-1][0].stop
    return sorted(halts, key=lambda halt: halt[0].start)


def _level_with(height: Floats, frame: int, within: slice, depth: float) -> slice:
    """From the first to the last frame, between two turns, that is as high as this one."""
    level = np.flatnonzero(np.abs(height[within] - height[frame]) < depth)
    return slice(within.start + int(level[0]), within.start + int(level[-1]) + 1)
