"""From a video to a `Hearing`. This is the only way into the package that can load a network."""

import math
from functools import cache
from pathlib import Path

import numpy as np

from kinescore_ml.speech.beats import beats_among, onsets
from kinescore_ml.speech.blocks import RATE_HZ, Block, blocks
from kinescore_ml.speech.cleaning import cleaned
from kinescore_ml.speech.hearing import FRAME_S, Hearing, as_stored
from kinescore_ml.speech.model import model_files, model_name
from kinescore_ml.speech.network import Speller
from kinescore_ml.speech.voice import voiced
from kinescore_ml.types import Floats, Progress
from kinescore_ml.video import probe

_NOTHING_NEW_S = 0.1


def hear(video: Path, progress: Progress | None = None, fetching: Progress | None = None) -> Hearing:
    """`fetching` follows the speech model's download, which the first voice ever heard sets off."""
    info, progress = probe(video), progress or (lambda _: None)
    sudden: list[np.ndarray] = []
    spelled: list[tuple[Floats, Floats]] = []
    speller, done_s = None, 0.0
    for block in blocks(video, info):
        sudden.append(onsets(block))
        stretches = voiced(block)
        clean = cleaned(block) if stretches else block
        for start_s, end_s in stretches:
            if start_s >= block.own_s[1] or end_s <= done_s + _NOTHING_NEW_S:
                continue
            speller = speller or _speller(tuple(model_files(fetching).items()))
            shortfall = as_stored(speller.spell(_of_a_standard_length(clean, start_s, end_s)))
            time_s = start_s + FRAME_S * np.arange(len(shortfall))
            # Speech that runs on past the block is left to the next, from where both have context.
            until_s = end_s if end_s < block.end_s - _NOTHING_NEW_S else min(end_s, block.own_s[1])
            new = (done_s <= time_s) & (time_s < until_s)
            spelled.append((time_s[new], shortfall[new]))
            done_s = until_s
            progress(min(done_s, block.own_s[1], info.duration_s) / info.duration_s)
        progress(min(block.own_s[1] / info.duration_s, 1))
    progress(1)
    if not spelled:
        return Hearing(bool(sudden), beats_s=beats_among(sudden))
    time_s, shortfall = map(np.concatenate, zip(*spelled, strict=True))
    return Hearing(True, time_s, shortfall, beats_among(sudden), model_name())


def _of_a_standard_length(block: Block, start_s: float, end_s: float) -> Floats:
    """OpenVINO keeps megabytes for every length that it has seen, so there are only four to the octave."""
    length_s = 2 ** (math.ceil(4 * math.log2(end_s - start_s)) / 4)
    samples = block.cut(start_s, start_s + length_s)[: (count := round(length_s * RATE_HZ))]
    return np.pad(samples, (0, count - len(samples)))


@cache
def _speller(files: tuple[tuple[str, Path], ...]) -> Speller:
    return Speller(dict(files))
