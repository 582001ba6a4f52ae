from dataclasses import replace
from functools import cache
from itertools import pairwise

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kinescore_ml.errors import BadInputError
from kinescore_ml.simulation import Child, Filming, simulate_take
from kinescore_ml.speech import Hearing
from kinescore_ml.speech.hearing import ALPHABET, FRAME_S
from kinescore_ml.takes import propose
from kinescore_ml.takes.candidate import piece
from kinescore_ml.tasks import Cue, form_text, get_task, with_form
from kinescore_ml.video import cut, decoding, probe

ABLE = replace(Child.drawn(np.random.default_rng(0), age_years=10), error_rate=0, self_correction_rate=0)
LETTER_S = 3 * FRAME_S


@cache
def sitting(*tasks, pause_s=8):
    tasks = [get_task(task) if isinstance(task, str) else task for task in tasks]
    return simulate_take(tasks, 1, ABLE, Filming(yaw_deg=15), pause_s)


def in_order(name, *order):
    lines = [line for line in form_text(name).splitlines() if not line.startswith("order")]
    return with_form(name, "\n".join([f"order = {list(order)}", *lines]))


def hearing_of(take, lines=(), *, spoken=True):
    """What a faultless speech model would make of the take's cues, and of lines at given times."""
    lines = list(lines)
    for part in take.parts if spoken else ():
        for time_s, cue in part.cues:
            if phrases := part.task.spoken.get(cue):
                lines.append((time_s - LETTER_S * phrases[0].index("*"), phrases[0].replace("*", "")))
    times_s, letters = [], []
    for start_s, line in sorted(lines):
        spelled = "".join(f"{letter}__" for letter in f"{line} ")
        times_s += [start_s + 0.06 + n * FRAME_S for n in range(len(spelled))]
        letters += map(ALPHABET.index, spelled)
    shortfall = 20 * (1 - np.eye(len(ALPHABET), dtype=np.float32)[np.array(letters, int)])
    return Hearing(True, np.array(times_s), shortfall, np.array(take.beats_s))


def assert_found(parts, performed):
    assert [part.task for part in parts] == [true.task.name for true in performed]
    for part, true in zip(parts, performed, strict=True):
        first_s = min([at.time_s for at in true.cues] or [at.start_s for at in true.truth])
        last_s = true.cues[-1].time_s + 0.5 if true.cues else max(at.end_s for at in true.truth)
        assert true.start_s - 6 < part.start_s < first_s
        assert last_s < part.end_s < true.end_s + 6


def assert_cues(part, true):
    assert [cue for _, cue in part.cues] == [cue for _, cue in true.cues]
    assert [at_s for at_s, _ in part.cues] == pytest.approx([at_s for at_s, _ in true.cues], abs=0.05)


@pytest.mark.parametrize(
    "names",
    [
        ("one-foot-right", "arms-outstretched", "hand-pat-left", "finger-nose-right"),
        ("gait-on-toes", "tandem-gait", "natural-walk", "march-fast", "ball-pass-slow"),
        ("htks-3", "cross-body-swap-1", "htks-1", "ball-lights-two-colours", "sailor-fast"),
    ],
)
def test_a_silent_take_splits_by_movement(names):
    take = sitting(*names)
    parts = propose(take.pose())
    assert_found(parts, take.parts)
    assert not any(part.cues for part in parts)


def test_practice_and_explanations_are_no_part():
    take = sitting("arms-outstretched", in_order("htks-1", "head", "toes", "toes", "head", "toes"), "htks-1")
    arms, practice, test = take.parts
    lines = [
        (arms.end_s, "when i say touch your head you touch your toes"),
        (practice.start_s - 2, "lets practise"),
        (test.start_s - 4, "well done now we play for real"),
    ]
    parts = propose(take.pose(), hearing_of(take, lines))
    assert_found(parts, [arms, test])
    assert_cues(parts[1], test)
    assert parts[1].sure


def test_responses_tell_parts_that_have_the_same_words_in_an_order_of_the_labs_own():
    order = ("head", "knees", "toes", "shoulders", "head", "toes", "knees", "shoulders", "toes", "knees")
    take = sitting(in_order("htks-3", *order), in_order("htks-2", *order))
    parts = propose(
        take.pose(), hearing_of(take, [(take.parts[0].end_s + 1, "here is one more game for you to play")])
    )
    assert_found(parts, take.parts)
    for part, true in zip(parts, take.parts, strict=True):
        assert_cues(part, true)


def test_a_metronome_gives_the_beats_and_times_the_pictures():
    take = sitting("march-slow", "ball-pass-fast", "sailor-fast")
    count_ins_s = [part.cues[0].time_s - n * part.task.form.beat_s for part in take.parts for n in (1, 2)]
    hearing = hearing_of(take, spoken=False)
    beats_s = np.unique(np.round([*hearing.beats_s, *count_ins_s], 3))
    parts = propose(take.pose(), replace(hearing, beats_s=beats_s[beats_s > 0]))
    assert_found(parts, take.parts)
    for part, true in zip(parts, take.parts, strict=True):
        assert_cues(part, true)


def test_fingers_too_small_to_see_are_placed_by_the_examiners_words():
    take = sitting("arms-outstretched", "finger-tap-left", "finger-tap-right")
    _, left, right = take.parts
    lines = [
        (left.start_s - 3.5, "tap your finger on your thumb with the left hand"),
        (right.start_s - 2, "now the right hand"),
    ]
    parts = propose(replace(take, fingers=False).pose(), hearing_of(take, lines))
    assert [(part.task, part.sure) for part in parts[1:]] == [
        (left.task.name, False),
        (right.task.name, False),
    ]
    for part, true in zip(parts[1:], (left, right), strict=True):
        assert part.start_s < true.truth[0].start_s < true.truth[-1].end_s < part.end_s


def test_a_brief_hold_is_a_part_if_it_was_asked_for():
    take = sitting("one-foot-right", "arms-outstretched", "one-foot-left")
    brief = take.parts[-1]
    assert brief.measures["hold_s"] < 2.5
    lines = [(brief.start_s - 3, "now balance on your left foot")]
    assert_found(propose(take.pose(), hearing_of(take, lines)), take.parts)


def test_forms_that_look_the_same_are_not_sure_and_go_by_the_studys_names():
    take = sitting("march-slow")
    twins = {name: with_form("march-slow", form_text("march-slow")) for name in ("ours", "theirs")}
    (part,) = propose(take.pose(), tasks=twins)
    assert part.task in twins
    assert not part.sure
    assert "could also be" in part.evidence
    assert propose(take.pose(), tasks={"walk": get_task("natural-walk")}) == []
    assert propose(take.pose(), tasks={}) == []


def test_standing_about_and_an_empty_room_are_no_part():
    take = sitting("march-slow", "natural-walk", pause_s=60)
    pose = take.pose(noise=0.5)
    assert_found(propose(pose), take.parts)
    nobody = replace(pose, xyz_m=pose.xyz_m * np.nan, image_xy=pose.image_xy * np.nan)
    assert propose(nobody) == []


def test_a_part_scores_as_the_task_alone_does():
    take = sitting("march-slow", "ball-pass-fast", "sailor-fast")
    for part, true in zip(propose(take.pose(), hearing_of(take, spoken=False)), take.parts, strict=True):
        cues = [Cue(time_s - part.start_s, cue) for time_s, cue in part.cues]
        prediction = true.task.predict(piece(take.pose(), part.start_s, part.end_s), cues)
        assert prediction.status == "scored"
        found = true.task.scores([segment.observation for segment in prediction.segments])
        assert found["total"] == pytest.approx(true.task.scores(true.truth)["total"], abs=1)


@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.floats(0, 50), st.floats(0.2, 30), st.floats(0, 30))
def test_parts_are_in_order_and_within_any_piece_of_a_take(start_s, length_s, absent_s):
    take = sitting("march-slow", "ball-pass-fast", "sailor-fast")
    pose = piece(take.pose(noise=1), start_s, start_s + length_s)
    for joints in (pose.xyz_m, pose.image_xy):
        joints[abs(pose.time_s - absent_s) < 2] = np.nan
    beats_s = np.array(take.beats_s) - start_s
    parts = propose(pose, Hearing(True, beats_s=beats_s[(beats_s >= 0) & (beats_s < length_s)]))
    edges_s = [0, *(edge_s for part in parts for edge_s in (part.start_s, part.end_s)), pose.duration_s]
    assert all(before <= after for before, after in pairwise(edges_s))
    assert all(part.start_s <= time_s < part.end_s for part in parts for time_s, _ in part.cues)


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


def film(ffmpeg, path, options):
    beep = f"sin(6000*t)*between(t\\,{BEEP_S}\\,{BEEP_S + 0.2})"
    ffmpeg(f"-f lavfi -i testsrc2=d=9:r=30:s=96x72 -f lavfi -i aevalsrc={beep}:d=9:s=24000", options, path)
    return path


def greys(ffmpeg, path):
    info = probe(path)
    pixels = np.frombuffer(ffmpeg("-i", path, "-fps_mode passthrough -f rawvideo -pix_fmt rgb24 -"), np.uint8)
    return pixels.reshape(-1, info.height, info.width, 3) @ np.array([0.3, 0.6, 0.1], np.float32)


@pytest.mark.parametrize("name", SOURCES)
def test_a_piece_has_the_very_frames_and_their_sound(ffmpeg, tmp_path, name):
    source, target = film(ffmpeg, tmp_path / name, SOURCES[name]), tmp_path / "piece.mp4"
    first_s = cut(source, target, 6.15, 8.25)

    times_s = probe(source).time_s
    wanted = slice(np.flatnonzero(times_s <= 6.15)[-1], np.flatnonzero(times_s < 8.25)[-1] + 1)
    assert first_s == pytest.approx(times_s[wanted][0], abs=1e-4)
    assert probe(target).time_s == pytest.approx(times_s[wanted] - first_s, abs=1e-4)
    whole, part = greys(ffmpeg, source), greys(ffmpeg, target)
    assert np.abs(whole - part[0]).mean(axis=(1, 2)).argmin() == wanted.start
    assert np.abs(whole[wanted] - part).mean(axis=(1, 2)).max() < 2.5

    with av.open(source) as container:  # Some encoders start their sound a little before the first picture.
        lead_s = probe(source).start_s - container.start_time / av.time_base
    beeps_s = [
        np.argmax(np.abs(np.frombuffer(ffmpeg("-i", path, "-ar 8000 -f f32le -"), np.float32)) > 0.3) / 8000
        for path in (source, target)
    ]
    assert first_s + beeps_s[1] == pytest.approx(beeps_s[0] - lead_s, abs=0.015)


@pytest.mark.parametrize("name", ["plain.mp4", "late.ts", "no-index.webm"])
def test_cutting_decodes_little_more_than_the_piece(ffmpeg, tmp_path, monkeypatch, name):
    source, made = film(ffmpeg, tmp_path / name, SOURCES[name]), []
    picture = decoding.Picture
    monkeypatch.setattr(decoding, "Picture", lambda *fields: made.append(fields[0]) or picture(*fields))
    cut(source, tmp_path / "piece.mp4", 7.5, 8.5)
    assert all(3 < time_s < 8.7 for time_s in made if time_s)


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
