import math
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kinescore_ml.errors import BadInputError
from kinescore_ml.pose import JOINTS, PoseSequence
from kinescore_ml.pose.sequence import HAND_COLUMNS
from kinescore_ml.pose.skeleton import OPPOSITE
from kinescore_ml.scoring import Result
from kinescore_ml.simulation import Child, Filming, simulate
from kinescore_ml.simulation.act import Act
from kinescore_ml.simulation.motion import Motion
from kinescore_ml.simulation.simulating import film
from kinescore_ml.tasks import Observation, Segment, get_task
from kinescore_ml.tasks.figure import Figure
from kinescore_ml.tasks.movements.repetitions import repetitions_of
from kinescore_ml.tasks.movements.strokes import Trace, extremes
from kinescore_ml.tasks.registry import form_text, with_form
from kinescore_ml.tasks.scorers import rapid_doubts as doubts
from tests.ml.puppet import hide

MOVEMENTS = ("foot-tap", "heel-toe-tap", "hand-pat", "finger-tap", "finger-opposition")
TAP, OPPOSITION = get_task("foot-tap-left"), get_task("finger-opposition-left")
TIME_S = np.arange(0, 9, 1 / 60)
FINGERS = {"i": "index", "m": "middle", "r": "ring", "p": "pinky"}


def done(times_s, observed="tap", **fields):
    return [Observation(at_s, at_s + 0.1, None, observed, **fields) for at_s in times_s]


def performed(movement, rate_hz=3, taps=33, side="left", echo=0.0, length_s=12.5, **filming):
    """A seated child who starts at 1 s and keeps perfect time. Contact n is at 1 + n / rate."""
    motion = Motion(Child())
    motion.sit()
    for limb, share in ((side, 1), ("right" if side == "left" else "left", echo)):
        foot, hand = motion.feet[limb], motion.hands[limb]
        if movement.startswith("finger"):
            hand.to("raised")
            hand.opposition.set((movement == "finger-tap", 0, 0, 0))
        for n in range(taps):
            start_s, period_s = 1 + n / rate_hz, 1 / rate_hz
            if movement == "foot-tap":
                foot.pitch_deg.bump(25 * share, start_s, period_s)
            elif movement == "heel-toe-tap":
                foot.pitch_deg.bump(
                    25 * share, foot.pitch_deg.bump(-25 * share, start_s, period_s / 2), period_s / 2
                )
            elif movement == "hand-pat":
                hand.offset_m.bump((0, 0.06 * share, 0), start_s, period_s)
            elif movement == "finger-tap":
                hand.opposition.bump((-share, 0, 0, 0), start_s, period_s)
            else:
                hand.opposition.bump(share * np.eye(4)[n % 4], start_s + period_s / 2, period_s)
    act = Act(motion, length_s, fingers="foot" not in movement and "toe" not in movement)
    return film(get_task(f"{movement}-left"), act, 0, Filming(**filming)).pose()


def scored(name, pose):
    task = get_task(name)
    return Result(task, task.predict(pose))


def observed(result):
    return [segment.observation.observed for segment in result.prediction.segments]


def repeated(time_s, lift, **fields):
    still = np.zeros(len(time_s))
    return repetitions_of([Trace(time_s, of, 0.15, still.astype(bool), **fields) for of in (lift, still)])[0]


def contacts_s(time_s, lift):
    return [stroke.contact_s for stroke in repeated(time_s, lift)]


def doubted_s(with_doubts, lift, unnoticed=0.0, every=1):
    """The spans in doubt, had the strokes been found in `lift` while the limb also did `unnoticed`."""
    time_s = TIME_S[::every]
    strokes = repeated(time_s, lift[::every])
    taps = [Segment.judged(at, 0.99, "") for at in done([at.contact_s for at in strokes])]
    judged = with_doubts(taps, Trace(time_s, (lift + unnoticed)[::every], 0.15, time_s < 0), strokes)
    return [(at.observation.start_s, at.observation.end_s) for at in judged if at.needs_review]


def bump(start_s, length_s=0.35):
    return np.sin(np.pi * ((TIME_S - start_s) / length_s).clip(0, 1)) ** 2


# Scores


def test_scores_by_hand():
    """Intervals of 0.2, 0.2, 0.4 and 0.4 s: a mean of 0.3 s and a deviation of 0.1 s; from 5 Hz to 2.5."""
    sizes = zip((1, 1.2, 1.4, 1.8, 2.2), (50, 30, 99, 20, 40), strict=True)
    taps = [done([at_s], measures={"size_pct": size})[0] for at_s, size in sizes]
    assert TAP.scores(taps[::-1]) == {
        "count": 5,
        "rate_hz": 3.33,
        "regularity_pct": 66.7,
        "slowing_pct": 50,
        "shrinking_pct": 25,
    }


def test_striking_out_the_first_repetition_moves_the_ten_seconds():
    taps = done([0, 5, 6, 9.99, 10, 14.9, 15])
    assert TAP.scores(taps)["count"] == 4
    assert TAP.scores([replace(taps[0], observed="none"), *taps[1:]])["count"] == 5


def test_doing_nothing_is_0_and_not_being_seen_is_no_score():
    assert TAP.scores(done([0], "none"))["count"] == TAP.scores(done([1, 2], "other_side"))["count"] == 0
    assert set(TAP.scores(done([0], None)).values()) == set(TAP.scores([]).values()) == {None}


def test_no_interval_spans_a_time_that_was_not_seen():
    scores = TAP.scores([*done([1, 1.5, 6, 6.5]), *done([2], None)])
    assert (scores["count"], scores["rate_hz"]) == (4, 2)


def test_tapping_the_toes_alone_is_no_rock():
    rocks = [*done([1, 2], "rock"), *done([1.5], "toes_only")]
    assert get_task("heel-toe-tap-left").scores(rocks)["count"] == 2


@pytest.mark.parametrize(
    ("touches", "in_order_pct", "errors", "rounds"),
    [("imrpimrpi", 100, 0, 2), ("imrprmimrp", 66.7, 3, 2), ("irpim", 75, 1, 0), ("iii", 0, 2, 0)],
)
def test_the_order_of_fingers(touches, in_order_pct, errors, rounds):
    scores = OPPOSITION.scores([done([n / 2], FINGERS[at])[0] for n, at in enumerate(touches)])
    assert [scores[name] for name in ("in_order_pct", "order_errors", "rounds")] == [
        in_order_pct,
        errors,
        rounds,
    ]


def test_a_site_sets_its_own_order_time_and_bands():
    text = form_text(OPPOSITION.name).replace("duration_s = 10", "duration_s = 4")
    task = with_form(
        OPPOSITION.name, text.replace('"pinky"]', '"pinky", "ring", "middle"]') + "[bands]\ncount = [4, 8]"
    )
    touches = [done([n / 2], FINGERS[at])[0] for n, at in enumerate("imrprmimrp")]
    assert [task.scores(touches)[name] for name in ("count", "order_errors", "band")] == [8, 0, 2]
    assert task.scores(touches[:7])["band"] == 1
    assert (
        task.scores([*touches[:6], replace(touches[6], qualities=frozenset(["cut_short"]))])["band"] is None
    )
    with pytest.raises(BadInputError, match="fingers"):
        with_form(OPPOSITION.name, text.replace('"ring"', '"thumb"'))


# From a signal to repetitions


@given(st.floats(1.5, 5), st.floats(4.2, 40), st.floats(0.3, 30), st.integers(0, 999))
def test_every_cycle_is_found_at_any_size_and_with_uneven_frames(rate_hz, frames_a_cycle, size, seed):
    rng, frame_s = np.random.default_rng(seed), 1 / rate_hz / frames_a_cycle
    time_s = np.cumsum(rng.uniform(0.8, 1.2, math.ceil(16 * frames_a_cycle)) * frame_s)
    cycles = (time_s * rate_hz - 2).clip(0, 12)
    lift = size * (np.abs(np.sin(np.pi * cycles)) * (1 - cycles / 24) + rng.normal(0, 0.01, len(time_s)))
    assert contacts_s(time_s, lift) == pytest.approx(np.arange(3, 15) / rate_hz, abs=0.25 / rate_hz)


def test_a_faint_stroke_counts_on_the_beat_and_not_as_a_bounce():
    steady = sum(bump(n / 2, 0.35) for n in range(1, 12) if n != 6)
    assert len(contacts_s(TIME_S, steady + 0.28 * bump(3, 0.35))) == 11
    assert len(contacts_s(TIME_S, steady + bump(3, 0.35) + 0.28 * bump(3.35, 0.15))) == 11


def test_a_faint_stroke_before_a_run_counts_in_doubt_if_it_keeps_the_beat():
    run = sum(bump(n / 2) for n in range(4, 12))
    margins = [at.margin for at in repeated(TIME_S, run + 0.38 * bump(1.5))]
    assert len(margins) == 9
    assert margins[0] < 0.5 < min(margins[1:])
    assert len(repeated(TIME_S, run + 0.38 * bump(1))) == 8


def test_strokes_that_seem_astray_count_in_doubt_for_as_long_as_they_match_the_run():
    lift, astray = sum(bump(n / 2) for n in range(1, 16)), TIME_S < 3
    [strokes, _] = repetitions_of([Trace(TIME_S, of, 0.15, astray) for of in (lift, 0 * lift)])
    assert [at.margin < 0.5 for at in strokes] == [True] * 5 + [False] * 10


def test_a_few_strokes_long_after_many_are_in_doubt():
    lift = sum(bump(n / 4, 0.2) for n in [*range(2, 18), 30, 31, 32])
    assert [at.margin < 0.5 for at in repeated(TIME_S, lift)] == [False] * 16 + [True] * 3


def test_sitting_down_is_no_repetition():
    sitting_down = 5 * (1 - (TIME_S - 0.5).clip(0, 0.4) / 0.4)
    assert contacts_s(TIME_S, sitting_down + sum(bump(n / 2) for n in range(4, 12)))[0] > 2


def test_a_finger_that_sinks_while_it_waits_keeps_its_first_touch():
    waiting = np.interp(TIME_S, [0, 2.7, 2.85], [1.6, 1, 0])
    found_s = contacts_s(TIME_S, waiting + sum(bump(n / 2) for n in range(6, 12)))
    assert found_s == pytest.approx(np.arange(5, 12) / 2 + 0.33, abs=0.06)


def test_a_long_run_may_have_an_odd_stroke_in_every_few():
    lift = sum(bump(n / 2) * (1 if n % 4 else 0.45) for n in range(1, 16))
    assert len(repeated(TIME_S, lift, shortest_run=5)) == 15


def test_flicker_during_a_held_touch_is_no_stroke():
    lift = sum(bump(n / 2) * (0.4 if n in (6, 7) else 1) for n in range(1, 13))
    assert (len(repeated(TIME_S, lift)), len(repeated(TIME_S, lift, down=0.35))) == (12, 10)


def test_two_that_may_be_one_and_one_that_may_be_two_go_to_the_rater():
    taps = [Segment.judged(at, 0.99, "") for at in done([0, 1, 2, 3, 3.4, 4.4, 5.4, 6.4, 8.4, 9.4, 10.4])]
    doubted = [at.observation for at in doubts.with_odd_beats(taps) if at.needs_review]
    assert [at.start_s for at in doubted] == [3, 3.4, 6.4]
    assert doubted[-1].end_s == 8.4


@pytest.mark.parametrize(("top_s", "doubted"), [(3.5, True), (6.5, False)])
def test_a_long_gap_is_doubted_if_the_limb_spends_it_in_the_air(top_s, doubted):
    taps = done([0, 1, 2, 3, 7, 8, 9])
    taps[3] = replace(taps[3], end_s=top_s)
    assert doubts.with_odd_beats([Segment.judged(at, 0.99, "") for at in taps])[3].needs_review == doubted


@pytest.mark.parametrize("at_s", [4.6, 5.8])
def test_movement_after_the_last_repetition_goes_to_the_rater(at_s):
    lift = sum(bump(n / 2) for n in range(1, 9))
    [(start_s, end_s)] = doubted_s(doubts.with_open_end, lift, 0.4 * bump(at_s))
    assert 4 < start_s < at_s + 0.35 < end_s < at_s + 1
    assert not doubted_s(doubts.with_open_end, lift, 0.1 * bump(at_s))


def test_movement_before_the_first_repetition_goes_to_the_rater():
    lift = sum(bump(n / 2) for n in range(4, 12))
    [(start_s, _)] = doubted_s(doubts.with_open_start, lift, 0.4 * bump(1.4))
    assert start_s == pytest.approx(2.33, abs=0.05)
    assert not doubted_s(doubts.with_open_start, lift, 0.1 * bump(1.4))


def test_a_hesitation_is_doubted_only_if_the_limb_stirs_in_it():
    lift = sum(bump(n / 2) for n in range(1, 16) if n not in (7, 8))
    assert doubted_s(doubts.with_restless_gaps, lift, 0.3 * bump(3.6)) == [
        pytest.approx((3.33, 4.83), abs=0.05)
    ]
    assert not doubted_s(doubts.with_restless_gaps, lift)


def test_with_few_frames_any_late_repetition_may_follow_a_missed_one():
    lift = sum(bump(n / 4 + 0.15 * (n > 10), 0.24) for n in range(2, 20))
    assert doubted_s(doubts.with_restless_gaps, lift, every=4) == [pytest.approx((2.72, 3.12), abs=0.07)]
    assert not doubted_s(doubts.with_restless_gaps, lift)


def test_a_small_stroke_is_doubted_at_the_end_of_a_run_and_not_within_it():
    lift = sum(bump(n / 2) * (0.52 if n in (6, 12) else 1) for n in range(1, 13))
    [(start_s, _)] = doubted_s(doubts.with_small_strokes, lift)
    assert start_s == pytest.approx(6.33, abs=0.05)


def test_a_faint_stretch_is_doubted_and_a_steady_shrinking_is_not():
    faint = sum(bump(n / 2) * (0.42 if n in (7, 8, 9) else 1) for n in range(1, 16))
    starts_s = [start_s for start_s, _ in doubted_s(doubts.with_small_strokes, faint)]
    assert starts_s == pytest.approx([3.83, 4.33, 4.83], abs=0.05)
    assert not doubted_s(doubts.with_small_strokes, sum(bump(n / 2) * 0.95**n for n in range(1, 16)))


def test_fingers_that_barely_open_may_be_resting_together():
    gap = sum(bump(n / 2) for n in range(1, 16)) - 0.7 * np.interp(TIME_S, [3.85, 4, 4.35, 4.5], [0, 1, 1, 0])
    trace, strokes = Trace(TIME_S, gap, 0.15, TIME_S < 0), repeated(TIME_S, gap)
    verdicts = get_task("finger-tap-left")._verdicts(trace, strokes)
    assert [n for n, at in enumerate(verdicts, 1) if at.margin < 0.4] == [8]


@pytest.mark.parametrize(("before_the_wait", "doubted"), [(3, 3), (6, 0)])
def test_a_few_and_then_a_wait_may_be_the_child_getting_ready(before_the_wait, doubted):
    taps = [Segment.judged(at, 0.99, "") for at in done([n + 2 * (n >= before_the_wait) for n in range(12)])]
    assert [at.needs_review for at in doubts.with_early_few(taps)] == [n < doubted for n in range(12)]


def test_a_flicker_of_the_other_limb_takes_no_repetition_away():
    lift = sum(bump(n / 2) for n in range(1, 16))
    flicker = 3 * sum(bump(n / 2) for n in (7, 8, 9))
    own, _ = repetitions_of([Trace(TIME_S, of, 0.15, TIME_S < 0) for of in (lift, flicker)])
    assert len(own) == 15


@given(st.integers(0, 999), st.floats(0.01, 3))
def test_extremes_are_those_of_a_plain_loop(seed, over_s):
    rng = np.random.default_rng(seed)
    time_s, values = np.cumsum(rng.uniform(0.01, 0.2, 30)), rng.random((30, 2))
    windows = [values[np.abs(time_s - at_s) < over_s / 2] for at_s in time_s]
    assert np.array_equal(
        extremes(time_s, values, over_s), [[of(at, axis=0) for at in windows] for of in (np.min, np.max)]
    )


# From a pose


@pytest.mark.parametrize("movement", MOVEMENTS)
@pytest.mark.parametrize("yaw_deg", [-45, 30])
def test_a_steady_child_whose_other_side_echoes(movement, yaw_deg):
    result = scored(f"{movement}-left", performed(movement, 2.05, 22, echo=0.3, yaw_deg=yaw_deg))
    assert result.prediction.status == "scored"
    assert (len(observed(result)), result.scores["count"]) == (22, 21)
    assert result.scores["rate_hz"] == pytest.approx(2.05, abs=0.02)
    assert result.scores["regularity_pct"] > 90
    assert result.scores.get("order_errors", 0) == 0
    assert not any(segment.needs_review for segment in result.prediction.segments)


@pytest.mark.parametrize("movement", MOVEMENTS)
def test_a_child_who_keeps_still_scores_0(movement):
    result = scored(f"{movement}-left", performed(movement, taps=0, length_s=4))
    assert (result.prediction.status, observed(result), result.scores["count"]) == ("scored", ["none"], 0)


@pytest.mark.parametrize("movement", MOVEMENTS)
def test_the_wrong_side_scores_0_and_may_be_a_mirrored_picture(movement):
    result = scored(f"{movement}-left", performed(movement, 2, 8, "right", echo=0.3, length_s=6))
    assert (observed(result), result.scores["count"]) == (["other_side"] * 8, 0)
    assert "mirrored" in result.prediction.reason
    assert all(segment.needs_review for segment in result.prediction.segments)


def test_a_brief_start_with_the_wrong_foot_is_listed():
    pose, wrong = performed("foot-tap", 2, 12, length_s=8), performed("foot-tap", 2, 3, "right", length_s=8)
    pose.image_xy[pose.time_s < 3] = wrong.image_xy[pose.time_s < 3]
    assert observed(scored("foot-tap-left", pose)) == ["other_side"] * 3 + ["tap"] * 8


def test_plain_taps_are_not_heel_and_toe():
    result = scored("heel-toe-tap-left", performed("foot-tap", 2, 8, length_s=6))
    assert (observed(result), result.scores["count"]) == (["toes_only"] * 8, 0)


def test_a_hand_that_is_held_up_does_not_pat():
    pose = performed("finger-tap", length_s=5)
    pose.image_xy[:, : len(JOINTS)] = pose.xyz_m[:, : len(JOINTS)] = np.nan
    pose.image_xy[..., 1] += 10 * np.sin(2 * np.pi * 3 * pose.time_s)[:, None]
    assert scored("hand-pat-left", pose).scores["count"] == 0


def test_a_finger_that_is_plainly_out_of_order_stays_so():
    simulation = simulate(OPPOSITION, 2, Child(error_rate=1), Filming())
    result = scored(OPPOSITION.name, simulation.pose())
    assert observed(result) == [at.observed for at in simulation.truth]
    assert result.scores["order_errors"] > 3


def test_too_few_frames_for_the_rate_still_give_the_count():
    result = scored("finger-tap-left", performed("finger-tap", 4.45, 48, frames_a_second=15))
    assert (result.prediction.status, result.scores["count"]) == ("partial", 45)
    assert "15 frames a second" in result.prediction.reason


def test_a_short_recording_gives_what_it_has():
    result = scored("finger-tap-left", performed("finger-tap", 2, length_s=2.2))
    assert (result.prediction.status, result.scores["count"]) == ("partial", 2)
    assert "Film all 10 s" in result.prediction.reason


@pytest.mark.parametrize("movement", ["foot-tap", "hand-pat", "finger-tap"])
def test_a_gap_is_named_and_leaves_the_rate(movement):
    result = scored(f"{movement}-left", hide(performed(movement, 2, 21), 4.1, 6.1))
    assert (result.prediction.status, result.scores["count"]) == ("partial", pytest.approx(16, abs=1))
    assert result.scores["rate_hz"] == pytest.approx(2, abs=0.03)
    assert "can't be seen from 0:04" in result.prediction.reason


def test_practice_before_a_pause_is_pointed_out():
    pose = performed("foot-tap", 3, 50, length_s=18)
    pause = (pose.time_s > 3) & (pose.time_s < 6)
    pose.image_xy[pause] = pose.image_xy[0]
    assert "If the first part was practice" in TAP.predict(pose).reason


def without_fingers(pose):
    arrays = {name: getattr(pose, name)[:, : len(JOINTS)] for name in ("image_xy", "xyz_m", "confidence")}
    return replace(pose, joints=JOINTS, depth="measured", **arrays)


def test_a_motion_file_without_fingers_has_pats_and_no_finger_taps():
    pose = without_fingers(performed("hand-pat", 3.05, yaw_deg=80))
    assert scored("hand-pat-left", pose).scores["count"] == 31
    prediction = scored("finger-tap-left", pose).prediction
    assert (prediction.status, "no fingers" in prediction.reason) == ("unscorable", True)


@pytest.mark.parametrize("movement", ["hand-pat", "finger-tap"])
def test_a_hand_needs_no_body(movement):
    pose = performed(movement, 3.05)
    pose.image_xy[:, : len(JOINTS)] = pose.xyz_m[:, : len(JOINTS)] = np.nan
    assert scored(f"{movement}-left", pose).scores["count"] == 31


def test_feet_out_of_the_picture_are_unscorable():
    prediction = TAP.predict(performed("foot-tap", fill=1.5))
    assert (prediction.status, "left foot can't be seen" in prediction.reason) == ("unscorable", True)


@pytest.mark.parametrize("movement", MOVEMENTS)
def test_simulated_children_are_counted_at_any_scale_and_in_a_mirror(movement):
    for seed in range(3):
        simulation = simulate(get_task(f"{movement}-left"), seed)
        pose = simulation.pose()
        scores = scored(f"{movement}-left", pose).scores
        assert scores["count"] == pytest.approx(simulation.measures["count"], abs=1)
        columns = np.r_[OPPOSITE, HAND_COLUMNS[1], HAND_COLUMNS[0]][: len(pose.joints)]
        mirrored = replace(
            pose,
            image_xy=3 * ([640, 0] + pose.image_xy[:, columns] * [-1, 1]),
            xyz_m=1.4 * pose.xyz_m[:, columns] * [-1, 1, 1],
            confidence=pose.confidence[:, columns],
            image_size=(1920, 1440),
        )
        assert scored(f"{movement}-right", mirrored).scores == pytest.approx(scores, abs=0.11)


def test_each_movement_resembles_its_own_activity_and_marching_none():
    tasks = [get_task(f"{movement}-left") for movement in ("foot-tap", "hand-pat", "finger-tap")]
    poses = [performed(task.name.removesuffix("-left"), length_s=6) for task in tasks]
    poses.append(simulate(get_task("march-fast"), 0).pose(noise=1))
    found = [[task.resemblance(Figure(pose)) for task in tasks] for pose in poses]
    assert found == pytest.approx(np.eye(4, 3), abs=0.2)


@cache
def five_seconds_of(movement):
    return performed(movement, length_s=5)


@settings(max_examples=100)
@given(
    st.sampled_from(MOVEMENTS), st.integers(1, 150), st.sampled_from([0, 0.002, 0.05]), st.integers(0, 999)
)
def test_no_pose_gives_an_error_or_a_score_that_is_no_number(movement, frames, noise, seed):
    rng, pose = np.random.default_rng(seed), five_seconds_of(movement)
    rows = np.sort(rng.choice(150, frames, replace=False))
    lost = (rng.random((frames, 1)) < rng.random() / 2) | (rng.random((frames, len(pose.joints))) < noise)

    def damaged(values, scale):
        return np.where(
            lost[..., None], np.nan, values[rows] + rng.normal(0, scale * noise, values[rows].shape)
        )

    arrays = damaged(pose.image_xy, 400), damaged(pose.xyz_m, 1), pose.confidence[rows]
    result = scored(
        f"{movement}-left",
        PoseSequence(pose.time_s[rows], *arrays, pose.image_size, 5, "", joints=pose.joints),
    )
    assert result.prediction.segments
    for segment in result.prediction.segments:
        result.task.check(segment.observation)
    assert all(
        value is None or (type(value) in (int, float) and math.isfinite(value))
        for value in result.scores.values()
    )
