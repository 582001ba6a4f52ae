"""What the ball looks like, learnt from the recording itself.

Small round patches near the hands are the candidates. The ball is the one that keeps turning up with the same
colour, travels with the hands, and has a colour that little else in the window has: that rules out skin, clothes
and the room without knowing any of them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from kinescore_ml.ball.stage import HEIGHT_PX
from kinescore_ml.types import Floats, Image, Ints

IN_HAND_PX = 0.12 * HEIGHT_PX

_RADII_PX = (3.0, 4.2, 5.9, 8.2)
_COMPASS = np.column_stack([np.cos(np.arange(10) * np.pi / 5), np.sin(np.arange(10) * np.pi / 5)])
_HUE_OVER_LIGHT = np.array([0.2, 1, 1], np.float32)
"""For 8-bit Lab. Shading changes the lightness of a ball much more than its hue."""
_FAINTEST = 2.0
_PATCHES_A_PICTURE = 4
_SAME_COLOUR = 9.0
_GUESSES = 6
_SHARE_OF_PICTURES = 0.3
_ITS_OWN = 0.5
_TRAVELS_PX = 0.05 * HEIGHT_PX
_LEVELS = 48
_BINS, _RANGES = [_LEVELS] * 3, [0, 256] * 3


class _Patches(NamedTuple):
    picture: Ints
    xy: Floats
    radius_px: Floats
    colour: Floats
    contrast: Floats

    def only(self, rows: Ints) -> "_Patches":
        return _Patches(*(column[rows] for column in self))  # type: ignore[arg-type]


@dataclass(frozen=True, eq=False)
class Looks:
    radius_px: float
    shares: Floats
    """For each colour, the share of its pixels that were the ball's."""

    def likeness(self, image: Image) -> Floats:
        """[H, W] Near 1 in the middle of a patch of the ball's size and colour, and 0 in a wider field of it."""
        red, green, blue = cv2.split(cv2.LUT(image, _LEVEL_OF))
        shares = self.shares.take((red.astype(np.int32) * _LEVELS + green) * _LEVELS + blue)
        inner, outer = (2 * round(reach * self.radius_px) + 1 for reach in (0.7, 2.2))
        within = cv2.blur(shares, (inner, inner))
        return np.asarray(cv2.addWeighted(within, 1.2, cv2.blur(shares, (outer, outer)), -1.2, 0))


_LEVEL_OF = (np.arange(256) * _LEVELS // 256).astype(np.uint8)


def looks_of_ball(images: Sequence[Image], hands: Floats) -> Looks | None:
    """From a few dozen pictures and their hands [N, 2, 2]. None if nothing in them behaves like a ball."""
    found = [patch for n, image in enumerate(images) for patch in _round_patches(n, image, hands[n])]
    if not found:
        return None
    best, best_merit = None, 0.0
    for guess in _guesses(_Patches(*map(np.array, zip(*found, strict=True))), len(images)):
        if _travels(guess):
            looks, own = _learnt(guess, images)
            if own > _ITS_OWN and (merit := own * len(guess.picture)) > best_merit:
                best, best_merit = looks, merit
    return best


def _round_patches(
    picture: int, image: Image, hands: Floats
) -> Iterator[tuple[int, Floats, float, Floats, float]]:
    """Those of one colour that differ from what lies round them on nearly every side: fingers may cover some."""
    colours = cv2.cvtColor(image, cv2.COLOR_RGB2Lab) * _HUE_OVER_LIGHT
    rows, columns = np.mgrid[: image.shape[0], : image.shape[1]]
    places = np.column_stack([columns.ravel(), rows.ravel()])
    places = places[np.linalg.norm(places[:, None] - hands, axis=2).min(axis=1) < IN_HAND_PX]
    if not len(places):
        return
    margin = round(2 * _RADII_PX[-1])
    width = image.shape[1] + 2 * margin
    spots = (places + margin) @ [1, width]
    smooth = cv2.copyMakeBorder(cv2.GaussianBlur(colours, (3, 3), 0.6), *[margin] * 4, cv2.BORDER_REPLICATE)
    smooth = smooth.reshape(-1, 3)
    contrasts, middles = [], []
    for radius_px in _RADII_PX:
        inside, outside = (
            smooth.take(np.rint(reach_px * _COMPASS).astype(int) @ [[1], [width]] + spots, axis=0)
            for reach_px in (0.55 * radius_px, 1.2 * radius_px + 1)
        )
        middles.append(middle := inside.mean(axis=0))
        apart = np.partition(_lengths(outside - middle), 1, axis=0)[1]
        contrasts.append(apart - _lengths(inside - middle).mean(axis=0))
    contrast, size = np.max(contrasts, axis=0), np.argmax(contrasts, axis=0)
    for _ in range(_PATCHES_A_PICTURE):
        if contrast[at := contrast.argmax()] < _FAINTEST:
            return
        yield (
            picture,
            places[at].astype(float),
            _RADII_PX[size[at]],
            middles[size[at]][at],
            float(contrast[at]),
        )
        contrast[np.abs(places - places[at]).max(axis=1) < 1.5 * _RADII_PX[size[at]]] = 0


def _lengths(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("...c,...c->...", vectors, vectors)))


def _guesses(patches: _Patches, pictures: int) -> Iterator[_Patches]:
    """Sets of patches of one colour, with at most one from each picture. The boldest come first."""
    alike = _lengths(patches.colour[:, None] - patches.colour) < _SAME_COLOUR + patches.contrast[:, None] / 8
    left = np.ones(len(alike), bool)
    for _ in range(_GUESSES):
        members = np.flatnonzero(alike[(alike @ (left * np.sqrt(patches.contrast))).argmax()] & left)
        left[members] = False
        firsts = members[np.unique(patches.picture[members], return_index=True)[1]]
        if len(firsts) >= max(_SHARE_OF_PICTURES * pictures, 3):
            yield patches.only(firsts)


def _travels(guess: _Patches) -> bool:
    """A button or a picture on the wall stays where it is while the hands pass by."""
    moved_px = np.percentile(_lengths(guess.xy - np.median(guess.xy, axis=0)), 85)
    return bool(moved_px > _TRAVELS_PX)


def _learnt(guess: _Patches, images: Sequence[Image]) -> tuple[Looks, float]:
    """The looks, and how far the patches have their colours to themselves, from 0 to 1."""
    radius_px = float(np.mean(guess.radius_px))
    shown = [images[n] for n in guess.picture]

    def within(reach_px: float) -> Floats:
        blank = np.zeros(images[0].shape[:2], np.uint8)
        discs = [
            cv2.circle(blank.copy(), xy.astype(int).tolist(), round(reach_px), (1,), -1) for xy in guess.xy
        ]
        return _counted(shown, discs)

    inside = within(0.8 * radius_px)
    elsewhere = _counted(shown, [None] * len(shown)) - within(1.4 * radius_px + 1)
    shares = inside / (inside + elsewhere.clip(0) + 0.1)
    return Looks(radius_px, shares.ravel()), float((shares * inside).sum() / inside.sum())


def _counted(images: Sequence[Image], masks: Sequence[Image | None]) -> Floats:
    """[R, G, B] How many pixels have each colour, or nearly."""
    pixels = np.concatenate(
        [
            image.reshape(-1, 3) if mask is None else image[mask > 0]
            for image, mask in zip(images, masks, strict=True)
        ]
    )
    counts = np.asarray(cv2.calcHist([pixels[None]], [0, 1, 2], None, _BINS, _RANGES))
    for axis in range(3):
        along = np.moveaxis(counts, axis, 0)
        spread = along / 4
        along /= 2
        along[1:] += spread[:-1]
        along[:-1] += spread[1:]
    return counts
