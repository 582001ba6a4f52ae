"""What the ball looks like, learnt from the recording itself.

Small round patches near the hands are the candidates. The ball is the one that keeps turning up with the
same colour, travels with the hands, and has a colour that little else in the window has: that rules out
skin, clothes and the room without knowing any of them.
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
_PATCHES_A_PICTURE = 5
_SAME_COLOUR = 5.0
_GUESSES = 8
_SHARE_OF_PICTURES = 0.45
_ITS_OWN = 0.2
_TRAVELS_PX = 0.05 * HEIGHT_PX
_HEAD_PX = 0.11 * HEIGHT_PX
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
        """[H, W] Near 1 on a patch of the ball's size and colour, and 0 in a wider field of that colour."""
        red, green, blue = cv2.split(cv2.LUT(image, _LEVEL_OF))
        shares = self.shares.take(
            np.asarray((red.astype(np.int32) * _LEVELS + green) * _LEVELS + blue, np.int32)
        )
        inner, outer = (2 * round(reach * self.radius_px) + 1 for reach in (0.7, 2.2))
        within = cv2.blur(shares, (inner, inner))
        return np.asarray(cv2.addWeighted(within, 1.2, cv2.blur(shares, (outer, outer)), -1.2, 0))


_LEVEL_OF = (np.arange(256) * _LEVELS // 256).astype(np.uint8)


def looks_of_ball(images: Sequence[Image], hands: Floats, heads: Floats) -> Looks | None:
    """From a few dozen pictures, with hands [N, 2, 2] and heads [N, 2]. None if there is no ball."""
    found = [patch for n, image in enumerate(images) for patch in _round_patches(n, image, hands[n])]
    if not found:
        return None
    guesses = _guesses(_Patches(*map(np.array, zip(*found, strict=True))), len(images))
    tried = [_tried(guess, images, hands, heads) for guess in guesses if _travels(guess.xy)]
    merit, best = max(tried, key=lambda attempt: attempt[0], default=(0, None))
    return best if merit > _SHARE_OF_PICTURES else None


def _round_patches(
    picture: int, image: Image, hands: Floats
) -> Iterator[tuple[int, Floats, float, Floats, float]]:
    """Patches of one colour that stand out on nearly every side, since fingers may cover one."""
    colours = cv2.cvtColor(image, cv2.COLOR_RGB2Lab) * _HUE_OVER_LIGHT
    rows, columns = np.mgrid[: image.shape[0], : image.shape[1]]
    places = np.column_stack([columns.ravel(), rows.ravel()])
    places = places[np.linalg.norm(places[:, None] - hands, axis=2).min(axis=1) < IN_HAND_PX]
    if not len(places):
        return
    margin = round(2 * _RADII_PX[-1])
    width = image.shape[1] + 2 * margin
    spots = (places + margin) @ [1, width]
    blurred = cv2.GaussianBlur(colours, (3, 3), 0.6)
    smooth = cv2.copyMakeBorder(blurred, margin, margin, margin, margin, cv2.BORDER_REPLICATE).reshape(-1, 3)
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
        if len(firsts) >= max(pictures / 6, 3):
            yield patches.only(firsts)


def _travels(places: Floats) -> bool:
    """A button or a picture on the wall stays where it is while the hands pass by."""
    return bool(np.percentile(_lengths(places - np.median(places, axis=0)), 93) > _TRAVELS_PX)


def _tried(guess: _Patches, images: Sequence[Image], hands: Floats, heads: Floats) -> tuple[float, Looks]:
    """The share of the pictures in which a guess finds one thing only, in a hand, and the looks that do so.

    Learning again from those finds sheds the patches of something else that had a similar colour.
    """
    radius_px, rows, places = float(np.mean(guess.radius_px)), guess.picture, guess.xy
    for least in (_ITS_OWN / 3, _ITS_OWN):
        looks = _learnt([images[row] for row in rows], places, radius_px)
        peaks = np.array([_lone_peak(looks.likeness(image), radius_px) for image in images])
        held = _lengths(hands - peaks[:, None, :2]).min(axis=1) < IN_HAND_PX
        off_head = _lengths(heads - peaks[:, :2]) > _HEAD_PX  # Hair has a colour of its own too.
        rows = np.flatnonzero(held & off_head & (peaks[:, 2] > least))
        places = peaks[rows, :2]
        if len(rows) < 3 or not _travels(places):
            return 0, looks
    return len(rows) / len(images), looks


def _lone_peak(likeness: Floats, radius_px: float) -> tuple[int, int, float]:
    """Where it is highest, and by how much more than anywhere else."""
    _, highest, _, (x, y) = cv2.minMaxLoc(likeness)
    return x, y, highest - cv2.circle(likeness, (x, y), round(2.5 * radius_px), (0,), -1).max()


def _learnt(images: Sequence[Image], places: Floats, radius_px: float) -> Looks:
    rows, columns = np.mgrid[: images[0].shape[0], : images[0].shape[1]]
    away_px = np.hypot(columns - places[:, :1, None], rows - places[:, 1:, None])
    inside, about = (
        _counted(np.array(images)[away_px <= at]) for at in (0.8 * radius_px, 1.4 * radius_px + 1)
    )
    elsewhere = _counted(np.array(images).reshape(-1, 3)) - about
    return Looks(radius_px, (inside / (inside + elsewhere.clip(0) + 0.1)).ravel())


def _counted(pixels: Image) -> Floats:
    """[R, G, B] How many of the pixels [N, 3] have each colour, or nearly."""
    counts = np.asarray(cv2.calcHist([pixels[None]], [0, 1, 2], None, _BINS, _RANGES), np.float32)
    for axis in range(3):
        along = np.moveaxis(counts, axis, 0)
        spread = along / 4
        along /= 2
        along[1:] += spread[:-1]
        along[:-1] += spread[1:]
    return counts
