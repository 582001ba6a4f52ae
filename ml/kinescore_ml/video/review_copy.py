"""The copy that people watch: H.264 and AAC in MP4, on the scoring clock, with none of the source's tags."""

from pathlib import Path

import numpy as np
from av.bitstream import BitStreamFilterContext
from av.container import OutputContainer

from kinescore_ml.types import Progress
from kinescore_ml.video.container import Packets, open_video
from kinescore_ml.video.decoding import decode, pictures
from kinescore_ml.video.encoding import KEY_FRAME_EVERY_S, TICK, encoded, encoded_sound, mux, new_mp4
from kinescore_ml.video.inspection import VideoInfo, probe
from kinescore_ml.video.sound import sound

MAX_SIDE = 1280

_CRF = 23
_PLAYS_EVERYWHERE = ("Constrained Baseline", "Baseline", "Main", "High")


def write_review_copy(source: Path, target: Path, progress: Progress | None = None) -> None:
    info = probe(source)
    scale = min(1, MAX_SIDE / max(info.width, info.height))
    size = (max(2, round(info.width * scale / 2) * 2), max(2, round(info.height * scale / 2) * 2))
    with new_mp4(target) as output:
        if _can_be_copied(source, info):
            video = _copied(source, output)
        else:
            video = encoded(pictures(source), output, info, size, _CRF)
        mux(output, video, encoded_sound(sound(source, info), output), info, progress)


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
        tick = track.time_base or TICK
        for packet in container.demux(track):
            for stripped in strip.filter(packet if packet.size else None):
                stripped.stream, stripped.time_base = copy, tick
                yield stripped
