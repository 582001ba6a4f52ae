"""Ball lights: right and wrong moves, on time, rushed and late, with twitches on red and a dropped ball."""

import math
from dataclasses import replace

import numpy as np

from kinescore_ml.simulation.act import Act
from kinescore_ml.simulation.acts.ball_player import Player, Timing
from kinescore_ml.simulation.child import Child
from kinescore_ml.tasks import Observation, Task
from kinescore_ml.tasks.base import items_of

_MISTAKES = {"pass": ("hold", "raise"), "raise": ("pass", "pass", "hold"), "hold": ("pass", "pass", "raise")}
_FETCH_S = 2.2


def perform(task: Task, child: Child, rng: np.random.Generator) -> Act:
    player, beat_s = Player(child, rng, (0.4, 0.25, 0.2, 0.15)), task.form.beat_s or 1.0
    cues = task.cues_from(rng.uniform(1, 2))
    duration_s = cues[-1].time_s + 2 * beat_s + rng.uniform(0.6, 1.5)
    within_s = getattr(task.form, "on_beat_within") * beat_s  # noqa: B009  # The scorer's own setting.
    lands_on_beat, free_s, fetching = rng.random() < 0.3, 0.0, 0
    truth: list[Observation] = []
    for item in items_of(cues, duration_s):
        done, qualities = str(task.expected(item.cue)), set()
        if rng.random() < child.error_rate:
            done = str(rng.choice(_MISTAKES[done]))
        timing = _timing(child, rng, item.start_s, beat_s, free_s, lands_on_beat=lands_on_beat)
        if fetching:
            done, fetching = "none", fetching - 1
        elif done == "hold":
            _keep_still(player, item, timing.start_s, beat_s)
        else:
            free_s = arrived_s = timing.end_s
            if done == "raise":
                player.raise_ball(timing)
            else:
                arrived_s = player.pass_ball(timing)
            fetch = math.ceil(_FETCH_S / (2 * beat_s))
            can_drop = done == "pass" and free_s < item.end_s and len(truth) + fetch < len(cues)
            if can_drop and rng.random() < 0.05 * child.sloppiness:
                fetching, free_s = fetch, item.end_s + 2 * beat_s * fetch
                player.drop(arrived_s, item.end_s, free_s)
                qualities.add("dropped")
            elif timing.second_at_s - within_s <= item.start_s + beat_s <= arrived_s + within_s:
                qualities.add("on_beat")
        truth.append(replace(item, observed=done, qualities=frozenset(qualities)))

    right = [at for at in truth if at.observed == task.expected(at.cue)]
    measures = {
        "total": len(right),
        "rhythm": sum("on_beat" in at.qualities for at in right),
        "inhibition": sum(at.cue == "red" for at in right),
    }
    beats_s = [cue.time_s + beat * beat_s for cue in cues for beat in (0, 1)]
    return Act(player.motion, duration_s, cues, truth, measures, {"style": player.style}, beats_s)


def _timing(
    child: Child, rng: np.random.Generator, cue_s: float, beat_s: float, free_s: float, *, lands_on_beat: bool
) -> Timing:
    """With a beat to go by, a child is ready, and sets off sooner than after a command out of the blue."""
    start_s = cue_s + 0.1 + 0.3 * child.lag_s * rng.lognormal(0, 0.25)
    first_s, second_s = np.minimum(rng.uniform(0.45, 0.75, 2) * beat_s / child.speed, 0.75 * beat_s).clip(0.3)
    second_at_s = (
        cue_s + beat_s + rng.normal(0, 0.02 + 0.06 * child.sloppiness) - lands_on_beat * second_s / 2
    )
    manner = rng.random() / (0.05 + 0.3 * child.sloppiness)
    if manner < 0.7:  # Late.
        start_s = cue_s + rng.uniform(0.85, 1.3) * beat_s
    elif manner < 1:  # Rushed.
        first_s, second_s, second_at_s = 0.25, 0.3, 0
    start_s = max(start_s, free_s)
    return Timing(start_s, first_s, max(second_at_s, start_s + first_s), second_s)


def _keep_still(player: Player, item: Observation, start_s: float, beat_s: float) -> None:
    child, chance = player.child, player.rng.random()
    if chance < 0.15 + 1.5 * child.self_correction_rate:
        player.twitch(start_s)
    elif chance > 1 - 0.1 * child.fidgeting and item.end_s - start_s > 0.9:
        player.scratch(start_s, min(item.end_s - start_s, 2 * beat_s))
