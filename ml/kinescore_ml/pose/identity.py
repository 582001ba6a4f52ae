"""Telling which tracks are the same person, by clothes, size and place."""

import math
from collections.abc import Sequence

import numpy as np

from kinescore_ml.pose.body import colour_distance
from kinescore_ml.pose.sighting import Sighting
from kinescore_ml.pose.skeleton import pair
from kinescore_ml.pose.track import IMAGE, Track, in_order

_MIN_CLARITY = 0.57
_MIN_IN_VIEW_S = 0.5
_MAX_OVERLAP_S = 0.5
_A_MOMENT_S = 1.0
_MAX_UNLIKENESS = 2.0


def identify(sightings: Sequence[Sighting], duration_s: float) -> list[list[Track]]:
    """Each person's tracks, in order of time. People are in order of appearance, then from the left."""
    people: list[list[Sighting]] = []
    for sighting in sorted(sightings, key=lambda at: (at.track.time_s[0], _hips(at.track, 0)[0])):
        costs = [_unlikeness(person, sighting) for person in people]
        if costs and min(costs) < _MAX_UNLIKENESS:
            people[int(np.argmin(costs))].append(sighting)
        else:
            people.append([sighting])
    return [in_order([at.track for at in person]) for person in people if _is_real(person, duration_s)]


def _is_real(person: Sequence[Sighting], duration_s: float) -> bool:
    looks = [len(sighting.track.time_s) for sighting in person]
    clarity = np.average([sighting.clarity for sighting in person], weights=looks)
    in_view_s = sum(np.ptp(sighting.track.time_s) for sighting in person)
    return bool(in_view_s >= min(_MIN_IN_VIEW_S, duration_s / 4) and clarity > _MIN_CLARITY)


def _unlikeness(person: Sequence[Sighting], sighting: Sighting) -> float:
    last, track = max((at.track for at in person), key=lambda at: at.time_s[-1]), sighting.track
    gap_s = track.time_s[0] - last.time_s[-1]
    if gap_s < -_MAX_OVERLAP_S:
        return math.inf
    colours = np.average([at.colours for at in person], axis=0, weights=[len(at.track.size) for at in person])
    size = float(np.median(last.size[-20:]))
    growth = abs(math.log(np.median(track.size[:20]) / size))
    # The longer somebody was away, the less their place says.
    strayed = math.dist(_hips(last, -1), _hips(track, 0)) / size / (0.4 + max(gap_s, 0))
    unlike = colour_distance(colours, sighting.colours) / 0.12 + (growth / 0.25) ** 2 + strayed / 2
    # Nobody else can have taken the very spot within a moment, whatever a bend does to size and colours.
    return float(unlike / 2 if gap_s < _A_MOMENT_S and strayed < 0.4 else unlike)


def _hips(track: Track, row: int) -> list[float]:
    return list(track.joints[row, pair("hip"), IMAGE].mean(axis=0))
