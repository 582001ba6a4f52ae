"""A hand's joints, in hand lengths from the wrist: X to the thumb, Y to the fingers, Z out of the palm."""

import numpy as np

from kinescore_ml.simulation.geometry import square_to, two_bones, unit
from kinescore_ml.types import Floats

_KNUCKLES = np.array([(0.135, 0.5, 0), (0.02, 0.52, 0), (-0.09, 0.495, 0), (-0.19, 0.445, 0)])
_BONES = np.array([(0.215, 0.125, 0.1), (0.235, 0.145, 0.105), (0.22, 0.135, 0.1), (0.175, 0.1, 0.09)])
_SPLAY = np.array([0.14, 0.01, -0.11, -0.28])
_FIST = np.radians([80, 175, 225])
"""How far each bone of a finger has turned from the line of the palm."""
_MEETING_CURL = 0.6
_PADS_APART = 0.075
_THUMB_OPEN, _THUMB_SHUT = np.array([0.5, 0.48, 0.12]), np.array([0.06, 0.46, 0.25])
_POINTING = np.array([0.9, 0.05, 0.95, 1, 1])


def hand_joints(curl: Floats, opposition: Floats, pointing: Floats) -> Floats:
    """[T, 21, 3] in the order of `HAND_PARTS`, from curls [T, 5], oppositions [T, 4] and pointing [T]."""
    curl = np.clip(curl + (_POINTING - curl) * pointing[:, None], -0.1, 1)
    opposition = opposition.clip(0, 1)
    fingers = _fingers(curl[:, 1:] + (_MEETING_CURL - curl[:, 1:]) * opposition)

    opposed = opposition.sum(axis=1, keepdims=True)
    base = np.array([0.14, 0.12, 0.03]) + np.minimum(opposed, 1) * [-0.03, 0.03, 0.05]
    tips = _fingers(np.full((1, 4), _MEETING_CURL))[0, :, -1]
    meetings = tips + _PADS_APART * unit(np.array([0.25, 0.1, 0.3]) - tips)
    free = _THUMB_OPEN + (_THUMB_SHUT - _THUMB_OPEN) * curl[:, :1]
    goal = free * np.maximum(1 - opposed, 0) + opposition @ meetings / np.maximum(opposed, 1)
    outward = np.array([1, -0.4, 0.1])
    knuckle, tip = two_bones(base, goal, 0.22, 0.3, outward)
    last = 0.45 * knuckle + 0.55 * tip + 0.025 * square_to(unit(tip - knuckle), outward)
    wrist_and_thumb = np.stack([np.zeros_like(base), base, knuckle, last, tip], axis=1)
    return np.concatenate([wrist_and_thumb, fingers.reshape(len(curl), -1, 3)], axis=1)


def _fingers(curl: Floats) -> Floats:
    """[T, 4, 4, 3] Fingers fan out when straight, and close up as they bend."""
    angles = curl[..., None] * _FIST
    splay = np.broadcast_to((_SPLAY * (1 - 1.8 * curl.clip(0, 0.7)))[..., None], angles.shape)
    bones = unit(np.stack([splay, np.cos(angles), np.sin(angles)], axis=-1)) * _BONES[..., None]
    return np.asarray(_KNUCKLES[:, None] + np.pad(bones.cumsum(axis=2), ((0, 0), (0, 0), (1, 0), (0, 0))))
