"""Vectors and rotations, with any number of leading axes."""

import numpy as np
from numpy.typing import ArrayLike

from kinescore_ml.types import Floats

X, Y, Z = range(3)


def length(vectors: Floats) -> Floats:
    """Keeps the last axis."""
    return np.asarray(np.linalg.norm(vectors, axis=-1, keepdims=True))


def unit(vectors: Floats) -> Floats:
    return vectors / (length(vectors) + 1e-12)


def square_to(direction: Floats, vectors: Floats) -> Floats:
    """The unit vectors nearest to `vectors` that are at right angles to a unit direction."""
    return unit(vectors - direction * (vectors * direction).sum(axis=-1, keepdims=True))


def rotation(axis: int, angle_deg: ArrayLike) -> Floats:
    """[..., 3, 3] About X, up tips forward; about Y, forward turns left; about Z, left tips up."""
    angle = np.radians(angle_deg)
    first, second = (axis + 1) % 3, (axis + 2) % 3
    matrix = np.zeros((*angle.shape, 3, 3))
    matrix[..., axis, axis] = 1
    matrix[..., first, first] = matrix[..., second, second] = np.cos(angle)
    matrix[..., second, first], matrix[..., first, second] = np.sin(angle), -np.sin(angle)
    return matrix


def turned(matrix: Floats, vectors: ArrayLike) -> Floats:
    return np.asarray(np.einsum("...ij,...j->...i", matrix, np.asarray(vectors, float)))


def two_bones(
    root: Floats, goal: Floats, first: float, second: float | Floats, bend_towards: Floats
) -> tuple[Floats, Floats]:
    """The middle joint and the end of a limb that gets as near to its goal as its bones let it."""
    along = unit(goal - root)
    span = np.clip(length(goal - root), np.abs(first - second) + 1e-6, first + second - 1e-6)
    to_middle = (first**2 - second**2 + span**2) / (2 * span)
    aside = np.sqrt(np.maximum(first**2 - to_middle**2, 0))
    return root + along * to_middle + square_to(along, bend_towards) * aside, root + along * span
