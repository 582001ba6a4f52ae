import av
import numpy as np
import pytest

from kinescore_ml.video import probe, write_review_copy
from tests.ml.clips import ONE_FOOT

SECRETS = (b"+51.5007", b"PhoneMaker", b"ModelNine", b"CameraSerial")
TAGS = (
    "-metadata location=+51.5007-000.1246/ -metadata make=PhoneMaker -metadata:s:v handler_name=ModelNine "
    "-metadata creation_time=2020-05-06T07:08:09Z -movflags use_metadata_tags "
    "-bsf:v h264_metadata=sei_user_data=086f3693-b7b3-4f2c-9653-21492feee5b8+CameraSerial"
)


def decoded(path):
    with av.open(path) as container:
        return np.array([frame.to_ndarray() for frame in container.decode(video=0)])


@pytest.mark.parametrize(("key_frame_every", "copied"), [(30, True), (250, False)])
def test_tags_go_and_frames_are_copied_only_if_they_seek_at_once(ffmpeg, tmp_path, key_frame_every, copied):
    source, copy = tmp_path / "source.mp4", tmp_path / "copy.mp4"
    ffmpeg("-i", ONE_FOOT, f"-t 3 -c:v libx264 -preset veryfast -g {key_frame_every}", TAGS, source)
    write_review_copy(source, copy)
    content = copy.read_bytes()
    assert all(secret in source.read_bytes() and secret not in content for secret in SECRETS)
    assert content.index(b"moov") < content.index(b"mdat")
    with av.open(copy) as container:
        assert "creation_time" not in container.metadata
    assert np.array_equal(decoded(copy), decoded(source)) == copied


@pytest.mark.parametrize("name", ["sound-first.mkv", "picture-first.mkv", "late.ts"])
def test_sound_stays_in_step_with_the_picture(ffmpeg, tmp_path, name):
    """A beep sounds one second after the first frame, wherever each track begins."""
    picture_from, sound_from = {"sound": (0.6, 0), "picture": (0, 0.4)}.get(name.split("-")[0], (5, 5))
    beep_at = picture_from + 1 - sound_from
    beep = f"sin(6000*t)*between(t\\,{beep_at}\\,{beep_at + 0.2})"
    ffmpeg(
        f"-itsoffset {picture_from} -f lavfi -i testsrc=d=2:r=30:s=160x120",
        f"-itsoffset {sound_from} -f lavfi -i aevalsrc={beep}:d=3",
        "-fps_mode passthrough -c:v libx264 -pix_fmt yuv420p -c:a aac",
        tmp_path / name,
    )
    write_review_copy(tmp_path / name, tmp_path / "copy.mp4")
    samples = np.frombuffer(ffmpeg("-i", tmp_path / "copy.mp4", "-ar 8000 -f f32le -"), np.float32)
    assert np.argmax(np.abs(samples) > 0.3) / 8000 == pytest.approx(1, abs=0.02)


def test_a_large_picture_is_scaled_down_to_even_sides(ffmpeg, tmp_path):
    ffmpeg("-f lavfi -i testsrc=d=0.2:s=3001x1701 -c:v mjpeg", tmp_path / "large.mov")
    write_review_copy(tmp_path / "large.mov", tmp_path / "copy.mp4")
    info = probe(tmp_path / "copy.mp4")
    assert (info.width, info.height) == (1280, 726)
