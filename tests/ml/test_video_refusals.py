from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinescore_ml.errors import BadInputError
from kinescore_ml.video import MAX_BYTES, pictures, probe
from tests.ml.clips import ONE_FOOT, frames, write

GREY = np.full((48, 64, 3), 128, np.uint8)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "it is empty"),
        (b"time_s,cue\n1.5,head\n" * 99, "not a video"),
        (b"%PDF-1.7\n" + bytes(999), "not a video"),
        (ONE_FOOT.read_bytes()[:80_000], "cut off"),
    ],
    ids=["empty", "text", "pdf", "cut off"],
)
def test_what_is_no_whole_video_is_refused(tmp_path, content, cause):
    (path := tmp_path / "clip.mp4").write_bytes(content)
    with pytest.raises(BadInputError, match=cause):
        probe(path)


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    with pytest.raises(BadInputError, match="No such file"):
        probe(tmp_path / "missing.mp4")
    with pytest.raises(BadInputError, match="directory"):
        probe(tmp_path)


def test_a_playlist_does_not_reach_the_file_that_it_names(tmp_path):
    write(tmp_path / "other.ts", [GREY] * 9)
    (path := tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile other.ts\n")
    with pytest.raises(BadInputError, match="not a video"):
        probe(path)


def test_a_name_that_looks_like_an_address_is_only_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = write(tmp_path / "clip.mp4", [GREY] * 9).rename("visit:1 ü%d.mp4")
    assert len(probe(path).time_s) == 9


def test_sound_alone_and_a_single_picture_are_refused(ffmpeg, tmp_path):
    ffmpeg("-f lavfi -i sine=d=1", tmp_path / "sound.mp4")
    with pytest.raises(BadInputError, match="no picture track"):
        probe(tmp_path / "sound.mp4")
    with pytest.raises(BadInputError, match="single picture"):
        probe(write(tmp_path / "still.mp4", [GREY]))


def test_files_past_the_limits_are_refused(tmp_path):
    with pytest.raises(BadInputError, match="limit is 3 hours"):
        probe(write(tmp_path / "long.mkv", [GREY] * 3, times_s=[0, 1, 11_000]))
    with (tmp_path / "large.mp4").open("wb") as sparse:
        sparse.truncate(MAX_BYTES + 1)
    with pytest.raises(BadInputError, match="limit is 32 GB"):
        probe(tmp_path / "large.mp4")
    with pytest.raises(BadInputError, match="limit is 8K"):
        probe(
            write(
                tmp_path / "huge.avi",
                [np.zeros((4800, 8000, 3), np.uint8)],
                codec="mjpeg",
                pix_fmt="yuvj420p",
            )
        )


def test_joined_streams_are_refused_rather_than_cut_short(tmp_path):
    part = write(tmp_path / "part.ts", [GREY] * 90).read_bytes()
    (joined := tmp_path / "joined.ts").write_bytes(part * 2)
    with pytest.raises(BadInputError, match="jumps back at 0:02"):
        list(pictures(joined))


@pytest.fixture(scope="module", params=["mp4", "mkv", "ts"])
def small(request, tmp_path_factory):
    images = [image[::5, ::5].copy() for image in frames(ONE_FOOT, 40, 60)]
    return write(tmp_path_factory.mktemp("small") / f"clip.{request.param}", images)


@given(changes=st.lists(st.tuples(st.floats(0, 0.999), st.binary(min_size=1, max_size=40)), max_size=4))
def test_a_damaged_file_is_read_in_order_or_refused(small, changes):
    content = bytearray(small.read_bytes())
    for share, junk in changes:
        content[(start := int(share * len(content))) : start + len(junk)] = junk
    (damaged := small.with_stem("damaged")).write_bytes(content)
    with suppress(BadInputError):
        probe(damaged)
        times_s = [picture.time_s for picture in pictures(damaged) if picture.whole((8, 8)).size]
        assert times_s[0] == 0
        assert (np.diff(times_s) > 0).all()
