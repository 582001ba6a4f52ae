"""A fingertip's trips between the nose and a target, which is known only as where the hand turns back.

All lengths are in body heights, going by the trunk, since the legs may be out of the picture.
"""

from dataclasses import dataclass
from functools import partial
from statistics import median

import numpy as np

from kinescore_ml.pose import PoseSequence
from kinescore_ml.pose.region import within
from kinescore_ml.pose.skeleton import INDEX, pair
from kinescore_ml.tasks.movements.smoothness import sparc
from kinescore_ml.tasks.signals import bridged, filled_in, lengths, turning_points
from kinescore_ml.types import Floats, Mask

_TRUNK = 0.29
_FINGER = 0.7
"""The tip lies this share of the hand's length beyond the knuckle. In front of a face, that finds it more
steadily than the hand's own network does."""
_LEAST_SWING = 0.04
_SWING = 0.3
"""The least share of the usual trip that makes another."""
_AT_THE_FACE, _USUALLY_WITHIN = 0.13, 0.07
_RAISED = -0.2
"""From the shoulder. A hand that turns back lower down has been resting."""
_EXTENDED = 0.75
"""As a share of the arm's length."""
_ARRIVED = 0.12
"""The share of a trip, at either end, in which the hand counts as being there."""
_BIAS = 0.05
"""How far off the network may steadily put the fingertip or the nose."""
_ALIKE = 0.02
_SAME_WAY = 0.5
"""The cosine of the widest angle, at the nose, between one reach and the next."""
_ENOUGH = 0.18
"""One plain trip, or several that are foreshortened. Less is a hand that fidgets near the face."""
_END_ON = 0.07
_LINGERS_S = 4.0
"""A fingertip that covers the nose for this long may be going to a target straight in front of it."""
_SLOWEST_HZ, _FASTEST_HZ = 0.5, 1.5
_HIDDEN = 0.2
_BLINK_S = 0.25


@dataclass(frozen=True)
class Visit:
    """One approach to the nose, from half-way there to half-way back."""

    start_s: float
    end_s: float
    at_s: float
    miss: float
    """From the nose."""
    swing: float
    """The length of the trip, as far as it shows."""
    off_target: float | None
    """From where the hand usually turns back, before this visit."""
    smoothness: float | None
    """Of the reach to the nose."""
    in_picture: bool


class Pointing:
    """In space where a sensor measured it, and otherwise in the picture's plane."""

    def __init__(self, pose: PoseSequence, side: int) -> None:
        self._time_s, measured = pose.time_s, pose.depth == "measured"
        nose, shoulder, elbow, wrist, knuckle, other = _arm(pose, side, in_space=measured)
        self._knuckle, self._finger = knuckle, _FINGER * (knuckle - wrist)
        self._from_nose = knuckle + self._finger - nose
        self._distance = lengths(self._from_nose)
        self._reaching = (wrist - shoulder)[:, 1] > _RAISED
        if measured:  # A picture can't tell a bent arm from one that points at the camera.
            arm = lengths(elbow - shoulder) + lengths(wrist - elbow)
            self._reaching &= lengths(wrist - shoulder) > _EXTENDED * arm
        own_wrist = pair("wrist")[side]
        face_seen, self._hand_seen = within(pose.image_xy[:, [INDEX["nose"], own_wrist]], pose.image_size).T
        self.face_seen: Mask = bridged(pose.time_s, face_seen, _BLINK_S)
        visible = face_seen & self._hand_seen & (pose.confidence[:, own_wrist] > _HIDDEN)
        self._at_the_face = visible & (self._distance < _AT_THE_FACE) & (lengths(other - nose) > _AT_THE_FACE)

        self.end_on = False
        """Whether the hand moves along the line of sight, so that its trips hardly show."""
        swings = [self._swing(*trip) for trip in self._trips(_LEAST_SWING)]
        self._least_swing = max(_LEAST_SWING, _SWING * median(swings)) if sum(swings) > _ENOUGH else None
        if not measured:
            self._allow_for_the_line_of_sight(pose, side, swings)

    def _allow_for_the_line_of_sight(self, pose: PoseSequence, side: int, swings: list[float]) -> None:
        if self._least_swing:
            if median(swings) < _END_ON:
                self.end_on, self._least_swing = True, median(swings) / 2
            return
        over_the_nose = self._at_the_face & (self._distance < _USUALLY_WITHIN)
        lingers_s = np.diff(pose.time_s, append=pose.duration_s)[over_the_nose].sum()
        if lingers_s < _LINGERS_S:
            return
        self.end_on, self._least_swing = True, _LEAST_SWING / 2
        faint = len(self._trips(self._least_swing))
        if faint > _FASTEST_HZ * lingers_s:  # That is fingers at work beside the face, and no reaching.
            self.end_on, self._least_swing = False, None
        elif faint < _SLOWEST_HZ * lingers_s:  # Estimated depth is the last resort: it often turns twice.
            nose, *_, knuckle, _ = _arm(pose, side, in_space=True)
            self._distance, self._least_swing = lengths(knuckle - nose), _LEAST_SWING

    @property
    def comes_to_the_face(self) -> bool:
        return bool(self._at_the_face.any())

    def visits(self) -> list[Visit]:
        trips = self._trips(self._least_swing) if self._least_swing else []
        if not trips:
            return []
        stops = [self._near(*trip, _ARRIVED) for trip in trips]
        tips, fingers = (
            np.array([np.median(of[at], axis=0) for at in stops]) for of in (self._from_nose, self._finger)
        )
        if np.percentile(lengths(tips), 30) > _USUALLY_WITHIN:
            return []
        # The knuckle is the steadier point, so it carries the usual finger from one touch to the next.
        landings = tips - fingers + np.median(fingers, axis=0)
        misses = lengths(landings - _nose_by(landings))
        targets = {before: self._target(before) for before, _, _ in trips if self._is_target(before)}
        middle = np.median(list(targets.values()), axis=0) if len(targets) > 1 else None
        visits = []
        for (before, at, after), stop, miss in zip(trips, stops, misses.tolist(), strict=True):
            frames, from_target = self._near(before, at, after, 0.5), before in targets
            visits.append(
                Visit(
                    start_s=float(self._time_s[frames.start]),
                    end_s=float(self._time_s[min(frames.stop, len(self._time_s) - 1)]),
                    at_s=float(self._time_s[stop.start]),
                    miss=miss,
                    swing=self._swing(before, at, after),
                    off_target=float(lengths(targets[before] - middle))
                    if from_target and middle is not None
                    else None,
                    smoothness=self._smoothness(before, at) if from_target else None,
                    in_picture=bool(self._hand_seen[before] or not self._reaching[before]),
                )
            )
        return visits

    def _trips(self, least: float) -> list[tuple[int, int, int]]:
        """The frames of each turn at the face, with those of the turns before and after it."""
        turns = turning_points(self._distance, least)
        trips = zip([turns[0], *turns], turns, [*turns[1:], turns[-1]], strict=False)
        return [trip for trip in trips if self._is_a_trip(*trip)]

    def _is_a_trip(self, before: int, at: int, after: int) -> bool:
        """From a reach or to one. A hand that goes on to the other side was only passing the face."""
        if not self._at_the_face[at]:
            return False
        reaches = [
            self._from_nose[far] / (lengths(self._from_nose[far]) + 1e-9)
            for far in (before, after)
            if self._reaching[far] and self._distance[far] > self._distance[at]
        ]
        return bool(reaches) and (self.end_on or float(reaches[0] @ reaches[-1]) > _SAME_WAY)

    def _swing(self, before: int, at: int, after: int) -> float:
        return float(min(self._distance[far] for far in (before, after) if far != at) - self._distance[at])

    def _near(self, before: int, at: int, after: int, share: float) -> slice:
        """The frames in which the hand is within a share of the trip from its turn at the face."""
        level = self._distance[at] + share * self._swing(before, at, after)
        near = before + np.flatnonzero(self._distance[before : after + 1] <= level)
        return slice(int(near[0]), int(near[-1]) + 1)

    def _is_target(self, frame: int) -> bool:
        away = self._distance[frame] > _USUALLY_WITHIN
        return bool(away and self._reaching[frame] and self._hand_seen[frame] and not self.end_on)

    def _target(self, frame: int) -> Floats:
        around = np.abs(self._time_s - self._time_s[frame]) < _BLINK_S / 2
        return np.asarray(np.median(self._knuckle[around], axis=0))

    def _smoothness(self, before: int, at: int) -> float | None:
        distance = self._distance[before : at + 1]
        done = (distance[0] - distance) / max(distance[0] - distance[-1], 1e-9)
        # From one frame before the hand sets out to one after it arrives, without the waits at either end.
        start = before + max(int(np.argmax(done > _ARRIVED / 3)) - 1, 0)
        frames = slice(start, before + int(np.argmax(done > 1 - _ARRIVED / 3)) + 2)
        time_s = self._time_s[frames]
        if len(time_s) < 5:
            return None
        return sparc(time_s, lengths(np.gradient(self._knuckle[frames], time_s, axis=0)))


def _arm(pose: PoseSequence, side: int, *, in_space: bool) -> Floats:
    """[6, T, 2 or 3] The nose; the shoulder, elbow, wrist and knuckle; and the other hand's knuckle."""
    joints = pose.xyz_m if in_space else pose.image_xy * [1, -1]
    trunks = (joints[:, pair("shoulder")] - joints[:, pair("hip")]).mean(axis=1)
    height = max(float(np.nanmedian(lengths(trunks))), 1e-6) / _TRUNK
    own = [pair(part)[side] for part in ("shoulder", "elbow", "wrist", "index")]
    chosen = joints[:, [INDEX["nose"], *own, pair("index")[1 - side]]]
    return np.apply_along_axis(partial(filled_in, pose.time_s), 0, chosen).swapaxes(0, 1) / height


def _nose_by(landings: Floats) -> Floats:
    """Where most touches land is the nose, as far as the network's steady error can explain that."""
    apart = lengths(landings - landings[:, None])
    best = np.argmin(np.minimum(apart, _ALIKE).mean(axis=1) + 0.1 * lengths(landings))
    usual = landings[apart[best] < _ALIKE].mean(axis=0)
    return np.asarray(usual * min(_BIAS / (float(lengths(usual)) + 1e-9), 1))
