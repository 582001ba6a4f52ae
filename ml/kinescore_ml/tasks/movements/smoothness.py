"""Spectral arc length (SPARC): Balasubramanian, Melendez-Calderon, Roby-Brami and Burdet, 2015."""

import numpy as np

from kinescore_ml.types import Floats

_CUT_OFF_HZ = 10.0
_FAINT = 0.05
_PADDING = 16
_SAMPLES = 64


def sparc(time_s: Floats, speed: Floats) -> float:
    """Of one movement, from [T] speeds that aren't all 0: about -1.4 if it is smooth, and lower if not."""
    even_s, step_s = np.linspace(time_s[0], time_s[-1], max(_SAMPLES, len(time_s)), retstep=True)
    padded = _PADDING * len(even_s)
    spectrum = np.abs(np.fft.rfft(np.interp(even_s, time_s, speed), padded))
    spectrum = spectrum[np.fft.rfftfreq(padded, step_s) <= _CUT_OFF_HZ] / spectrum[0]
    drops = np.diff(spectrum[: np.flatnonzero(spectrum >= _FAINT)[-1] + 1])
    return -float(np.hypot(1 / max(len(drops), 1), drops).sum())
