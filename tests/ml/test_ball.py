"""The ball tasks' points and scores, and what they make of simulated poses."""

import math
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinescore_ml.pose.skeleton import OPPOSITE, pair
from kinescore_ml.simulation import Child, Filming, simulate
from kinescore_ml.simulation.act import Act
from kinescore_ml.simulation.acts.ball_player import STYLES, Player, Timing
from kinescore_ml.simulation.simulating import film
from kinescore_ml.tasks import Cue, Observation, get_task
from kinescore_ml.tasks.figure import Figure
from kinescore_ml.tasks.swells import swells

LIGHTS, PASS = get_task("ball-lights-slow"), get_task("ball-pass-slow")
TRIALS = ("two-colours", "slow", "fast", "shown-slow", "shown-fast")
MOVES = ["pass", "raise", "hold", "pass", "twitch", "raise", "pass", "pass"]
SEEN = [move.replace("twitch", "hold") for move in MOVES]
CUES = [Cue(1.0 + 2 * n, "green") for n in range(len(MOVES))]


def played(moves, style="drop", *, turn_s=1.0, every_s=2.0, **filming):
    """A move every `every_s` from 1 s on, whose second part begins `turn_s` into its time."""
    player = Player(Child(), np.random.default_rng(5), [float(style == other) for other in STYLES])
    for n, move in enumerate(moves):
        turn_at_s, part_s = 1 + n * every_s + turn_s, min(0.4 * every_s, 0.7 * turn_s, 0.5)
        timing = Timing(turn_at_s - part_s, part_s, turn_at_s, part_s)
        if move in ("pass", "drop"):
            caught_s = player.pass_ball(timing)
        if move == "drop":
            player.drop(caught_s, 1 + (n + 1) * every_s, 1 + (n + 2) * every_s)
        elif move == "raise":
            player.raise_ball(timing)
        elif move == "twitch":
            player.twitch(timing.start_s)
        elif move == "scratch":
            player.scratch(timing.start_s, 1.2)
    return film(LIGHTS, Act(player.motion, 2 + len(moves) * every_s), 0, Filming(**filming)).pose(noise=1)


@cache
def usual():
    return played(MOVES)


def responses(pose, cues=CUES, task=LIGHTS):
    return [segment.observation.observed for segment in task.predict(pose, cues).segments]


def scores(pose, cues, task):
    return task.scores([segment.observation for segment in task.predict(pose, cues).segments])


def frames(pose, rows):
    arrays = {name: getattr(pose, name)[rows] for name in ("image_xy", "xyz_m", "confidence", "ball_xy")}
    time_s = pose.time_s[rows] - pose.time_s[rows][0]
    return replace(pose, time_s=time_s, duration_s=time_s[-1] + 1 / 30, **arrays)


def observed(cue, response, *qualities):
    return Observation(0, 1, cue, response, frozenset(qualities))


def test_the_five_trials_have_sixteen_cues_and_six_reds():
    tasks = [get_task(f"ball-lights-{trial}") for trial in TRIALS]
    assert {(task.form.items, task.form.order.count("red"), task.cues) for task in tasks} == {
        (16, 6, ("green", "yellow", "red"))
    }
    assert [task.cue_every_s for task in tasks] == [2, 2, 1.2, 2, 1.2]
    assert [bool(task.spoken) for task in tasks] == [True, True, True, False, False]


def test_lights_scores_worked_by_hand():
    given = [
        observed("green", "pass", "on_beat"),
        observed("green", "pass", "dropped"),
        observed("yellow", "pass", "on_beat"),
        observed("yellow", "raise", "on_beat"),
        observed("red", "hold"),
        observed("red", "none"),
    ]
    found = LIGHTS.scores(given)
    assert (found["total"], found["rhythm"], found["inhibition"], found["band"]) == (4, 2, 1, None)


@pytest.mark.parametrize(("right", "band"), [(7, 0), (8, 1), (13, 1), (14, 2)])
def test_lights_bands(right, band):
    order = enumerate(LIGHTS.form.order)
    given = [observed(cue, LIGHTS.expected(cue) if n < right else "none") for n, cue in order]
    assert LIGHTS.scores(given)["band"] == band


@pytest.mark.parametrize(("still", "band"), [(2, 0), (3, 1), (5, 1), (6, 2)])
def test_inhibition_bands(still, band):
    given = [observed("red", "hold" if n < still else "pass") for n in range(6)]
    assert LIGHTS.scores(given + [observed("green", "pass")] * 10)["inhibition_band"] == band


@pytest.mark.parametrize(("caught", "band"), [(4, 0), (5, 1), (6, 1), (7, 2)])
def test_pass_bands_leave_out_dropped_balls(caught, band):
    found = PASS.scores([observed("beat", "pass", *["dropped"] * (n >= caught)) for n in range(8)])
    assert (found["total"], found["passes"], found["band"]) == (caught, 8, band)


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize(("yaw_deg", "rate"), [(0, 30), (45, 10), (-45, 200)])
def test_every_style_is_read_with_the_ball(style, yaw_deg, rate):
    assert responses(played(MOVES, style, yaw_deg=yaw_deg, frames_a_second=rate)) == SEEN


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("depth", ["estimated", "measured"])
def test_every_style_is_read_from_the_hands(style, depth):
    assert responses(replace(played(MOVES, style, yaw_deg=20), ball_xy=None, depth=depth)) == SEEN


@pytest.mark.parametrize(("turn_s", "on_beat"), [(0.35, False), (0.8, True), (1.1, True), (1.6, False)])
def test_the_second_part_belongs_on_the_second_beat(turn_s, on_beat):
    segments = LIGHTS.predict(played(["pass", "raise"], turn_s=turn_s), CUES[:2]).segments
    assert [at.observation.observed for at in segments] == ["pass", "raise"]
    assert ["on_beat" in at.observation.qualities for at in segments] == [on_beat] * 2


def test_a_late_move_answers_the_cue_in_which_it_began():
    assert responses(played(["pass", "hold"], "lower", turn_s=1.95), CUES[:2]) == ["pass", "hold"]


@pytest.mark.parametrize("with_ball", [True, False])
def test_the_empty_hand_makes_no_move(with_ball):
    pose = played(["pass", "raise", "scratch", "raise", "pass"])
    found = responses(pose if with_ball else replace(pose, ball_xy=None), CUES[:5])
    assert found == ["pass", "raise", "hold", "raise", "pass"]


@pytest.mark.parametrize("with_ball", [True, False])
def test_a_dropped_ball_is_sent_to_review(with_ball):
    pose = played(["pass", "drop", "fetch", "pass", "pass"])
    segments = LIGHTS.predict(pose if with_ball else replace(pose, ball_xy=None), CUES[:5]).segments
    assert [at.observation.observed for at in segments] == ["pass", "pass", "none", "pass", "pass"]
    assert ["dropped" in at.observation.qualities for at in segments] == [False, True, False, False, False]
    assert [at.needs_review for at in segments] == [False, True, True, False, False]


def test_a_watch_that_was_taken_for_the_ball_does_not_outvote_the_hands():
    assert responses(replace(usual(), ball_xy=usual().image_xy[:, pair("wrist")[0]])) == SEEN


def test_a_ball_that_is_hidden_while_it_crosses():
    crossing = (usual().time_s - 1) % 2 > 0.4
    assert responses(replace(usual(), ball_xy=np.where(crossing[:, None], np.nan, usual().ball_xy))) == SEEN


@pytest.mark.parametrize(("lag_s", "rhythm"), [(0, 6), (0.4, 0), (0.7, 0)])
def test_passes_keep_their_beats_whatever_the_lag(lag_s, rhythm):
    moves = ["pass", "pass", "none", "pass", "none", "pass", "pass", "pass"]
    pose, cues = played(moves, "meet", turn_s=0.7, every_s=1), PASS.cues_from(1.78 - lag_s)
    assert responses(pose, cues, PASS) == moves
    assert scores(pose, cues, PASS)["rhythm"] == rhythm


def test_a_child_who_keeps_still_scores_0():
    pose = played(["hold"] * 5)
    assert scores(pose, PASS.cues_from(1), PASS)["total"] == 0
    assert responses(pose, (), PASS) == ["none"]
    assert PASS.resemblance(Figure(pose)) < 0.1 < 0.9 < PASS.resemblance(Figure(usual()))


def test_without_cues_the_moves_are_given():
    assert LIGHTS.predict(usual()).status == "partial"
    assert responses(usual(), ()) == [move for move in SEEN if move != "hold"]
    assert scores(usual(), (), PASS)["passes"] == 4


def test_what_was_not_seen_is_not_a_hold():
    gone = ((usual().time_s > 5) & (usual().time_s < 7))[:, None, None]
    pose = replace(
        usual(), **{at: np.where(gone, np.nan, getattr(usual(), at)) for at in ("image_xy", "xyz_m")}
    )
    assert responses(pose) == [*SEEN[:2], None, *SEEN[3:]]
    assert LIGHTS.predict(pose, CUES).reason == "The child is not in view from 0:05."
    assert scores(pose, CUES, LIGHTS)["total"] is None
    assert responses(frames(usual(), slice(0, 160))) == [*SEEN[:2], *[None] * 6]


def test_the_feet_are_not_needed():
    waist_up = replace(usual(), image_size=(640, int(usual().image_xy[:, pair("knee"), 1].min())))
    assert LIGHTS.predict(waist_up, CUES).status == "scored"


def test_a_side_view_is_doubted():
    assert "Film from the front" in LIGHTS.predict(played(MOVES, yaw_deg=85), CUES).reason


@pytest.mark.parametrize(
    "name", ["ball-lights-fast", "ball-lights-two-colours", "ball-pass-fast", "ball-pass-slow"]
)
def test_simulated_children(name):
    task = get_task(name)
    for sim in (simulate(task, seed) for seed in range(3)):
        assert responses(sim.pose(noise=1), sim.cues, task) == [at.observed for at in sim.truth]
        assert scores(sim.pose(noise=1), sim.cues, task)["total"] == sim.measures["total"]


@given(st.floats(0.3, 4), st.floats(0, 50), st.floats(0.6, 1.5), st.booleans(), st.booleans())
def test_size_start_tempo_and_mirroring_change_nothing(scale, shift_s, slower, mirrored, with_ball):
    pose, joints = usual(), OPPOSITE if mirrored else slice(None)
    factor, origin = scale * np.array([-1 if mirrored else 1, 1]), [640 * scale * mirrored, 0]
    changed = replace(
        pose,
        time_s=pose.time_s * slower + shift_s,
        duration_s=pose.duration_s * slower + shift_s,
        image_xy=pose.image_xy[:, joints] * factor + origin,
        xyz_m=pose.xyz_m[:, joints] * [-1 if mirrored else 1, 1, 1],
        ball_xy=pose.ball_xy * factor + origin if with_ball else None,
        image_size=(round(640 * scale), round(480 * scale)),
    )
    assert responses(changed, [Cue(at_s * slower + shift_s, cue) for at_s, cue in CUES]) == SEEN


@pytest.mark.filterwarnings("error")
@given(
    st.sampled_from([LIGHTS, PASS]),
    st.integers(0, 500),
    st.integers(1, 300),
    st.sampled_from([1, 3, 40]),
    st.lists(st.floats(0, 12), max_size=6, unique=True),
    st.sampled_from([0, 5, 80]),
    st.integers(0, 99),
)
def test_any_piece_of_a_recording_gives_a_result(task, first, count, step, times_s, noise_px, seed):
    pose, rng = frames(usual(), slice(first, first + count, step)), np.random.default_rng(seed)
    gone = (rng.random(len(pose.time_s)) < rng.choice([0, 0.5]))[:, None, None]
    pose = replace(
        pose,
        image_xy=np.where(gone, np.nan, rng.normal(pose.image_xy, noise_px)),
        xyz_m=np.where(gone, np.nan, pose.xyz_m),
        ball_xy=np.where(gone[:, 0], np.nan, rng.normal(pose.ball_xy, noise_px)),
    )
    segments = task.predict(pose, [Cue(at_s, task.cues[0]) for at_s in times_s]).segments
    assert not times_s or len(segments) == len(times_s)
    values = list(task.scores([segment.observation for segment in segments]).values())
    for segment in segments:
        task.check(segment.observation)
        values += [segment.confidence, *segment.observation.measures.values()]
    assert all(value is None or (type(value) in (int, float) and math.isfinite(value)) for value in values)


def test_a_swell_is_measured_and_a_drift_is_not():
    time_s = np.arange(0, 12, 0.01)
    bump = 0.1 * (1 - np.cos(np.pi * np.clip(time_s - 1, 0, 2)))
    (found,) = swells(time_s, bump + np.interp(time_s, [5, 8, 11], [0, 0.1, 0]), 0.03)
    assert found.size == pytest.approx(0.2, abs=0.02)
    assert [*found.halfway_s, *found.fall_s] == pytest.approx([1.5, 2.5, 2, 3], abs=0.08)


def test_cues_that_were_timed_late_put_every_response_in_doubt():
    told = {"pass": "green", "raise": "yellow", "hold": "red"}
    pose = played(SEEN, turn_s=0.6)
    for late_s, doubted in ((0, False), (0.6, True)):
        cues = [Cue(cue.time_s + late_s, told[move]) for cue, move in zip(CUES, SEEN, strict=True)]
        segments = LIGHTS.predict(pose, cues).segments
        assert all(at.needs_review and "times late" in at.evidence for at in segments) == doubted
