"""Sums that can be checked by hand, against the rules of HTKS and ATEC."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kinescore_ml.tasks import all_tasks, form_text, get_task, with_form
from kinescore_ml.tasks.battery import Attempt, is_band, score_battery


def battery(*attempts, **marks):
    return score_battery(all_tasks().values(), attempts, {k.replace("_", "-"): v for k, v in marks.items()})


def part(number, total, **more):
    return Attempt(get_task(f"htks-{number}"), {"total": total}, **{"items": 10, "provisional": False} | more)


def htks(*attempts, **marks):
    return battery(*attempts, **marks).composites["htks_total"]


def test_the_htks_total_is_out_of_60_and_shows_its_sum():
    total = htks(part(1, 18), part(2, 4), part(3, 0))
    assert (total.value, total.maximum, total.missing, total.provisional) == (22, 60, None, False)
    assert [term.reading for term in total.parts] == ["18", "4", "0"]
    assert total.formula.endswith("[0] = 22")


def test_parts_after_one_under_four_points_are_not_reached_and_the_total_is_complete():
    total = htks(part(1, 3))
    assert (total.value, total.reason) == (3, None)
    assert [(term.value, term.missing) for term in total.parts[1:]] == [(None, "not_reached")] * 2


def test_a_part_that_was_given_despite_the_stop_rule_is_not_counted():
    scored = battery(part(1, 3), part(2, 20), part(3, 20))
    assert scored.composites["htks_total"].value == 3
    assert "given anyway" in scored.entries["htks-3"].note


def test_the_stop_rule_is_that_of_the_form_that_scored_the_part():
    strict = with_form("htks-1", form_text("htks-1").replace("next_part_from = 4", "next_part_from = 12"))
    assert htks(Attempt(strict, {"total": 11}), part(2, 20)).value == 11


@pytest.mark.parametrize(
    ("second", "marks", "missing"),
    [
        ([], {}, "not_recorded"),
        ([], {"htks_2": "refused"}, "refused"),
        ([], {"htks_2": "not_given"}, "not_given"),
        ([part(2, 0)], {"htks_2": "refused"}, "refused"),
        ([part(2, None, missing="unscorable")], {}, "unscorable"),
        ([part(2, None, missing="pending")], {}, "pending"),
        ([part(2, 2, items=1)], {}, "other_length"),
    ],
)
def test_a_missing_part_is_named_and_neither_counts_as_0_nor_stops_the_test(second, marks, missing):
    total = htks(part(1, 20), *second, part(3, 10), **marks)
    assert (total.value, total.missing) == (None, "incomplete")
    assert [term.missing for term in total.parts] == [None, missing, None]
    assert get_task("htks-2").title in total.reason


def test_the_latest_attempt_with_a_score_counts():
    attempts = part(1, 20), part(1, 0), part(1, None, missing="unscorable")
    entry = battery(*attempts).entries["htks-1"]
    assert (entry.counted, entry.main.value, entry.main.provisional) == (attempts[1], 0, False)
    assert entry.note.startswith("Recording 2 of 3 counts")


def test_a_total_is_provisional_while_a_part_is_or_may_be_replaced():
    assert htks(part(1, 2, provisional=True)).provisional
    assert htks(part(1, 2), part(1, None, missing="pending")).provisional


def test_heard_and_shown_ball_trials_are_summed_apart_and_together():
    heard = {"ball-lights-two-colours": 16, "ball-lights-slow": 12, "ball-lights-fast": 9}
    shown = {"ball-lights-shown-slow": 14, "ball-lights-shown-fast": 0}

    def sums(totals):
        found = battery(*(Attempt(get_task(name), {"total": total}) for name, total in totals.items()))
        return [found.composites[f"ball_{way}"].value for way in ("heard", "shown", "heard_and_shown")]

    assert sums(heard | shown) == [37, 14, 51]
    assert sums(heard) == [37, None, None]


def test_a_task_enters_a_sum_of_bands_once_a_site_sets_bands():
    assert "rapid_total" not in battery().composites
    tapping = with_form("finger-tap-left", form_text("finger-tap-left") + "\n[bands]\ncount = [10, 20]\n")
    rapid = battery(Attempt(tapping, {"count": 12, "band": 1})).composites["rapid_total"]
    assert (rapid.value, rapid.maximum, len(rapid.parts)) == (1, 2, 1)


def test_a_band_that_only_a_person_gives_says_so():
    walk = battery(Attempt(get_task("natural-walk"), {"steps": 9})).entries["natural-walk"]
    assert [band.missing for band in walk.bands] == ["not_rated"]


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.data())
def test_the_atec_total_is_the_sum_of_every_band_and_has_no_value_without_one(data):
    attempts = [
        Attempt(task, {task.measures[0].name: 1} | {name: data.draw(st.integers(0, 2)) for name in bands})
        for task in all_tasks().values()
        if (bands := [measure.name for measure in task.measures if is_band(measure)])
    ]
    bands = [value for attempt in attempts for name, value in attempt.scores.items() if "band" in name]
    total = battery(*attempts).composites["atec_total"]
    assert (total.value, total.maximum) == (sum(bands), 2 * len(bands))
    attempts.pop(data.draw(st.integers(0, len(attempts) - 1)))
    assert battery(*attempts).composites["atec_total"].value is None
