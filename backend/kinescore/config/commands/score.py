"""`kinescore score`: one recording, with no database."""

import json
import math
from pathlib import Path
from typing import Unpack

from kinescore.config.commands.videos import HintOptions, hints_from, progress_line, runtime_for
from kinescore_ml.errors import BadInputError
from kinescore_ml.scoring import Result, SideView, score_file
from kinescore_ml.tasks import Cue, Task, get_task, read_cues
from kinescore_ml.tasks.cues import MAX_BYTES


def run(
    *,
    recording: Path,
    task: str,
    cues: Path | None,
    as_json: bool,
    side: Path | None,
    side_offset: float | None,
    **about_the_child: Unpack[HintOptions],
) -> None:
    declared = get_task(task)
    given = _read(cues, declared) if cues else ()
    if side_offset is not None and not (side and math.isfinite(side_offset)):
        raise BadInputError("--side-offset needs --side, and a number of seconds.")
    with progress_line() as progress:
        result = score_file(
            recording,
            declared,
            given,
            hints_from(about_the_child),
            progress,
            side=SideView(side, side_offset) if side else None,
            runtime=runtime_for([recording]),
        )
    print(json.dumps(result.as_dict(), allow_nan=False) if as_json else _table(result))


def _read(path: Path, task: Task) -> tuple[Cue, ...]:
    try:
        with path.open("rb") as file:
            return read_cues(file.read(MAX_BYTES + 1), task)
    except OSError as error:
        raise BadInputError(f"Can't read {path}: {error.strerror}.") from error


def _table(result: Result) -> str:
    report = result.as_dict()
    lines = [f"{result.task.title}: {report['status']}, provisional", *filter(None, [report["reason"]]), ""]
    for measure in result.task.measures:
        value = report["scores"][measure.name]
        lines.append(
            f"{measure.label}: {'no value' if value is None else f'{value:g} {measure.unit}'}".rstrip()
        )
    row = "{:>7} {:>7}  {:<10} {:<11} {:>6}  {:<6}  {}".format
    lines += ["", row("start_s", "end_s", "cue", "observed", "points", "review", "evidence")]
    lines += [
        row(
            f"{segment['start_s']:.2f}",
            f"{segment['end_s']:.2f}",
            segment["cue"] or "-",
            segment["observed"] or "not seen",
            "-" if segment["points"] is None else segment["points"],
            "yes" if segment["needs_review"] else "no",
            segment["evidence"],
        )
        for segment in report["segments"]
    ]
    return "\n".join(lines)
