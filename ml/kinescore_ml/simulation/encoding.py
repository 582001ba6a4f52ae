"""Writes pictures and sound as an MP4 file."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import av
import cv2
import numpy as np

from kinescore_ml.simulation.filming import Filming
from kinescore_ml.types import Floats, Image

_CLICK_S, _CLICK_HZ = 0.04, 1500


def sound_track(sound: Floats | None, rate_hz: int, beats_s: Sequence[float], duration_s: float) -> Floats:
    """The sound, cut or padded to the duration, with a metronome's click on each beat."""
    track = np.zeros(round(duration_s * rate_hz), np.float32)
    if sound is not None:
        track[: len(sound)] = sound[: len(track)]
    time_s = np.arange(round(_CLICK_S * rate_hz)) / rate_hz
    click = 0.5 * np.sin(2 * np.pi * _CLICK_HZ * time_s) * np.exp(-6 * time_s / _CLICK_S)
    for beat_s in beats_s:
        during = track[round(beat_s * rate_hz) :][: len(click)]
        during += click[: len(during)]
    return track.clip(-1, 1)


def write_video(
    path: Path, pictures: Iterable[Image], filming: Filming, sound: Floats | None, rate_hz: int
) -> None:
    with av.open(path, "w") as output:
        video = output.add_stream("libx264", filming.frames_a_second, {"preset": "ultrafast", "crf": "24"})
        video.width, video.height = filming.size
        video.pix_fmt = "yuv420p"
        # With more threads, the bytes would depend on the machine's number of cores.
        video.codec_context.thread_count = 1
        # OpenCV converts by BT.601. Unless the file says so, players take large pictures for BT.709.
        video.codec_context.colorspace = 6
        if sound is not None:
            audio = output.add_stream("aac", rate_hz, layout="mono")
            samples = av.AudioFrame.from_ndarray(sound.astype(np.float32)[None], "fltp", "mono")
            samples.sample_rate, samples.pts = rate_hz, 0
            output.mux([*audio.encode(samples), *audio.encode()])
        for index, picture in enumerate(pictures):
            planes = np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2YUV_I420), np.uint8)
            frame = av.VideoFrame.from_numpy_buffer(planes, "yuv420p")
            frame.pts = index
            output.mux(video.encode(frame))
        output.mux(video.encode())
