"""How much a motion file may hold, and the checks of its clock that every reader shares."""

import numpy as np

from kinescore_ml.errors import BadInputError
from kinescore_ml.types import Floats

MAX_BYTES = 200 * 10**6
MAX_FRAMES = 200_000
MAX_POINTS = 1000
MAX_POSITIONS = 15 * 10**6
"""Frames times points."""
MAX_DURATION_S = 4 * 3600
MIN_FPS, MAX_FPS = 1, 2000


class MissingOptionError(BadInputError):
    """The file doesn't say something that whoever recorded it knows. `missing` is "fps" or "layout"."""

    def __init__(self, message: str, missing: str = "") -> None:
        super().__init__(message)
        self.missing = missing


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise BadInputError(
            f"The motion data take up {size / 10**6:.0f} MB; the limit is {MAX_BYTES // 10**6} MB."
        )


def check_counts(frames: int, points: int = 1) -> None:
    if frames > MAX_FRAMES:
        raise BadInputError(f"The motion file has {frames:,} frames; the limit is {MAX_FRAMES:,}.")
    if points > MAX_POINTS:
        raise BadInputError(f"The motion file has {points:,} points; the limit is {MAX_POINTS:,}.")
    if frames * points > MAX_POSITIONS:
        raise BadInputError(
            f"The motion file has {frames:,} frames of {points} points; the limit is {MAX_POSITIONS:,} "
            "positions in all."
        )


def checked_rate(fps: float) -> float:
    if not MIN_FPS <= fps <= MAX_FPS:
        raise BadInputError(
            f"A rate of {fps:g} frames a second can't be used: it must be from {MIN_FPS} to {MAX_FPS}."
        )
    return fps


def given_rate(fps: float | None) -> float:
    """For a file that has no clock of its own."""
    if fps is None:
        raise MissingOptionError(
            "The motion file doesn't say how many frames a second it has. Give --fps.", "fps"
        )
    return checked_rate(fps)


def clock_from_zero(time_s: Floats) -> tuple[Floats, float]:
    """Each frame's time from the first, and when the last one ends."""
    if len(time_s) < 2:
        raise BadInputError("The motion file has fewer than two frames, so it shows no movement.")
    wrong = ~np.isfinite(time_s) | np.append(False, time_s[1:] <= time_s[:-1])
    if wrong.any():
        raise BadInputError(
            f"The time of frame {np.argmax(wrong) + 1} is missing, or not later than the one before."
        )
    time_s = np.asarray(time_s - time_s[0], float)
    if time_s[-1] > MAX_DURATION_S:
        raise BadInputError(
            f"The motion file lasts more than {MAX_DURATION_S // 3600} hours. Check its times."
        )
    return time_s, float(time_s[-1] + np.median(np.diff(time_s)))
