"""A metronome's clicks: sudden sounds of one strength that keep time better than any foot or tongue can.

Each band of pitch is searched by itself, since a voice seldom covers a click in all of them.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from kinescore_ml.speech.blocks import RATE_HZ, SILENCE, Block, blocks
from kinescore_ml.types import Floats, Ints, Mask
from kinescore_ml.video import probe

SAME_TEMPO = 0.08
PERIODS_S = (0.24, 2.05)

_WINDOW, _HOP = 128, 32
_STEP_S = _HOP / RATE_HZ
_BAND_EDGES = np.array([2, 4, 6, 8, 11, 15, 20, 26, 34, 44, 60])
"""In bins of 125 Hz."""
_CLEAR_RISE_DB = 9
_ON_TIME_S = 0.006
_SAME_LEVEL_DB = 4
_SAME_TONE = 0.985
_LONGEST_HOLE = 3
_FEWEST_HEARD = 6
_FEWEST_ALONE = 2
_QUICK_S = 0.7

_ONSET = np.dtype([("time_s", float), ("band", int), ("level_db", float), ("alone", bool)])


class _Train(NamedTuple):
    first_s: float
    period_s: float
    beats: int
    heard: int

    @property
    def beats_s(self) -> Floats:
        return self.first_s + self.period_s * np.arange(self.beats)

    @property
    def last_s(self) -> float:
        return self.first_s + self.period_s * (self.beats - 1)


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
    step, band = np.nonzero((rise_db > _CLEAR_RISE_DB) & (rise_db == _highest(rise_db, -0.016, 0.016)))
    level = _highest(bands, 0, 0.012)[step, band]
    # The peak of a rise wanders with the room's echo. Where the sound first reaches a share of it doesn't.
    steps = (step[:, None] + np.arange(-6, 7)).clip(0, len(bands) - 1)
    began = steps[np.arange(len(step)), (bands[steps, band[:, None]] >= level[:, None] / 5).argmax(axis=1)]
    found = np.rec.fromarrays(
        [time_s[began], band, 10 * np.log10(level), _alone(bands, usual)[began]], dtype=_ONSET
    )
    return np.asarray(found[block.owns(found["time_s"])])


def _alone(bands: Floats, usual: Floats) -> Mask:
    """[T]: whether a click or a beep begins, after quiet. No syllable is so short, or keeps one tone."""
    sharp, smooth = (np.maximum(at - 3 * usual, 0) for at in (bands, cv2.blur(bands, (1, 9))))
    loudness, peak = (
        smooth.sum(axis=1, keepdims=True),
        _highest(sharp.sum(axis=1, keepdims=True), -0.01, 0.02),
    )
    short = (_highest(loudness, 0.04, 0.16) < 1.5 * peak) & (_highest(loudness, 0.16, 0.22) < peak / 5)
    first, later = (np.sqrt(_highest(smooth, *span_s)) for span_s in ((0.01, 0.03), (0.03, 0.2)))
    likeness = (first * later).sum(axis=1) / (
        np.prod(np.linalg.norm([first, later], axis=2), axis=0) + SILENCE
    )
    held = (likeness > _SAME_TONE) & (_highest(loudness, 0.03, 0.2) < 4 * peak)[:, 0]
    return np.asarray((_highest(loudness, -0.15, -0.03) < peak / 5)[:, 0] & (short[:, 0] | held))


def beats_among(found: Iterable[np.ndarray]) -> Floats:
    """From the `onsets` of each block. A click that was drowned between others is filled in."""
    everything = np.sort(np.concatenate([np.empty(0, _ONSET), *found]), order="time_s")
    bands = (everything[everything["band"] == band] for band in range(len(_BAND_EDGES) - 1))
    any_s, alone_s = everything["time_s"].copy(), everything["time_s"][everything["alone"]]
    trains = [train for band in bands for train in _trains(band) if _borne_out(train, any_s, alone_s)]
    kept: list[_Train] = []
    for train in sorted(trains, key=lambda at: at.beats - 3 * at.heard):
        for index, other in enumerate(kept):
            if train.first_s < other.last_s + PERIODS_S[0] and other.first_s < train.last_s + PERIODS_S[0]:
                kept[index] = _joined(other, train)
                break
        else:
            kept.append(train)
    beats_s = np.sort(np.concatenate([[], *(_with_accents(train, alone_s).beats_s for train in kept)]))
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
        if len(heard) >= _FEWEST_HEARD and not _among_footfalls(band, heard, level_db, period_s):
            period_s, first_s = np.polyfit(np.array(list(clicks)) - min(clicks), time_s[heard], 1)
            yield _Train(first_s, period_s, count, len(heard))


def _among_footfalls(band: np.ndarray, heard: list[int], level_db: float, period_s: float) -> bool:
    """Whether these are only the few, of many like sounds, that happen to be on time."""
    span_s = band["time_s"][[min(heard), max(heard)]] + np.array([-2.5, 2.5]) * period_s
    during = band[slice(*np.searchsorted(band["time_s"], span_s))]
    alike = during["alone"] & (abs(during["level_db"] - level_db) <= _SAME_LEVEL_DB)
    return bool(band["alone"][heard].sum() < 0.7 * alike.sum())


def _borne_out(train: _Train, any_s: Floats, alone_s: Floats) -> bool:
    """Most beats show in its band, or nearly all in some band; and it isn't one word, again and again."""
    often = train.heard >= 0.6 * train.beats or _met(train.beats_s, any_s).mean() >= 0.85
    # Cues on every other beat leave no quiet between quick clicks, and no recorded word repeats that quickly.
    quick = train.period_s < _QUICK_S and train.heard >= max(2 * _FEWEST_HEARD, 0.6 * train.beats)
    return bool(quick or (often and _met(train.beats_s, alone_s).sum() >= _FEWEST_ALONE))


def _met(beats_s: Floats, onsets_s: Floats) -> Mask:
    """Which beats have an onset."""
    return np.searchsorted(onsets_s, beats_s + _ON_TIME_S) > np.searchsorted(onsets_s, beats_s - _ON_TIME_S)


def _threes(band: np.ndarray) -> Ints:
    """[K, 3]: like onsets at even steps, the quickest first."""
    time_s, found = band["time_s"], [np.empty((0, 3), int)]
    for apart in range(1, 24):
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
    first, last = min(round(beats[0]), 0), max(round(beats[1]), train.beats - 1)
    return train._replace(first_s=train.first_s + first * train.period_s, beats=last - first + 1)


def _with_accents(train: _Train, alone_s: Floats) -> _Train:
    """The first click of a bar has another pitch or strength, so no band counts it at a train's ends."""
    beyond_s = np.array([train.first_s - train.period_s, train.last_s + train.period_s])
    for beat_s in beyond_s[_met(beyond_s, alone_s)]:
        train = _joined(train, _Train(beat_s, train.period_s, 1, 1))
    return train


def _shifted(values: np.ndarray, by_s: float) -> Floats:
    """What each step will be, that much later."""
    return np.asarray(values.take(np.arange(len(values)) + round(by_s / _STEP_S), axis=0, mode="clip"))


def _highest(values: Floats, from_s: float, to_s: float) -> Floats:
    """[T, bands]: the greatest value between two times, counted from each step."""
    reach = round((to_s - from_s) / 2 / _STEP_S)
    return _shifted(cv2.dilate(values, np.ones((2 * reach + 1, 1), np.uint8)), (from_s + to_s) / 2)


def beat_runs(beats_s: Floats) -> list[Floats]:
    """A run ends where the metronome stops or changes its tempo."""
    runs, start = [], 0
    while start + 1 < len(beats_s):
        gaps_s = np.diff(beats_s[start:])
        even = (abs(gaps_s / gaps_s[0] - 1) <= SAME_TEMPO) & (gaps_s <= PERIODS_S[1])
        count = 1 + int(np.cumprod(even).sum())
        if count > 2:
            runs.append(beats_s[start : start + count])
        start += count if count > 2 else 1
    return runs
