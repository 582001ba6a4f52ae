"""What holds for every task, and for every form."""

import json
from dataclasses import replace

import numpy as np
import pytest

from kinescore_ml.errors import BadInputError
from kinescore_ml.pose.skeleton import INDEX
from kinescore_ml.predicting import predict
from kinescore_ml.scoring import Result
from kinescore_ml.simulation import simulate
from kinescore_ml.tasks import Cue, all_tasks, form_text, get_task, with_form

ONE_A_SCORER = sorted({task.form.scorer: name for name, task in all_tasks().items()}.values())
PER_FRAME = ("image_xy", "xyz_m", "confidence")


def report(task, pose, cues=()):
    """Through JSON, which refuses NaN and NumPy's own numbers."""
    return json.loads(json.dumps(Result(task, predict(task, pose, cues)).as_dict(), allow_nan=False))


def without(pose, frames=slice(None), joints=slice(None)):
    arrays = {name: getattr(pose, name).copy() for name in PER_FRAME}
    for array in arrays.values():
        array[frames, joints] = np.nan
    return replace(pose, **arrays)


def only(pose, frames):
    return pose.on_frames(pose.time_s[frames], pose.time_s[frames][-1] + 0.03, lambda rows: rows[frames])


@pytest.fixture(scope="module", params=ONE_A_SCORER)
def performed(request):
    simulation = simulate(get_task(request.param), 3)
    return simulation.task, simulation.pose(noise=0.5), simulation.cues


def test_the_battery_has_every_task_by_its_documented_name():
    sided = (
        "one-foot",
        "finger-nose",
        "foot-tap",
        "heel-toe-tap",
        "hand-pat",
        "finger-tap",
        "finger-opposition",
    )
    names = {
        "htks-1",
        "htks-2",
        "htks-3",
        "natural-walk",
        "gait-on-toes",
        "tandem-gait",
        "arms-outstretched",
        "cross-body",
    }
    names |= {f"{task}-{side}" for task in sided for side in ("left", "right")}
    names |= {
        f"{task}-{pace}"
        for task in ("march", "ball-pass", "ball-lights", "sailor")
        for pace in ("slow", "fast")
    }
    assert names <= set(all_tasks())


def test_scores_are_the_declared_measures_and_segments_are_valid(performed):
    task, pose, cues = performed
    found = report(task, pose, cues)
    assert list(found["scores"]) == [measure.name for measure in task.measures]
    assert "looks like" not in (found["reason"] or "")
    assert not cues or len(found["segments"]) == len(cues)
    for segment in task.predict(pose, cues).segments:
        task.check(segment.observation)
        assert segment.evidence


@pytest.mark.filterwarnings("error")
def test_nobody_in_view_is_unscorable_and_never_zero(performed):
    task, pose, cues = performed
    found = report(task, replace(without(pose), ball_xy=None), cues)
    assert (found["status"], bool(found["reason"])) == ("unscorable", True)
    assert set(found["scores"].values()) == {None}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("frames", [slice(0, 1), slice(0, 3), slice(0, 70), slice(None, None, 12)])
def test_a_scrap_of_a_recording_says_what_is_missing_or_gives_what_was_seen(performed, frames):
    task, pose, cues = performed
    found = report(task, only(pose, frames), cues)
    assert (found["status"] == "scored") == (found["reason"] is None)
    assert frames.step is None or found["status"] != "scored"


@pytest.mark.filterwarnings("error")
def test_single_lost_joints_change_no_main_score(performed):
    task, pose, cues = performed
    lost = pose
    for frame, joint in enumerate(INDEX.values()):
        lost = without(lost, 2 + 3 * frame, joint)
    main = task.measures[0].name
    assert report(task, lost, cues)["scores"][main] == pytest.approx(
        report(task, pose, cues)["scores"][main], abs=0.1
    )


@pytest.mark.parametrize(
    ("performs", "filed_as"),
    [
        ("one-foot-left", "htks-1"),
        ("htks-2", "one-foot-left"),
        ("htks-1", "arms-outstretched"),
        ("arms-outstretched", "tandem-gait"),
        ("sailor-slow", "ball-lights-slow"),
        ("natural-walk", "finger-nose-left"),
    ],
)
def test_a_recording_of_another_task_is_flagged(performs, filed_as):
    found = report(get_task(filed_as), simulate(get_task(performs), 3).pose(noise=0.5))
    assert f"looks like {get_task(performs).activity}," in found["reason"]
    assert all(segment["needs_review"] for segment in found["segments"])


def test_a_form_and_a_start_time_give_the_cues():
    assert get_task("march-fast").cues_from(2)[:3] == (Cue(2, "beat"), Cue(2.6, "beat"), Cue(3.2, "beat"))
    assert [cue.time_s for cue in get_task("ball-lights-slow").cues_from(1)] == list(range(1, 33, 2))
    with pytest.raises(BadInputError, match="no cues at a set pace"):
        get_task("tandem-gait").cues_from(0)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("cue_every_s", "cue_evry_s", "unknown field `cue_evry_s`"),
        ('order = ["toes"', 'order = ["knees"', "`order` has “knees”"),
        ('scorer = "htks"', 'scorer = "os"', "for another task"),
        ('[["head", "toes"]]', '[["head", "toes"], ["head", "knees"]]', "one pair only"),
        ("[phrases]", "[bands]\ntotal = [9, 3]\n[phrases]", "middle band"),
        ("[phrases]", "[bands]\nspeed = [1, 3]\n[phrases]", "`bands` has “speed”"),
        ("version = 1", "version = ", "line 2"),
    ],
)
def test_a_mistake_in_a_form_is_named(old, new, message):
    with pytest.raises(BadInputError, match=message):
        with_form("htks-1", form_text("htks-1").replace(old, new))


def test_a_site_can_set_bands_where_none_are_known():
    task = with_form(
        "htks-1", form_text("htks-1").replace("[phrases]", "[bands]\ntotal = [8, 15]\n[phrases]")
    )
    simulation = simulate(task, 1)
    for right, band in ((3, 0), (4, 1), (7, 1), (8, 2)):
        answers = [task.expected(at.cue) if n < right else "none" for n, at in enumerate(simulation.truth)]
        seen = [
            replace(at, observed=answer, qualities=frozenset())
            for at, answer in zip(simulation.truth, answers, strict=True)
        ]
        assert (task.scores(seen)["band"], task.scores(seen[:9])["band"]) == (band, None)
