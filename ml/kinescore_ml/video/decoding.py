"""A video as a stream of pictures on one clock: seconds from the first displayed frame."""

import re
from collections import deque
from collections.abc import Generator, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

import av
from av.container import InputContainer
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from kinescore_ml.errors import BadInputError
from kinescore_ml.video.container import MAX_PIXELS, NOT_VIDEO, open_video
from kinescore_ml.video.picture import Display, Picture
from kinescore_ml.wording import clock

_PLANAR = re.compile(r"yuv[ja]?4\d\dp(1[02]le)?")
_MAX_STEP_BACK_S = 1.0


def pictures(path: Path, *, threads: int = 0) -> Generator[Picture, None, None]:
    """Every displayed frame, in order. With `threads` at 0, FFmpeg chooses how many to decode on."""
    with open_video(path) as (container, track):
        track.thread_type = "AUTO"
        track.thread_count = threads
        yield from decode(container, track)


def decode(container: InputContainer, track: VideoStream) -> Iterator[Picture]:
    track.codec_context.options = {"max_pixels": str(MAX_PIXELS)}
    frames = _frames(container, track)
    first = next(frames, None)
    if first is None:
        raise BadInputError(NOT_VIDEO.format("none of its frames can be decoded"))
    layout = first.format.name if _PLANAR.fullmatch(first.format.name) else "yuv420p"
    display = Display.of(track, _as(layout, first))
    frames = chain([first], frames)
    if first.interlaced_frame:
        frames = _deinterlaced(frames, track)

    last_s = -1.0
    try:
        for frame in frames:
            time_s = frame.time - first.time
            if time_s > last_s:  # Of two frames with one time, only one is ever displayed.
                yield Picture(last_s := time_s, _as(layout, frame), display)
            elif time_s < last_s - _MAX_STEP_BACK_S:
                raise BadInputError(
                    f"The video's clock jumps back at {clock(last_s)}, as when files are joined. "
                    "Use the original files."
                )
    except av.FFmpegError as error:
        raise BadInputError(
            f"The video is damaged at {clock(max(last_s, 0))}. Copy it from the camera again."
        ) from error


def _as(layout: str, frame: VideoFrame) -> VideoFrame:
    if frame.format.name == layout:
        return frame
    return frame.reformat(format=layout, dst_colorspace="ITU601", dst_color_range="MPEG")


def _frames(container: InputContainer, track: VideoStream) -> Iterator[VideoFrame]:
    # AVI stores no times for display: the frames, once the decoder has put them in order, take the slots.
    slots: deque[int | None] | None = deque() if container.format.name == "avi" else None
    started = False
    for packet in container.demux(track):
        try:
            frames = packet.decode()
        except av.FFmpegError:
            if started:
                raise
            continue  # A stream may begin between two key frames.
        if slots is not None:
            slots.append(packet.dts)
        for frame in frames:
            frame.pts = slots.popleft() if slots else frame.best_effort_timestamp
            frame.time_base = track.time_base
            if frame.pts is not None:
                started = True
                yield frame


def _deinterlaced(frames: Iterator[VideoFrame], track: VideoStream) -> Iterator[VideoFrame]:
    graph = av.filter.Graph()
    graph.link_nodes(
        graph.add_buffer(template=track), graph.add("bwdif", "mode=send_frame"), graph.add("buffersink")
    ).configure()
    for frame in chain(frames, [None]):
        graph.vpush(frame)
        with suppress(av.BlockingIOError, av.EOFError):
            while True:
                yield graph.vpull()
