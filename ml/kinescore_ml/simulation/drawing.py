"""Draws capsules over a picture.

A pixel is one integer: nearness in its high bits, then colour, then shade. The greatest wins, so drawing a
capsule is one addition and one maximum. Few capsules change shape between frames, so their patches are kept.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import cv2
import numpy as np

from kinescore_ml.simulation.figure import Capsule
from kinescore_ml.simulation.filming import Camera
from kinescore_ml.types import Image, Ints

_SHADE_BITS, _COLOUR_BITS = 6, 6
_PAINT_BITS = _SHADE_BITS + _COLOUR_BITS
_STEPS_A_METRE, _FARTHEST_M = 2000, 60
_EMPTY = -(2**30)
_STEPS_A_PIXEL = 2
_LIGHT = (0.3, -0.45, 0.8)


def draw(
    capsules: Sequence[Capsule], camera: Camera, backgrounds: Iterable[Image], light: float = 1.0
) -> Iterator[Image]:
    """An RGB picture for each frame of the capsules, over a copy of each background. NaN hides a capsule."""
    colours = list(dict.fromkeys(capsule.colour for capsule in capsules))
    shades = light * np.linspace(0.5, 1.05, 2**_SHADE_BITS)
    palette = np.zeros((2**_PAINT_BITS, 4), np.uint8)
    painted = (np.array(colours)[:, None] * shades[:, None]).reshape(-1, 3).clip(0, 255)
    palette[: len(painted), :3] = painted
    words = palette.view(np.uint32)[:, 0]
    patch = lru_cache(maxsize=4096)(_patch)

    for rows, background in zip(_layout(capsules, camera, colours), backgrounds, strict=False):
        picture = background.copy()
        rows = rows[(rows[:, 2:4] > rows[:, :2]).all(axis=1)]
        if len(rows):
            (x0, y0), (x1, y1) = rows[:, :2].min(axis=0), rows[:, 2:4].max(axis=0)
            nearest = np.zeros((y1 - y0, x1 - x0), np.int32)
            rows[:, :4] -= (x0, y0, x0, y0)
            for left, top, right, bottom, skip_x, skip_y, base, *shape in rows.tolist():
                under = nearest[top:bottom, left:right]
                over = patch(*shape)[skip_y : skip_y + bottom - top, skip_x : skip_x + right - left]
                np.maximum(under, over + base, out=under)
            paint = words.take(nearest & (2**_PAINT_BITS - 1)).view(np.uint8).reshape(*nearest.shape, 4)
            covered = (nearest > 0).view(np.uint8)
            cv2.copyTo(cv2.cvtColor(paint, cv2.COLOR_RGBA2RGB), covered, picture[y0:y1, x0:x1])
        yield picture


def _layout(capsules: Sequence[Capsule], camera: Camera, colours: Sequence[object]) -> Ints:
    """[T, N, 15] The box in the picture, where it starts in the patch, what to add, and `_patch`'s values."""
    ends = camera.project(np.array([capsule[:2] for capsule in capsules])).transpose(2, 0, 1, 3)
    hidden = np.asarray(~(ends[..., 2] > 0.2).all(axis=2))
    ends[hidden] = (0, 0, 1)
    radii_m = np.array([capsule[2:4] for capsule in capsules])
    points = np.rint(ends[..., :2] * _STEPS_A_PIXEL).astype(int)
    radii = np.rint(2 * _STEPS_A_PIXEL * camera.focal_px * radii_m / ends[..., 2]).astype(int).clip(1)
    margins = radii[..., None] // 2 + 1
    corner = (points - margins).min(axis=2) // _STEPS_A_PIXEL
    beyond = (points + margins).max(axis=2) // _STEPS_A_PIXEL + 1
    low, high = corner.clip(0, camera.size), beyond.clip(0, camera.size) * ~hidden[..., None]

    nearness = np.rint((_FARTHEST_M - ends[..., 0, 2]) * _STEPS_A_METRE).astype(int)
    paints = np.array([colours.index(capsule.colour) for capsule in capsules])
    base = (nearness << _PAINT_BITS) + (paints << _SHADE_BITS)
    # Coarser for thick capsules, where it can't be seen, so that their patches last longer.
    step = np.ceil(radii_m[:, 0] * _STEPS_A_METRE / 12)
    slope = np.rint((ends[..., 0, 2] - ends[..., 1, 2]) * _STEPS_A_METRE / step) * step
    thickness = np.broadcast_to(np.rint(radii_m[:, 0] * _STEPS_A_METRE), slope.shape)
    within = (points - _STEPS_A_PIXEL * corner[:, :, None]).reshape(*slope.shape, 4)
    return np.dstack([low, high, low - corner, base, within, radii, slope, thickness]).astype(np.int32)


def _patch(x0: int, y0: int, x1: int, y1: int, r0: int, r1: int, slope: int, thickness: int) -> Ints:
    """One capsule's nearness and shade. Its ends are in steps of a pixel, and its radii in half steps."""
    width, height = (max(a + r0 // 2 + 1, b + r1 // 2 + 1) + 1 for a, b in ((x0, x1), (y0, y1)))
    x = np.arange(0, width, _STEPS_A_PIXEL, dtype=np.float32) + (_STEPS_A_PIXEL / 2 - x0)
    y = np.arange(0, height, _STEPS_A_PIXEL, dtype=np.float32)[:, None] + (_STEPS_A_PIXEL / 2 - y0)
    dx, dy = x1 - x0, y1 - y0
    span = dx * dx + dy * dy
    along = x * (dx / max(span, 1)) + y * (dy / max(span, 1))
    if abs(slope) > thickness:
        # In a rod seen end on, a nearer part of it covers the part that is closest in the picture.
        aside = (x * dy - y * dx) ** 2 / max(span, 1)
        rise = slope * r0 / 2 / thickness
        chord = np.sqrt(np.maximum(min(r0, r1) ** 2 / 4 - aside, 0) / max(span, 1))
        along += chord * (rise / (rise * rise + span) ** 0.5) if span else slope
    np.minimum(np.maximum(along, 0, out=along), 1, out=along)
    radius = along * ((r1 - r0) / 2) + r0 / 2
    right, down = (x - along * dx) / radius, (y - along * dy) / radius
    inside = 1 - right * right - down * down
    towards = np.sqrt(np.maximum(inside, 0))
    shade = np.maximum(_LIGHT[0] * right + _LIGHT[1] * down + _LIGHT[2] * towards, 0) * (2**_SHADE_BITS - 1)
    nearness = along * slope + towards * radius * (2 * thickness / r0)
    pixels: Ints = (nearness.astype(np.int32) << _PAINT_BITS) + shade.astype(np.int32)
    pixels[inside <= 0] = _EMPTY
    return pixels
