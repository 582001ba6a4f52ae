"""Ball pass: a pass on each beat, early or behind it, with beats that are missed and a dropped ball."""

import math
from dataclasses import replace

import numpy as np

from kinescore_ml.simulation.act import Act
from kinescore_ml.simulation.acts.ball_player import Player, Timing
from kinescore_ml.simulation.child import Child
from kinescore_ml.tasks import Task
from kinescore_ml.tasks.base import items_of

_FETCH_S = 2.2


def perform(task: Task, child: Child, rng: np.random.Generator) -> Act:
    player, beat_s = Player(child, rng, (0.3, 0.1, 0.35, 0.25)), task.form.beat_s or 1.0
    cues = task.cues_from(rng.uniform(1.8, 2.5))
    within_s = getattr(task.form, "on_beat_within") * beat_s  # noqa: B009  # The scorer's own setting.
    # Most children aim at the beat. Some wait for it, and are behind by the same time throughout.
    lag_s = beat_s * (rng.uniform(0.3, 0.6) if rng.random() < 0.4 * child.sloppiness else rng.normal(0, 0.08))
    part_s = beat_s * rng.uniform(0.36, 0.46)
    free_s, truth = 0.0, []
    for item in items_of(cues, cues[-1].time_s + beat_s):
        due_s = (
            item.start_s
            + lag_s
            + beat_s * np.clip(rng.normal(0, 0.02 + 0.08 * child.sloppiness), -0.15, 0.15)
        )
        second_at_s = due_s - 0.55 * part_s
        done, qualities = "none", set()
        if due_s > free_s and rng.random() >= child.error_rate:
            done, caught_s = (
                "pass",
                player.pass_ball(Timing(second_at_s - part_s, part_s, second_at_s, part_s)),
            )
            if rng.random() < 0.04 * child.sloppiness:
                free_s = caught_s + (math.ceil(_FETCH_S / beat_s) + 0.5) * beat_s
                player.drop(caught_s, caught_s + 0.3, free_s - 0.3 * beat_s)
                qualities.add("dropped")
            elif abs(caught_s - item.start_s) <= within_s:
                qualities.add("on_beat")
        truth.append(replace(item, observed=done, qualities=frozenset(qualities)))

    duration_s = max(free_s, truth[-1].end_s) + rng.uniform(0.5, 1.2)
    truth[-1] = replace(truth[-1], end_s=duration_s)
    measures = {
        "total": sum(at.observed == "pass" and "dropped" not in at.qualities for at in truth),
        "rhythm": sum("on_beat" in at.qualities for at in truth),
    }
    beats_s = [cue.time_s for cue in cues]
    return Act(player.motion, duration_s, cues, truth, measures, {"style": player.style}, beats_s)
