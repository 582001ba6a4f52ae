"""Which parts of the picture to show the detector next.

A small child is found only in a tile that is not much larger. Every tile is searched in the first frame;
after that, mainly those in which something moves that no known person accounts for.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from kinescore_ml.pose.body import Body
from kinescore_ml.pose.region import Region
from kinescore_ml.video import Picture

_TILE_HEIGHTS = (0.95, 0.55)
_TILE_STEP = 0.65
_MAX_ASPECT = 4
_THUMBNAIL_SIDE = 96
_CHANGE_LEVELS = 16
_STIRRED_SHARE = 0.01
_STILL_URGE = 0.02

_TILES_A_SECOND_WHILE_MISSING = 30
_TILES_A_SECOND = 2


class Search:
    def __init__(self, width: int, height: int) -> None:
        self._tiles = _tiles(width, height)
        self._scale = _THUMBNAIL_SIDE / max(width, height)
        self._size = (math.ceil(width * self._scale), math.ceil(height * self._scale))
        x, y = (np.indices(self._size[::-1])[::-1].reshape(2, -1) + 0.5) / self._scale
        inside = np.array(
            [np.maximum(abs(x - tile.x), abs(y - tile.y)) < tile.side / 2 for tile in self._tiles]
        )
        self._cover = (inside / inside.sum(axis=1, keepdims=True)).astype(np.float32)
        self._stir = np.zeros(len(self._tiles))
        self._urge = np.zeros(len(self._tiles))
        self._allowance = 0.0
        self._last: tuple[float, cv2.typing.MatLike] | None = None

    def next_tiles(self, picture: Picture, known: Sequence[Body], *, missing: bool) -> list[Region]:
        """`missing` says that there is nobody, or that somebody has just been lost."""
        thumbnail = cv2.blur(cv2.cvtColor(picture.whole(self._size), cv2.COLOR_RGB2GRAY), (2, 2))
        last, self._last = self._last, (picture.time_s, thumbnail)
        if last is None:
            return self._tiles

        changed = cv2.absdiff(thumbnail, last[1]) > _CHANGE_LEVELS
        for body in known:
            margin = 0.15 * body.size
            corners = np.array([body.image_xy.min(axis=0) - margin, body.image_xy.max(axis=0) + margin])
            (left, top), (right, bottom) = np.maximum(corners * self._scale, 0).astype(int)
            changed[top : bottom + 1, left : right + 1] = False
        self._stir += np.einsum("tp,p->t", self._cover, changed.ravel().astype(np.float32))

        rate = _TILES_A_SECOND_WHILE_MISSING if missing else _TILES_A_SECOND
        step_s = min(picture.time_s - last[0], 1)
        still = _STILL_URGE * (10 if missing else 1)
        self._urge += step_s * (still + 10 * np.minimum(self._stir / _STIRRED_SHARE, 1))
        self._allowance = min(self._allowance + step_s * rate, max(1, step_s * rate))
        due = [
            tile for tile in np.argsort(-self._urge)[: int(self._allowance + 1e-6)] if self._urge[tile] > 0.5
        ]
        self._allowance -= len(due)
        self._stir[due] = self._urge[due] = 0
        return [self._tiles[tile] for tile in due]


def _tiles(width: int, height: int) -> list[Region]:
    """The whole picture, then overlapping squares at two scales."""
    tiles = [Region(width / 2, height / 2, max(width, height))]
    reach = max(height if width > height else (width + height) / 2.6, width / _MAX_ASPECT)
    for side in np.multiply(_TILE_HEIGHTS, reach).tolist():
        tiles += [Region(x, y, side) for y in _centres(height, side) for x in _centres(width, side)]
    return tiles


def _centres(length: int, side: float) -> list[float]:
    steps = math.ceil((length - 1.1 * side) / (_TILE_STEP * side))
    return [length / 2] if steps < 1 else np.linspace(side / 2, length - side / 2, steps + 1).tolist()
