"""Finds the tasks: each file in `forms/` is one, and names the module that scores it."""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pathlib import Path

from kinescore_ml.errors import BadInputError
from kinescore_ml.tasks.base import Task

FORMS = Path(__file__).with_name("forms")


@cache
def all_tasks() -> Mapping[str, Task]:
    return {path.stem: _load(path) for path in sorted(FORMS.glob("*.toml"))}


def get_task(name: str) -> Task:
    try:
        return all_tasks()[name]
    except KeyError:
        raise BadInputError(f"There is no task “{name}”. The tasks are: {', '.join(all_tasks())}.") from None


def _load(path: Path) -> Task:
    form = tomllib.loads(path.read_text(encoding="utf-8"))
    scorer: type[Task] = import_module(f"kinescore_ml.tasks.{form['scorer']}").SCORER
    return scorer(path.stem, form)
