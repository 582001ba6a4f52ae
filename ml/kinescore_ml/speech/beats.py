"""A metronome's clicks: sudden sounds of one strength that keep time better than any foot or tongue can.

Each band of pitch is searched by itself, since a voice seldom covers a click in all of them.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from kinescore_ml.speech.blocks import RATE_HZ, SILENCE, Block, blocks
from kinescore_ml.types import Floats, Ints
from kinescore_ml.video import probe

PERIODS_S = (0.24, 2.05)

_WINDOW, _HOP = 128, 32
_STEP_S = _HOP / RATE_HZ
_BAND_EDGES = np.array([2, 4, 6, 8, 11, 15, 20, 26, 34, 44, 60])
"""In bins of 125 Hz."""
_CLEAR_RISE_DB = 11
_ON_TIME_S = 0.006
_SAME_LEVEL_DB = 4
_LONGEST_HOLE = 3
_FEWEST_HEARD = 6
_FEWEST_ALONE = 2

_ONSET = np.dtype([("time_s", float), ("band", int), ("level_db", float), ("alone", bool)])


class _Train(NamedTuple):
    first_s: float
    period_s: float
    count: int
    heard: int

    @property
    def beats_s(self) -> Floats:
        return self.first_s + self.period_s * np.arange(self.count)

    @property
    def last_s(self) -> float:
        return self.first_s + self.period_s * (self.count - 1)


def find_beats(video: Path) -> Floats:
    """When each click began. This needs no speech model."""
    return beats_among(map(onsets, blocks(video, probe(video))))


def onsets(block: Block) -> np.ndarray:
    """Each sudden rise in each band, with its strength, and whether it is a short sound by itself."""
    time_s, powers = block.powers(_WINDOW, _HOP)
    bands = np.add.reduceat(powers[:, : _BAND_EDGES[-1]], _BAND_EDGES[:-1], axis=1).astype(np.float32)
    bands = cv2.blur(bands, (1, 3)) + SILENCE
    usual = np.median(bands, axis=0)
    before = _shifted(cv2.blur(bands, (1, 21)), -0.028)
    rise_db = 10 * np.log10(bands / np.maximum(before, usual))
    step, band = np.nonzero((rise_db > _CLEAR_RISE_DB) & (rise_db == _highest(rise_db, -0.04, 0.04)))
    level = _highest(bands, 0, 0.02)[step, band]
    # The peak of a rise wanders with the room's echo. Where the sound first reaches a share of it doesn't.
    steps = (step[:, None] + np.arange(-8, 11)).clip(0, len(bands) - 1)
    began = steps[np.arange(len(step)), (bands[steps, band[:, None]] >= level[:, None] / 5).argmax(axis=1)]
    loudness = (bands / usual).mean(axis=1, keepdims=True)
    around = np.maximum(_highest(loudness, -0.15, -0.03), _highest(loudness, 0.2, 0.22))
    alone = (_highest(loudness, -0.02, 0.03) > np.maximum(_highest(loudness, 0.05, 0.2) / 2, 2 * around))[
        :, 0
    ]
    found = np.rec.fromarrays([time_s[began], band, 10 * np.log10(level), alone[step]], dtype=_ONSET)
    return np.asarray(found[block.owns(found["time_s"])])


def beats_among(found: Iterable[np.ndarray]) -> Floats:
    """From the `onsets` of each block. A click that was drowned between others is filled in."""
    everything = np.sort(np.concatenate([np.empty(0, _ONSET), *found]), order="time_s")
    bands = (everything[everything["band"] == band] for band in range(len(_BAND_EDGES) - 1))
    kept: list[_Train] = []
    for train in sorted((train for band in bands for train in _trains(band)), key=lambda at: -at.heard):
        for index, other in enumerate(kept):
            if train.first_s < other.last_s + PERIODS_S[0] and other.first_s < train.last_s + PERIODS_S[0]:
                kept[index] = _joined(other, train)
                break
        else:
            kept.append(train)
    beats_s = np.sort(np.concatenate([[], *(_with_accents(train, everything).beats_s for train in kept)]))
    return np.asarray(beats_s[np.diff(beats_s, prepend=-np.inf) > PERIODS_S[0] / 2].clip(0).round(3))


def _trains(band: np.ndarray) -> Iterator[_Train]:
    time_s, taken = band["time_s"], np.zeros(len(band), bool)
    for seed in _threes(band):
        if taken[seed].all():
            continue
        clicks, level_db = dict(enumerate(seed.tolist())), float(np.median(band["level_db"][seed]))
        period_s, first_s = np.polyfit(list(clicks), time_s[seed], 1)
        for direction, beat in ((1, 2), (-1, 0)):
            missed = 0
            while missed <= _LONGEST_HOLE:
                beat += direction
                at = int(_like(band, first_s + beat * period_s, level_db))
                missed = missed + 1 if at < 0 else 0
                if at >= 0:
                    clicks[beat] = at
                    # The nearest clicks foretell the next, as a wound metronome drifts.
                    near = sorted(clicks, key=lambda other: abs(other - beat))[:16]
                    period_s, first_s = np.polyfit(near, time_s[[clicks[other] for other in near]], 1)
        heard, count = list(clicks.values()), max(clicks) - min(clicks) + 1
        taken[heard] = len(heard) >= _FEWEST_HEARD
        if len(heard) >= max(_FEWEST_HEARD, 0.6 * count) and band["alone"][heard].sum() >= _FEWEST_ALONE:
            period_s, first_s = np.polyfit(np.array(list(clicks)) - min(clicks), time_s[heard], 1)
            yield _Train(first_s, period_s, count, len(heard))


def _threes(band: np.ndarray) -> Ints:
    """[K, 3]: like onsets at even steps, the quickest first."""
    time_s, found = band["time_s"], [np.empty((0, 3), int)]
    for apart in range(1, 16):
        first = np.arange(max(len(band) - apart, 0))
        period_s = time_s[first + apart] - time_s[first]
        third = _like(band, time_s[first] + 2 * period_s, band["level_db"][first])
        alike = abs(band["level_db"][first + apart] - band["level_db"][first]) <= _SAME_LEVEL_DB
        even = alike & (third >= 0) & (PERIODS_S[0] <= period_s) & (period_s <= PERIODS_S[1])
        found.append(np.stack([first, first + apart, third], axis=1)[even])
    threes = np.concatenate(found)
    return threes[np.argsort(time_s[threes[:, 2]] - time_s[threes[:, 0]])]


def _like(band: np.ndarray, time_s: Floats | float, level_db: Floats | float) -> Ints:
    """The onset at each time, if it is of that strength; or -1."""
    at = np.searchsorted(band["time_s"], time_s - _ON_TIME_S).clip(max=len(band) - 1)
    on_time = abs(band["time_s"][at] - time_s) <= _ON_TIME_S
    return np.where(on_time & (abs(band["level_db"][at] - level_db) <= _SAME_LEVEL_DB), at, -1)


def _joined(train: _Train, other: _Train) -> _Train:
    """With the beats that another band heard beyond its ends."""
    beats = (other.beats_s[[0, -1]] - train.first_s) / train.period_s
    if np.abs(beats - beats.round()).max() * train.period_s > 3 * _ON_TIME_S:
        return train
    first, last = min(round(beats[0]), 0), max(round(beats[1]), train.count - 1)
    return train._replace(first_s=train.first_s + first * train.period_s, count=last - first + 1)


def _with_accents(train: _Train, everything: np.ndarray) -> _Train:
    """The first click of a bar has another pitch or strength, so no band counts it at a train's ends."""
    alone_s = everything["time_s"][everything["alone"]]
    for beat_s in (train.first_s - train.period_s, train.last_s + train.period_s):
        if np.any(abs(alone_s - beat_s) <= _ON_TIME_S):
            train = _joined(train, _Train(beat_s, train.period_s, 1, 1))
    return train


def _shifted(values: Floats, by_s: float) -> Floats:
    """What each step will be, that much later."""
    return values[(np.arange(len(values)) + round(by_s / _STEP_S)).clip(0, len(values) - 1)]


def _highest(values: Floats, from_s: float, to_s: float) -> Floats:
    """[T, bands]: the greatest value between two times, counted from each step."""
    reach = round((to_s - from_s) / 2 / _STEP_S)
    return _shifted(cv2.dilate(values, np.ones((2 * reach + 1, 1), np.uint8)), (from_s + to_s) / 2)
