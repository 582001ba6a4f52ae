"""Where somebody speaks. A voice is known by its comb of harmonics, which a click, a beep or a fan lacks."""

import cv2
import numpy as np

from kinescore_ml.speech.blocks import RATE_HZ, Block, steady
from kinescore_ml.tasks.signals import bridged, runs
from kinescore_ml.types import Floats

_WINDOW, _HOP = 640, 160
_HARMONICS_BELOW_HZ = 2500
_PITCHES_HZ = (70, 450)
_TWO_PARTIALS_BELOW_HZ = 1100
_PARTIAL = 1.8
_RANGE = 1e-3
"""What is this much weaker than a moment's strongest partial says nothing about its pitch."""
_FAINT_COMB = 0.12
_CLEAR_VOWEL = 0.4
"""The comb's sum above `_FAINT_COMB`, over one vowel's windows."""
_FAINT_VOWEL = 0.04
_FORMANTS_HZ = (250, 3000)
_AUDIBLE = 3
_SHORTEST_WORD_S = 0.18
_SAME_BREATH_S = 0.9
_LEAD_S, _TAIL_S = 0.3, 0.5
"""Room for the consonants, which have no pitch."""


def voiced(block: Block) -> list[tuple[float, float]]:
    """The start and end of each stretch that may be speech."""
    time_s, powers = block.powers(_WINDOW, _HOP)
    comb, vowels = _comb(powers) - _FAINT_COMB, np.zeros(len(time_s))
    for run in runs(comb > 0):
        vowels[run] = comb[run].sum()
    if vowels.max() <= _CLEAR_VOWEL:
        return []
    # A low voice creaks, above all at the end of a sentence, where the deciding word is. So once somebody
    # is known to speak, any lasting sound at the pitches of speech may be a word.
    band = powers[:, slice(*(hz * _WINDOW // RATE_HZ for hz in _FORMANTS_HZ))]
    for run in runs(band.sum(axis=1) > _AUDIBLE * steady(band).sum()):
        vowels[run] += time_s[run.stop - 1] - time_s[run.start] >= _SHORTEST_WORD_S
    return [
        (max(time_s[run.start] - _LEAD_S, time_s[0]), min(time_s[run.stop - 1] + _TAIL_S, time_s[-1]))
        for run in runs(bridged(time_s, vowels > _FAINT_VOWEL, _SAME_BREATH_S))
    ]


def _comb(powers: Floats) -> Floats:
    """[T]: the cepstrum's peak among the pitches of speech, of what stands above the room's steady sound."""
    powers = powers[:, : _HARMONICS_BELOW_HZ * _WINDOW // RATE_HZ]
    levels = np.log1p(powers / (2 * steady(powers) + _RANGE * powers.max(axis=1, keepdims=True)))
    lags_s = np.arange(RATE_HZ // _PITCHES_HZ[1], RATE_HZ // _PITCHES_HZ[0], 2) / RATE_HZ
    bins_hz = np.arange(levels.shape[1]) * RATE_HZ / _WINDOW
    ripple = levels - cv2.blur(levels, (17, 1))
    cepstra = ripple @ np.cos(2 * np.pi * np.outer(bins_hz, lags_s)).astype(np.float32) / len(bins_hz)
    # A beep's one low partial makes a ripple too. A voice has at least two.
    low = levels[:, bins_hz < _TWO_PARTIALS_BELOW_HZ]
    apart = abs(np.arange(low.shape[1]) - low.argmax(axis=1, keepdims=True)) > 3
    return np.asarray(cv2.blur(cepstra, (1, 3)).max(axis=1) * ((low * apart).max(axis=1) > _PARTIAL))
