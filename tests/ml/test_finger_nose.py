from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kinescore_ml.pose.skeleton import SIDES, pair
from kinescore_ml.simulation import Child, Filming, simulate
from kinescore_ml.simulation.motion import Motion
from kinescore_ml.tasks import Observation, form_text, get_task, with_form
from kinescore_ml.tasks.figure import Figure
from kinescore_ml.tasks.movements.smoothness import sparc
from tests.ml.puppet import hide
from tests.ml.stepping import assert_well_formed, column, filmed, filmings, kept, mirrored, report, spoilt

TASK = get_task("finger-nose-left")
HEIGHT_M = Child().height_m
ON_THE_NOSE, ON_THE_CHIN = (0, 0, 0), (0, -0.06 * HEIGHT_M, 0)
BESIDE_M, AHEAD_M = (0.33, -0.05, 0.3), (0.05, 0.1, 0.45)
quick = settings(max_examples=12, deadline=None, derandomize=True)


def pointing(landings=(ON_THE_NOSE,) * 5, *, target_m=BESIDE_M, scatter_m=0, jerky=False, seated=False):
    """The left finger is on the nose at 2.7 s, and every 2 s after that."""
    motion = Motion(Child())
    if seated:
        motion.sit()
    hand = motion.hands["left"]
    hand.pointing.set(1)
    hand.to("chest", 0.8, 0.7, offset_m=target_m)
    for count, offset_m in enumerate(landings):
        start_s = 2 + 2 * count
        if jerky:
            hand.to("nose", start_s - 0.3, 0.4, 0.5, arc=0)
        hand.to("nose", start_s + 0.3 * jerky, 0.7 - 0.3 * jerky, offset_m=offset_m, arc=0)
        hand.to(
            "chest", start_s + 1, 0.6, offset_m=np.add(target_m, (0, scatter_m * (-1) ** count, 0)), arc=0
        )
    return motion


@cache
def five_touches():
    return filmed(TASK, pointing(), 12)


def test_sparc_has_its_authors_value_for_a_gaussian():
    time_s = np.arange(-1, 1, 0.01)
    assert sparc(time_s, np.exp(-5 * time_s**2)) == pytest.approx(-1.41403, abs=0.005)


@pytest.mark.parametrize("apart_s", [0, 0.3, 0.6])
def test_sparc_is_the_length_of_the_spectrum_in_closed_form(apart_s):
    # Two equal Gaussians have the spectrum of one, times a cosine.
    time_s, hertz, width_s = np.linspace(-1, 1.6, 157), np.linspace(0, 10, 20001), 0.12
    speed = sum(np.exp(-(((time_s - at_s) / width_s) ** 2) / 2) for at_s in (0, apart_s))
    spectrum = np.exp(-2 * (np.pi * width_s * hertz) ** 2) * np.abs(np.cos(np.pi * apart_s * hertz))
    band = hertz <= hertz[spectrum >= 0.05].max()
    arc = np.hypot(np.diff(hertz[band] / hertz[band].max()), np.diff(spectrum[band])).sum()
    assert sparc(time_s, speed) == pytest.approx(-arc, rel=0.02)


def test_scores_worked_by_hand():
    names = ("nose_error_pct", "off_target_pct", "smoothness")
    observations = [
        Observation(0, 1, None, "valid", measures=dict(zip(names, (1, 1, -1.5), strict=True))),
        Observation(2, 3, None, "missed", measures=dict(zip(names, (5, 7, -2.5), strict=True))),
        Observation(4, 5, None, "valid"),
        Observation(6, 7, None, "other_side"),
        Observation(9, 10, None, "valid"),
    ]
    assert TASK.scores(observations) == {
        "count": 4,
        "accuracy_pct": 75,
        "nose_error_pct": 3,
        "target_scatter_pct": 5,
        "smoothness": -2,
        "rate_hz": 0.5,
    }
    assert TASK.scores([Observation(0, 9, None, "none")])["count"] == 0
    assert TASK.scores([Observation(0, 9, None, None)])["count"] is None


@quick
@given(filmings, st.booleans())
def test_touches_and_misses_are_found_from_anywhere(filming, seated):
    landings = [ON_THE_NOSE, ON_THE_NOSE, ON_THE_CHIN, ON_THE_NOSE, ON_THE_NOSE]
    found = report(TASK, filmed(TASK, pointing(landings, seated=seated), 12, filming))
    assert column(found, "observed") == ["valid", "valid", "missed", "valid", "valid"]
    assert found["segments"][2]["measures"]["nose_error_pct"] == pytest.approx(6, abs=2)
    assert found["scores"]["rate_hz"] == pytest.approx(0.5, abs=0.03)


def test_a_form_sets_how_near_is_near_enough():
    lenient = with_form(TASK.name, form_text(TASK.name) + "missed_beyond = 0.09\n")
    pose = filmed(TASK, pointing([ON_THE_NOSE] * 4 + [ON_THE_CHIN]), 12)
    assert [report(task, pose)["scores"]["accuracy_pct"] for task in (TASK, lenient)] == [80, 100]


def test_scatter_and_jerks_show_in_their_measures():
    plain = report(TASK, five_touches())["scores"]
    scattered = report(TASK, filmed(TASK, pointing(scatter_m=0.04 * HEIGHT_M), 12))["scores"]
    assert plain["target_scatter_pct"] < 1
    assert scattered["target_scatter_pct"] == pytest.approx(4, abs=1)
    assert plain["smoothness"] == pytest.approx(-1.45, abs=0.12)
    assert report(TASK, filmed(TASK, pointing(jerky=True), 12))["scores"]["smoothness"] < -1.9


def test_the_wrong_hand_is_flagged_and_does_not_count():
    found = report(TASK, mirrored(five_touches()))
    assert (found["status"], found["scores"]["count"]) == ("partial", 0)
    assert "It is the right hand that moves" in found["reason"]
    assert column(found, "observed") == ["other_side"] * 5
    assert found["segments"][0]["needs_review"]
    other_way = report(get_task("finger-nose-right"), mirrored(five_touches()))
    assert other_way["scores"] == report(TASK, five_touches())["scores"]


@pytest.mark.parametrize(("hands", "between"), [((), "rest"), (("left",), "rest"), (SIDES, "sideways")])
def test_standing_rubbing_the_nose_and_hiding_the_face_are_no_touches(hands, between):
    motion = Motion(Child())
    for side in hands:
        for start_s in (1, 3, 5):
            motion.hands[side].to("nose", start_s, 0.7)
            motion.hands[side].to(between, start_s + 1, 0.7)
    pose = filmed(TASK, motion, 8)
    found = report(TASK, pose)
    assert (found["status"], found["scores"]["count"], column(found, "observed")) == ("scored", 0, ["none"])
    assert TASK.resemblance(Figure(pose)) == 0


def test_a_hand_that_shakes_beside_the_nose_makes_no_reaches():
    motion = Motion(Child())
    hand = motion.hands["left"]
    hand.pointing.set(1)
    hand.to("nose", offset_m=(0.04, 0, 0))
    hand.offset_m.add(lambda time_s: np.outer(np.sin(2 * np.pi * 4 * time_s), (0.017, 0, 0)))
    found = report(TASK, filmed(TASK, motion, 10))
    assert (found["status"], found["scores"]["count"]) == ("scored", 0)


def test_a_hand_that_moves_at_the_camera_is_counted_in_doubt():
    found = report(TASK, filmed(TASK, pointing(target_m=AHEAD_M), 12, Filming(camera_height_m=1.1)))
    assert (found["scores"]["count"], found["scores"]["smoothness"]) == (5, None)
    assert "Hold the target more to the side" in found["reason"]


@pytest.mark.parametrize("depth", ["measured", "unknown"])
def test_motion_files_score_like_video(depth):
    pose = five_touches()
    pose = replace(pose, depth=depth, xyz_m=pose.xyz_m * (1, 1, depth == "measured"))
    assert column(report(TASK, pose), "observed") == ["valid"] * 5


def test_the_waist_up_at_ten_frames_a_second_will_do():
    pose = kept(five_touches(), slice(None, None, 3))
    found = report(TASK, replace(pose, image_size=(640, int(pose.image_xy[:, pair("hip"), 1].min()))))
    assert (found["status"], found["scores"]["count"]) == ("scored", 5)
    assert TASK.resemblance(Figure(pose)) == 1


def test_a_short_clip_gives_its_touch():
    assert report(TASK, kept(five_touches(), slice(55, 115)))["scores"]["count"] == 1


def test_a_gap_is_named_and_what_was_seen_is_given():
    found = report(TASK, hide(filmed(TASK, pointing(), 12), 5.9, 7.7))
    assert column(found, "observed") == ["valid", "valid", None, "valid", "valid"]
    assert "not in view from 0:05" in found["reason"]


def test_simulated_children_are_counted():
    for seed in range(8):
        sim = simulate(TASK, seed)
        assert report(TASK, sim.pose(noise=1))["scores"]["count"] == sim.measures["count"]


@pytest.mark.filterwarnings("error")
@settings(quick, max_examples=60)
@given(st.integers(0, 10**6))
def test_no_pose_breaks_it(seed):
    assert_well_formed(TASK, spoilt(five_touches(), seed), ())
