"""Finding the ball in rendered video, against the place where the simulator put it."""

from dataclasses import replace

import numpy as np
import pytest

from kinescore_ml.ball import add_ball, estimate
from kinescore_ml.errors import BadInputError
from kinescore_ml.simulation import Child, Filming
from kinescore_ml.simulation.act import Act
from kinescore_ml.simulation.acts.ball_player import Player, Timing
from kinescore_ml.simulation.simulating import film
from kinescore_ml.tasks import get_task

GREEN_SHIRT, TENNIS = (45, 145, 110), (190, 225, 40)


def clip(folder, colour, rate=15):
    """Three passes, with their true pose. Without a colour they are mimed."""
    player = Player(Child(shirt=GREEN_SHIRT), np.random.default_rng(2), (0, 0, 0, 1))
    for start_s in (0.2, 1.2, 2.2):
        player.pass_ball(Timing(start_s, 0.4, start_s + 0.4, 0.4))
    player.ball.colour = colour
    player.motion.ball = player.ball if colour else None
    filming = Filming(yaw_deg=20, size=(320, 320), frames_a_second=rate, sensor_noise=2)
    sim = film(get_task("ball-pass-slow"), Act(player.motion, 3.2), 0, filming)
    return sim.render(folder / "clip.mp4"), sim.pose()


def assert_follows(found, true):
    off = np.linalg.norm(found.ball_xy - true.ball_xy, axis=1) / np.ptp(true.image_xy[0, :, 1])
    assert np.mean(off < 0.02) > 0.85
    assert np.nanmax(off) < 0.06


@pytest.fixture(scope="module")
def tennis(tmp_path_factory):
    return clip(tmp_path_factory.mktemp("ball"), TENNIS)


@pytest.mark.parametrize("colour", [(225, 45, 40), (40, 90, 215), (70, 190, 100)])
def test_a_ball_of_any_colour_is_followed(tmp_path, colour):
    video, true = clip(tmp_path, colour)
    assert_follows(add_ball(video, replace(true, ball_xy=None)), true)


def test_a_fast_video_is_taken_in_stretches_with_a_place_for_every_frame(tmp_path, monkeypatch):
    monkeypatch.setattr(estimate, "_MAX_PICTURES", 60)
    video, true = clip(tmp_path, TENNIS, rate=60)
    assert_follows(add_ball(video, replace(true, ball_xy=None)), true)


def test_empty_hands_have_no_ball(tmp_path):
    assert np.isnan(add_ball(*clip(tmp_path, None)).ball_xy).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seen", [0, 1, 35])
def test_there_is_no_ball_without_the_person(tennis, seen):
    video, true = tennis
    image_xy, shares = true.image_xy.copy(), []
    image_xy[seen:] = np.nan
    found = add_ball(video, replace(true, image_xy=image_xy), shares.append)
    assert np.isnan(found.ball_xy[seen:]).all()
    assert np.isfinite(found.ball_xy).any() == (seen > 1)
    assert shares[-1] == 1


def test_the_pose_of_another_video_is_refused(tennis):
    video, true = tennis
    with pytest.raises(BadInputError, match="not made from this video"):
        add_ball(video, replace(true, time_s=true.time_s / 2))
