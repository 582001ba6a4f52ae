"""Where a body may be, by BlazePose's detector, which goes mainly by heads."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from kinescore_ml.pose.networks import BODY_DETECTOR, Runtime
from kinescore_ml.pose.region import Region, apply
from kinescore_ml.types import Floats
from kinescore_ml.video import Picture

_MIN_LOGIT = 0.0
_MAX_OVERLAP = 0.3


class Detection(NamedTuple):
    logit: float
    head_xy: Floats
    region: Region


def detect(runtime: Runtime, picture: Picture, tiles: Sequence[Region]) -> list[Detection]:
    """What is found in the tiles, the surest first."""
    size = BODY_DETECTOR.size
    matrices = [tile.to_display(size) for tile in tiles]
    cuts = [picture.cut(matrix, (size, size), pad_black=True) for matrix in matrices]
    found = []
    for matrix, values, logits in zip(matrices, *runtime.run(BODY_DETECTOR, cuts), strict=True):
        likely = np.flatnonzero(logits[:, 0] > _MIN_LOGIT)
        pairs = values[likely].reshape(-1, 6, 2)  # The head's centre and size, then four key points.
        points = pairs[:, [0, 2, 3]] + _anchors()[likely, None]
        boxes = np.hstack([points[:, 0] - pairs[:, 1] / 2, pairs[:, 1]])
        for best in cv2.dnn.NMSBoxes(boxes.tolist(), logits[likely, 0].tolist(), 0, _MAX_OVERLAP):
            head, hips, top = apply(matrix, points[best])
            found.append(Detection(float(logits[likely[best], 0]), head, Region.around(hips, top)))
    return sorted(found, key=lambda detection: -detection.logit)


@cache
def _anchors() -> Floats:
    """[2254, 2] The middle of each output's cell, in pixels of the input."""
    layers = []
    for stride, per_cell in ((8, 2), (16, 2), (32, 6)):
        steps = np.arange(stride / 2, BODY_DETECTOR.size, stride)
        layers.append(np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2).repeat(per_cell, axis=0))
    return np.concatenate(layers)
