"""Where a body or a hand may be, by MediaPipe's detectors. The one for bodies goes mainly by heads."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from kinescore_ml.pose.networks import BODY_DETECTOR, Network, Runtime
from kinescore_ml.pose.region import Region, apply
from kinescore_ml.types import Floats
from kinescore_ml.video import Picture

_MIN_LOGIT = 0.0
_MAX_OVERLAP = 0.3


class Detector(NamedTuple):
    network: Network
    grids: tuple[tuple[int, int], ...]
    """For each grid of outputs: the side of a cell in pixels of the input, and the boxes that a cell has."""


class Box(NamedTuple):
    """In displayed pixels."""

    logit: float
    centre_xy: Floats
    side: float
    key_xy: Floats
    """[K, 2] The detector's key points."""


class Detection(NamedTuple):
    logit: float
    head_xy: Floats
    region: Region


_BODIES = Detector(BODY_DETECTOR, ((8, 2), (16, 2), (32, 6)))


def detect(runtime: Runtime, picture: Picture, tiles: Sequence[Region]) -> list[Detection]:
    """The bodies that are found in the tiles, the surest first."""
    return [
        Detection(box.logit, box.centre_xy, Region.around(*box.key_xy[:2]))
        for box in find_boxes(runtime, _BODIES, picture, tiles)
    ]


def find_boxes(runtime: Runtime, detector: Detector, picture: Picture, tiles: Sequence[Region]) -> list[Box]:
    """What is found in the tiles, the surest first."""
    size = detector.network.size
    cuts = [picture.cut(tile.to_display(size), (size, size), pad_black=True) for tile in tiles]
    found = []
    for tile, values, logits in zip(tiles, *runtime.run(detector.network, cuts), strict=True):
        likely = np.flatnonzero(logits[:, 0] > _MIN_LOGIT)
        pairs = values.reshape(len(values), -1, 2)[likely]  # The box's centre and size, then the key points.
        sides = pairs[:, 1]
        points = np.delete(pairs, 1, axis=1) + _anchors(detector)[likely, None]
        boxes = np.hstack([points[:, 0] - sides / 2, sides])
        for best in cv2.dnn.NMSBoxes(boxes.tolist(), logits[likely, 0].tolist(), 0, _MAX_OVERLAP):
            shown = apply(tile.to_display(size), points[best])
            side = float(sides[best].max()) * tile.side / size
            found.append(Box(float(logits[likely[best], 0]), shown[0], side, shown[1:]))
    return sorted(found, key=lambda box: -box.logit)


@cache
def _anchors(detector: Detector) -> Floats:
    """[N, 2] The middle of each output's cell, in pixels of the input."""
    layers = []
    for stride, per_cell in detector.grids:
        steps = np.arange(stride / 2, detector.network.size, stride)
        layers.append(np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2).repeat(per_cell, axis=0))
    return np.concatenate(layers)
