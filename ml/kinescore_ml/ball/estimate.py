"""From a video and its pose to the same pose with the ball."""

import math
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from kinescore_ml.ball.following import between, follow
from kinescore_ml.ball.stage import Stage
from kinescore_ml.pose import PoseSequence
from kinescore_ml.pose.networks import Runtime
from kinescore_ml.pose.second_pass import pictures_of
from kinescore_ml.pose.sequence import BODY_COLUMNS
from kinescore_ml.types import Floats, Ints, Progress

VERSION = 1
"""Goes up whenever the same video and pose could give another ball."""

_MADE_BY = "+ball"
_MAX_LOOKS_A_SECOND = 32
_MAX_PICTURES = 1500
"""A longer recording is taken in stretches, which bounds the memory and follows changes of light."""


def add_ball(
    video: Path,
    pose: PoseSequence,
    progress: Progress | None = None,
    *,
    mirrored: bool = False,
    runtime: Runtime | None = None,
) -> PoseSequence:
    """The pose with `ball_xy`. A ball has no sides and needs no network, so the last two change nothing."""
    ball_xy = np.full((len(pose.time_s), 2), np.nan, pose.image_xy.dtype)
    whole = np.isfinite(pose.image_xy[:, BODY_COLUMNS]).all(axis=(1, 2))
    with closing(pictures_of(video, pose, progress)) as source:
        for frames in _stretches(pose.time_s, np.flatnonzero(whole)):
            stage = Stage(pose, frames)
            images = [
                stage.cut(row, next(picture for frame, picture in source if frame == wanted))
                for row, wanted in enumerate(frames.tolist())
            ]
            rows = slice(frames[0], frames[-1] + 1)
            ball_xy[rows] = between(pose.time_s[rows], stage.time_s, stage.in_picture(follow(stage, images)))
        for _ in source:  # The frames after the person has left must be the pose's too.
            pass
    ball_xy[~whole] = np.nan
    return replace(
        pose, ball_xy=ball_xy, made_by=f"{pose.made_by.partition(_MADE_BY)[0]}{_MADE_BY}@{VERSION}"
    )


def _stretches(time_s: Floats, frames: Ints) -> list[Ints]:
    frames = frames[np.unique((time_s[frames] * _MAX_LOOKS_A_SECOND).astype(int), return_index=True)[1]]
    return np.array_split(frames, math.ceil(len(frames) / _MAX_PICTURES)) if len(frames) else []
