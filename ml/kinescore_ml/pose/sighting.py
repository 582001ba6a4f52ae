"""A track as the tracker gathers it, before anybody knows whose it is."""

from dataclasses import dataclass

import numpy as np

from kinescore_ml.pose.body import Body
from kinescore_ml.pose.skeleton import JOINTS
from kinescore_ml.pose.track import Track
from kinescore_ml.types import Floats

_ROW = np.dtype(
    [
        ("time_s", "f8"),
        ("joints", "f4", (len(JOINTS), 6)),
        ("size", "f4"),
        ("clarity", "f4"),
        ("colours", "f4", (4, 3)),
    ]
)


@dataclass(frozen=True, eq=False)
class Sighting:
    """A track, with what tells whose it is."""

    track: Track
    colours: Floats
    """[4, 3] Its typical `Body.colours`."""
    clarity: float


class TrackRecorder:
    """Packs bodies as they come, since hours of them would not fit as objects.

    They may come in any order, and from several threads: each is added in one step.
    """

    def __init__(self) -> None:
        self._rows = bytearray()

    def add(self, body: Body) -> None:
        joints = np.column_stack([body.image_xy, body.shape_m, body.confidence])
        self._rows.extend(
            np.array((body.time_s, joints, body.size, body.clarity, body.colours), _ROW).tobytes()
        )

    def finish(self) -> Sighting:
        rows = np.frombuffer(self._rows, _ROW)
        time_s, order = np.unique(rows["time_s"], return_index=True)
        track = Track(time_s, rows["joints"][order], rows["size"][order])
        clearest = rows["clarity"] >= np.percentile(rows["clarity"], 70)  # Mostly those of standing upright.
        return Sighting(
            track, np.median(rows["colours"][clearest], axis=0), float(rows["clarity"][order].mean())
        )
