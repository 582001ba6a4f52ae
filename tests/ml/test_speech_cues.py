"""From letters to cues, on scripts that are spelt out as a sure speech model would spell them."""

import io
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kinescore_ml.errors import BadInputError
from kinescore_ml.speech import Hearing, cues_heard
from kinescore_ml.speech.cues import AFTERWARDS, PRACTICE, REPEAT
from kinescore_ml.speech.hearing import ALPHABET, FRAME_S
from kinescore_ml.speech.mentions import EXPLANATION, UNCLEAR
from kinescore_ml.tasks import get_task

HTKS = get_task("htks-2")
ITEMS = ["head", "knees", "head", "toes", "toes", "shoulders", "knees", "toes", "shoulders", "head"]
LETTER_S = 3 * FRAME_S


def spelt(*script):
    """Lines of text, each followed by 0.7 s of quiet or by the number of seconds given after it."""
    frames = "_" * 25
    for line, pause_s in zip(script, [*script[1:], 0.7], strict=True):
        if isinstance(line, str):
            pause_s = 0.7 if isinstance(pause_s, str) else pause_s
            frames += "".join(f"{letter}__" for letter in f"{line} ") + "_" * round(pause_s / FRAME_S)
    shortfall = 12 * (1 - np.eye(len(ALPHABET), dtype=np.float32))[list(map(ALPHABET.index, frames))]
    return Hearing(True, FRAME_S * np.arange(len(frames)), shortfall)


def commands(cues, pause_s=2.5):
    return [part for cue in cues for part in (f"touch your {cue}", pause_s)]


def said(heard):
    return [cue for _, cue in heard.cues]


def reasons(heard):
    return [at.why for at in heard.left_out]


@given(st.lists(st.sampled_from(HTKS.cues), min_size=10, max_size=10), st.floats(1.2, 6))
def test_any_order_at_any_pace_is_heard_at_its_deciding_words(cues, pause_s):
    hearing = spelt(*commands(cues, pause_s))
    heard = cues_heard(hearing, HTKS)
    assert (said(heard), heard.left_out, heard.doubt) == (cues, (), None)
    assert [at for at, _ in heard.cues] == pytest.approx([at.start_s for at in hearing.words[2::3]], abs=0.07)


@pytest.mark.parametrize(
    ("line", "cue"),
    [
        ("touch your tows", "toes"),
        ("tach yor nees", "knees"),
        ("touch her had", "head"),
        ("now touch your sholders please", "shoulders"),
        ("head", "head"),
        ("and toes", "toes"),
    ],
)
def test_misspelt_and_bare_commands_count(line, cue):
    assert said(cues_heard(spelt("touch your head", 3, line), HTKS)) == ["head", cue]


@pytest.mark.parametrize("task", ["htks-2", "ball-lights-slow", "sailor-slow"])
def test_ordinary_talk_holds_no_cue(task):
    talk = [
        "go ahead",
        "ahead",
        "he needs",
        "ready",
        "thats right",
        "all right",
        "mind your head",
        "good job",
    ]
    heard = cues_heard(spelt(*talk, "she left her red shoes outside"), get_task(task))
    assert heard.cues == ()
    assert heard.doubt.startswith("No cue")


@pytest.mark.parametrize(
    ("explanation", "count"),
    [
        (["when i say touch your head you touch your toes"], 2),
        (["if i say", 0.3, "touch your head", 0.6, "touch your toes"], 2),
        (["when i say to touch your head instead of touching your head you touch your toes"], 3),
        (["what do you do if i say touch your knees", 3], 1),
        (["touch your head means touch your toes"], 2),
    ],
)
def test_explanations_are_left_out(explanation, count):
    heard = cues_heard(spelt(*explanation, *commands(ITEMS)), HTKS)
    assert (said(heard), reasons(heard), heard.doubt) == (ITEMS, [EXPLANATION] * count, None)


@pytest.mark.parametrize(
    "turn",
    ["now lets begin", "this time its for real", "well done you remembered to do the opposite of what i say"],
)
def test_practice_is_left_out(turn):
    heard = cues_heard(spelt("lets practise", *commands(["toes", "knees"]), turn, *commands(ITEMS)), HTKS)
    assert (said(heard), reasons(heard), heard.doubt) == (ITEMS, [PRACTICE] * 2, None)


def test_practice_that_runs_into_the_test_is_doubted():
    heard = cues_heard(spelt("lets practise", *commands(["toes", "knees", *ITEMS])), HTKS)
    assert said(heard) == ITEMS
    assert "not clear where the test starts" in heard.doubt


def test_practice_never_makes_up_for_missing_items():
    script = ["lets practise", *commands(["toes", "knees"]), "now lets begin", *commands(ITEMS[:8])]
    heard = cues_heard(spelt(*script), HTKS)
    assert (said(heard), heard.doubt) == (ITEMS[:8], "The form has 10 cues, and the sound has 8.")


def test_feedback_among_the_first_items_is_doubted_though_the_count_is_right():
    script = [*commands(["toes", "knees"]), "remember to do the opposite", *commands(ITEMS[:8])]
    assert "not clear where the test starts" in cues_heard(spelt(*script), HTKS).doubt


def test_one_command_too_many_is_kept_and_doubted():
    heard = cues_heard(spelt(*commands([*ITEMS, "toes"])), HTKS)
    assert (len(heard.cues), heard.doubt) == (11, "The form has 10 cues, and the sound has 11.")


def test_of_two_rounds_one_is_taken_with_a_doubt_and_a_span_picks_either():
    hearing = spelt("lets begin", *commands(ITEMS), "lets begin again", *commands(ITEMS[::-1]))
    both = cues_heard(hearing, HTKS)
    assert len(both.cues) == len(both.left_out) == 10
    assert both.doubt
    middle_s = next(word.start_s for word in hearing.words if word.text == "again")
    assert said(cues_heard(hearing, HTKS, end_s=middle_s)) == ITEMS
    assert cues_heard(hearing, HTKS, start_s=middle_s).cues == both.cues


def test_a_command_after_the_end_is_left_out():
    heard = cues_heard(
        spelt(*commands(ITEMS), "all finished that was really very good", "touch your toes"), HTKS
    )
    assert (said(heard), reasons(heard)) == (ITEMS, [AFTERWARDS])


@pytest.mark.parametrize("echo", ["head", "touch your head", "toes"])
def test_an_echo_is_left_out_but_the_same_cue_twice_is_not(echo):
    heard = cues_heard(spelt("touch your head", 0.6, echo, 2, *commands(ITEMS[1:])), HTKS)
    assert (said(heard), reasons(heard), heard.doubt) == (ITEMS, [REPEAT], None)


def test_another_forms_words_are_not_taken_for_cues():
    heard = cues_heard(spelt(*commands(ITEMS)), get_task("htks-1"))
    assert said(heard) == [cue for cue in ITEMS if cue in ("head", "toes")]
    assert reasons(heard) == [UNCLEAR] * 4
    assert "may have been a cue" in heard.doubt


def test_a_lost_word_keeps_its_place_with_a_doubt():
    heard = cues_heard(spelt(*commands([*ITEMS[:3], "mm", *ITEMS[4:]])), HTKS)
    assert len(heard.cues) == 10
    assert heard.doubt == "The cue was hard to make out at 0:11."


def test_the_forms_order_settles_a_marginal_cue_only_if_it_is_being_followed():
    task = get_task("ball-lights-slow")
    order = list(task.form.order)
    marginal = order.index("green")

    def heard(cues):
        lines = ["ree light" if index == marginal else f"{cue} light" for index, cue in enumerate(cues)]
        return cues_heard(spelt(*(part for line in lines for part in (line, 1.3))), task)

    assert (said(heard(order)), heard(order).doubt) == (order, None)
    assert "hard to make out" in heard(order[::-1]).doubt


def test_words_are_moved_to_their_beats():
    task = get_task("ball-lights-slow")
    lines = [f"{cue} light" for cue in task.form.order]
    hearing = spelt(*(part for line in lines for part in (line, 2 - LETTER_S * (len(line) + 1))))
    heard = cues_heard(replace(hearing, beats_s=0.7 + np.arange(32)), task)
    assert [time_s for time_s, _ in heard.cues] == pytest.approx(0.7 + 2 * np.arange(16))


def test_silence_and_no_sound_are_told_apart():
    assert "no sound" in cues_heard(Hearing(False), HTKS).doubt
    assert "No cue of htks-2" in cues_heard(Hearing(True), HTKS).doubt
    assert cues_heard(Hearing(False), get_task("one-foot-left")).doubt is None


@pytest.mark.parametrize("content", [b"", b"time_s,cue\n", b"PK\x03\x04 cut off"])
def test_a_damaged_hearing_is_refused(content):
    with pytest.raises(BadInputError, match="can't be read"):
        Hearing.load(io.BytesIO(content))
