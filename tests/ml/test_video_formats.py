"""Each kind of file gives the pictures, times and scores of its clean twin, and a review copy to match."""

import av
import numpy as np
import pytest

from kinescore_ml.pose.estimate import survey
from kinescore_ml.scoring import score_file
from kinescore_ml.tasks import get_task
from kinescore_ml.video import pictures, probe, write_review_copy
from tests.ml.clips import ONE_FOOT

H264 = "-c:v libx264 -preset ultrafast -crf 16"
HEVC = "-c:v libx265 -preset ultrafast -crf 16 -x265-params log-level=none"
VPX = "-deadline realtime -cpu-used 8 -b:v 3M"
# SDR white at 203 nits, as ITU-R BT.2408 has it, by way of the zimg library.
TO_HDR = "-vf zscale=min=170m:pin=709:tin=709:rin=tv:m=2020_ncl:p=2020:npl=203:t={},format=yuv420p10le"
TO_709 = "scale=out_color_matrix=bt709:out_range=pc"
SECOND_TRACK = "-f lavfi -i testsrc=d=1:s=800x600 -map 1 -map 0"

KINDS = {
    "hevc.mov": HEVC,
    "hlg.mov": f"{TO_HDR.format('arib-std-b67')} {HEVC}",
    "pq.mp4": f"{TO_HDR.format('smpte2084')} {HEVC}",
    "vp8.webm": f"-c:v libvpx {VPX}",
    "vp9-no-duration.webm": f"-c:v libvpx-vp9 {VPX} -live 1",
    "av1.mkv": "-c:v libaom-av1 -usage realtime -cpu-used 8 -crf 20",
    "mjpeg.avi": "-c:v mjpeg -q:v 3",
    "b-frames.avi": f"{H264} -bf 2",
    "rgb.mov": "-c:v qtrle",
    "full-range-709.mp4": f"-vf {TO_709} {H264} -colorspace bt709 -color_range pc",
    "late-start.ts": f"{H264} -bf 2 -output_ts_offset 77",
    "late-start.mkv": f"{H264} -output_ts_offset 20000",
    "wrapping-clock.ts": f"{H264} -output_ts_offset 95441",
    "late-start.mp4": f"{H264} -output_ts_offset 3",
    "fragmented.mp4": f"{H264} -bf 2 -g 30 -movflags frag_keyframe+empty_moov",
    "interlaced.ts": "-vf fps=60,interlace=lowpass=0 -c:v mpeg2video -q:v 2 -flags +ildct+ilme",
    "narrow-pixels.mp4": f"-vf scale=480:480,setsar=4/3 {H264}",
    "variable-rate.mp4": f"-vf select=lt(t\\,2)+not(mod(n\\,2)) -fps_mode vfr {H264}",
    "two-tracks.mkv": f"{SECOND_TRACK} -disposition:v:0 0 -disposition:v:1 default {H264}",
}
TURNS = {
    "90": ("transpose=clock", {"degrees": 90}),
    "180": ("hflip,vflip", {"degrees": 180}),
    "270": ("transpose=cclock", {"degrees": -90}),
    "flipped": ("hflip", {"degrees": 0, "hflip": True}),
}


@pytest.fixture(scope="module")
def clean(ffmpeg, tmp_path_factory):
    """The example's first hold, with its lift-off and landing."""
    path = tmp_path_factory.mktemp("clean") / "clean.mp4"
    ffmpeg("-i", ONE_FOOT, "-ss 1 -t 3.5", H264, path)
    return path


@pytest.fixture(scope="module")
def clean_hold_s(clean):
    return score_file(clean, get_task("one-foot-left")).scores["hold_s"]


@pytest.fixture(scope="module", params=[*KINDS, *TURNS])
def twin(request, ffmpeg, clean, tmp_path_factory):
    folder = tmp_path_factory.mktemp("twin")
    if request.param in KINDS:
        ffmpeg("-i", clean, KINDS[request.param], folder / request.param)
        return folder / request.param
    stored, shown = TURNS[request.param]
    ffmpeg("-i", clean, f"-vf {stored}", H264, folder / "stored.mp4")
    with av.open(folder / "stored.mp4") as source, av.open(folder / "turned.mp4", "w") as output:
        track = output.add_stream_from_template(source.streams.video[0])
        track.set_display_rotation(**shown)
        for packet in filter(lambda packet: packet.size, source.demux(video=0)):
            packet.stream = track
            output.mux(packet)
    return folder / "turned.mp4"


def first_frame(ffmpeg, path):
    raw = ffmpeg("-i", path, "-frames:v 1 -f rawvideo -pix_fmt rgb24 -")
    return np.frombuffer(raw, np.uint8).reshape(480, 640, 3).astype(int)


def assert_alike(image, reference, name):
    # Tone mapping leaves room above white, so it dims the brightest colours by design.
    tolerance = 14 if name.startswith(("hlg", "pq")) else 3
    assert np.abs(image - reference).mean() < tolerance
    shirt = np.s_[150:190, 305:335]
    assert np.abs((image - reference)[shirt].mean(axis=(0, 1))).max() < 2 * tolerance


def test_pictures_are_upright_square_and_in_normal_colours(ffmpeg, twin, clean):
    info = probe(twin)
    assert (info.width, info.height) == (640, 480)
    assert_alike(next(pictures(twin)).whole((640, 480)), first_frame(ffmpeg, clean), twin.name)


def test_every_frame_keeps_its_own_time_from_zero(twin):
    frames = np.arange(105)
    kept = frames[(frames < 60) | (frames % 2 == 0)] if "variable" in twin.name else frames
    assert [picture.time_s for picture in pictures(twin)] == pytest.approx(kept / 30, abs=0.001)
    assert probe(twin).duration_s == pytest.approx(3.5, abs=0.04)


def test_the_score_is_the_clean_twins(twin, clean_hold_s):
    result = score_file(twin, get_task("one-foot-left"))
    assert result.prediction.status == "scored"
    assert result.scores["hold_s"] == pytest.approx(clean_hold_s, abs=0.14)


def test_the_review_copy_is_plain_h264_on_the_same_clock(ffmpeg, twin, clean, tmp_path):
    write_review_copy(twin, copy := tmp_path / "copy.mp4")
    with av.open(copy) as container:
        (track,) = container.streams.video
        frames = list(container.decode(track))
        assert (track.codec_context.name, track.codec_context.pix_fmt) == ("h264", "yuv420p")
    assert [frame.time for frame in frames] == pytest.approx([at.time_s for at in pictures(twin)], abs=1e-4)
    assert (frames[0].rotation, frames[0].interlaced_frame) == (0, False)
    assert np.diff([frame.time for frame in frames if frame.key_frame] + [3.5]).max() <= 2
    assert_alike(first_frame(ffmpeg, copy), first_frame(ffmpeg, clean), twin.name)


def test_a_cut_off_file_is_refused_if_it_says_how_long_it_is(twin, tmp_path):
    whole = twin.read_bytes()
    (cut := tmp_path / "cut").write_bytes(whole[: len(whole) * 6 // 10])
    try:
        seen_s = probe(cut).duration_s
    except ValueError as refusal:
        assert "cut off" in str(refusal)  # noqa: PT017
    else:
        assert twin.suffix == ".ts" or "no-duration" in twin.name
        assert seen_s < 3.4


def test_a_large_avi_with_b_frames_keeps_every_frames_time(ffmpeg, clean, tmp_path):
    ffmpeg("-i", clean, "-t 1 -vf scale=1280:960 -c:v mpeg4 -bf 2 -q:v 4", path := tmp_path / "large.avi")
    assert survey(path).time_s == pytest.approx(np.arange(30) / 30)


def test_a_picture_that_is_shown_again_is_no_damage(ffmpeg, tmp_path):
    ffmpeg("-f lavfi -i testsrc=d=2:r=2 -vf fps=10 -c:v libtheora -q:v 2", path := tmp_path / "stills.ogv")
    assert len(list(pictures(path))) >= 4


def test_a_frame_of_another_shape_is_not_stretched(ffmpeg, clean, tmp_path):
    ffmpeg("-i", clean, "-t 0.2", H264, tmp_path / "wide.ts")
    ffmpeg("-i", clean, "-t 0.2 -vf crop=360:480", H264, "-output_ts_offset 0.2", tmp_path / "narrow.ts")
    parts = [(tmp_path / name).read_bytes() for name in ("wide.ts", "narrow.ts")]
    (path := tmp_path / "turned.ts").write_bytes(b"".join(parts))
    first, *_, last = (picture.whole((640, 480))[:, 150:490].astype(int) for picture in pictures(path))
    assert np.abs(first - last).mean() < 3
