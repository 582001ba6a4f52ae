"""A quick look at a whole file, which decodes one frame: is it a video, all there, and within the limits?"""

import math
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

from kinescore_ml.errors import BadInputError
from kinescore_ml.types import Floats
from kinescore_ml.video.container import CUT_OFF, NOT_VIDEO, has_slots_for_times, open_video
from kinescore_ml.video.decoding import decode
from kinescore_ml.wording import clock

MAX_DURATION_S = 3 * 3600
MAX_FRAMES = 60 * MAX_DURATION_S

_TOO_LONG = f"The video is too long: the limit is {MAX_DURATION_S // 3600} hours, and {MAX_FRAMES:,} frames."
_MAX_SHORTFALL_S = 0.5


@dataclass(frozen=True, eq=False)
class VideoInfo:
    width: int
    height: int
    """As displayed."""
    duration_s: float
    time_s: Floats
    """When each frame appears, by the file's index."""
    start_s: float
    """When the first frame appears on the file's own clock."""


def probe(path: Path) -> VideoInfo:
    with open_video(path) as (container, track):
        # Some formats count their duration from zero, and others from their first frame.
        least_s = ((container.duration or 0) - max(container.start_time or 0, 0)) / av.time_base
        if least_s > MAX_DURATION_S or track.frames > MAX_FRAMES:
            raise BadInputError(_TOO_LONG)
        try:
            stamps_s = _stamps(container, track)
        except av.FFmpegError as error:
            raise BadInputError("The video file is damaged. Copy it from the camera again.") from error
    with open_video(path) as (container, track):
        first = next(decode(container, track))
    time_s = np.unique(stamps_s) - first.frame.time
    time_s = time_s[time_s > -1e-6]
    if len(time_s) < 2:
        raise BadInputError(NOT_VIDEO.format("it is a single picture"))
    duration_s = float(time_s[-1] + np.median(np.diff(time_s)))
    if duration_s > MAX_DURATION_S:
        raise BadInputError(_TOO_LONG)
    return VideoInfo(first.display.width, first.display.height, duration_s, time_s, first.frame.time)


def _stamps(container: InputContainer, track: VideoStream) -> list[float]:
    """The displayed frames' times. Reading to the end also shows whether the end is there."""
    stamps_s, end_s, torn = [], -math.inf, False
    for packet in container.demux():
        stamp = packet.dts if packet.pts is None or has_slots_for_times(container) else packet.pts
        if stamp is None:
            continue
        end_s = max(end_s, float((stamp + (packet.duration or 0)) * packet.time_base))
        torn = packet.is_corrupt
        if packet.stream_index == track.index and not packet.is_discard:
            stamps_s.append(float(stamp * packet.time_base))
            if len(stamps_s) > MAX_FRAMES:
                raise BadInputError(_TOO_LONG)

    index = track.index_entries
    indexed_past_end = len(index) > 0 and index[-1].pos + index[-1].size > (container.size or 0)
    promised_s = ((container.duration or 0) + min(container.start_time or 0, 0)) / av.time_base
    if torn or indexed_past_end or end_s < promised_s - _MAX_SHORTFALL_S:
        raise BadInputError(
            CUT_OFF.format(f"it breaks off at {clock(max(stamps_s, default=0) - min(stamps_s, default=0))}")
        )
    return stamps_s
