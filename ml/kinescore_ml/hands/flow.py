"""How a hand in the lap or on a table moves, by optical flow.

The body's network looks too seldom for pats, and the hand's loses a hand that is small or fast.
"""

from dataclasses import replace

import cv2
import numpy as np

from kinescore_ml.pose import PoseSequence
from kinescore_ml.pose.region import Region, within
from kinescore_ml.pose.skeleton import pair
from kinescore_ml.pose.smoothing import running_median
from kinescore_ml.tasks.figure import Figure, nothing_to_score
from kinescore_ml.tasks.signals import filled_in, runs
from kinescore_ml.tasks.swells import averaged
from kinescore_ml.types import Floats
from kinescore_ml.video import Picture
from kinescore_ml.views.camera import Camera

_PARTS = np.transpose([pair(part) for part in ("wrist", "index", "pinky", "thumb")])
_SLOW_S = 1.5
_SIZE = 64
_NOISE = 5
"""Of 255. Where no pixel changes by more, the hand is at rest."""
# In heights.
_SIDE = 0.36
_IN_PLACE = 0.15
_REACH = np.array([0.06, 0.09])
_POINTS = ((np.stack(np.meshgrid(*[np.arange(_SIZE)] * 2), axis=-1) + 0.5) / _SIZE - 0.5) * _SIDE
_NEARNESS = np.exp(-((_POINTS / _REACH) ** 2).sum(axis=2) / 2)


class LowHands:
    """Watches each hand while it stays in one place, nearer to the elbow's height than the shoulder's."""

    def __init__(self, pose: PoseSequence) -> None:
        self._pose = pose
        self._watched = np.zeros((len(pose.time_s), 2), bool)
        self._moves_xy = np.zeros((len(pose.time_s), 2, 2))
        self._before: dict[int, cv2.typing.MatLike] = {}
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
        self._flow.setFinestScale(0)
        self._flow.setVariationalRefinementIterations(0)
        self._flow.setPatchSize(6)
        self._flow.setPatchStride(3)
        self._flow.setUseMeanNormalization(False)
        self._usual_xy = self._usual(pose.image_xy[:, pair("index")])
        if not nothing_to_score(pose):
            self._height_px = self._usual(Figure(pose).height_px)
            away_px = np.linalg.norm(pose.image_xy[:, pair("index")] - self._usual_xy, axis=2)
            upper_arms_y = (pose.image_xy[:, pair("shoulder"), 1] + pose.image_xy[:, pair("elbow"), 1]) / 2
            low = (self._usual_xy[..., 1] > upper_arms_y) & within(self._usual_xy, pose.image_size)
            self._watched = low & (away_px < _IN_PLACE * self._height_px[:, None])

    def advance(self, frame: int, picture: Picture) -> None:
        before, self._before = self._before, {}
        for side in np.flatnonzero(self._watched[frame]).tolist():
            centre_xy, height_px = self._usual_xy[frame, side], self._height_px[frame]
            region = Region(centre_xy[0], centre_xy[1], _SIDE * height_px)
            cut = picture.cut(region.to_display(2 * _SIZE), (2 * _SIZE, 2 * _SIZE))
            self._before[side] = cv2.resize(cut, (_SIZE, _SIZE), interpolation=cv2.INTER_AREA)
            if side in before:
                other_xy = np.nan_to_num(self._usual_xy[frame, 1 - side] - centre_xy) / height_px
                inside_xy = self._move(before[side], self._before[side], other_xy) * region.side / _SIZE
                self._moves_xy[frame, side] = inside_xy + centre_xy - self._usual_xy[frame - 1, side]

    def followed(self) -> PoseSequence:
        """The pose with the quick part of each hand's movement from the flow, which drifts in the slow."""
        pose = self._pose
        if not self._watched.any():
            return pose
        shifts_xy = np.zeros(pose.image_xy.shape)
        for side, parts in enumerate(_PARTS):
            for run in runs(self._watched[:, side]):
                errors_xy = self._moves_xy[run, side].cumsum(axis=0)[:, None] - pose.image_xy[run, parts]
                shifts_xy[run, parts] = errors_xy - averaged(pose.time_s[run], errors_xy, _SLOW_S)
        camera = Camera.of(pose)
        shifts_m = np.nan_to_num(shifts_xy * [1, -1] / camera.pixels_per_m[:, None, None]) @ camera.axes[:2]
        return replace(
            pose,
            image_xy=(pose.image_xy + shifts_xy).astype(pose.image_xy.dtype),
            xyz_m=(pose.xyz_m + shifts_m).astype(pose.xyz_m.dtype),
        )

    def _move(self, before: cv2.typing.MatLike, after: cv2.typing.MatLike, other_xy: Floats) -> Floats:
        """[2] The lap stands still, so what changes from one picture to the next counts most."""
        # Skin can be as bright as the trousers, so grey won't do.
        changes = cv2.absdiff(before, after)
        colour = int(np.argmax(cv2.sumElems(changes)))
        before, after, change = (cv2.extractChannel(of, colour) for of in (before, after, changes))
        nearness = _NEARNESS * (_POINTS @ other_xy <= other_xy @ other_xy / 2)
        if (nearness * change).max() < _NOISE:
            return np.zeros(2)
        flow, weights = self._flow.calc(before, after, np.empty(0)), nearness * (change + 1.0) ** 3
        edges = np.dstack([np.abs(cv2.Sobel(before, cv2.CV_32F, *axis)) + 1 for axis in ((1, 0), (0, 1))])
        return np.asarray(np.average(flow, axis=(0, 1), weights=weights[..., None] * edges))

    def _usual(self, values: Floats) -> Floats:
        time_s = self._pose.time_s
        return np.apply_along_axis(
            lambda series: running_median(time_s, filled_in(time_s, series), _SLOW_S), 0, values.astype(float)
        )
