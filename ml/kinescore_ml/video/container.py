"""Opening a file that somebody says is a video."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

import av
from av.container import InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from kinescore_ml.errors import BadInputError

Packets: TypeAlias = Iterator["av.Packet[Any]"]

MAX_BYTES = 32 * 10**9
MAX_PIXELS = 8192 * 4352

CUT_OFF = "The video file is cut off: {}. Copy it from the camera again."
NOT_VIDEO = "This file is not a video that can be read: {}. Use MP4, MOV, WebM, MKV, AVI or MPEG-TS."

# FFmpeg also reads playlists, which name other files, and bare streams, for which it makes up times.
_OPTIONS = {"format_whitelist": "mov,matroska,avi,mpegts,mpeg,asf,flv,ogg", "protocol_whitelist": "file"}


@contextmanager
def open_video(path: Path) -> Iterator[tuple[InputContainer, VideoStream]]:
    """The file, and the track that a player would show."""
    with _open(path) as container:
        tracks = [
            track
            for track in container.streams.video
            if not track.disposition & Disposition.attached_pic and track.codec_context is not None
        ]
        if not tracks:
            raise BadInputError(NOT_VIDEO.format("it has no picture track"))
        track = max(tracks, key=lambda track: bool(track.disposition & Disposition.default))
        if track.width * track.height > MAX_PIXELS:
            raise BadInputError(f"The picture is {track.width} by {track.height} pixels; the limit is 8K.")
        yield container, track


def has_slots_for_times(container: InputContainer) -> bool:
    """AVI stores no times for display. Its frames, once decoded and in order, take the packets' slots."""
    return container.format.name == "avi"


def _open(path: Path) -> InputContainer:
    try:
        size = path.stat().st_size
        with path.open("rb") as file:
            is_mp4 = file.read(8).endswith(b"ftyp")
    except OSError as error:
        raise BadInputError(f"Can't read {path}: {error.strerror}.") from error
    if size > MAX_BYTES:
        raise BadInputError(f"The file has {size / 10**9:.0f} GB; the limit is {MAX_BYTES // 10**9} GB.")
    try:
        return av.open(f"file:{path}", container_options=_OPTIONS, metadata_errors="replace")
    except av.FFmpegError as error:
        if is_mp4:  # Cameras write the index last, so that is what a broken-off copy lacks.
            raise BadInputError(CUT_OFF.format("its index of frames is missing")) from error
        raise BadInputError(NOT_VIDEO.format("its format is unknown" if size else "it is empty")) from error
