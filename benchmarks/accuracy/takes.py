"""Whole sittings in one take: rendered, proposed, cut and scored. Figure, voice and room are synthetic."""

import hashlib
import tempfile
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from benchmarks.accuracy.checks import Check, Data, near, same
from benchmarks.accuracy.heard import OTHER_VOICES, Sitting
from benchmarks.accuracy.poses import KEPT, pose_of, scene_of
from benchmarks.accuracy.trials import TOLERANCES
from benchmarks.accuracy.voices import CLICKS, click, filmed, in_room, mixed, said
from kinescore_ml.pose import PoseSequence
from kinescore_ml.pose.following import follow_child
from kinescore_ml.predicting import predict
from kinescore_ml.scoring import Result
from kinescore_ml.simulation import simulate_take
from kinescore_ml.simulation.take import Part as Performed
from kinescore_ml.speech.listening import hear
from kinescore_ml.takes import Part, propose
from kinescore_ml.tasks import Cue, Task, get_task
from kinescore_ml.video import cut

FIRST_SEED = 200_000


class Turn(NamedTuple):
    name: str
    lines: tuple[str, ...] = ()
    """What the examiner says before it."""
    practice: tuple[str, ...] = ()
    """The cues, if this is only practice."""
    shown: bool = False
    """Its cues are pictures, so only the metronome is heard."""

    @property
    def task(self) -> Task:
        task = get_task(self.name)
        shortened = {"order": self.practice, "items": len(self.practice)} if self.practice else {}
        return type(task)(self.name, msgspec.structs.replace(task.form, **shortened))


SCRIPTS = (
    (
        Turn("one-foot-left"),
        Turn(
            "htks-1",
            ("Do the opposite. When I say touch your head, you touch your toes.", "Let's practise."),
            practice=("head", "toes", "toes"),
        ),
        Turn("htks-1", ("Well done! Now we will play for real.",)),
        Turn("march-fast", ("Great job. Now march in time with the sound.",)),
        Turn("tandem-gait", ("Good. Now walk along the line, heel to toe.",)),
    ),
    (
        Turn("arms-outstretched"),
        Turn("ball-pass-slow", ("Well done. Pass the ball from hand to hand, with the sound.",)),
        Turn("ball-lights-fast", ("When you hear red light, keep the ball very still.",)),
        Turn("gait-on-toes", ("That was great. Now walk on your tiptoes.",)),
        Turn("hand-pat-right", ("Sit down, and pat your leg with your right hand.",)),
    ),
    (
        Turn("cross-body"),
        Turn("sailor-fast", ("Good job. Now you are a sailor. Do what the picture shows.",), shown=True),
        Turn("finger-tap-left", ("Last one. Tap your finger on your thumb, with your left hand.",)),
    ),
)


class Session:
    """Filming starts once the first task has been explained. While the examiner talks, the child waits."""

    def __init__(self, script: Sequence[Turn], seed: int) -> None:
        self.script, self.seed, self.voice = script, seed, OTHER_VOICES[seed % len(OTHER_VOICES)]
        pauses_s = [self._talk_s(turn) + 3 for turn in script[1:]]
        self.take = simulate_take([turn.task for turn in script], seed, pause_s=pauses_s)
        self.tests = [part for turn, part in zip(script, self.take.parts, strict=True) if not turn.practice]

    def _talk_s(self, turn: Turn) -> float:
        return sum(said(line, self.voice).duration_s + 1 for line in turn.lines)

    def track(self) -> np.ndarray:
        sitting = Sitting(self.voice, self.seed)
        for turn, part in zip(self.script, self.take.parts, strict=True):
            sitting.now_s = part.start_s - self._talk_s(turn)
            sitting.talk(*turn.lines)
            for time_s, cue in part.cues:
                if cue in part.task.spoken and not turn.shown:
                    sitting.command(part.task, cue, time_s)
        clicks = [(time_s, click(CLICKS[self.seed % len(CLICKS)])) for time_s in self.take.beats_s]
        return in_room(mixed([*sitting.sounds, *clicks], self.take.duration_s), self.seed)

    @cached_property
    def video(self) -> Path:
        track = self.track()
        identity = self.take.pose().image_xy.round(1).tobytes() + next(self.take.frames()).tobytes()
        path = KEPT / f"take-{hashlib.sha256(identity + track.round(3).tobytes()).hexdigest()[:20]}.mp4"
        if not path.exists():
            KEPT.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=KEPT) as folder:
                pictures = self.take.render(Path(folder) / "pictures.mp4")
                filmed(Path(folder) / "take.mp4", track, pictures).rename(path)
        return path

    def pose(self) -> PoseSequence:
        """Of the body alone, as it is before anybody knows the tasks."""
        return follow_child(scene_of(self.video, lambda: self.video)).pose

    def scores(self, part: Part) -> dict[str, float | None]:
        """Of the part as a recording of its own."""
        task = get_task(part.task)
        with tempfile.TemporaryDirectory() as folder:
            piece = Path(folder) / "piece.mp4"
            first_s = cut(self.video, piece, part.start_s, part.end_s)
            cues = [Cue(time_s - first_s, cue) for time_s, cue in part.cues]
            pose = pose_of(piece.read_bytes(), lambda _: piece, task, cues)
        return Result(task, predict(task, pose, cues)).scores


def checks(data: Data) -> Iterator[Check]:
    for seed, script in enumerate(SCRIPTS, FIRST_SEED):
        session = Session(script, seed)
        pose, source = session.pose(), f"sitting {seed}"
        heard = propose(pose, hear(session.video))
        yield from compared(f"{source}, with sound", session.tests, heard)
        for true in session.tests:
            if part := next((at for at in _during(true, heard) if at.task == true.task.name), None):
                yield from _scored(f"{source}, with sound", true, part, session.scores(part))
        yield from compared(f"{source}, silent", session.tests, propose(pose))


def compared(source: str, tests: Sequence[Performed], parts: Sequence[Part]) -> Iterator[Check]:
    for true in tests:
        name, found = true.task.name, _during(true, parts)
        yield same(source, name, "parts", 1, len(found))
        if not found:
            continue
        part = max(found, key=lambda at: at.end_s - at.start_s)
        yield Check(
            source, name, "name", name, part.task + " (not sure)" * (not part.sure), part.task == name
        )
        start_s, end_s = _performance_s(true)
        spans = f"{start_s:.1f} to {end_s:.1f} s", f"{part.start_s:.1f} to {part.end_s:.1f} s"
        yield Check(source, name, "holds it all", *spans, part.start_s <= start_s and end_s <= part.end_s)
    own = [part for true in tests for part in _during(true, parts)]
    made_up = [part.task for part in parts if part not in own]
    yield same(source, "every task", "made up", "nothing", ", ".join(made_up) or "nothing")


def _performance_s(true: Performed) -> tuple[float, float]:
    """The last response to a cue has no set end, so it counts for one step from cue to cue."""
    if true.cues:
        return true.cues[0].time_s, min(true.cues[-1].time_s + min(true.task.cue_every_s or 2, 2), true.end_s)
    return min(at.start_s for at in true.truth), max(at.end_s for at in true.truth)


def _during(true: Performed, parts: Sequence[Part]) -> list[Part]:
    """Those of which half lies in it, or that hold half of it."""
    return [
        at
        for at in parts
        if 2 * (min(at.end_s, true.end_s) - max(at.start_s, true.start_s))
        > min(at.end_s - at.start_s, true.end_s - true.start_s)
    ]


def _scored(source: str, true: Performed, part: Part, scores: dict[str, float | None]) -> Iterator[Check]:
    task = true.task
    if true.cues:
        yield same(
            source, task.name, "cues", *(" ".join(cue[0] for _, cue in at.cues) for at in (true, part))
        )
    main = task.measures[0].name
    if (truth := (task.scores(true.truth) | true.measures)[main]) is not None:
        yield near(source, task.name, main, round(truth, 2), scores[main], TOLERANCES.get(main, 1))
