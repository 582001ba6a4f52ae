"""Writing H.264 and AAC in MP4: upright, in normal colours, and with each frame's own time."""

import heapq
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
from av.audio.frame import AudioFrame
from av.container import OutputContainer
from av.video.frame import VideoFrame
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc, VideoReformatter

from kinescore_ml.types import Progress
from kinescore_ml.video.container import Packets
from kinescore_ml.video.inspection import VideoInfo
from kinescore_ml.video.picture import Picture
from kinescore_ml.video.sound import SAMPLE_RATE

KEY_FRAME_EVERY_S = 1.0
TICK = Fraction(1, 90_000)


def new_mp4(target: Path) -> OutputContainer:
    return av.open(f"file:{target}", "w", "mp4", container_options={"movflags": "faststart"})


def mux(
    output: OutputContainer, video: Packets, audio: Packets, info: VideoInfo, progress: Progress | None
) -> None:
    # Merging takes a packet from each before the first is written, so both tracks exist by then.
    for packet in heapq.merge(video, audio, key=_due_s):
        if progress:
            progress(min(max(_due_s(packet) / info.duration_s, 0), 1))
        output.mux(packet)


def _due_s(packet: "av.Packet[Any]") -> float:
    return float((packet.dts or 0) * packet.time_base)


def encoded(
    pictures: Iterable[Picture], output: OutputContainer, info: VideoInfo, size: tuple[int, int], crf: int
) -> Packets:
    """`crf` is x264's scale of quality, on which less is better."""
    scale, rate = max(size) / max(info.width, info.height), max(1, round(len(info.time_s) / info.duration_s))
    # Without B-frames the file needs no edit list, which browsers don't all read alike.
    track = output.add_stream("libx264", rate, {"preset": "veryfast", "crf": str(crf), "bf": "0"})
    track.width, track.height = size
    track.pix_fmt = "yuv444p" if size[0] % 2 or size[1] % 2 else "yuv420p"  # Halved colour needs even sides.
    track.time_base = track.codec_context.time_base = TICK
    track.gop_size = round(rate * KEY_FRAME_EVERY_S)
    track.colorspace, track.color_range = Colorspace.ITU709, ColorRange.MPEG
    track.color_primaries, track.color_trc = ColorPrimaries.BT709, ColorTrc.BT709

    shrink, to_video = VideoReformatter(), VideoReformatter()
    for picture in pictures:
        if scale < 0.5:  # Sampling alone would skip pixels, and shimmer.
            width, height = round(picture.frame.width * scale), round(picture.frame.height * scale)
            picture = replace(picture, frame=shrink.reformat(picture.frame, width, height, threads=1))
        rgb = VideoFrame.from_numpy_buffer(picture.whole(size), "rgb24")
        frame = to_video.reformat(
            rgb,
            format=track.pix_fmt,
            dst_colorspace=Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
            threads=1,
        )
        frame.pts, frame.time_base = round(picture.time_s / TICK), TICK
        yield from track.encode(frame)
    yield from track.encode()


def encoded_sound(frames: Iterable[AudioFrame], output: OutputContainer) -> Packets:
    track = None
    for frame in frames:
        track = track or output.add_stream("aac", SAMPLE_RATE, {"aac_coder": "fast"}, layout="mono")
        yield from track.encode(frame)
    if track:
        yield from track.encode()
