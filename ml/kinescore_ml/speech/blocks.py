"""A video's sound in overlapping blocks, so that an hour needs no more memory than a minute."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kinescore_ml.types import Floats, Mask
from kinescore_ml.video import VideoInfo
from kinescore_ml.video.sound import sound

RATE_HZ = 16_000
SILENCE = 1e-9
"""The power of a sample of one step of 16-bit sound."""

_OWN_S = 30
_MARGIN_S = 3


class Block(NamedTuple):
    start_s: float
    samples: Floats
    own_s: tuple[float, float]
    """The time that this block answers for. The rest is context, which its neighbours answer for."""

    @property
    def end_s(self) -> float:
        return self.start_s + len(self.samples) / RATE_HZ

    def cut(self, start_s: float, end_s: float) -> Floats:
        first, last = (round((at_s - self.start_s) * RATE_HZ) for at_s in (start_s, end_s))
        return self.samples[first:last]

    def owns(self, time_s: Floats) -> Mask:
        return (self.own_s[0] <= time_s) & (time_s < self.own_s[1])

    def spectra(self, window: int, hop: int) -> np.ndarray:
        """[T, window / 2 + 1] of overlapping Hann windows, of which the first is centred on the start."""
        frames = sliding_window_view(np.pad(self.samples, window // 2, "reflect"), window)[::hop]
        return np.fft.rfft(frames * np.hanning(window + 1)[:-1].astype(np.float32))

    def powers(self, window: int, hop: int) -> tuple[Floats, Floats]:
        """The windows' middles, and their spectra's powers on the scale of one sample's."""
        powers = np.abs(self.spectra(window, hop)) ** 2 / (3 * window / 8)
        return self.start_s + np.arange(len(powers)) * hop / RATE_HZ, powers


def steady(powers: Floats) -> Floats:
    """The room's own sound in each bin. Noise's power is exponential: its mean is 4.5 times this centile."""
    return np.asarray(4.5 * np.percentile(powers, 20, axis=0) + SILENCE, np.float32)


def blocks(video: Path, info: VideoInfo) -> Iterator[Block]:
    """Nothing if the video has no sound."""
    pending: list[Floats] = []
    count = start_s = own_s = 0
    for frame in sound(video, info, RATE_HZ):
        pending.append(np.nan_to_num(frame.to_ndarray()[0].astype(np.float32), posinf=0, neginf=0))
        count += frame.samples
        while count >= (length := (own_s + _OWN_S + _MARGIN_S - start_s) * RATE_HZ):
            samples = np.concatenate(pending)
            yield Block(start_s, samples[:length], (own_s, own_s + _OWN_S))
            pending = [samples[length - 2 * _MARGIN_S * RATE_HZ :]]
            count, start_s, own_s = len(pending[0]), own_s + _OWN_S - _MARGIN_S, own_s + _OWN_S
    if count:
        yield Block(start_s, np.concatenate(pending), (own_s, np.inf))
