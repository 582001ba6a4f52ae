"""The copy that people watch: H.264 and AAC in MP4, on the scoring clock, with none of the source's tags."""

import heapq
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.bitstream import BitStreamFilterContext
from av.container import OutputContainer
from av.video.frame import VideoFrame
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc, VideoReformatter

from kinescore_ml.types import Progress
from kinescore_ml.video.container import Packets, open_video
from kinescore_ml.video.decoding import decode, pictures
from kinescore_ml.video.inspection import VideoInfo, probe
from kinescore_ml.video.sound import SAMPLE_RATE, sound

MAX_SIDE = 1280
KEY_FRAME_EVERY_S = 1.0

_TICK = Fraction(1, 90_000)
_PLAYS_EVERYWHERE = ("Constrained Baseline", "Baseline", "Main", "High")


def write_review_copy(source: Path, target: Path, progress: Progress | None = None) -> None:
    info = probe(source)
    with av.open(f"file:{target}", "w", "mp4", container_options={"movflags": "faststart"}) as output:
        video = _copied(source, output) if _can_be_copied(source, info) else _encoded(source, output, info)
        audio = _encoded_sound(source, output, info)
        # Merging takes a packet from each before the first is written, so both tracks exist by then.
        for packet in heapq.merge(video, audio, key=_due_s):
            if progress:
                progress(min(max(_due_s(packet) / info.duration_s, 0), 1))
            output.mux(packet)


def _due_s(packet: "av.Packet[Any]") -> float:
    return float((packet.dts or 0) * packet.time_base)


def _can_be_copied(source: Path, info: VideoInfo) -> bool:
    """Whether the source's own frames play in every browser as they are, and seek at once."""
    with open_video(source) as (container, track):
        first = next(decode(container, track))
        keys = np.flatnonzero([entry.is_keyframe for entry in track.index_entries])
        return (
            "mp4" in container.format.name
            and track.codec_context.name == "h264"
            and track.profile in _PLAYS_EVERYWHERE
            and track.codec_context.pix_fmt == "yuv420p"
            and track.codec_context.field_order <= 1  # Unknown, or progressive.
            and not first.display.colours.hdr
            and np.allclose(first.display.to_stored, np.eye(2, 3) / [[track.width], [track.height]])
            and info.width * info.height <= 1920 * 1088
            and info.start_s == 0
            and len(track.index_entries) == len(info.time_s)  # No frame is hidden by an edit.
            and len(keys) > 0
            and np.diff([*info.time_s[keys], info.duration_s]).max() <= 2 * KEY_FRAME_EVERY_S
        )


def _copied(source: Path, output: OutputContainer) -> Packets:
    with open_video(source) as (container, track):
        copy = output.add_stream_from_template(track, opaque=True)
        # Units of type 6 are supplementary messages, in which cameras leave their names and settings.
        strip = BitStreamFilterContext("filter_units=remove_types=6", track, copy)
        tick = track.time_base or _TICK
        for packet in container.demux(track):
            for stripped in strip.filter(packet if packet.size else None):
                stripped.stream, stripped.time_base = copy, tick
                yield stripped


def _encoded(source: Path, output: OutputContainer, info: VideoInfo) -> Packets:
    scale = min(1, MAX_SIDE / max(info.width, info.height))
    size = (max(2, round(info.width * scale / 2) * 2), max(2, round(info.height * scale / 2) * 2))
    rate = max(1, round(len(info.time_s) / info.duration_s))
    # Without B-frames the file needs no edit list, which browsers don't all read alike.
    track = output.add_stream("libx264", rate, {"preset": "veryfast", "crf": "23", "bf": "0"})
    track.width, track.height = size
    track.time_base = track.codec_context.time_base = _TICK
    track.gop_size = round(rate * KEY_FRAME_EVERY_S)
    track.colorspace, track.color_range = Colorspace.ITU709, ColorRange.MPEG
    track.color_primaries, track.color_trc = ColorPrimaries.BT709, ColorTrc.BT709

    shrink, to_video = VideoReformatter(), VideoReformatter()
    for picture in pictures(source):
        if scale < 0.5:  # Sampling alone would skip pixels, and shimmer.
            width, height = round(picture.frame.width * scale), round(picture.frame.height * scale)
            picture = replace(picture, frame=shrink.reformat(picture.frame, width, height, threads=1))
        rgb = VideoFrame.from_numpy_buffer(picture.whole(size), "rgb24")
        frame = to_video.reformat(
            rgb,
            format="yuv420p",
            dst_colorspace=Colorspace.ITU709,
            dst_color_range=ColorRange.MPEG,
            threads=1,
        )
        frame.pts, frame.time_base = round(picture.time_s / _TICK), _TICK
        yield from track.encode(frame)
    yield from track.encode()


def _encoded_sound(source: Path, output: OutputContainer, info: VideoInfo) -> Packets:
    track = None
    for frame in sound(source, info):
        track = track or output.add_stream("aac", SAMPLE_RATE, {"aac_coder": "fast"}, layout="mono")
        yield from track.encode(frame)
    if track:
        yield from track.encode()
