import av
import numpy as np
import pytest

from kinescore_ml.errors import BadInputError
from kinescore_ml.video import cut, decoding, probe

BEEP_S = 7.5
SOURCES = {
    "plain.mp4": "-c:v libx264 -preset veryfast -g 50 -c:a aac",
    "open-groups.mp4": "-c:v libx264 -preset veryfast -x264-params open-gop=1:keyint=31:b-adapt=0 -c:a aac",
    "late.ts": "-c:v libx264 -preset veryfast -g 70 -c:a aac -output_ts_offset 100",
    "no-index.webm": "-c:v libvpx -deadline realtime -g 45 -c:a libopus -live 1",
    "uneven.mkv": "-vf select=mod(n\\,7)*mod(n\\,5) -fps_mode passthrough -c:v libx264 -g 40 -c:a aac",
    "reordered.avi": "-c:v mpeg4 -bf 2 -q:v 3 -c:a pcm_s16le",
    "camera.avi": "-c:v mjpeg -c:a pcm_s16le",
}


def film(ffmpeg, path, options, size="160x120"):
    beep = f"sin(6000*t)*between(t\\,{BEEP_S}\\,{BEEP_S + 0.2})"
    ffmpeg(f"-f lavfi -i testsrc2=d=12:r=30:s={size} -f lavfi -i aevalsrc={beep}:d=12:s=48000", options, path)
    return path


def greys(ffmpeg, path):
    info = probe(path)
    pixels = np.frombuffer(ffmpeg("-i", path, "-fps_mode passthrough -f rawvideo -pix_fmt rgb24 -"), np.uint8)
    return pixels.reshape(-1, info.height, info.width, 3) @ np.array([0.3, 0.6, 0.1], np.float32)


@pytest.mark.parametrize("name", SOURCES)
def test_a_piece_has_the_very_frames_and_their_sound(ffmpeg, tmp_path, name):
    source, piece = film(ffmpeg, tmp_path / name, SOURCES[name]), tmp_path / "piece.mp4"
    first_s = cut(source, piece, 6.15, 8.25)

    times_s = probe(source).time_s
    wanted = slice(np.flatnonzero(times_s <= 6.15)[-1], np.flatnonzero(times_s < 8.25)[-1] + 1)
    assert first_s == pytest.approx(times_s[wanted][0], abs=1e-4)
    assert probe(piece).time_s == pytest.approx(times_s[wanted] - first_s, abs=1e-4)
    whole, part = greys(ffmpeg, source), greys(ffmpeg, piece)
    assert np.abs(whole - part[0]).mean(axis=(1, 2)).argmin() == wanted.start
    assert np.abs(whole[wanted] - part).mean(axis=(1, 2)).max() < 2.5

    with av.open(source) as container:  # Some encoders start their sound a little before the first picture.
        lead_s = probe(source).start_s - container.start_time / av.time_base
    beeps_s = [
        np.argmax(np.abs(np.frombuffer(ffmpeg("-i", path, "-ar 8000 -f f32le -"), np.float32)) > 0.3) / 8000
        for path in (source, piece)
    ]
    assert first_s + beeps_s[1] == pytest.approx(beeps_s[0] - lead_s, abs=0.015)


@pytest.mark.parametrize("name", ["plain.mp4", "late.ts", "no-index.webm"])
def test_cutting_decodes_little_more_than_the_piece(ffmpeg, tmp_path, monkeypatch, name):
    source, made = film(ffmpeg, tmp_path / name, SOURCES[name]), []
    picture = decoding.Picture
    monkeypatch.setattr(decoding, "Picture", lambda *fields: made.append(fields[0]) or picture(*fields))
    cut(source, tmp_path / "piece.mp4", 8, 9)
    assert all(4 < time_s < 9.2 for time_s in made if time_s)


def test_a_piece_is_upright_at_the_size_of_its_source(ffmpeg, tmp_path):
    ffmpeg("-f lavfi -i testsrc=d=1:s=161x121 -c:v mjpeg -q:v 2", tmp_path / "odd.mov")
    with av.open(tmp_path / "odd.mov") as odd, av.open(tmp_path / "turned.mov", "w") as turned:
        track = turned.add_stream_from_template(odd.streams.video[0])
        track.set_display_rotation(90)
        for packet in odd.demux():
            if packet.size:
                packet.stream = track
                turned.mux(packet)
    shares = []
    assert cut(tmp_path / "turned.mov", tmp_path / "piece.mp4", 0, 60, shares.append) == 0
    whole, part = greys(ffmpeg, tmp_path / "turned.mov"), greys(ffmpeg, tmp_path / "piece.mp4")
    assert part.shape == (25, 161, 121)
    assert np.abs(whole - part).mean() < 2.5
    assert shares == sorted(shares)
    assert shares[-1] > 0.9


@pytest.mark.parametrize("times_s", [(2, 1), (-1, 1), (5, 6), (0.5, 0.51), (float("nan"), 1)])
def test_a_piece_that_the_video_lacks_is_refused(ffmpeg, tmp_path, times_s):
    ffmpeg("-f lavfi -i testsrc=d=3:s=32x32", tmp_path / "short.mp4")
    with pytest.raises(BadInputError, match="A piece"):
        cut(tmp_path / "short.mp4", tmp_path / "piece.mp4", *times_s)
    assert not (tmp_path / "piece.mp4").exists()
