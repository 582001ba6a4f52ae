"""Two views: how often `align` is sure and how far off it then is, and whether `combine` improves the 3D.

Usage: python -m benchmarks.views [DATA_FOLDER]
"""

import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations
from pathlib import Path

import numpy as np

from kinescore_ml.hands import add_hands
from kinescore_ml.pose import PoseSequence
from kinescore_ml.pose.estimate import estimate_pose
from kinescore_ml.video.sound import SAMPLE_RATE
from kinescore_ml.views import Alignment, align, combine
from tests.ml.clips import HTKS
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

DATA = Path(__file__).parents[2] / "shared" / "data"
TRIALS = 30

Trial = tuple[Alignment, float]
"""An alignment and the true offset, which is NaN if the recordings share nothing."""


def report(name: str, trials: Iterable[Trial]) -> None:
    trials = list(trials)
    errors_ms = [1000 * abs(found.offset_s - true_s) for found, true_s in trials if found.sure]
    spread = (
        f"; off by {np.median(errors_ms):.0f} ms at the median, {np.max(errors_ms):.0f} at most"
        if errors_ms
        else ""
    )
    print(f"{name}: sure in {len(errors_ms)} of {len(trials)}{spread}", flush=True)


def by_sound(folder: Path, tracks: Sequence[np.ndarray], *, shared: bool = True) -> Iterator[Trial]:
    """Random cuts that share a quarter of the track or more; unless `shared`, of different tracks."""
    random = np.random.default_rng(0)
    nobody = blanked(filmed(dancer, 0, 1))
    for trial in range(TRIALS):
        paths, starts_s = [], []
        for view in (0, 1):
            track = tracks[(trial + view * (not shared)) % len(tracks)]
            start_s, end_s = random.uniform([0, 0.625], [0.375, 1]) * len(track) / SAMPLE_RATE
            paths.append(
                recording(folder / f"{view}.mov", picked_up(track, start_s, end_s - start_s, [trial, view]))
            )
            starts_s.append(start_s)
        yield align(*paths, nobody, nobody), starts_s[1] - starts_s[0] if shared else np.nan


def by_movement(
    mute: Path, poses: Sequence[PoseSequence], cuts: Sequence[tuple[int, int]]
) -> Iterator[Trial]:
    """Every pair of synchronised views; each cut is the side view's first frame, and its step in frames."""
    for front, side in permutations(poses, 2):
        for start, step in cuts:
            yield align(mute, mute, front, trimmed(side, start, None, step)), side.time_s[start]


def main(data: str | Path = DATA) -> None:
    videos = Path(data, "video")
    beam = [estimate_pose(videos / f"beam_cam{camera}.mp4") for camera in (1, 2, 3, 4)]
    hands = [add_hands(path, estimate_pose(path)) for path in sorted(videos.glob("hand_gestures_cam*"))]
    others = ("arms_out_sit_stand", "squat_hands_on_knees", "bend_to_floor", "side_steps", "walk_side_view")
    strangers = [beam[1], *(estimate_pose(videos / f"{name}.mp4") for name in others)]
    speech = samples_of(HTKS)
    rooms = [
        samples_of(videos / name)
        for name in ("jog_on_spot_front.mp4", "toe_touch_dark.mp4", "finger_tap_fast_16fps.mov")
    ]

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        report("Spoken cues", by_sound(folder, [speech]))
        report("Spoken cues over a metronome", by_sound(folder, [speech + metronome(60, 100)[: len(speech)]]))
        report("Real sound tracks", by_sound(folder, rooms))
        report("A bare metronome", by_sound(folder, [metronome(20, per_min) for per_min in (60, 65, 100)]))
        report("Unrelated sounds", by_sound(folder, [speech, *rooms, metronome(20, 65)], shared=False))
        mute = recording(folder / "mute.mov")
        report("Beam", by_movement(mute, beam, [(0, 1), (12, 1), (25, 2)]))
        report("Hand gestures", by_movement(mute, hands, [(0, 1), (40, 1), (95, 2), (170, 1)]))
        report(
            "Unrelated movements", ((align(mute, mute, *pair), np.nan) for pair in permutations(strangers, 2))
        )

    reference = Path(data, "formats", "pose2sim-balance.trc")
    print("Mean joint error in cm. A row for each front camera: alone, then with each other camera")
    for front in beam:
        poses = [front, *(combine(front, side, 0) for side in beam if side is not front)]
        print(*(f"{beam_error_cm(pose, reference):5.1f}" for pose in poses))


if __name__ == "__main__":
    main(*sys.argv[1:])
