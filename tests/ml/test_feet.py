from dataclasses import replace

import numpy as np
import pytest

from kinescore_ml.errors import BadInputError
from kinescore_ml.feet import add_feet
from kinescore_ml.pose.skeleton import FEET, INDEX
from kinescore_ml.simulation import Child, Filming
from kinescore_ml.simulation.act import Act
from kinescore_ml.simulation.motion import Motion
from kinescore_ml.simulation.simulating import film
from kinescore_ml.tasks import get_task
from tests.ml.puppet import hide

TASK = get_task("foot-tap-left")


def filmed(taps):
    motion = Motion(Child())
    motion.sit()
    for n in range(taps):
        motion.feet["left"].pitch_deg.bump(25, 0.3 + n / 5, 0.2)
    return film(TASK, Act(motion, 2.5), 0, Filming(yaw_deg=25, size=(480, 360), sensor_noise=2))


@pytest.fixture(scope="module")
def tapping(tmp_path_factory):
    """Ten taps at 5 Hz, and a pose that has missed them all."""
    simulation = filmed(10)
    video = simulation.render(tmp_path_factory.mktemp("feet") / "taps.mp4")
    return video, filmed(0).pose(), simulation.pose()


def test_taps_that_the_pose_missed_are_taken_from_the_video(tapping):
    video, still, true = tapping
    pose, toes = add_feet(video, still, (told := []).append), INDEX["left_foot_index"]
    for name in ("image_xy", "xyz_m"):
        found, truth = (getattr(of, name)[:, toes, 1] for of in (pose, true))
        assert np.corrcoef(found, truth)[0, 1] > 0.9
        assert found.std() == pytest.approx(truth.std(), rel=0.25)
        assert np.array_equal(*(np.delete(getattr(of, name), FEET, axis=1) for of in (pose, still)))
    assert np.ptp(pose.image_xy[:, INDEX["right_foot_index"], 1]) < 2
    assert [at.observation.observed for at in TASK.predict(pose).segments] == ["tap"] * 10
    assert told[-1] == 1
    assert pose.made_by != still.made_by


@pytest.mark.parametrize("gone_s", [(1, 1.5), (0, 3)])
def test_gaps_stay_gaps(tapping, gone_s):
    still = hide(filmed(0).pose(), *gone_s)
    assert np.array_equal(np.isnan(add_feet(tapping[0], still).xyz_m), np.isnan(still.xyz_m))


def test_the_pose_of_another_video_is_refused(tapping):
    video, still, _ = tapping
    with pytest.raises(BadInputError, match="not made from this video"):
        add_feet(video, replace(still, time_s=still.time_s * 0.9))
