"""Metronomes with known beats, and sounds that are none."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.accuracy.voices import CLICKS, click, filmed, in_room, mixed
from kinescore_ml.speech import Hearing, cues_heard, find_beats
from kinescore_ml.tasks import get_task
from tests.ml.clips import HTKS, ONE_FOOT


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    video = tmp_path_factory.mktemp("beats") / "room.mp4"

    def find(sounds, seed=0):
        duration_s = max(time_s for time_s, _ in sounds) + 1
        return find_beats(filmed(video, in_room(mixed(sounds, duration_s), seed)))

    return find


@settings(max_examples=10)
@given(st.sampled_from(CLICKS), st.integers(50, 180), st.floats(0.3, 2), st.booleans(), st.integers(0, 99))
def test_every_click_is_found_in_a_noisy_room(found, kind, tempo, first_s, accents, seed):
    beats_s = first_s + np.arange(10) * 60 / tempo
    sounds = [(time_s, click(kind, accent=accents and n % 4 == 0)) for n, time_s in enumerate(beats_s)]
    assert found(sounds, seed) == pytest.approx(beats_s, abs=0.01)


def test_a_missed_click_is_filled_in_also_across_two_blocks_of_sound(found):
    beats_s = 24 + 0.6 * np.arange(20)
    sounds = [(time_s, click("wood block")) for time_s in np.delete(beats_s, [4, 11, 12])]
    assert found(sounds) == pytest.approx(beats_s, abs=0.01)


def test_two_tempos_are_kept_apart(found):
    beats_s = np.concatenate([1 + np.arange(8) * 60 / 65, 12.3 + 0.6 * np.arange(8)])
    assert found([(time_s, click("beep")) for time_s in beats_s]) == pytest.approx(beats_s, abs=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_even_footsteps_are_no_metronome(found, seed):
    random = np.random.default_rng(seed)
    steps_s = 1 + np.cumsum(random.normal(0.55, 0.02, 20))
    assert not len(found([(time_s, click("click") * random.uniform(0.7, 1.3)) for time_s in steps_s], seed))


@pytest.mark.parametrize("video", [HTKS, ONE_FOOT], ids=["speech", "no sound"])
def test_no_beats_are_invented(video):
    assert not len(find_beats(video))


def marched(*runs):
    """Each run is its first beat's time, its tempo and its number of beats."""
    beats_s = np.concatenate(
        [[], *(first_s + np.arange(count) * 60 / tempo for first_s, tempo, count in runs)]
    )
    return cues_heard(Hearing(True, beats_s=beats_s), get_task("march-fast"))


def test_the_run_at_the_forms_tempo_is_given_whole():
    heard = marched((1, 100, 12), (20, 65, 12))
    assert [time_s for time_s, _ in heard.cues] == pytest.approx(1 + 0.6 * np.arange(12))
    assert [(at.time_s, at.text) for at in heard.left_out] == [(20, "12 beats")]
    assert heard.doubt is None


@pytest.mark.parametrize(
    ("runs", "count", "doubt"),
    [
        ([], 0, "No metronome"),
        ([(1, 65, 8)], 8, "ran at 65 beats a minute, and the form has 100"),
        ([(1, 100, 6)], 6, "The form has 8 beats, and the sound has 6"),
        ([(1, 100, 8), (20, 100, 9)], 9, "more than once; the run from 0:20"),
    ],
)
def test_beats_that_dont_fit_the_form_are_doubted(runs, count, doubt):
    heard = marched(*runs)
    assert len(heard.cues) == count
    assert doubt in heard.doubt
