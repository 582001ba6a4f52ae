"""The simulated clips with their true answers, and awkward videos made on the spot."""

import json
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from tests.ml import clips as made

FOLDER = Path(__file__).parents[2] / "ml/kinescore_ml/simulation/clips"
MILLISECOND = Fraction(1, 1000)
SIDE_STARTS_S = 0.8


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


def two_people(folder, *, twins=False):
    """A child on the left answers the first two HTKS cues: wrongly, and then rightly.

    On the right a larger adult stands still, or else a twin does the same as the child.
    """
    pictures, cues, _ = made.htks_part(0, 1)

    def both(picture):
        canvas = made.place(made.room(640, 400), picture, x=170, floor_y=370, scale=0.8)
        other, scale = (picture, 0.8) if twins else (pictures[0], 1.1)
        return made.place(canvas, other, x=460, floor_y=370, scale=scale, recolour=True)

    return _clip(folder / "two-people.mp4", map(both, pictures[::2]), cues, rate=15)


def two_cameras(folder):
    """Four HTKS items that earn 6 points, and the same from a camera that started `SIDE_STARTS_S` later.

    The items come at uneven times and the last is unlike the first, so that no other offset fits.
    """
    pictures, cues = [], []
    for item, pause_frames in zip((1, 2, 3, 9), (0, 40, 20, 0), strict=True):
        part, [(time_s, cue)], _ = made.htks_part(item, item)
        cues.append((len(pictures) / 30 + time_s, cue))
        pictures += part + part[-1:] * pause_frames
    late = pictures[round(30 * SIDE_STARTS_S) :: 2]
    side = (made.place(made.room(480, 400), picture, x=260, floor_y=380) for picture in late)
    front = _clip(folder / "front.mp4", pictures[::2], cues, rate=15)
    return front, made.write(folder / "side.mp4", side, rate=15)


def _clip(path, pictures, cues, rate):
    cues = [(round(time_s, 2), cue) for time_s, cue in cues]
    return Clip(made.write(path, pictures, rate=rate), {"task": HTKS.task, "cues": cues})
