"""The simulated clips with their true answers, and awkward videos made on the spot."""

import json
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

FOLDER = Path(__file__).parents[2] / "ml/kinescore_ml/simulation/clips"
MILLISECOND = Fraction(1, 1000)


@dataclass(frozen=True)
class Clip:
    video: Path
    truth: dict

    @classmethod
    def named(cls, name):
        return cls(FOLDER / f"{name}.mp4", json.loads((FOLDER / f"{name}.json").read_text()))

    @property
    def task(self):
        return self.truth["task"]

    @property
    def cues_csv(self):
        return "\n".join(["time_s,cue", *(f"{time_s:g},{cue}" for time_s, cue in self.truth["cues"])])


HTKS = Clip.named("example-htks")
ONE_FOOT = Clip.named("example-one-foot")


def write_video(path, pictures, times_ms):
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", options={"preset": "ultrafast"})
        stream.height, stream.width, _ = pictures[0].shape
        stream.codec_context.time_base = MILLISECOND
        for picture, time_ms in zip(pictures, times_ms, strict=True):
            frame = av.VideoFrame.from_ndarray(picture, format="rgb24")
            frame.pts, frame.time_base = time_ms, MILLISECOND
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def empty_room(folder):
    """Two seconds of a grey wall, from a phone held upright."""
    wall = np.full((640, 360, 3), 170, np.uint8)
    return write_video(folder / "empty-room.mp4", [wall] * 40, range(0, 2000, 50))


def at_times(folder, times_ms):
    """The one-foot clip's first pictures, shown at the given times."""
    with av.open(ONE_FOOT.video) as container:
        frames = zip(times_ms, container.decode(video=0), strict=False)
        pictures = [frame.to_ndarray(format="rgb24") for _, frame in frames]
    return write_video(folder / "uneven.mp4", pictures, times_ms)


def cut_off(folder):
    path = folder / "cut-off.mp4"
    whole = ONE_FOOT.video.read_bytes()
    path.write_bytes(whole[: len(whole) // 2])
    return path
