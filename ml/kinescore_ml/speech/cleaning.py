"""Turning down a room's steady noise and late echo. The model learnt from audio books, which have neither.

This is spectral subtraction, with the echo taken as a delayed share of the sound before it (Lebart,
Boucher and Denbigh, 2001).
"""

import cv2
import numpy as np

from kinescore_ml.speech.blocks import SILENCE, Block, steady

_HOP, _OVERLAP = 128, 4
_WINDOW = _HOP * _OVERLAP
_ECHO = 0.15 * 0.3 * np.concatenate([np.zeros(6), 0.7 ** np.arange(12)])
"""The share of a window's power that is still to be heard in each later one."""
_LEAST_GAIN = 0.18


def cleaned(block: Block) -> Block:
    spectra = block.spectra(_WINDOW, _HOP)
    powers = np.abs(spectra) ** 2
    noise, smooth = steady(powers), cv2.blur(powers, (3, 3))
    echo = cv2.filter2D(np.maximum(smooth - noise, 0), -1, _ECHO[::-1, None], anchor=(0, len(_ECHO) - 1))
    gain = (1 - (noise + echo) / (smooth + SILENCE)).clip(_LEAST_GAIN, 1)
    windows = np.fft.irfft(spectra * gain) * np.hanning(_WINDOW + 1)[:-1]
    hops = np.zeros((len(windows) + _OVERLAP - 1, _HOP), np.float32)
    for index, part in enumerate(np.split(windows, _OVERLAP, axis=1)):
        hops[index : index + len(part)] += part
    samples = hops.ravel()[_WINDOW // 2 :][: len(block.samples)]
    return block._replace(samples=samples / (3 * _OVERLAP / 8))
