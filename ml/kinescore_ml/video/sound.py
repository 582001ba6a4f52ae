"""A video's sound, on the clock of its pictures."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import av
from av.audio.frame import AudioFrame

from kinescore_ml.video.container import open_video
from kinescore_ml.video.inspection import VideoInfo

SAMPLE_RATE = 48_000

_RUN_UP_S = 2.0
"""A decoder needs the sound before a moment, and a file may store its sound ahead of its pictures."""


def sound(
    path: Path, info: VideoInfo, rate_hz: int = SAMPLE_RATE, *, seek: bool = False
) -> Iterator[AudioFrame]:
    """Mono float samples, of which the first belongs to the first picture; nothing if there is no sound.

    Holes in the track, and damaged parts of it, become silence, so that the rest keeps its place.
    With `seek`, `info` describes a piece of the video, and little else is read.
    """
    with open_video(path) as (container, _):
        track = next((track for track in container.streams.audio if track.codec_context), None)
        if track is None:
            return
        if seek and (from_s := info.start_s - _RUN_UP_S) * av.time_base > (container.start_time or 0):
            container.seek(round(from_s * av.time_base))
        graph = None
        for packet in container.demux(track):
            if seek and (packet.pts or 0) * packet.time_base > info.start_s + info.duration_s + _RUN_UP_S:
                return
            with suppress(av.InvalidDataError):
                for frame in packet.decode():
                    graph = graph or _resampler(frame, info, rate_hz)
                    graph.push(frame)
            if graph:
                if not packet.size:
                    graph.push(None)
                yield from _drain(graph)


def _resampler(first: AudioFrame, info: VideoInfo, rate_hz: int) -> av.filter.Graph:
    graph = av.filter.Graph()
    graph.link_nodes(
        graph.add_abuffer(None, first.sample_rate, first.format, first.layout, time_base=first.time_base),
        graph.add("asetpts", f"PTS-({info.start_s})/TB"),
        graph.add("aresample", f"{rate_hz}:async=1:min_hard_comp=0.02:first_pts=0"),
        graph.add("aformat", "sample_fmts=fltp:channel_layouts=mono"),
        graph.add("atrim", f"end={info.duration_s}"),
        graph.add("abuffersink"),
    ).configure()
    return graph


def _drain(graph: av.filter.Graph) -> Iterator[AudioFrame]:
    with suppress(av.BlockingIOError, av.EOFError):
        while True:
            frame = graph.pull()
            assert isinstance(frame, AudioFrame)  # noqa: S101
            frame.time_base = Fraction(1, frame.sample_rate)
            yield frame
