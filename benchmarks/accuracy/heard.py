"""Cues from the sound alone. The voices and rooms are synthetic, except in the last checks: real videos."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.accuracy.checks import Check, Data, on_time, same
from benchmarks.accuracy.voices import CLICKS, Speech, click, filmed, in_room, mixed, said
from kinescore_ml.speech import Hearing, cues_heard
from kinescore_ml.speech.listening import hear
from kinescore_ml.tasks import Cue, Task, all_tasks, get_task
from kinescore_ml.tasks.base import BEAT

EXAMPLE = "example-htks.mp4"
OTHER_VOICES = ("john", "cori")
WORD_WITHIN_S, BEAT_WITHIN_S = 0.12, 0.02


class Sitting:
    """A sound track, made line by line, with the true cues."""

    def __init__(self, voice: str, seed: int) -> None:
        self.voice, self.seed, self.random = voice, seed, np.random.default_rng(seed)
        self.now_s = 1.0
        self.sounds: list[tuple[float, np.ndarray]] = []
        self.cues: list[Cue] = []

    def talk(self, *lines: str) -> None:
        for line in lines:
            speech = said(line, self.voice)
            self.sounds.append((self.now_s, speech.samples))
            self.now_s += speech.duration_s + self.random.uniform(0.5, 1.0)

    def command(self, task: Task, cue: str, time_s: float, *, counts: bool = True) -> Speech:
        """With its deciding word at that time."""
        speech = said(f"{task.spoken[cue][0].capitalize()}.", self.voice, int(self.random.integers(3)))
        self.sounds.append((time_s - speech.word_s, speech.samples))
        self.cues += [Cue(time_s, cue)] * counts
        return speech

    def items(self, task: Task, cues: Sequence[str], after: dict[int, str], *, counts: bool = True) -> None:
        """At the child's pace. `after` has what follows some items: a remark, "echo" or "repeat"."""
        for index, cue in enumerate(cues):
            time_s = self.now_s + 0.6
            self.command(task, cue, time_s, counts=counts)
            self.now_s = time_s + self.random.uniform(2.4, 3.6)
            if after.get(index) == "echo":
                self.sounds.append((time_s + 1.1, said(f"{cue}.", self.voice).as_child().samples))
            elif after.get(index) == "repeat":
                self.command(task, cue, time_s + 1.7, counts=False)
                self.now_s += 1.2
            elif index in after:
                self.now_s -= 0.6
                self.talk(after[index])

    def shuffled(self, task: Task) -> list[str]:
        """The form's cues in another order, so that the form gives no hint."""
        return self.random.permutation(task.form.order).tolist()

    def metronome(self, kind: str, beat_s: float, count: int) -> list[float]:
        beats_s = [self.now_s + n * beat_s for n in range(count)]
        self.sounds += [(time_s, click(kind, accent=n % 4 == 0)) for n, time_s in enumerate(beats_s)]
        self.now_s += count * beat_s + 1
        return beats_s

    def heard(self, duration_s: float | None = None) -> Hearing:
        snr_db, echo_s = self.random.uniform(10, 15), self.random.uniform(0.35, 0.6)
        track = in_room(mixed(self.sounds, duration_s or self.now_s + 1), self.seed, snr_db, echo_s)
        with tempfile.TemporaryDirectory() as folder:
            return hear(filmed(Path(folder) / "sitting.mp4", track))


def example_in(voice: str, seed: int, task: Task, cues: Sequence[Cue]) -> Sitting:
    sitting = Sitting(voice, seed)
    for time_s, cue in cues:
        sitting.command(task, cue, time_s)
    sitting.now_s = cues[-1].time_s + 2.5
    return sitting


def announced(sitting: Sitting) -> Task:
    """The examiner says when practice ends."""
    task = get_task("htks-2")
    sitting.talk(
        "In this game you do the opposite of what I tell you.",
        "When I say touch your knees, you touch your shoulders.",
        "If I say touch your shoulders, I want you to touch your knees.",
        "Let's practise first.",
    )
    after = {
        1: "Not quite. Remember, when I say touch your shoulders, you touch your knees.",
        3: "Well done!",
    }
    sitting.items(task, ["knees", "shoulders", "shoulders", "head"], after, counts=False)
    sitting.talk("Now we will play for real. Are you ready?")
    sitting.items(
        task, sitting.shuffled(task), {1: "echo", 3: "Good job.", 5: "repeat", 6: "He needs his shoes tied."}
    )
    sitting.talk("All done. Go ahead and sit down.")
    return task


def unannounced(sitting: Sitting) -> Task:
    """Only the feedback and the count show where the test starts."""
    task = get_task("htks-1")
    sitting.talk(
        "Instead of touching your head, you touch your toes.", "What do you do if I say touch your head?"
    )
    sitting.now_s += 2
    sitting.items(task, ["toes", "head"], {1: "That's exactly right, you did the opposite."}, counts=False)
    sitting.items(task, sitting.shuffled(task), {2: "Go ahead.", 4: "echo", 7: "Nearly finished."})
    return task


def lights(sitting: Sitting) -> Task:
    task = get_task(("ball-lights-slow", "ball-lights-fast")[sitting.seed % 2])
    sitting.talk(
        "Green light means that you pass the ball.", "When you hear red light, keep very still.", "Ready?"
    )
    beats_s = sitting.metronome(CLICKS[sitting.seed % 3], task.form.beat_s, 4 + 2 * len(task.form.order))
    for beat_s, cue in zip(beats_s[4::2], sitting.shuffled(task), strict=True):
        sitting.command(task, cue, beat_s + sitting.random.normal(0, 0.05), counts=False)
        sitting.cues.append(Cue(beat_s, cue))
    return task


def marching(sitting: Sitting) -> Task:
    task = get_task(("march-slow", "march-fast")[sitting.seed % 2])
    sitting.talk("March on the spot, in time with the sound.")
    beats_s = sitting.metronome(CLICKS[sitting.seed % 3], task.form.beat_s, task.form.items + 4)
    sitting.sounds.append((beats_s[5] - 0.2, said("Good, keep going.", sitting.voice).samples))
    sitting.cues = [Cue(time_s, BEAT) for time_s in beats_s]
    return task


def checks(data: Data) -> Iterator[Check]:
    yield from _example(data)
    for seed, voice in enumerate(OTHER_VOICES, 202):
        for script in (announced, unannounced, lights, marching):
            task = script(sitting := Sitting(voice, seed))
            source = f"{script.__name__}, {voice}'s voice in a room"
            yield from _compared(source, task, sitting.cues, cues_heard(sitting.heard(), task).cues)
    yield from _real_videos(data)


def _example(data: Data) -> Iterator[Check]:
    video = data.folder / "rendered" / EXAMPLE
    sheet = json.loads(video.with_suffix(".json").read_text(encoding="utf-8"))
    task, truth = get_task(sheet["task"]), [Cue(*cue) for cue in sheet["cues"]]
    hearings = {EXAMPLE: hear(video)} | {
        f"{EXAMPLE}, {voice}'s voice in room {room}": example_in(voice, 210 + room, task, truth).heard()
        for voice in OTHER_VOICES
        for room in range(1, 5)
    }
    for source, hearing in hearings.items():
        cues = cues_heard(hearing, task).cues
        segments = data.scored(EXAMPLE, task.name, cues, within="rendered").prediction.segments
        found = " ".join(str(task.points(segment.observation)) for segment in segments)
        yield same(
            source, task.name, "points", " ".join(str(at["points"]) for at in sheet["segments"]), found
        )


def _compared(source: str, task: Task, truth: Sequence[Cue], found: Sequence[Cue]) -> Iterator[Check]:
    right = [cue for _, cue in truth] == [cue for _, cue in found]
    words = f"those {len(found)}" if right else " ".join(cue for _, cue in found) or "none"
    yield Check(source, task.name, "cues heard", f"{len(truth)}, in order", words, right)
    within_s = BEAT_WITHIN_S if task.form.beat_s else WORD_WITHIN_S
    yield on_time(source, task.name, "cue times", [at for at, _ in truth], [at for at, _ in found], within_s)


def _real_videos(data: Data) -> Iterator[Check]:
    """Nobody gives a cue in them, and none has a metronome."""
    videos = (data.folder / "video" / file for file in data.truth)
    hearings = [hearing for hearing in map(hear, videos) if hearing.has_sound]
    invented = sum(len(cues_heard(at, task).cues) for at in hearings for task in all_tasks().values())
    yield same(f"{len(hearings)} real videos with sound", "every task", "cues and beats heard", 0, invented)
