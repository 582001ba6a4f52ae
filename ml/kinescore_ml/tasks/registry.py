"""Finds the tasks: each file in `forms/` is one, and names the module that scores it."""

import tomllib
from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, get_type_hints

import msgspec

from kinescore_ml.errors import BadInputError
from kinescore_ml.tasks.base import Task

FORMS = Path(__file__).with_name("forms")
MAX_FORM_BYTES = 100_000


@cache
def task_names() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in FORMS.glob("*.toml")))


def all_tasks() -> Mapping[str, Task]:
    return {name: get_task(name) for name in task_names()}


@cache
def get_task(name: str) -> Task:
    return _set_up(name, tomllib.loads(form_text(name)))


def form_text(name: str) -> str:
    """kinescore's own form for a task, as a site would copy it to make another."""
    if name not in task_names():
        raise BadInputError(f"There is no task “{name}”. The tasks are: {', '.join(task_names())}.")
    return (FORMS / f"{name}.toml").read_text(encoding="utf-8")


def with_form(name: str, text: str) -> Task:
    """A task as a site's own form, in TOML, sets it up."""
    own = get_task(name).form
    if len(text) > MAX_FORM_BYTES:
        raise BadInputError(f"A form can be {MAX_FORM_BYTES // 1000} kB at most. Is it the right file?")
    try:
        fields = {"scorer": own.scorer} | tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise BadInputError(f"The form can't be read as TOML: {error}.") from error
    for fixed in ("scorer", "side"):
        if hasattr(own, fixed) and fields.get(fixed, getattr(own, fixed)) != getattr(own, fixed):
            raise BadInputError(
                f"This form is for another task: in {name}, `{fixed}` is “{getattr(own, fixed)}”."
            )
    return _set_up(name, fields)


def _set_up(name: str, fields: Mapping[str, Any]) -> Task:
    scorer: type[Task] = import_module(f"kinescore_ml.tasks.scorers.{fields['scorer']}").SCORER
    try:
        task = scorer(name, msgspec.convert(fields, get_type_hints(scorer)["form"]))
    except msgspec.ValidationError as error:
        raise BadInputError(f"The form has a mistake: {str(error).replace('$.', '')}.") from error
    task.check_form()
    return task
