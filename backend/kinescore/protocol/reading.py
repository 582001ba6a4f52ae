"""A form in words, taken from its declaration, so that a scorer's new setting needs no change here."""

import ast
import inspect
import textwrap
from collections.abc import Mapping
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from kinescore.protocol.texts import settings_of
from kinescore_ml.tasks import Measure, Task
from kinescore_ml.tasks.base import View
from kinescore_ml.tasks.battery import is_band
from kinescore_ml.tasks.form import Form

CAMERA: Mapping[View, str] = {
    "front": "From the front",
    "side": "From the side",
    "close": "Close up",
}

_LABELS = {"order": "Cue order", "items": "Number of items", "keywords": "Words that announce the task"}
_SHOWN_APART = ("name", "version", "scorer", "title", "instructions", "order", "bands", "phrases")


class Rule(NamedTuple):
    label: str
    value: str
    meaning: str


def label_of(setting: str) -> str:
    words = setting.removesuffix("_s").replace("_", " ").capitalize()
    return _LABELS.get(setting, f"{words}, in seconds" if setting.endswith("_s") else words)


@cache
def meanings_in(struct: type[Form]) -> dict[str, str]:
    """The docstring under each setting, which Python itself doesn't keep."""
    meanings = {}
    for declared in (at for at in reversed(struct.__mro__) if issubclass(at, Form)):
        source = ast.parse(textwrap.dedent(inspect.getsource(declared)))
        for pair in pairwise(ast.iter_child_nodes(source.body[0])):
            match pair:
                case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(value=ast.Constant(value=str(text))):
                    meanings[name] = " ".join(text.replace("`", "").split())
    return meanings


def as_text(value: Any) -> str:
    """Commas part a list, and lines a list of lists."""
    match value:
        case [list(), *_]:
            return "\n".join(map(as_text, value))
        case list() | tuple():
            return ", ".join(map(as_text, value))
        case dict():
            return "\n".join(f"{name}: {as_text(each)}" for name, each in value.items())
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:.10g}"
        case _:
            return str(value)


def rules_of(task: Task) -> list[Rule]:
    meanings = meanings_in(type(task.form))
    return [
        Rule(label_of(name), as_text(value), meanings.get(name, ""))
        for name, value in settings_of(task).items()
        if name not in _SHOWN_APART and value not in (None, [], {})
    ]


def raw_measures(task: Task) -> list[Measure]:
    return [measure for measure in task.measures if not is_band(measure)]
