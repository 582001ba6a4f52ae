"""Makes the videos that the tests need, out of the simulated examples."""

import json
from fractions import Fraction
from functools import cache
from pathlib import Path

import av
import cv2
import numpy as np

from kinescore_ml.simulation import examples
from kinescore_ml.tasks import Cue

CLIPS = examples()[0].video.parent
HTKS, ONE_FOOT = CLIPS / "example-htks.mp4", CLIPS / "example-one-foot.mp4"
FLOOR_Y, MIDDLE_X, HEIGHT = 390, 320, 305
"""Where the figure stands in the examples, and how tall it is, in pixels."""


def truth(video):
    return json.loads(video.with_suffix(".json").read_text())


def htks_part(first, last):
    """The frames of some items of the example, with their cues and true segments."""
    sheet = truth(HTKS)
    start = round(30 * (sheet["cues"][first][0] - 0.3))
    stop = round(30 * sheet["cues"][last + 1][0]) if last + 1 < len(sheet["cues"]) else None
    cues = [Cue(time_s - start / 30, cue) for time_s, cue in sheet["cues"][first : last + 1]]
    return frames(HTKS, start, stop), cues, sheet["segments"][first : last + 1]


def frames(video, start=0, stop=None):
    with av.open(video) as container:
        return [
            frame.to_ndarray(format="rgb24")
            for index, frame in enumerate(container.decode(video=0))
            if start <= index < (stop or np.inf)
        ]


def write(
    path, images, *, rate=30, times_s=None, codec="libx264", pix_fmt="yuv420p", options=None, prepare=None
):
    """`prepare` is given the output and its video track before the first frame is written."""
    quick = {"libx264": {"preset": "ultrafast", "crf": "20", "bf": "2"}}.get(codec, {})
    with av.open(path, "w") as output:
        track = None
        for index, image in enumerate(images):
            frame = image if isinstance(image, av.VideoFrame) else av.VideoFrame.from_ndarray(image, "rgb24")
            if track is None:
                track = output.add_stream(codec, rate, quick | (options or {}))
                track.width, track.height, track.pix_fmt = frame.width, frame.height, pix_fmt
                if times_s is not None:
                    track.time_base = track.codec_context.time_base = Fraction(1, 1000)
                if prepare:
                    prepare(output, track)
            frame.time_base = Fraction(1, rate if times_s is None else 1000)
            frame.pts = index if times_s is None else round(1000 * times_s[index])
            output.mux(track.encode(frame))
        output.mux(track.encode())
    return Path(path)


@cache
def room(width, height):
    image = np.full((height, width, 3), (222, 222, 216), np.uint8)
    image[height * 6 // 10 :] = (168, 139, 103)
    return image


def place(canvas, image, *, x, floor_y, scale=1.0, recolour=False):
    """Cut the figure out of an example's frame, and stand it in the canvas."""
    left, right = MIDDLE_X - 130, MIDDLE_X + 130
    figure = image[:, left:right]
    # The room has only two colours in any one row, and both show at the sides.
    sides = np.concatenate([image[:, :left], image[:, right:]], axis=1)
    darkest, lightest = (pick(sides, axis=1, keepdims=True).astype(np.int16) for pick in (np.min, np.max))
    mask = ((figure < darkest - 9) | (figure > lightest + 9)).any(axis=2).astype(np.uint8)
    mask = cv2.morphologyEx(cv2.medianBlur(mask, 3), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    if recolour:
        red, _, blue = np.moveaxis(figure.astype(np.int16), 2, 0)
        clothes = (blue > red) | (blue < 0.45 * red)
        figure = np.where(clothes[..., None], figure[..., [2, 0, 1]], figure)
    matrix = np.array([[scale, 0, x - 130 * scale], [0, scale, floor_y - FLOOR_Y * scale]])
    size = canvas.shape[1::-1]
    cover = cv2.warpAffine(mask * 255, matrix, size) > 127
    return cv2.copyTo(cv2.warpAffine(figure, matrix, size), cover.astype(np.uint8), canvas.copy())
