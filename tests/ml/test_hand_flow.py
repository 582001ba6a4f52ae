from contextlib import closing

import numpy as np
import pytest

from kinescore_ml.hands.flow import LowHands
from kinescore_ml.pose.second_pass import pictures_of
from kinescore_ml.pose.skeleton import INDEX, both, pair
from kinescore_ml.simulation import Child, Filming
from kinescore_ml.simulation.act import Act
from kinescore_ml.simulation.motion import Motion
from kinescore_ml.simulation.simulating import film
from kinescore_ml.tasks import get_task
from tests.ml.puppet import hide

TASK = get_task("hand-pat-left")
HANDS = [INDEX[name] for name in both("wrist", "index", "pinky", "thumb")]


def filmed(pats):
    motion = Motion(Child())
    motion.sit()
    for n in range(pats):
        motion.hands["left"].offset_m.bump((0, 0.06, 0), 0.3 + n / 5, 0.2)
    return film(TASK, Act(motion, 2.5), 0, Filming(yaw_deg=25, size=(480, 360), sensor_noise=2))


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    """Ten pats at 5 Hz."""
    return filmed(10).render(tmp_path_factory.mktemp("hands") / "pats.mp4")


def followed(video, pose):
    hands = LowHands(pose)
    with closing(pictures_of(video, pose, None)) as source:
        for frame, picture in source:
            hands.advance(frame, picture)
    return hands.followed()


def test_pats_that_the_pose_missed_are_taken_from_the_video(video):
    still, true = filmed(0).pose(), filmed(10).pose()
    pose = followed(video, still)
    for name in ("image_xy", "xyz_m"):
        found, truth = (getattr(of, name)[:, INDEX["left_index"], 1] for of in (pose, true))
        assert np.corrcoef(found, truth)[0, 1] > 0.85
        assert found.std() == pytest.approx(truth.std(), rel=0.35)
        assert np.array_equal(*(np.delete(getattr(of, name), HANDS, axis=1) for of in (pose, still)))
    patting_px, beside_px = np.ptp(pose.image_xy[:, pair("index"), 1], axis=0)
    assert beside_px < patting_px / 2  # Or the scorer would not take it for an echo.
    assert [at.observation.observed for at in TASK.predict(pose).segments] == ["pat"] * 10


@pytest.mark.parametrize("gone_s", [(1, 1.5), (0, 3)])
def test_gaps_stay_gaps(video, gone_s):
    still = hide(filmed(0).pose(), *gone_s)
    assert np.array_equal(np.isnan(followed(video, still).xyz_m), np.isnan(still.xyz_m))
