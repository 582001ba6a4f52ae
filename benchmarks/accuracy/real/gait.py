"""The walks, on real video, on a render by another simulator, on motion files and on packs."""

import json
from collections.abc import Iterator

from benchmarks.accuracy.checks import Check, Data, near, on_time, same, share
from kinescore_ml.motion import read_motion
from kinescore_ml.pose import PoseSequence
from kinescore_ml.predicting import predict
from kinescore_ml.scoring import Result
from kinescore_ml.tasks import get_task

WALK, TOES, TANDEM = "natural-walk", "gait-on-toes", "tandem-gait"

_EVERY = 4
"""Of the many plain walks, to keep this quick."""


def checks(data: Data) -> Iterator[Check]:
    yield from _walk_from_the_side(data)
    yield from _rendered_tandem(data)
    yield from _other_videos(data)
    yield from _motion_files(data)
    yield from _packs(data)


def _walk_from_the_side(data: Data) -> Iterator[Check]:
    file = "walk_side_view.mp4"
    truth, result = data.truth[file], data.scored(file, WALK)
    strikes_s, steps = truth["forward_heel_strikes_s"], truth["forward_heel_strikes"]
    yield same(file, WALK, "steps forwards", steps, result.scores["steps"])
    yield on_time(file, WALK, "heel strikes", strikes_s, _landings_s(result), truth["tolerance_s"])
    cadence, tolerance = truth["forward_steps_per_min"], truth["steps_per_min_tolerance"]
    yield near(file, WALK, "steps a minute", cadence, result.scores["cadence_per_min"], tolerance)
    for task in (TOES, TANDEM):
        yield same(
            file, task, "steps of a plain walk", ["invalid"] * steps, _observed(data.scored(file, task))
        )


def _rendered_tandem(data: Data) -> Iterator[Check]:
    file = "example-tandem.mp4"
    truth = json.loads((data.folder / "rendered" / "example-tandem.json").read_text(encoding="utf-8"))
    steps = [segment["observed"] for segment in truth["segments"]]
    yield same(file, TANDEM, "steps", steps, _observed(data.scored(file, TANDEM, within="rendered")))
    yield same(file, TOES, "steps on the toes", 0, data.scored(file, TOES, within="rendered").scores["total"])


def _other_videos(data: Data) -> Iterator[Check]:
    for file in ("arms_out_circles.mp4", "side_steps.mp4", "high_knees_side.mp4", "jog_on_spot_front.mp4"):
        yield same(file, WALK, "steps forwards", 0, data.scored(file, WALK).scores["steps"])
    for file in (f"beam_cam{camera}.mp4" for camera in range(1, 5)):
        truth, result = data.truth[file], data.scored(file, WALK)
        yield same(file, WALK, "steps forwards", 1, result.scores["steps"])
        # From behind, the standing leg hides the landing.
        if file in ("beam_cam1.mp4", "beam_cam2.mp4"):
            landing_s = [truth["right_foot_landing_s"]]
            yield on_time(file, WALK, "landing", landing_s, _landings_s(result), truth["tolerance_s"])


def _motion_files(data: Data) -> Iterator[Check]:
    for file in ("opencap-walk.trc", "cmu-walk.bvh", "qualisys.c3d"):
        pose = read_motion(data.folder / "formats" / file)
        yield same(file, WALK, "is a walk", True, _is_a_walk(pose))
        for task in (TOES, TANDEM):
            yield same(file, task, "valid steps in a plain walk", 0, _scored(task, pose).scores["total"])


def _packs(data: Data) -> Iterator[Check]:
    def clips(name: str, *labels: str) -> list[PoseSequence]:
        pack = data.pack(name)
        return [pack.pose(n) for n, label in enumerate(pack.label) if label.strip().lower() in labels]

    def mostly_valid(task: str, pose: PoseSequence) -> bool:
        scores = _scored(task, pose).scores
        return 2 * (scores["total"] or 0) > (scores["steps"] or 0)

    on_toes = clips("cmu-3", "walk on toes", "walk on toes bent forward", "walk on toes crouched")
    yield share("CMU", TOES, "toe walks mostly valid", [mostly_valid(TOES, at) for at in on_toes], 1)
    backwards = clips("cmu-3", "walk backwards on toes", "normal walk backwards")
    none = [_scored(WALK, at).scores["steps"] == 0 for at in backwards]
    yield share("CMU", WALK, "backward walks without steps", none, 1)
    walks = (clips("cmu-1", "walk") + clips("cmu-3", "walk", "normal walk"))[::_EVERY]
    yield share("CMU", WALK, "plain walks found", [_is_a_walk(at) for at in walks], 0.95)
    in_place = clips("kinder-gator", "walk-in-place", "walk-in-place-as-fast-as-you-can")
    yield share(
        "Kinder-Gator", WALK, "walking in place is no walk", [not _is_a_walk(at) for at in in_place], 0.95
    )
    for task in (TOES, TANDEM):
        # A plain walk's short last step can really be heel to toe, so single valid steps are no mistake.
        for source, poses in (("CMU", walks), ("Kinder-Gator", in_place)):
            outcomes = [not mostly_valid(task, at) for at in poses]
            yield share(source, task, "plain walks not mostly valid", outcomes, 1)


def _scored(name: str, pose: PoseSequence) -> Result:
    task = get_task(name)
    return Result(task, predict(task, pose))


def _is_a_walk(pose: PoseSequence) -> bool:
    """Three steps or more, at a pace at which people walk."""
    scores = _scored(WALK, pose).scores
    return (scores["steps"] or 0) >= 3 and 60 < (scores["cadence_per_min"] or 0) < 150


def _observed(result: Result) -> list[str | None]:
    return [segment.observation.observed for segment in result.prediction.segments]


def _landings_s(result: Result) -> list[float]:
    return [at.observation.end_s for at in result.prediction.segments if at.observation.observed == "step"]
