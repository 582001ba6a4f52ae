from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kinescore_ml.errors import BadInputError
from kinescore_ml.legs import add_legs
from kinescore_ml.legs.peaks import two_feet
from kinescore_ml.pose.skeleton import FEET, pair
from kinescore_ml.simulation import Child, Filming, simulate
from kinescore_ml.tasks import get_task

FOOT = np.array([[0, 0], [-1, 2], [5, 2]])
"""Ankle, heel and toes, in cells."""


def heat_of(feet):
    cells = np.stack(np.meshgrid(np.arange(64), np.arange(32)), axis=-1)[:, :, None, None]
    return np.exp(-((cells - feet) ** 2).sum(axis=-1) / (2 * 1.3**2)).sum(axis=-1)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.floats(20, 30), st.floats(0, 20), st.floats(-4, 4))
def test_two_blobs_give_two_whole_feet_even_where_they_overlap(column, ahead, lower):
    feet = FOOT[:, None] + np.array([[column, 20], [column + ahead, 20 + lower]])
    found, _ = two_feet(heat_of(feet))
    off = min(np.abs(found - feet).max(), np.abs(found[:, ::-1] - feet).max())
    assert off < (0.2 if ahead > 6 else 0.9)


def test_hidden_toes_are_put_as_on_the_other_foot_and_not_on_stray_heat():
    feet = FOOT[:, None] + np.array([[20.0, 20], [30, 20]])
    astray = feet.copy()
    astray[2, 0] = (18, 3)
    found, _ = two_feet(heat_of(astray))
    assert np.sort(found, axis=1) == pytest.approx(feet, abs=0.2)


@pytest.fixture(scope="module")
def walk(tmp_path_factory):
    simulation = simulate(get_task("natural-walk"), 0, Child(), Filming(frames_a_second=10, fill=0.9))
    return simulation.render(tmp_path_factory.mktemp("legs") / "walk.mp4"), simulation.pose()


def test_feet_that_were_put_between_the_legs_are_found_again(walk):
    video, true = walk
    image_xy = true.image_xy.copy()
    feet = image_xy[:, FEET].reshape(-1, 3, 2, 2)
    image_xy[:, FEET] = (0.2 * feet + 0.8 * feet.mean(axis=2, keepdims=True)).reshape(-1, 6, 2)
    found = add_legs(video, replace(true, image_xy=image_xy))

    def apart_px(pose):
        return np.abs(np.diff(pose.image_xy[:, pair("ankle"), 0])[:, 0])

    assert np.percentile(np.abs(apart_px(found) - apart_px(true)), 90) < 0.15 * apart_px(true).max()
    assert np.array_equal(found.image_xy[:, : FEET[0]], true.image_xy[:, : FEET[0]])
    assert found.xyz_m[:, FEET, 1].min(axis=1) == pytest.approx(0, abs=1e-6)


def test_a_pose_from_another_video_is_refused(walk):
    video, true = walk
    with pytest.raises(BadInputError, match="not made from this video"):
        add_legs(video, replace(true, time_s=true.time_s / 2))
