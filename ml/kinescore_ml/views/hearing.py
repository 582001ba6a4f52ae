"""A recording's sound as onsets by pitch, which two microphones share whatever their gain, tone and hiss."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kinescore_ml.types import Floats
from kinescore_ml.video import probe
from kinescore_ml.video.sound import SAMPLE_RATE, sound
from kinescore_ml.views.matching import RATE_HZ, Trace

_HOP = SAMPLE_RATE // RATE_HZ
_WINDOW = np.hanning(2048).astype(np.float32)
_BAND_EDGES = np.rint(np.geomspace(200, 7000, 25) * len(_WINDOW) / SAMPLE_RATE).astype(int)
_SILENCE = 1e-5
"""A band's power at the level of 16-bit sound's last few steps."""
_RANGE = 1e-3
"""What is this much weaker than a band's loud moments is lost in the other microphone's noise or echo."""
_RISE_STEPS = 3
_CLEAR_RISE = 1.5


def heard(video: Path) -> Trace | None:
    """None if the recording has no sound."""
    blocks = list(_band_powers(video))
    if not blocks:
        return None
    powers = np.concatenate(blocks)
    usual, loud = np.percentile(powers, [30, 99.9], axis=0).astype(np.float32)
    levels = np.log(powers + np.maximum(4 * usual + _RANGE * loud, _SILENCE))
    rises = np.zeros_like(levels)
    rises[_RISE_STEPS:] = (levels[_RISE_STEPS:] - levels[:-_RISE_STEPS]) / _CLEAR_RISE
    return Trace(rises, np.ones((len(rises), 1), bool))


def _band_powers(video: Path) -> Iterator[Floats]:
    """[N, bands] a second or so at a time, so that the samples are never all in memory."""
    pending: list[Floats] = []
    for frame in sound(video, probe(video)):
        pending.append(frame.to_ndarray()[0].astype(np.float32))
        if sum(map(len, pending)) >= SAMPLE_RATE:
            samples = np.concatenate(pending)
            powers = _powers(samples)
            pending = [samples[len(powers) * _HOP :]]
            yield powers
    if sum(map(len, pending)) >= len(_WINDOW):
        yield _powers(np.concatenate(pending))


def _powers(samples: Floats) -> Floats:
    spectra = np.fft.rfft(sliding_window_view(samples, len(_WINDOW))[::_HOP] * _WINDOW)
    return np.add.reduceat(np.abs(spectra[:, : _BAND_EDGES[-1]]) ** 2, _BAND_EDGES[:-1], axis=1)
