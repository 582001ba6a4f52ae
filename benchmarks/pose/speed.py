"""Speed and memory, start-up included."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.pose.agreement import differences, summary
from benchmarks.pose.clips import Clip
from benchmarks.pose.contestants import kinescore, mediapipe

_MAIN = Clip()
_CLIPS = (
    _MAIN,
    replace(_MAIN, source="stances"),
    replace(_MAIN, b_frames=False),
    replace(_MAIN, rate=60),
    replace(_MAIN, height=480),
    replace(_MAIN, height=2160),
    replace(_MAIN, seconds=5),
    replace(_MAIN, seconds=5, height=480),
    replace(_MAIN, seconds=5, height=2160, rate=60),
)
_HEADER = (
    "| Clip | MediaPipe, frames/s | kinescore, frames/s | Ratio | Ratio per CPU second "
    "| Both ratios in float32 | Joints apart, % | Peak MB |\n" + "|---" * 8 + "|"
)


def single() -> None:
    print(_HEADER)
    for clip in _CLIPS:
        _race(str(clip), [clip.make()], clip.frames)


def batch() -> None:
    clip = replace(_MAIN, seconds=5)
    print(_HEADER)
    with TemporaryDirectory() as folder:
        videos = [Path(folder, f"{number}.mp4") for number in range(20)]
        for video in videos:
            video.symlink_to(clip.make())
        _race(f"20 times {clip}", videos, 20 * clip.frames)


def memory() -> None:
    print("| Clip | Peak MB |\n|---|---|")
    for minutes in (1, 30):
        clip = replace(_MAIN, source="stances", seconds=60 * minutes)
        with TemporaryDirectory() as out:
            cost = kinescore([clip.make()], Path(out))
        print(f"| {clip} | {cost.peak_mb:.0f} |", flush=True)


def _race(name: str, videos: Sequence[Path], frames: int) -> None:
    with TemporaryDirectory() as theirs, TemporaryDirectory() as ours:
        peer = mediapipe(videos, Path(theirs))
        exact, usual = (kinescore(videos, Path(ours), device) for device in ("cpu-float32", "cpu"))
        apart = differences(*(Path(folder, f"{videos[0].stem}.npz") for folder in (ours, theirs)))
    print(
        f"| {name} | {frames / peer.wall_s:.0f} | {frames / usual.wall_s:.0f} "
        f"| {peer.wall_s / usual.wall_s:.1f} | {peer.cpu_s / usual.cpu_s:.1f} "
        f"| {peer.wall_s / exact.wall_s:.1f}, {peer.cpu_s / exact.cpu_s:.1f} "
        f"| {summary(apart)} | {usual.peak_mb:.0f} |",
        flush=True,
    )
