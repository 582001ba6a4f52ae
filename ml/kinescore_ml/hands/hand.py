"""One hand in one picture, by MediaPipe's palm detector and hand landmark network."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kinescore_ml.pose.detector import Detector, find_boxes
from kinescore_ml.pose.networks import Network, Runtime
from kinescore_ml.pose.region import Region, apply
from kinescore_ml.pose.sequence import HAND_PARTS
from kinescore_ml.types import Floats
from kinescore_ml.video import Picture

PALM_DETECTOR = Network("palm_detection_full", 192, 0, ("Identity", "Identity_1"))
"""Boxes and key points [2016, 18], and their logits [2016, 1]."""
HAND = Network("hand_landmark_full", 224, 0, ("Identity", "Identity_1", "Identity_2", "Identity_3"))
"""Landmarks [21 * 3], presence [1], handedness [1] and metres [21 * 3]."""

WRIST = HAND_PARTS.index("wrist")
ANCHORS = [WRIST, HAND_PARTS.index("index_mcp")]
"""The two joints that the body's pose has too."""

_PALMS = Detector(PALM_DETECTOR, ((8, 2), (16, 6)))
_KNUCKLES = [HAND_PARTS.index(f"{finger}_mcp") for finger in ("index", "middle", "middle", "ring")]
_FRAMING = [at for at, part in enumerate(HAND_PARTS) if not part.endswith(("dip", "tip"))]
"""The ends of the fingers move too much to frame a hand by."""
_DEPTH_GAIN = 2.5
"""The network was trained to give depths this much smaller than distances across the picture."""
_MIN_PRESENCE = 0.5
_SETTLED = 0.15
_SAME_HAND = 0.1


class Hand(NamedTuple):
    image_xy: Floats
    """[21, 2]"""
    depth_px: Floats
    """[21, 1] Away from the camera."""
    m_per_px: float
    """If this is an average adult's hand."""
    presence: float
    rightness: float
    """How likely it is to be a right hand, if the picture is not a mirror image."""
    region: Region
    """Where this hand is best looked at."""

    def is_among(self, others: Sequence["Hand"]) -> bool:
        return any(
            np.linalg.norm(self.image_xy - other.image_xy, axis=1).mean() < _SAME_HAND * other.region.side
            for other in others
        )


def find_palms(runtime: Runtime, picture: Picture, tiles: Sequence[Region]) -> list[Region]:
    """Where to look for hands, the surest first."""
    regions = []
    for box in find_boxes(runtime, _PALMS, picture, tiles):
        wrist, _, middle_knuckle = box.key_xy[:3]
        along = _unit(middle_knuckle - wrist)
        regions.append(region_along(box.centre_xy + 0.5 * box.side * along, along, 2.6 * box.side))
    return regions


def region_along(centre_xy: Floats, along: Floats, side: float) -> Region:
    """As the landmark network was trained: with the fingers, which point `along`, at the top."""
    return Region(float(centre_xy[0]), float(centre_xy[1]), side, math.atan2(along[0], -along[1]))


def settle(runtime: Runtime, picture: Picture, regions: Sequence[Region]) -> list[Hand | None]:
    """Look, and look once more wherever the hand turns out not to be framed as the network expects."""
    hands = _look_at(runtime, picture, regions)
    again = {
        index: hand.region
        for index, hand in enumerate(hands)
        if hand and regions[index].misfit(hand.region) > _SETTLED
    }
    for index, hand in zip(again, _look_at(runtime, picture, list(again.values())), strict=True):
        hands[index] = hand
    return hands


def _look_at(runtime: Runtime, picture: Picture, regions: Sequence[Region]) -> list[Hand | None]:
    if not regions:
        return []
    cuts = [picture.cut(region.to_display(HAND.size), (HAND.size, HAND.size)) for region in regions]
    return [_read(*parts) for parts in zip(regions, *runtime.run(HAND, cuts), strict=True)]


def _read(
    region: Region, landmarks: Floats, presence: Floats, handedness: Floats, metres: Floats
) -> Hand | None:
    if presence[0] < _MIN_PRESENCE:
        return None
    landmarks, metres = landmarks.reshape(-1, 3), metres.reshape(-1, 3)
    image_xy = apply(region.to_display(HAND.size), landmarks[:, :2])
    depth = landmarks[:, 2:] * (_DEPTH_GAIN * region.side / HAND.size)
    # The network's metres give only the scale: in them, a closed pinch stays 2 to 4 cm open.
    m_per_px = np.linalg.norm(metres[:, :2].std(axis=0)) / np.linalg.norm(image_xy.std(axis=0))
    # The network gives the chance of a left hand, for a mirror image such as a selfie camera's.
    return Hand(
        image_xy, depth, float(m_per_px), float(presence[0]), float(handedness[0]), _framing(image_xy)
    )


def _framing(image_xy: Floats) -> Region:
    along = _unit(image_xy[_KNUCKLES].mean(axis=0) - image_xy[WRIST])
    axes = np.array([[-along[1], along[0]], along])
    points = image_xy[_FRAMING] @ axes.T
    low, extent = points.min(axis=0), np.ptp(points, axis=0)
    return region_along((low + extent * [0.5, 0.6]) @ axes, along, 2 * float(extent.max()))


def _unit(vector: Floats) -> Floats:
    return np.asarray(vector / (np.linalg.norm(vector) + 1e-9))
