"""A video as a stream of pictures on one clock: seconds from the first displayed frame."""

import re
from collections import deque
from collections.abc import Generator, Iterator, MutableSequence
from contextlib import suppress
from fractions import Fraction
from itertools import chain, dropwhile
from pathlib import Path

import av
from av.container import InputContainer
from av.video.frame import VideoFrame
from av.video.stream import VideoStream

from kinescore_ml.errors import BadInputError
from kinescore_ml.video.container import MAX_PIXELS, NOT_VIDEO, Packets, has_slots_for_times, open_video
from kinescore_ml.video.picture import Display, Picture
from kinescore_ml.video.thinning import Thinning
from kinescore_ml.wording import clock

_PLANAR = re.compile(r"yuv[ja]?4\d\dp(1[02]le)?")
_MAX_STEP_BACK_S = 1.0
_PIXELS_WORTH_SPARING = 1280 * 720
_FINE_BITS_A_PIXEL = 0.1
_THREADS = 8  # Also on few cores: each holds a frame, so decoding runs ahead while the caller works.


def pictures(
    path: Path, spared_s: MutableSequence[float] | None = None, *, from_s: float = 0
) -> Generator[Picture, None, None]:
    """Every displayed frame from `from_s` on, in order.

    Given `spared_s`, a large video is decoded only as far as following a body needs. Single frames may
    then be left out, and their times are added to it.
    """
    with open_video(path) as (container, track):
        track.thread_type = "AUTO"
        track.thread_count = _THREADS if track.width * track.height <= 1920 * 1088 else _THREADS // 2
        if spared_s is not None and _is_finely_coded(track):
            track.codec_context.options["skip_loop_filter"] = "all"
        yield from dropwhile(lambda at: at.time_s < from_s, decode(container, track, spared_s, from_s))


def decode(
    container: InputContainer,
    track: VideoStream,
    spared_s: MutableSequence[float] | None = None,
    from_s: float = 0,
) -> Iterator[Picture]:
    """From a key frame at or before `from_s`."""
    track.codec_context.options["max_pixels"] = str(MAX_PIXELS)
    tick, start, thinning = track.time_base or Fraction(1), 0, None
    in_slots = has_slots_for_times(container)

    def packets() -> Packets:
        for packet in container.demux(track):
            if thinning and spared_s is not None and packet.pts is not None and not packet.is_discard:
                time_s = float((packet.pts - start) * tick)
                spare = thinning.can_spare(time_s) and time_s > 0
                track.codec_context.skip_frame = "NONREF" if spare else "DEFAULT"
                spared_s.extend([time_s] * spare)
            yield packet

    frames = _frames(packets(), track, in_slots=in_slots)
    first = next(frames, None)
    if first is None:
        raise BadInputError(NOT_VIDEO.format("none of its frames can be decoded"))
    layout = first.format.name if _PLANAR.fullmatch(first.format.name) else "yuv420p"
    display = Display.of(track, _as(layout, first))
    start = first.pts or 0
    frames = chain([first], frames)
    # Slots are counted off in order, so they would slip by the reordered frames that a seek loses.
    if from_s > 0 and not (in_slots and track.codec_context.has_b_frames):
        frames = _frames(_sought(container, track, start, from_s), track, in_slots=in_slots)
    if first.interlaced_frame:
        frames = _deinterlaced(frames, track)
    elif first.width * first.height >= _PIXELS_WORTH_SPARING and track.average_rate and not in_slots:
        thinning = Thinning(1 / float(track.average_rate))

    last_s = -1.0
    try:
        for frame in frames:
            time_s = float((frame.pts or 0) * (frame.time_base or 0) - start * tick)
            if time_s > last_s:  # Of two frames with one time, only one is ever displayed.
                yield Picture(last_s := time_s, _as(layout, frame), display.fitting(frame))
            elif time_s < last_s - _MAX_STEP_BACK_S:
                raise BadInputError(
                    f"The video's clock jumps back at {clock(last_s)}, as when files are joined. "
                    "Use the original files."
                )
    except av.FFmpegError as error:
        raise BadInputError(
            f"The video is damaged at {clock(max(last_s, 0))}. Copy it from the camera again."
        ) from error


def _sought(container: InputContainer, track: VideoStream, start: int, time_s: float) -> Packets:
    """From a key frame that is shown by then. Without an index, a seek may land too late."""
    tick, lead_s = track.time_base or Fraction(1), 0.0
    while True:
        container.seek(start + round(max(time_s - lead_s, -_MAX_STEP_BACK_S) / tick), stream=track)
        packets = dropwhile(lambda packet: not packet.is_keyframe, container.demux(track))
        key = next(packets, None)
        shown = key and (key.dts if key.pts is None else key.pts)
        if (
            isinstance(shown, int) and (shown - start) * tick <= time_s
        ) or lead_s > time_s + _MAX_STEP_BACK_S:
            return chain([key] if key else [], packets)
        lead_s = 2 * lead_s + 1


def _is_finely_coded(track: VideoStream) -> bool:
    """Whether smoothing the edges of blocks, a fifth of the work, changes nothing that a network sees."""
    pixels = track.width * track.height
    bits_a_pixel = (track.bit_rate or 0) / (pixels * (track.average_rate or 1) or 1)
    return track.codec_context.name == "h264" and pixels >= 1920 * 1080 and bits_a_pixel > _FINE_BITS_A_PIXEL


def _as(layout: str, frame: VideoFrame) -> VideoFrame:
    if frame.format.name == layout:
        return frame
    return frame.reformat(format=layout, dst_colorspace="ITU601", dst_color_range="MPEG")


def _frames(packets: Packets, track: VideoStream, *, in_slots: bool) -> Iterator[VideoFrame]:
    slots: deque[int | None] | None = deque() if in_slots else None
    started = False
    for packet in packets:
        if not packet.size and packet.dts is not None:
            continue  # This shows the last picture again; to the decoder it would mean the end.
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
