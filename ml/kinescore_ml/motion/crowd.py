"""From the people that OpenPose lists in each frame, in no order, to the pose of the child."""

from functools import partial

import numpy as np

from kinescore_ml.motion.anatomy import length
from kinescore_ml.motion.keypoints import heights_px
from kinescore_ml.pose import JOINTS, PoseSequence
from kinescore_ml.pose.choice import choose_child, liveliness
from kinescore_ml.pose.scene import Scene
from kinescore_ml.pose.skeleton import FEET, MAIN
from kinescore_ml.pose.smoothing import running_median
from kinescore_ml.pose.track import NETWORK_HEIGHT_M, Track
from kinescore_ml.tasks.signals import filled_in
from kinescore_ml.types import Floats, Ints

_STEP, _SPEED = 0.2, 0.5
"""In body heights: how far somebody's joints may be from where they last were, and more for each second."""
_MEMORY_S = 2.0
_OTHER_SIZE = 1.3
_MAX_PEOPLE = 12
_SIZE_WINDOW_S = 4.0


def follow_child(
    time_s: Floats, duration_s: float, frame: Ints, joints: Floats, made_by: str
) -> PoseSequence:
    """`joints` [N, J, 3] are x, y and confidence of everybody in every frame; `frame` [N] says in which."""
    corner = np.nan_to_num(np.fmax.reduce(joints[..., :2].reshape(-1, 2), initial=1))
    width, height = np.ceil(1.05 * corner).astype(int).tolist()  # The picture is at least this large.
    size = heights_px(joints)
    frame, joints, size = frame[size > 1], joints[size > 1], size[size > 1]
    at_s = time_s[frame]
    people = sorted(_link(at_s, joints[:, MAIN, :2], size), key=len, reverse=True)[:_MAX_PEOPLE]
    tracks = tuple([_track(at_s[rows], joints[rows], size[rows])] for rows in people)
    choice = choose_child(Scene(time_s, (width, height), duration_s, made_by, tracks), liveliness)

    # The choice is made without knowing the task, so any lasting company is a reason to look.
    company = len(people) > 1 and len(people[1]) > len(people[0]) / 4
    doubt = (
        "OpenPose saw more than one person. Check that the child was followed." if company else choice.doubt
    )

    child, size_px = np.full((len(time_s), len(JOINTS), 3), np.nan, np.float32), np.full(len(time_s), np.nan)
    for person in reversed(choice.people):
        rows = people[person]
        child[frame[rows]] = joints[rows]
        size_px[frame[rows]] = running_median(at_s[rows], size[rows], _SIZE_WINDOW_S)
    floor_y = np.fmax.reduce(child[:, FEET, 1], axis=1)
    floor_y = filled_in(time_s, floor_y) if np.isfinite(floor_y).any() else np.full(len(time_s), height)
    x, y = child[..., 0] - width / 2, floor_y[:, None] - child[..., 1]
    xyz_m = np.stack([x, y, 0 * x], axis=2) * (NETWORK_HEIGHT_M / size_px)[:, None, None]
    return PoseSequence(
        time_s=time_s,
        image_xy=child[..., :2],
        xyz_m=xyz_m.astype(np.float32),
        confidence=child[..., 2].clip(0, 1),
        image_size=(width, height),
        duration_s=duration_s,
        made_by=made_by,
        doubt=doubt,
        depth="unknown",
    )


def _link(at_s: Floats, places: Floats, size: Floats) -> list[list[int]]:
    """Each person's rows. The nearest pairs of somebody known and somebody seen are linked first."""
    people: list[list[int]] = []
    recent: list[list[int]] = []
    for rows in np.split(np.arange(len(at_s)), np.flatnonzero(np.diff(at_s)) + 1) if len(at_s) else []:
        recent = [person for person in recent if at_s[rows[0]] - at_s[person[-1]] <= _MEMORY_S][
            -4 * _MAX_PEOPLE :
        ]
        last = np.array([person[-1] for person in recent], int)
        apart = length(places[rows, None] - places[last])
        shared = np.isfinite(apart).sum(axis=2)
        cost = np.where(shared, np.nansum(apart, axis=2) / shared.clip(1) / size[last], np.inf)
        away_s = at_s[rows[0]] - at_s[last]
        # After an absence, nearness says little, and the examiner may have stepped into the child's place.
        other = (np.abs(np.log(size[rows, None] / size[last])) > np.log(_OTHER_SIZE)) & (cost > _STEP / 2)
        cost[other | (cost > _STEP + _SPEED * away_s)] = np.inf
        unlinked = set(range(len(rows)))
        while cost.size and np.isfinite(cost.min()):
            row, person = divmod(int(np.argmin(cost + _STEP * away_s)), len(last))
            recent[person].append(int(rows[row]))
            unlinked.remove(row)
            cost[row], cost[:, person] = np.inf, np.inf
        newcomers = [[int(rows[row])] for row in sorted(unlinked)]
        people += newcomers
        recent += newcomers
    return people


def _track(at_s: Floats, joints: Floats, size: Floats) -> Track:
    """For the choice alone, which takes no gaps: a joint that is never seen is put at the body's middle."""
    middle = np.nanmean(joints[..., :2], axis=1, keepdims=True)
    xy = middle + np.apply_along_axis(partial(filled_in, at_s), 0, joints[..., :2] - middle)
    no_shape = np.zeros(joints.shape)
    return Track(at_s, np.concatenate([xy, no_shape, np.nan_to_num(joints[..., 2:])], axis=2), size)
