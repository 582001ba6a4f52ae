"""Smoothing, repair of sides and lifting, on movement with a known answer."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinescore_ml.pose import JOINTS
from kinescore_ml.pose.scene import Scene
from kinescore_ml.pose.sides import repair_sides
from kinescore_ml.pose.smoothing import smooth_at, without_spikes
from kinescore_ml.pose.track import Track
from kinescore_ml.video.thinning import Thinning
from tests.ml.puppet import REST, Camera, film, reach

MIRROR = [
    JOINTS.index(name.replace("left", "@").replace("right", "left").replace("@", "right")) for name in JOINTS
]
LEGS = [MIRROR[joint] if joint >= JOINTS.index("left_knee") else joint for joint in range(len(JOINTS))]
BOW = [(1.5, None), (0.6, reach("knees")), (0.5, None), (0.6, REST), (1.5, None)]


def track_of(pose, depth_noise_m=0.0):
    """As the network would report the puppet: about the hips, Y down, and 1.6 m tall."""
    shape_m = (pose.xyz_m - pose.xyz_m[:, 23:25].mean(axis=1, keepdims=True)) * [1, -1, -1] * 1.6 / 1.15
    shape_m[..., 2] += np.random.default_rng(0).normal(0, depth_noise_m, shape_m.shape[:2])
    joints = np.dstack([pose.image_xy, shape_m, pose.confidence]).astype(np.float32)
    return Track(pose.time_s, joints, np.full(len(pose.time_s), 600 * 1.15 / 3, np.float32))


@given(st.lists(st.sampled_from([1, 2, 3, 4]), min_size=8, max_size=30), st.floats(-5, 5), st.floats(-5, 5))
def test_smoothing_neither_lags_nor_flattens_a_parabola(steps, speed, acceleration):
    time_s = np.cumsum(steps) / 30
    at_s = np.arange(steps[0], sum(steps) + 1) / 30
    path = np.polynomial.Polynomial([1, speed, acceleration])
    assert smooth_at(time_s, path(time_s), at_s) == pytest.approx(path(at_s), abs=0.003)


def test_smoothing_lessens_noise():
    time_s = np.arange(600) / 10
    noise = np.random.default_rng(0).normal(size=600)
    assert smooth_at(time_s, noise, time_s).std() < 0.9 * noise.std()


@given(st.integers(3, 110), st.integers(1, 25))
def test_a_stretch_with_front_taken_for_back_is_repaired(start, length):
    true = track_of(film(BOW))
    flipped = true.joints.copy()
    flipped[start : start + length] = flipped[start : start + length, MIRROR] * [1, 1, 1, 1, -1, 1]
    assert np.array_equal(repair_sides(Track(true.time_s, flipped, true.size)).joints, true.joints)


@given(st.sampled_from([8, 9, 24, 25, 40, 41]), st.integers(0, 3))
def test_legs_that_cross_from_the_side_are_left_alone_but_a_slip_is_repaired(start, length):
    true = track_of(film([(3, None)], Camera(yaw_deg=90, noise=0)))
    stride = 45 * np.sin(2 * np.pi * 0.9 * true.time_s)[:, None]
    true.joints[:, 25::2, 0] += stride
    true.joints[:, 26::2, 0] -= stride
    slipped = true.joints.copy()
    slipped[start : start + length] = slipped[start : start + length, LEGS]
    assert np.array_equal(repair_sides(Track(true.time_s, slipped, true.size)).joints, true.joints)


def test_a_leap_for_one_frame_goes_and_real_movement_stays():
    true = track_of(film(BOW))
    leaping = true.joints.copy()
    leaping[55, 15, 1] -= 60
    repaired = without_spikes(Track(true.time_s, leaping, true.size))
    assert np.abs(repaired.joints - true.joints).max() < 3
    assert np.array_equal(without_spikes(true).joints, true.joints)


def test_metres_have_steady_bones_the_given_height_and_the_feet_on_the_floor():
    true = film(BOW)
    scene = Scene(true.time_s, true.image_size, true.duration_s, "puppet", ([track_of(true, 0.04)],))
    xyz_m = scene.pose([0], height_m=1.15).xyz_m
    at = JOINTS.index
    shin_m = np.linalg.norm(xyz_m[:, at("left_knee")] - xyz_m[:, at("left_ankle")], axis=1)
    assert shin_m == pytest.approx(0.245 * 1.15, abs=0.015)
    assert shin_m.std() < 1e-4
    assert xyz_m[:, at("left_ankle") :, 1].min(axis=1) == pytest.approx(0, abs=1e-5)
    assert np.median(np.linalg.norm(xyz_m - true.xyz_m, axis=2)) < 0.05


@pytest.mark.parametrize(
    ("stored", "spared"),
    [([0, 1, 2, 3], []), ([0, 4, 2, 1, 3, 8, 6, 5, 7], [1, 3, 5, 7]), ([0, 3, 1, 2, 6, 4, 5], [2, 5])],
)
def test_no_two_frames_in_a_row_are_spared(stored, spared):
    thinning = Thinning(1 / 30)
    assert [frame for frame in stored if thinning.can_spare(frame / 30)] == spared
