"""A form as a TOML file. Its comments outlast every change that is made here."""

from collections.abc import Mapping
from functools import cache
from typing import IO, Any

import msgspec
import tomlkit

from kinescore_ml.errors import BadInputError
from kinescore_ml.tasks import Task, form_text, get_task
from kinescore_ml.tasks.registry import MAX_FORM_BYTES
from kinescore_ml.text import decoded


def read_form_file(file: IO[bytes]) -> str:
    data = file.read(MAX_FORM_BYTES + 1)
    if len(data) > MAX_FORM_BYTES:
        raise BadInputError(f"A form can be {MAX_FORM_BYTES // 1000} kB at most. Is it the right file?")
    return decoded(data, "The file", "A form is a TOML file, like the one that you can download.")


def settings_of(task: Task) -> dict[str, Any]:
    """Every setting, as plain lists, dicts and values."""
    settings: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(task.form))
    # Where there is an order, the number of items follows from it.
    return settings | {"items": None} if task.form.order else settings


def changed(text: str, settings: Mapping[str, Any]) -> str:
    """A setting of None is taken out."""
    document = tomlkit.parse(text)
    for name, value in settings.items():
        if value is None:
            document.pop(name, None)
        elif document.get(name) != value:
            document[name] = value
    return document.as_string()


def completed(text: str, task: Task) -> str:
    """With the defaults written out, so that it means the same if a later release has other ones."""
    stated = tomlkit.parse(text)
    unstated = {name: value for name, value in settings_of(task).items() if name not in stated}
    return changed(text, {name: value for name, value in unstated.items() if value not in ([], {})})


@cache
def own_text(task_name: str) -> str:
    return completed(form_text(task_name), get_task(task_name))
