"""A piece of a video as a file of its own, good enough to be scored in place of the original."""

from contextlib import closing
from dataclasses import replace
from itertools import chain, takewhile
from pathlib import Path

import numpy as np

from kinescore_ml.errors import BadInputError
from kinescore_ml.types import Progress
from kinescore_ml.video.decoding import pictures
from kinescore_ml.video.encoding import encoded, encoded_sound, mux, new_mp4
from kinescore_ml.video.inspection import VideoInfo, probe
from kinescore_ml.video.sound import sound
from kinescore_ml.wording import clock

_CRF = 12
_ROUNDING_S = 0.0006
"""A frame's time that was rounded to milliseconds still means that frame."""


def cut(
    source: Path,
    target: Path,
    start_s: float,
    end_s: float,
    progress: Progress | None = None,
    *,
    info: VideoInfo | None = None,
) -> float:
    """Writes an MP4 of the frames on the screen between the two times, and gives the first one's time.

    The piece's clock starts at that frame. `info` is the source's `probe`, which reads the whole file: a
    caller with several pieces to cut can spare all but one reading.
    """
    info = info or probe(source)
    if not (0 <= start_s < end_s and start_s < info.duration_s):
        raise BadInputError(f"A piece must start before it ends, between 0:00 and {clock(info.duration_s)}.")
    after, stop = np.searchsorted(info.time_s, [start_s + _ROUNDING_S, end_s - _ROUNDING_S])
    if stop <= after:
        raise BadInputError("A piece needs at least two frames.")
    edges_s = np.append(info.time_s, info.duration_s)[after - 1 : stop + 1]
    until_s = edges_s[-1] - _ROUNDING_S

    with closing(pictures(source, from_s=edges_s[0] - _ROUNDING_S)) as rest, new_mp4(target) as output:
        first = next(rest, None)
        if first is None or first.time_s > until_s:
            raise BadInputError(f"The video is damaged at {clock(start_s)}. Copy it from the camera again.")
        first_s = first.time_s
        piece = replace(
            info,
            start_s=info.start_s + first_s,
            duration_s=edges_s[-1] - first_s,
            time_s=edges_s[:-1] - first_s,
        )
        shown = takewhile(lambda picture: picture.time_s < until_s, chain([first], rest))
        shifted = (replace(picture, time_s=picture.time_s - first_s) for picture in shown)
        video = encoded(shifted, output, piece, (info.width, info.height), _CRF)
        mux(output, video, encoded_sound(sound(source, piece, seek=True), output), piece, progress)
    return first_s
