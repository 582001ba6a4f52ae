"""Putting a side recording on a front recording's clock."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from kinescore_ml.pose import PoseSequence
from kinescore_ml.views.epipolar import sharpened
from kinescore_ml.views.hearing import heard
from kinescore_ml.views.matching import Likeness, Standard
from kinescore_ml.views.movement import moved

_SOUND = Standard(luck=0.15, least_s=0.05, min_score=0.35, min_lead=0.08)
_MOVEMENT = Standard(luck=0.4, least_s=0.6, min_score=0.25, min_lead=0.15)

# These three are eventful seconds: those in which something is heard, or moves.
_MORE_THAN_A_KNOCK_S = 0.6
_SOME_MOVEMENT_S = 1.0
_LONG_MOVEMENT_S = 5.0
"""One movement can match another by chance, and a view misjudges its timing. Over this long, neither does."""
_MIN_SUPPORT = 0.3


@dataclass(frozen=True)
class Alignment:
    offset_s: float
    """Front time = side time + `offset_s`."""
    method: Literal["sound", "movement"]
    sure: bool
    """If not, the offset is only the best guess, and a person should check it."""


def align(front: Path, side: Path, front_pose: PoseSequence, side_pose: PoseSequence) -> Alignment:
    """By sound or, where that doesn't settle it, by movement. Fingers count if both poses have hands."""
    fingers = front_pose.has_hands and side_pose.has_hands
    traces = moved(front_pose, fingers=fingers), moved(side_pose, fingers=fingers)
    movement = Likeness.of(*traces)

    by_sound = None
    if (front_sound := heard(front)) and (side_sound := heard(side)):
        by_sound = Likeness.of(front_sound, side_sound).best(_SOUND)
        # The same cues are played in every session, and one knock is much like another, so sound can mislead.
        support, moving_s = movement.at(by_sound.offset_s)
        borne_out = (
            support > _MIN_SUPPORT
            if moving_s > _SOME_MOVEMENT_S
            else by_sound.eventful_s > _MORE_THAN_A_KNOCK_S
        )
        if by_sound.clear and borne_out:
            return Alignment(by_sound.offset_s, "sound", True)

    match = movement.best(_MOVEMENT)
    long = match.eventful_s > _LONG_MOVEMENT_S
    if match.clear and (long or match.eventful_s > max(trace.eventful_s for trace in traces) / 2):
        sharp_s = sharpened(front_pose, side_pose, match.offset_s)
        if sharp_s is None:
            return Alignment(match.offset_s, "movement", long)
        return Alignment(sharp_s, "movement", True)
    if by_sound and by_sound.score > max(match.score, 0):
        return Alignment(by_sound.offset_s, "sound", False)
    return Alignment(match.offset_s if match.score > 0 else 0.0, "movement", False)
