"""Putting a side recording on a front recording's clock."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from kinescore_ml.pose import PoseSequence
from kinescore_ml.views.hearing import heard
from kinescore_ml.views.matching import Likeness, Match
from kinescore_ml.views.movement import moved

_SOUND_LUCK = 0.15
_MIN_SOUND_SCORE = 0.3
_MIN_SOUND_LEAD = 0.15
_AMPLE_SOUND_S = 1.0

_MOVEMENT_LUCK = 0.2
_MIN_MOVEMENT_SCORE = 0.5
_MIN_MOVEMENT_LEAD = 0.15
_AMPLE_MOVEMENT_S = 1.0
_MIN_SUPPORT = 0.3


@dataclass(frozen=True)
class Alignment:
    offset_s: float
    """Front time = side time + `offset_s`."""
    method: Literal["sound", "movement"]
    sure: bool
    """If not, the offset is only the best guess, and a person should check it."""


def align(front: Path, side: Path, front_pose: PoseSequence, side_pose: PoseSequence) -> Alignment:
    fingers = front_pose.has_hands and side_pose.has_hands
    movement = Likeness.of(moved(front_pose, fingers=fingers), moved(side_pose, fingers=fingers))
    by_movement = movement.best(_MOVEMENT_LUCK)

    by_sound = None
    if (front_sound := heard(front)) and (side_sound := heard(side)):
        sound = Likeness.of(front_sound, side_sound)
        by_sound = sound.best(_SOUND_LUCK)
        clear = by_sound.score > _MIN_SOUND_SCORE and by_sound.lead > _MIN_SOUND_LEAD
        if clear and _is_borne_out(by_sound, sound, movement):
            return Alignment(by_sound.offset_s, "sound", True)

    sure = by_movement.score > _MIN_MOVEMENT_SCORE and by_movement.lead > _MIN_MOVEMENT_LEAD
    if not sure and by_sound and by_sound.score > max(by_movement.score, 0):
        return Alignment(by_sound.offset_s, "sound", False)
    return Alignment(by_movement.offset_s if by_movement.score > 0 else 0.0, "movement", sure)


def _is_borne_out(match: Match, sound: Likeness, movement: Likeness) -> bool:
    """The same cues are played in every session, and one knock is much like another, so sound can mislead."""
    support, moving_s = movement.at(match.offset_s)
    if moving_s > _AMPLE_MOVEMENT_S:
        return support > _MIN_SUPPORT
    return sound.at(match.offset_s)[1] > _AMPLE_SOUND_S
