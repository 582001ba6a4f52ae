"""A track as the tracker gathers it, before anybody knows whose it is."""

from array import array
from dataclasses import dataclass

import numpy as np

from kinescore_ml.pose.body import Body
from kinescore_ml.pose.skeleton import JOINTS
from kinescore_ml.pose.track import Track
from kinescore_ml.types import Floats


@dataclass(frozen=True, eq=False)
class Sighting:
    """A track, with what tells whose it is."""

    track: Track
    colours: Floats
    """[4, 3] Its typical `Body.colours`."""
    clarity: float


class TrackRecorder:
    """Packs bodies as they come, in any order, since hours of them would not fit as objects."""

    def __init__(self) -> None:
        self._time_s, self._joints, self._traits = array("d"), array("f"), array("f")

    def add(self, body: Body) -> None:
        self._time_s.append(body.time_s)
        joints = np.column_stack([body.image_xy, body.shape_m, body.confidence])
        self._joints.frombytes(joints.astype(np.float32).tobytes())
        self._traits.extend([body.size, body.clarity, *body.colours.ravel().tolist()])

    def finish(self) -> Sighting:
        time_s, order = np.unique(self._time_s, return_index=True)
        joints = np.asarray(self._joints).reshape(len(self._time_s), len(JOINTS), -1)[order]
        traits = np.asarray(self._traits).reshape(len(self._time_s), -1)[order]
        colours = np.median(traits[:, 2:], axis=0).reshape(-1, 3)
        return Sighting(Track(time_s, joints, traits[:, 0].copy()), colours, float(traits[:, 1].mean()))
