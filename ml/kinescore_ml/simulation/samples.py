"""Rendered recordings of a simulated child, whose true scores are known."""

import json
from dataclasses import dataclass
from pathlib import Path

from kinescore_ml.tasks import Cue


@dataclass(frozen=True)
class Example:
    video: Path
    task: str
    cues: tuple[Cue, ...]


def examples() -> list[Example]:
    found = []
    for path in sorted(Path(__file__).with_name("clips").glob("*.json")):
        sheet = json.loads(path.read_text(encoding="utf-8"))
        cues = tuple(Cue(*cue) for cue in sheet["cues"])
        found.append(Example(path.with_name(sheet["file"]), sheet["task"], cues))
    return found
