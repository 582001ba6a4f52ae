"""From a frame's stored values to the colours of an ordinary screen."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Self

import cv2
import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import ColorRange, ColorTrc
from numpy.typing import NDArray

from kinescore_ml.types import Floats, Image

# The weights of red and blue in luma, by the matrix's number in ITU-T H.273. Others are read as BT.601.
_LUMA = {1: (0.2126, 0.0722), 9: (0.2627, 0.0593)}
_LUMA_BT601 = (0.299, 0.114)
_BT2020_TO_BT709 = np.array(  # ITU-R BT.2407
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)
_WHITE_NITS = 203  # ITU-R BT.2408: where an HDR picture puts a sheet of white paper.
_STEPS = 65535


@dataclass(frozen=True)
class Colours:
    matrix: int
    full_range: bool
    bits: int
    transfer: int

    @classmethod
    def of(cls, frame: VideoFrame) -> Self:
        full_range = frame.color_range == ColorRange.JPEG
        return cls(frame.colorspace, full_range, frame.format.components[0].bits, frame.color_trc)

    @property
    def hdr(self) -> bool:
        return self.transfer in (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)

    @property
    def black(self) -> tuple[int, int, int]:
        """As Y, Cb and Cr."""
        step = 2 ** (self.bits - 8)
        return (0 if self.full_range else 16 * step, 128 * step, 128 * step)

    def to_rgb(self, ycbcr: NDArray[Any]) -> Image:
        """[H, W, 3] stored values as 8-bit RGB, with HDR tone-mapped."""
        rgb = cv2.transform(ycbcr, self._to_rgb)
        if not self.hdr:
            return np.asarray(rgb if self.bits == 8 else cv2.convertScaleAbs(rgb))
        light = cv2.LUT(cv2.convertScaleAbs(rgb), _light(self.transfer))
        return np.asarray(
            _screen_values().take(np.asarray(cv2.transform(light, _BT2020_TO_BT709), np.uint16))
        )

    @cached_property
    def _to_rgb(self) -> Floats:
        red, blue = _LUMA.get(self.matrix, _LUMA_BT601)
        from_rgb = np.array([[red, 1 - red - blue, blue]] * 3)
        from_rgb[1] = ([0, 0, 1] - from_rgb[0]) / (2 - 2 * blue)
        from_rgb[2] = ([1, 0, 0] - from_rgb[0]) / (2 - 2 * red)
        spans = [2**self.bits - 1] * 3 if self.full_range else np.array([219, 224, 224]) << (self.bits - 8)
        linear = 255 * np.linalg.inv(from_rgb) / spans
        return np.column_stack([linear, -linear @ self.black])


_BRIGHTEST = 5.0  # Times paper white: 1,000 nits.


@cache
def _light(transfer: int) -> NDArray[np.uint16]:
    """The light that each of 256 signal levels stands for (ITU-R BT.2100), in steps up to the brightest."""
    signal = np.linspace(0, 1, 256)
    if transfer == ColorTrc.SMPTE2084:
        power = signal ** (1 / 78.84375)
        nits = 10_000 * (np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)) ** (16384 / 2610)
    else:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = 1000 * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2
    return np.round(_STEPS * np.minimum(nits / _WHITE_NITS / _BRIGHTEST, 1)).astype(np.uint16)


@cache
def _screen_values() -> Image:
    """The 8-bit value for each step of light: true up to a knee, and from there rolled off towards white."""
    light = np.linspace(0, _BRIGHTEST, _STEPS + 1)
    knee = 0.5
    over = np.maximum(light - knee, 0)
    shown = np.minimum(light, knee) + (1 - knee) * over / (over + 1 - knee)
    return np.asarray(np.round(255 * shown ** (1 / 2.4)), np.uint8)
