"""The benchmark's videos: real footage, played to and fro to the wanted length, at a phone's bit rates."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parents[2] / "build" / "benchmark-clips"
SHARED = Path(__file__).parents[3] / "shared" / "data" / "video"
SOURCES = {"squats": "squat_hands_on_knees.mp4", "stances": "one_foot_each_side.mp4"}
"""The squats never pause, which costs kinescore most. The stances are mostly still, as many tasks are."""

_MEGABITS_A_SECOND = {480: 3, 720: 6, 1080: 12, 2160: 40}


@dataclass(frozen=True)
class Clip:
    source: str = "squats"
    seconds: int = 60
    height: int = 1080
    rate: int = 30
    b_frames: bool = True
    """Many Android phones record without them. No frame can then be skipped."""

    def __str__(self) -> str:
        return f"{self.source}, {self.seconds} s, {self._format.replace('-', ', ', 1)}"

    @property
    def _format(self) -> str:
        return f"{self.height}p{self.rate}{'' if self.b_frames else '-no-B-frames'}"

    @property
    def frames(self) -> int:
        return self.seconds * self.rate

    def make(self) -> Path:
        path = FOLDER / f"{self.source}-{self.seconds}s-{self._format}.mp4"
        if not path.exists():
            draft = path.with_suffix(".draft.mp4")
            _ffmpeg(
                "-stream_loop",
                "-1",
                "-i",
                self._there_and_back(),
                "-c",
                "copy",
                "-frames:v",
                self.frames,
                draft,
            )
            draft.rename(path)
        return path

    def _there_and_back(self) -> Path:
        path = FOLDER / f"{self.source}-{self._format}.mp4"
        if not path.exists():
            FOLDER.mkdir(parents=True, exist_ok=True)
            size = f"{round(self.height * 8 / 9) * 2}:{self.height}"
            steps = f"split[a][b];[b]reverse[c];[a][c]concat,framerate={self.rate},scale={size},setsar=1"
            megabits = _MEGABITS_A_SECOND[self.height] * (self.rate / 30) ** 0.6
            encoding = (
                f"-an -c:v libx264 -preset veryfast -pix_fmt yuv420p -g {self.rate} -b:v {megabits:.1f}M"
            )
            _ffmpeg(
                "-i",
                SHARED / SOURCES[self.source],
                "-filter_complex",
                steps,
                *encoding.split(),
                "-bf",
                3 * self.b_frames,
                path,
            )
        return path


def _ffmpeg(*arguments: object) -> None:
    subprocess.run(["ffmpeg", "-v", "error", "-y", *map(str, arguments)], check=True)
