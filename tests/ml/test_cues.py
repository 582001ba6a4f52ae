import csv
import io
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kinescore_ml.errors import BadInputError
from kinescore_ml.tasks import Cue, check_cues_fit, get_task, parse_cues, read_cues
from tests.ml.puppet import film

TASK = get_task("htks-2")
CLEAN = (Cue(1.5, "head"), Cue(64.25, "knees"))


@pytest.mark.parametrize(
    "text",
    [
        "time_s,cue\n1.5,head\n64.25,knees\n",
        "time_s;cue\r\n1,5;head\r\n64,25;knees",
        'time_s,cue\n"1,5",head\n"64,25",knees',
        "Time (s)\tCue\n1.5\tHEAD\n64.25\tKnee",
        "sep=;\nPart 2, first visit\n\nTIME_S;CUE;\n1.5;head;\n;;\n64.25;knees;\n\n",
        "cue,note,time_s\nknees,slow,64.25\nhead,,1.5",
        "1.5, head\n1:04.25, Touch your knees.",
        "1,5;head\n0:01:04,25;knees",
        "1.5 head\n64.25 touch your knees",
        "# typed by the examiner\ntime_s,cue\n1.5 s,head\ntime_s,cue\n6.425e1,knees",
    ],
)
def test_cues_as_people_write_them_read_like_clean_ones(text):
    assert parse_cues(text, TASK) == CLEAN


@pytest.mark.parametrize("task", ["march-slow", "ball-pass-fast"])
@pytest.mark.parametrize(
    "words", ["step step", "Pass pass", "green green", "1 2", "left right", "tick tock", " "]
)
def test_a_beat_can_be_called_anything(task, words):
    text = "time_s,cue\n1,{}\n2,{}".format(*words.split(" "))
    assert parse_cues(text, get_task(task)) == (Cue(1, "beat"), Cue(2, "beat"))


def test_another_tasks_cues_are_not_taken_for_beats():
    with pytest.raises(BadInputError, match="“green” is an unknown cue"):
        parse_cues("time_s,cue\n1,green\n3,red", get_task("ball-pass-slow"))


@pytest.mark.parametrize(
    ("task", "text", "cue"),
    [
        ("ball-lights-slow", "Green light!", "green"),
        ("ball-lights-fast", "red_light", "red"),
        ("sailor-slow", "step left", "left"),
        ("cross-body", "ear", "ears"),
    ],
)
def test_a_cue_can_be_written_as_it_is_spoken(task, text, cue):
    assert parse_cues(f"time_s,cue\n1,{text}", get_task(task)) == (Cue(1, cue),)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_spreadsheets_encodings_are_read(encoding):
    assert read_cues("Übung 2\ntime_s,cue\n1.5,head\n64.25,knees".encode(encoding), TASK) == CLEAN


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("time_s,cue\n1,head\n2,elbows", "Line 3 .*“elbows” is an unknown cue"),
        ("time_s,cue\n1,sholders", "Did you mean “shoulders”"),
        ("time_s,cue\nsoon,head", "Line 2 .*“soon” is not a time"),
        ("time_s,cue\n-1,head", "“-1” is not a time"),
        ("time_s,cue\n#VALUE!,head\n2,toes", "“#VALUE!” is not a time"),
        ("time_s,cue\nnan,head", "“nan” is not a time"),
        ("time_s,cue\n1,5,head", "Line 2 .*doesn't split into one time and one cue"),
        ("time_s,cue\n1", "Line 2 .*doesn't split"),
        ("time_s,cue\n1,head\n1.0,toes", "Line 3 .*already a cue at 1 s"),
        ("time_ms,cue\n1500,head", "need the columns time_s and cue"),
        ("time_s,cue\n" + "1,head\n" * 2001, "the limit is 2000"),
        ("x" * 1_000_001, "more than 1 MB"),
    ],
    ids=lambda value: value[:30],
)
def test_bad_cues_are_refused_with_the_cause(text, cause):
    with pytest.raises(BadInputError, match=cause):
        parse_cues(text, TASK)


def test_a_task_without_cues_takes_an_empty_file_and_no_other():
    task = get_task("one-foot-left")
    assert parse_cues("time_s,cue\n", task) == read_cues(b"", task) == ()
    with pytest.raises(BadInputError, match="has no cues"):
        parse_cues("1,head", task)


def test_times_in_milliseconds_are_noticed():
    with pytest.raises(BadInputError, match=r"first cue is at 1500 s, but the recording lasts only 40\.0 s"):
        check_cues_fit([Cue(1500, "head")], 40)


@given(
    st.dictionaries(st.integers(0, 10**6), st.sampled_from(TASK.cues), max_size=20),
    st.sampled_from(",;\t"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_the_csv_module_writes_is_read_back(items, delimiter, quoting):
    rows = [(time_ms / 1000, cue) for time_ms, cue in items.items()]
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter, quoting=quoting).writerows([("time_s", "cue"), *rows])
    assert list(parse_cues(file.getvalue(), TASK)) == sorted(rows)


@settings(max_examples=300)
@given(st.binary(max_size=60) | st.text('time_scuehad0123456789.,;:"\t\n\r e-', max_size=60).map(str.encode))
def test_any_bytes_give_cues_in_order_or_a_refusal(data):
    with suppress(BadInputError):
        cues = read_cues(data, TASK)
        assert all(cue.time_s >= 0 and cue.cue in TASK.cues for cue in cues)
        assert list(cues) == sorted(cues)


def test_a_recording_that_stopped_just_before_the_first_cue_is_scored_as_unseen():
    cues = [Cue(1.5, "head")]
    check_cues_fit(cues, 0.5)
    prediction = TASK.predict(film([(0.5, None)]), cues)
    assert (prediction.status, prediction.segments[0].observation.observed) == ("unscorable", None)
