"""BVH: a tree of bones, and for each frame the angles from which the joints' places follow."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from kinescore_ml.errors import BadInputError
from kinescore_ml.motion import limits, table
from kinescore_ml.motion.conversion import from_joints
from kinescore_ml.pose import PoseSequence
from kinescore_ml.types import Floats

_CHANNELS = [f"{axis}{kind}" for kind in ("position", "rotation") for axis in "xyz"]
_DAMAGED = "The BVH file is damaged: its tree of joints can't be read."


@dataclass
class _Joint:
    name: str
    parent: int | None
    offset: list[float] = field(default_factory=lambda: [0.0] * 3)
    channels: list[str] = field(default_factory=list)


def read_bvh(data: bytes) -> PoseSequence:
    names, time_s, xyz = bvh_points(data)
    # A rig has thumbs whether or not they were measured, and mostly they weren't.
    kept = [column for column, name in enumerate(names) if "thumb" not in name.casefold()]
    return from_joints([names[column] for column in kept], time_s, xyz[:, kept], "BVH")


def bvh_points(data: bytes) -> tuple[list[str], Floats, Floats]:
    """Names, times, and places [T, N, 3] in the file's own unit. An end site is named for its joint."""
    lines = table.lines_of(data)
    if not any(table.words(line.text) == "hierarchy" for line in lines[: table.HEAD_LINES]):
        raise BadInputError("This is not a BVH file: it doesn't start with HIERARCHY.")
    motion = next((at for at, line in enumerate(lines) if table.words(line.text) == "motion"), len(lines))
    facts = dict(
        re.findall(
            r"(frames|frame time)\s*:\s*(\S+)",
            " ".join(at.text for at in lines[motion : motion + 3]).casefold(),
        )
    )
    frames, step_s = (table.number(facts.get(name, "")) or np.nan for name in ("frames", "frame time"))
    if not (frames > 0 and step_s > 0):
        raise BadInputError(
            "The BVH file has no MOTION part with Frames and Frame Time. It may have been cut short."
        )
    joints, body = _tree(lines[:motion]), lines[motion + 3 :]
    limits.check_counts(len(body), len(joints))
    if len(body) < frames:
        raise BadInputError(
            f"The BVH file has {len(body)} of its {frames:.0f} frames. It may have been cut short."
        )

    channels = [channel for joint in joints for channel in joint.channels]
    if not channels:
        raise BadInputError(_DAMAGED)
    values = np.empty((len(body), len(channels)))
    for frame, line in enumerate(body):
        table.check_width(row := table.Row(line.number, line.text.split()), len(channels))
        values[frame] = table.numbers(row, range(len(channels)))
    with np.errstate(invalid="ignore", over="ignore"):  # What isn't finite becomes a gap.
        xyz = _places(joints, values)
        xyz = xyz[1:] if _starts_in_rest_pose(values[:, ["rotation" in name for name in channels]]) else xyz
    return [joint.name for joint in joints], np.arange(len(xyz)) / limits.checked_rate(1 / step_s), xyz


def _tree(lines: list[table.Line]) -> list[_Joint]:
    """Parents come before their children."""
    joints: list[_Joint] = []
    open_joints: list[int] = []
    try:
        for keyword, values in _statements(lines):
            parent = open_joints[-1] if open_joints else None
            if keyword in ("root", "joint", "end"):
                name = f"{joints[open_joints[-1]].name} End" if keyword == "end" else " ".join(values)
                joints.append(_Joint(name, parent))
                limits.check_counts(1, len(joints))
            elif keyword == "{":
                open_joints.append(len(joints) - 1)
            elif keyword == "}":
                open_joints.pop()
            elif keyword == "offset":
                x, y, z = (float(value.replace(",", ".")) for value in values)
                joints[open_joints[-1]].offset = [x, y, z]
            elif keyword == "channels":
                channels = [value.casefold() for value in values[1:]]
                if len(channels) != int(values[0]) or len(set(channels) & set(_CHANNELS)) < len(channels):
                    raise BadInputError(_DAMAGED)
                joints[open_joints[-1]].channels = channels
    except BadInputError:
        raise
    except (IndexError, ValueError) as error:
        raise BadInputError(_DAMAGED) from error
    if open_joints or any(joint.parent == -1 for joint in joints):
        raise BadInputError(_DAMAGED)
    if sum(joint.parent is None for joint in joints) > 1:
        raise BadInputError("The BVH file has more than one skeleton. Export the child's alone.")
    return joints


def _statements(lines: list[table.Line]) -> Iterator[tuple[str, list[str]]]:
    for line in lines:
        for statement in re.split(r"([{}])", line.text):
            if parts := statement.split():
                yield parts[0].casefold(), parts[1:]


def _places(joints: list[_Joint], values: Floats) -> Floats:
    """Forward kinematics. A joint turns in the order of its channels, the outermost first."""
    xyz = np.empty((len(values), len(joints), 3))
    last_child = {joint.parent: index for index, joint in enumerate(joints)}
    turns: dict[int, Floats] = {}
    columns = iter(values.T)
    for index, joint in enumerate(joints):
        offset = np.tile(joint.offset, (len(values), 1))
        turn = parents = np.eye(3) if joint.parent is None else turns[joint.parent]
        for channel in joint.channels:
            axis = "xyz".index(channel[0])
            if "position" in channel:
                offset[:, axis] = next(columns)
            else:
                turn = turn @ _about(axis, np.radians(next(columns)))
        xyz[:, index] = (parents @ offset[..., None])[..., 0]
        if joint.parent is not None:
            xyz[:, index] += xyz[:, joint.parent]
        turns = {at: kept for at, kept in (turns | {index: turn}).items() if last_child.get(at, 0) > index}
    return xyz


def _about(axis: int, angle: Floats) -> Floats:
    first, second = (axis + 1) % 3, (axis + 2) % 3
    turn = np.tile(np.eye(3), (len(angle), 1, 1))
    turn[:, first, first] = turn[:, second, second] = np.cos(angle)
    turn[:, second, first], turn[:, first, second] = np.sin(angle), -np.sin(angle)
    return turn


def _starts_in_rest_pose(angles_deg: Floats) -> bool:
    """Whether frame one is a T-pose that was added: nearly all angles zero, and a leap to the next frame."""
    if len(angles_deg) < 4 or not angles_deg.size:
        return False
    steps_deg = np.abs((np.diff(angles_deg[:10], axis=0) + 180) % 360 - 180).mean(axis=1)
    return bool(np.mean(angles_deg[0] == 0) > 0.8 and steps_deg[0] > 1 + 3 * np.median(steps_deg[1:]))
