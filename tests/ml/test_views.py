from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kinescore_ml.errors import BadInputError
from kinescore_ml.pose import JOINTS
from kinescore_ml.pose.estimate import estimate_pose
from kinescore_ml.pose.sequence import HAND_COLUMNS, HAND_JOINTS
from kinescore_ml.pose.skeleton import FEET, MAIN, OPPOSITE, pair
from kinescore_ml.tasks import Cue, get_task
from kinescore_ml.video.sound import SAMPLE_RATE
from kinescore_ml.views import align, combine, predict_from_both
from kinescore_ml.views.camera import Camera
from kinescore_ml.views.matching import Likeness, Trace
from tests.ml.clips import HTKS, ONE_FOOT, truth
from tests.ml.two_views import (
    beam_error_cm,
    blanked,
    dancer,
    filmed,
    metronome,
    picked_up,
    recording,
    samples_of,
    trimmed,
)

FRAME_S = 1 / 30
NOBODY = blanked(filmed(dancer, 0, 1))
LEFT_KNEE, LEFT_WRIST = JOINTS.index("left_knee"), JOINTS.index("left_wrist")
HTKS_1, ONE_FOOT_TASK = get_task(truth(HTKS)["task"]), get_task(truth(ONE_FOOT)["task"])
CUES = [Cue(*cue) for cue in truth(HTKS)["cues"]]
RESPONSES = [segment["observed"] for segment in truth(HTKS)["segments"]]

few = settings(max_examples=8)
angles_deg = st.integers(45, 135) | st.integers(-135, -45)


@pytest.fixture(scope="module")
def mute(tmp_path_factory):
    return recording(tmp_path_factory.mktemp("views") / "mute.mov")


@pytest.fixture(scope="module")
def speech():
    return samples_of(HTKS)


@pytest.fixture(scope="module")
def beam(shared_data):
    return [estimate_pose(shared_data / "video" / f"beam_cam{camera}.mp4") for camera in (2, 4)]


@pytest.fixture(scope="module")
def touches():
    return estimate_pose(HTKS)


@pytest.fixture(scope="module")
def stance():
    return estimate_pose(ONE_FOOT)


def microphones(folder, front, side):
    return recording(folder / "front.mov", front), recording(folder / "side.mov", side)


def error_m(pose, joints=MAIN):
    """Against the dancer, about the hips."""
    apart = pose.xyz_m[:, : len(JOINTS)] - dancer(pose.time_s)
    return np.linalg.norm(
        (apart - apart[:, pair("hip")].mean(axis=1, keepdims=True))[:, joints], axis=2
    ).mean()


def observed(prediction):
    return [segment.observation.observed for segment in prediction.segments]


def hold_s(prediction):
    return ONE_FOOT_TASK.scores([segment.observation for segment in prediction.segments])["hold_s"]


# Aligning


@given(st.integers(0, 999), st.integers(2, 30), st.integers(2, 30))
def test_the_correlation_is_that_of_a_plain_loop_over_what_both_know(seed, front_length, side_length):
    random = np.random.default_rng(seed)
    known = [random.random((length, 3)) < 0.8 for length in (front_length, side_length)]
    front, side = (
        Trace(random.uniform(1, 2, of.shape) * random.choice([-1, 1], of.shape) * of, of) for of in known
    )
    likeness = Likeness.of(front, side)
    for lag in range(1 - side_length, front_length):
        rows = np.arange(max(lag, 0), min(front_length, side_length + lag))
        both = front.known[rows] & side.known[rows - lag]
        ours, theirs = front.values[rows][both], side.values[rows - lag][both]
        expected = ours @ theirs / np.sqrt((ours @ ours) * (theirs @ theirs)) if both.any() else 0
        assert likeness.at(lag / 100)[0] == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(("front_s", "side_s"), [(0, 3.217), (14.004, 0.5), (9, 9)])
def test_speech_aligns_two_echoing_microphones(tmp_path, speech, front_s, side_s):
    paths = microphones(tmp_path, picked_up(speech, front_s, 20, 1), picked_up(speech, side_s, 25, 2))
    found = align(*paths, NOBODY, NOBODY)
    assert (found.method, found.sure) == ("sound", True)
    assert found.offset_s == pytest.approx(side_s - front_s, abs=0.005)


@pytest.mark.parametrize("sound", ["silence", "metronome", "unrelated"])
def test_sound_that_settles_nothing_leaves_it_to_movement(tmp_path, speech, sound):
    track = {"silence": 0 * speech, "metronome": metronome(12, 65), "unrelated": speech}[sound]
    other = track[::-1] if sound == "unrelated" else track
    paths = microphones(tmp_path, picked_up(track, 0, 8, 1), picked_up(other, 2.3, 8, 2))
    assert not align(*paths, NOBODY, NOBODY).sure
    found = align(*paths, filmed(dancer, 0, 8), filmed(dancer, 2.3, 8, angle_deg=90))
    assert (found.method, found.sure) == ("movement", True)
    assert found.offset_s == pytest.approx(2.3, abs=FRAME_S)


def test_the_same_cues_played_to_another_child_are_no_match(tmp_path, speech):
    paths = microphones(tmp_path, picked_up(speech, 0, 15, 1), picked_up(speech, 1, 15, 2))
    front = filmed(dancer, 0, 15)
    assert align(*paths, front, filmed(dancer, 1, 15, angle_deg=90)).method == "sound"
    assert not align(*paths, front, filmed(partial(dancer, seed=5), 1, 15, angle_deg=90)).sure


def test_a_lone_clap_counts_only_if_the_movement_bears_it_out(tmp_path):
    track = np.zeros(8 * SAMPLE_RATE)
    track[3 * SAMPLE_RATE :][:500] = np.random.default_rng(0).normal(0, 0.3, 500)
    paths = microphones(tmp_path, picked_up(track, 0, 8, 1), picked_up(track, 1, 7, 2))
    assert not align(*paths, NOBODY, NOBODY).sure
    found = align(*paths, filmed(dancer, 0, 8), filmed(dancer, 1, 7, angle_deg=90))
    assert (found.method, found.sure, found.offset_s) == ("sound", True, pytest.approx(1, abs=0.005))


@few
@given(offset_s=st.floats(-9, 9), rate=st.sampled_from([15, 25, 60]), angle_deg=angles_deg)
def test_movement_aligns_any_angle_rate_and_overlap(mute, offset_s, rate, angle_deg):
    side = blanked(filmed(dancer, offset_s, 18, rate=rate, angle_deg=angle_deg, scale=0.8), 10, 11)
    found = align(mute, mute, filmed(dancer, 0, 15), side)
    assert (found.method, found.sure) == ("movement", True)
    assert found.offset_s == pytest.approx(offset_s, abs=FRAME_S / 2)


@given(seed=st.integers(1, 999), length_s=st.integers(2, 20))
def test_another_performance_is_never_a_sure_match(mute, seed, length_s):
    side = filmed(partial(dancer, seed=seed), 0, length_s, angle_deg=90)
    assert not align(mute, mute, filmed(dancer, 0, 10), side).sure


@pytest.mark.parametrize(
    "clock", [lambda time_s: 0 * time_s, lambda time_s: np.sin(4 * time_s) / 2], ids=["still", "beat"]
)
def test_standing_still_or_keeping_a_beat_settles_nothing(mute, clock):
    front, side = (
        filmed(lambda time_s: dancer(clock(time_s)), at_s, 8, angle_deg=90 * at_s) for at_s in (0, 1)
    )
    assert not align(mute, mute, front, side).sure


def test_two_real_cameras_align_by_movement(mute, beam):
    found = align(mute, mute, beam[0], trimmed(beam[1], 18, None, 2))
    assert found.sure
    assert found.offset_s == pytest.approx(18 / 60, abs=1 / 60)


# Combining


@pytest.mark.parametrize("mirror", [1, -1])
def test_the_pictures_axes_are_found_in_a_pose_that_was_stood_upright(mirror):
    pose = filmed(dancer, 0, 3)
    cos, sin = np.cos(0.4), np.sin(0.4)
    axes = np.array([[mirror, 0, 0], [0, cos, -sin], [0, sin, cos]])
    camera = Camera.of(replace(pose, xyz_m=pose.xyz_m @ axes))
    assert camera.axes == pytest.approx(axes, abs=0.01)
    assert camera.pixels_per_m == pytest.approx(200, rel=0.01)


@few
@given(angles_deg, st.floats(-2, 0))
def test_the_side_view_at_least_halves_the_error(angle_deg, offset_s):
    front = filmed(dancer, 0, 6)
    both = combine(front, filmed(dancer, offset_s, 9, rate=25, angle_deg=angle_deg, scale=0.7), offset_s)
    assert error_m(both) < error_m(front) / 2
    assert np.array_equal(both.time_s, front.time_s)
    assert np.array_equal(both.image_xy, front.image_xy)
    assert both.xyz_m[:, FEET, 1].min(axis=1) == pytest.approx(0, abs=1e-5)
    assert np.ptp(np.linalg.norm(both.xyz_m[:, LEFT_KNEE] - both.xyz_m[:, pair("hip")[0]], axis=1)) < 0.01


def test_the_front_pose_is_unchanged_where_the_side_view_has_nothing():
    front = filmed(dancer, 0, 8)
    both = combine(front, blanked(filmed(dancer, 2, 5, angle_deg=90), 2, 3), 2)
    changed = (both.xyz_m != front.xyz_m).any(axis=(1, 2))
    assert np.array_equal(np.flatnonzero(changed), [*range(60, 120), *range(150, 210)])
    assert combine(front, NOBODY, 0) is front
    assert combine(front, front, 100) is front


def test_the_body_does_not_jump_where_the_side_view_begins_and_ends():
    front = filmed(dancer, 0, 8, depth_error_m=0)
    at_odds = filmed(dancer, 2.4, 4, angle_deg=90)
    change_m = np.linalg.norm(combine(front, at_odds, 2).xyz_m - front.xyz_m, axis=2).mean(axis=1)
    assert change_m[[60, 179]].max() < change_m[70:170].mean() / 3


def test_what_the_front_view_misses_comes_from_the_side():
    exact = filmed(dancer, 0, 6, depth_error_m=0)
    front = blanked(exact, 1, 2)
    front.confidence[120:150, LEFT_WRIST] = 0.02
    front.xyz_m[120:150, LEFT_WRIST, 1] += 0.3
    front.image_xy[120:150, LEFT_WRIST, 1] -= 60
    both = combine(front, filmed(dancer, 0, 6, angle_deg=80, depth_error_m=0), 0)
    assert np.abs(both.xyz_m - exact.xyz_m).max() < 0.04
    assert np.abs(both.image_xy - exact.image_xy).max() < 8
    assert both.confidence.min() == 1


def test_hands_stay_on_the_wrists_and_come_from_either_view():
    def with_hand(pose, side):
        arrays = {}
        for name in ("image_xy", "xyz_m", "confidence"):
            body = getattr(pose, name)
            arrays[name] = np.concatenate([body, np.nan * body[:, [0] * len(HAND_JOINTS)]], axis=1)
            arrays[name][:, HAND_COLUMNS[side]] = body[:, [pair("wrist")[side]]]
        return replace(pose, joints=JOINTS + HAND_JOINTS, **arrays)

    both = combine(with_hand(filmed(dancer, 0, 4), 0), with_hand(filmed(dancer, 0, 4, angle_deg=90), 1), 0)
    for columns, wrist in zip(HAND_COLUMNS, pair("wrist"), strict=True):
        assert np.abs(both.xyz_m[:, columns] - both.xyz_m[:, [wrist]]).max() < 1e-5


def test_two_real_cameras_come_nearer_to_a_triangulation_than_one(shared_data, beam):
    reference = shared_data / "formats" / "pose2sim-balance.trc"
    assert beam_error_cm(combine(*beam, 0), reference) < 0.85 * beam_error_cm(beam[0], reference)


def test_an_offset_must_be_a_number():
    with pytest.raises(BadInputError, match="offset"):
        combine(NOBODY, NOBODY, float("nan"))


# Predicting


def test_each_response_comes_from_the_view_that_saw_it(touches):
    front = blanked(touches, CUES[3].time_s, CUES[5].time_s)
    side = trimmed(touches, round(30 * CUES[2].time_s), round(30 * CUES[7].time_s))
    assert HTKS_1.predict(front, CUES).status == "partial"
    both = predict_from_both(HTKS_1, CUES, front, side, round(30 * CUES[2].time_s) / 30)
    assert (both.status, both.reason, observed(both)) == ("scored", None, RESPONSES)
    assert [segment.observation.start_s for segment in both.segments] == [cue.time_s for cue in CUES]
    assert [at for at, segment in enumerate(both.segments) if "From the side" in segment.evidence] == [3, 4]
    assert not any(segment.needs_review for segment in both.segments[3:5])


def test_a_response_that_neither_view_saw_stays_unseen(touches):
    front = blanked(touches, CUES[3].time_s, CUES[5].time_s)
    both = predict_from_both(HTKS_1, CUES, front, blanked(touches, CUES[4].time_s, CUES[6].time_s), 0)
    assert observed(both) == [*RESPONSES[:4], None, *RESPONSES[5:]]
    assert both.status == "partial"
    assert both.reason.startswith("Front view: The child is not in view")
    assert "Side view: The child is not in view" in both.reason


def test_a_second_view_does_not_make_up_for_missing_cues(touches):
    assert predict_from_both(HTKS_1, [], touches, touches, 0) == HTKS_1.predict(touches)


def test_views_that_disagree_on_a_response_need_review(touches):
    side = trimmed(touches, 0)
    rows = (side.time_s >= CUES[1].time_s) & (side.time_s < CUES[2].time_s)
    side.xyz_m[rows], side.image_xy[rows] = side.xyz_m[0], side.image_xy[0]
    alone, both = HTKS_1.predict(touches, CUES), predict_from_both(HTKS_1, CUES, touches, side, 0)
    assert (both.status, observed(both)) == ("scored", RESPONSES)
    assert not alone.segments[1].needs_review
    assert both.segments[1].needs_review
    assert "side view disagrees" in both.segments[1].evidence
    assert both.segments[3:] == alone.segments[3:]


@pytest.mark.parametrize(
    "spoil",
    [
        blanked,
        partial(blanked, start_s=7, end_s=8),
        partial(trimmed, start=0, stop=150),
        partial(trimmed, start=0, stop=240),
    ],
)
def test_a_hold_that_the_front_view_missed_comes_whole_from_the_side(stance, spoil):
    both = predict_from_both(ONE_FOOT_TASK, [], spoil(stance), trimmed(stance, 15), 0.5)
    assert both.status == "scored"
    assert not any(segment.needs_review for segment in both.segments)
    assert hold_s(both) == pytest.approx(truth(ONE_FOOT)["scores"]["hold_s"], abs=0.3)
    assert both.segments[0].observation.start_s == pytest.approx(
        ONE_FOOT_TASK.predict(stance).segments[0].observation.start_s, abs=0.1
    )


def test_a_hold_that_both_views_cut_short_is_partial_and_the_longer_counts(stance):
    front, side = blanked(stance, 8), blanked(stance, 10)
    both = predict_from_both(ONE_FOOT_TASK, [], front, side, 0)
    assert both.status == "partial"
    assert hold_s(both) == hold_s(ONE_FOOT_TASK.predict(side)) > hold_s(ONE_FOOT_TASK.predict(front))


def test_a_hold_on_another_foot_or_at_another_time_needs_review(stance):
    swapped = replace(stance, image_xy=stance.image_xy[:, OPPOSITE], xyz_m=stance.xyz_m[:, OPPOSITE])
    assert not ONE_FOOT_TASK.predict(stance).segments[0].needs_review
    for side, offset_s in ((swapped, 0), (stance, 1)):
        assert predict_from_both(ONE_FOOT_TASK, [], stance, side, offset_s).segments[0].needs_review


@few
@given(offset_s=st.floats(-20, 20))
def test_an_empty_or_distant_side_view_changes_nothing(stance, offset_s):
    alone = ONE_FOOT_TASK.predict(stance)
    assert predict_from_both(ONE_FOOT_TASK, [], stance, blanked(stance), offset_s) == alone
    assert predict_from_both(ONE_FOOT_TASK, [], stance, stance, np.copysign(40, offset_s) + offset_s) == alone


@given(offset_s=st.floats(-14, 14), gone_s=st.floats(0, 13))
def test_any_nudge_gives_valid_segments_and_a_reason_unless_scored(stance, offset_s, gone_s):
    both = predict_from_both(ONE_FOOT_TASK, [], blanked(stance, gone_s), stance, offset_s)
    assert both.segments
    assert (both.status == "scored") == (both.reason is None)
    for segment in both.segments:
        ONE_FOOT_TASK.check(segment.observation)
