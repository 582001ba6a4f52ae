"""A pose as scorers measure it: in the picture's plane, in body heights, and knowing what was in view."""

from functools import cached_property, partial

import numpy as np

from kinescore_ml.pose import PoseSequence
from kinescore_ml.pose.region import within
from kinescore_ml.pose.skeleton import ANKLE_TO_SHOULDER, INDEX, MAIN, pair
from kinescore_ml.pose.smoothing import running_median
from kinescore_ml.tasks.signals import bridged, filled_in, runs
from kinescore_ml.types import Floats, Mask
from kinescore_ml.wording import clock

UPRIGHT = 0.22
"""The least `Figure.trunk_height` of somebody who isn't bending."""

_CHAIN = ("shoulder", "hip", "knee", "ankle")
_SCALE_WINDOW_S = 4.0
_BLINK_S = 0.25
_HIDDEN = 0.2
_MAX_FRAME_GAP_S = 1.0


class Figure:
    """A camera measures across the picture much better than in depth, so contact is judged there."""

    def __init__(self, pose: PoseSequence) -> None:
        """See `nothing_to_score` first."""
        self.pose = pose
        self.time_s = pose.time_s
        self.ends_s = np.append(pose.time_s[1:], pose.duration_s)
        """[T] When each frame gives way to the next."""
        self._in_picture: dict[str, Mask] = {}
        self._points: dict[str, Floats] = {}
        seen = pose.seen
        self.seen = bridged(self.time_s, seen, _BLINK_S) & (self.ends_s - self.time_s < _MAX_FRAME_GAP_S)

        # A motion file may lose single joints.
        chain = pose.xyz_m[:, [pair(part) for part in _CHAIN]][seen]
        lengths_m = np.linalg.norm(np.diff(chain, axis=1), axis=3).sum(axis=1)
        self.height_m = float(np.nanmedian(lengths_m)) / ANKLE_TO_SHOULDER
        sized = np.isfinite(pose.xyz_m[:, MAIN, 0]).sum(axis=1) > 1
        spreads = [
            np.linalg.norm(np.nanstd(of[:, MAIN, :2][sized], axis=1), axis=1)
            for of in (pose.image_xy, pose.xyz_m)
        ]
        per_m = running_median(self.time_s[sized], spreads[0] / spreads[1], _SCALE_WINDOW_S)
        self.height_px = np.interp(self.time_s, self.time_s[sized], per_m) * self.height_m
        """[T] The pixels that make one body height."""
        # Measuring from the feet keeps a change of scale from looking like movement.
        feet = pose.image_xy[:, pair("ankle")].mean(axis=1).T
        origin = np.column_stack(
            [running_median(self.time_s, filled_in(self.time_s, at), 2.0) for at in feet]
        )
        moved = np.cumsum(np.diff(origin, axis=0, prepend=origin[:1]) / self.height_px[:, None], axis=0)
        self._origin, self._moved = origin, moved

    def points(self, part: str) -> Floats:
        """[T, 2, 2] The left and the right one, to the right and up, with gaps filled by lines."""
        if part not in self._points:
            placed = self.placed(self.pose.image_xy[:, pair(part)])
            self._points[part] = np.apply_along_axis(partial(filled_in, self.time_s), 0, placed)
            self._points[part].flags.writeable = False
        return self._points[part]

    def placed(self, image_xy: Floats) -> Floats:
        """[T, N, 2] Any points of the picture, measured as `points` are. Gaps stay gaps."""
        offsets = (image_xy - self._origin[:, None]) / self.height_px[:, None, None]
        return np.asarray((offsets + self._moved[:, None]) * [1, -1])

    def in_space(self, part: str) -> Floats:
        """[T, 2, 3] As `points`, but up from the floor and with depth, which only a sensor measures well."""
        heights = self.pose.xyz_m[:, pair(part)] / self.height_m
        return np.apply_along_axis(partial(filled_in, self.time_s), 0, heights)

    def confidence(self, part: str) -> Floats:
        """[T, 2]"""
        return np.nan_to_num(self.pose.confidence[:, pair(part)])

    def in_picture(self, part: str) -> Mask:
        """[T] Whether at least one of the pair is inside the picture, if perhaps hidden."""
        if part not in self._in_picture:
            inside = np.asarray(within(self.pose.image_xy[:, pair(part)], self.pose.image_size).any(axis=1))
            self._in_picture[part] = bridged(self.time_s, inside, _BLINK_S) & self.seen
        return self._in_picture[part]

    @cached_property
    def trunk_height(self) -> Floats:
        """[T] Of the shoulders over the hips."""
        return np.asarray((self.points("shoulder") - self.points("hip"))[..., 1].mean(axis=1))

    @cached_property
    def feet_hidden(self) -> Mask:
        """[T] Inside the picture, but behind something other than the child's own bent body."""
        visibility = np.max([self.confidence(part) for part in ("ankle", "foot_index")], axis=(0, 2))
        hidden = (visibility < _HIDDEN) & (self.trunk_height > UPRIGHT) & self.in_picture("ankle")
        return bridged(self.time_s, hidden, 4 * _BLINK_S)

    def above_floor(self, joint: str) -> Floats:
        """[T] In three dimensions, which tell a raised foot from one that is further away."""
        return filled_in(self.time_s, self.pose.xyz_m[:, INDEX[joint], 1]) / self.height_m

    def frames(self, start_s: float, end_s: float) -> slice:
        """The frames that are on the screen at some moment from the start up to the end."""
        return slice(
            int(np.searchsorted(self.ends_s, start_s, "right")), int(np.searchsorted(self.time_s, end_s))
        )

    def seconds(self, frames: slice) -> float:
        return float(self.ends_s[frames.stop - 1] - self.time_s[frames.start])

    def first_absence(self, frames: slice, parts: dict[str, str], longer_than_s: float) -> str | None:
        """In words, when the child or one of the parts, given by joint and name, first goes missing."""
        seen = self.seen[frames]
        absences = [(~seen, "The child is not in view"), (self.feet_hidden[frames], "The feet are hidden")]
        absences += [
            (seen & ~self.in_picture(part)[frames], f"The {name} are out of the picture")
            for part, name in parts.items()
        ]
        found = []
        for missing, words in absences:
            for run in runs(missing):
                run = slice(frames.start + run.start, frames.start + run.stop)
                if self.seconds(run) > longer_than_s:
                    found.append((self.time_s[run.start], f"{words} from {clock(self.time_s[run.start])}."))
        return min(found)[1] if found else None


def nothing_to_score(pose: PoseSequence) -> str | None:
    """Why no `Figure` can be made of this pose, if none can."""
    if not pose.seen.any():
        return "Nobody was found in the picture. Check that the video shows the child."
    chain = pose.xyz_m[:, [pair(part) for part in _CHAIN], 0]
    if not np.isfinite(chain).all(axis=(1, 2)).any():
        return (
            "No frame has the shoulders, hips, knees and ankles all at once, so the body can't be measured."
        )
    legs = (pose.image_xy[:, pair("ankle")] - pose.image_xy[:, pair("hip")])[pose.seen].mean(axis=1)
    if np.nanmedian(legs[:, 1] - np.abs(legs[:, 0]) / 2) < 0:
        return "The child isn't upright in the picture. If the video lies on its side, turn it and try again."
    return None
