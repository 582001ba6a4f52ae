"""Ordinary fields for every setting of a form, made from the types that its scorer declares."""

import re
import tomllib
from collections.abc import Iterator
from typing import Any, cast

import tomlkit
from django import forms
from django.http import QueryDict
from msgspec import inspect as types

from kinescore.protocol.models import FormVersion
from kinescore.protocol.reading import as_text, label_of, meanings_in, raw_measures
from kinescore.protocol.selectors import next_version
from kinescore.protocol.texts import changed, settings_of
from kinescore_ml.tasks.base import BEAT, Task

_NOT_PLAIN_FIELDS = ("name", "version", "scorer", "side", "bands", "phrases")
_EDGES = ("middle", "full")


class ListField(forms.CharField):
    """The reverse of `as_text`."""

    def __init__(self, kind: types.Type, *, of_cues: bool = False, **options: Any) -> None:
        super().__init__(widget=forms.Textarea({"rows": 4 if of_cues else 2}), **options)
        self._kind, self._of_cues = kind, of_cues

    def prepare_value(self, value: Any) -> Any:
        return as_text(value) if isinstance(value, list) else value

    def clean(self, value: Any) -> Any:
        text = super().clean(value)
        # A cue is one lower-case word, so that a column pasted from a spreadsheet can be taken as it is.
        return self._read(re.sub(r"\s", ",", text.lower()) if self._of_cues else text, self._kind)

    def _read(self, text: str, kind: types.Type) -> Any:
        if (item := _item_of(kind)) is not None:
            pieces = re.split(r"\n" if _item_of(item) else r"[,;\n]", text)
            return [self._read(piece.strip(), item) for piece in pieces if piece.strip()]
        if isinstance(kind, types.LiteralType) and text not in kind.values:
            raise forms.ValidationError(f"“{text[:60]}” isn't one of: {as_text(kind.values)}.")
        if isinstance(kind, types.StrType) and kind.pattern and not re.search(kind.pattern, text):
            raise forms.ValidationError(f"“{text[:60]}” isn't written as it has to be here.")
        if isinstance(kind, types.IntType):
            return forms.IntegerField().clean(text)
        return forms.FloatField().clean(text) if isinstance(kind, types.FloatType) else text


class TomlField(forms.CharField):
    """For a setting of a shape that no ordinary field fits."""

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, dict | list):
            return value
        holder = tomlkit.array()
        holder.append(value)
        return holder.as_string()[1:-1]

    def clean(self, value: Any) -> Any:
        text = super().clean(value)
        try:
            return tomllib.loads(f"value = {text}")["value"] if text else None
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise forms.ValidationError("Keep the brackets, quotes and commas as they were.") from error


class FormEditor(forms.Form):
    name = forms.RegexField(
        r"^[a-z0-9][a-z0-9-]*\Z",
        max_length=60,
        strip=True,
        label="Name of the form",
        help_text="Scores and exports give this name, with a version number that goes up by itself.",
        error_messages={"invalid": "Use lower-case letters, digits and hyphens."},
    )

    def __init__(self, data: QueryDict | None, base: FormVersion) -> None:
        self._base, task = base, base.task
        settings = settings_of(task)
        suggested = f"{base.study.slug[:25]}-{base.task_name}".lower().replace("_", "-").lstrip("-")
        super().__init__(data, initial=settings | ({"name": suggested} if base.built_in else {}))

        meanings = meanings_in(type(task.form))
        declared = cast(types.StructType, types.type_info(type(task.form)))
        kinds = {at.name: at.type for at in declared.fields}
        left_out = {*_NOT_PLAIN_FIELDS, *_of_no_use_to(task)}
        self._settings = [at for at in declared.fields if at.name not in left_out]
        for setting in self._settings:
            self.fields[setting.name] = _field_for(setting, meanings.get(setting.name, ""))
        self.fields["instructions"].help_text = "If you change a tempo or a number below, change it here too."
        if "order" in self.fields:
            self.fields["order"].help_text += f" The cues are: {', '.join(task.cues)}."
        for cue in task.spoken:
            self.fields[f"phrases-{cue}"] = ListField(
                cast(types.DictType, kinds["phrases"]).value_type,
                label=f"How “{cue}” is said",
                help_text="In lower case, with a star before the deciding word. Commas part several ways.",
                required=False,
                initial=settings["phrases"].get(cue),
            )
        self._measures = raw_measures(task)
        for measure in self._measures:
            for band, edge in zip(_EDGES, task.form.bands.get(measure.name, (None, None)), strict=True):
                self.fields[f"{band}-{measure.name}"] = forms.FloatField(
                    min_value=0,
                    required=False,
                    initial=None if edge is None else as_text(edge),
                    widget=forms.NumberInput({"aria-label": f"{measure.label}: {band} band from"}),
                )

    @property
    def plain_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.partition("-")[0] not in _EDGES]

    @property
    def band_rows(self) -> Iterator[tuple[Any, list[forms.BoundField]]]:
        return ((at, [self[f"{band}-{at.name}"] for band in _EDGES]) for at in self._measures)

    def clean(self) -> None:
        for measure in self._measures:
            names = [f"{band}-{measure.name}" for band in _EDGES]
            middle, full = map(self.cleaned_data.get, names)
            if any(map(self.has_error, names)):
                continue
            if (middle is None) != (full is None):
                self.add_error(names[middle is not None], "Give both numbers, or neither.")
            elif middle is not None and full is not None and middle > full:
                self.add_error(names[1], "The full band can't begin below the middle one.")

    def text(self) -> str:
        """The next version, or the form as it was if nothing has been changed."""
        base, entered = self._base, self.cleaned_data
        before = settings_of(base.task)
        # The first measure with bands gives the task's main band, so those that have some keep their place.
        measures = dict.fromkeys([*before["bands"], *(measure.name for measure in self._measures)])
        edges = {name: [entered[f"{band}-{name}"] for band in _EDGES] for name in measures}
        phrases = {cue: entered[f"phrases-{cue}"] for cue in base.task.spoken}
        after = before | {setting.name: entered[setting.name] for setting in self._settings}
        after["bands"] = {name: pair for name, pair in edges.items() if None not in pair}
        after["phrases"] = {cue: ways for cue, ways in (before["phrases"] | phrases).items() if ways}
        if after["order"]:
            after["items"] = None
        if after == before and entered["name"] == self.initial["name"]:
            return base.text
        name = entered["name"]
        return changed(base.text, after | {"name": name, "version": next_version(base.study, name)})


def _of_no_use_to(task: Task) -> Iterator[str]:
    form = task.form
    if form.order:
        yield "items"
    elif task.cues in ((), (BEAT,)):
        yield "order"
    if not (task.cues or form.beats_a_minute):
        yield "beats_a_minute"
    if not task.cues or (form.beats_a_minute and not form.cue_every_s):
        yield "cue_every_s"


def _item_of(kind: types.Type) -> types.Type | None:
    """What a list holds, if this is a list."""
    if isinstance(kind, types.TupleType):
        return kind.item_types[0]
    return kind.item_type if isinstance(kind, types.CollectionType) else None


def _is_plain_list(kind: types.Type, depth: int = 2) -> bool:
    if isinstance(kind, types.TupleType) and len({type(item) for item in kind.item_types}) > 1:
        return False
    item = _item_of(kind)
    plain = isinstance(item, types.StrType | types.LiteralType | types.IntType | types.FloatType)
    return plain or (item is not None and depth > 1 and _is_plain_list(item, depth - 1))


def _field_for(setting: types.Field, meaning: str) -> forms.Field:
    kind, optional = setting.type, False
    if isinstance(kind, types.UnionType) and kind.includes_none and len(kind.types) == 2:
        kind, optional = next(at for at in kind.types if not isinstance(at, types.NoneType)), True
    options: dict[str, Any] = {
        "label": label_of(setting.name),
        "help_text": meaning,
        "required": not optional,
    }
    match kind:
        case types.BoolType():
            return forms.BooleanField(label=options["label"], help_text=meaning, required=False)
        case types.IntType():
            return forms.IntegerField(min_value=kind.ge, max_value=kind.le, **options)
        case types.FloatType():
            least = kind.gt if kind.ge is None else kind.ge
            return forms.FloatField(min_value=least, max_value=kind.le, **options)
        case types.LiteralType():
            values = {str(value): value for value in kind.values}
            choices = [("", "None")] * optional + [(name, label_of(name)) for name in values]
            return forms.TypedChoiceField(choices=choices, coerce=values.get, empty_value=None, **options)
        case types.StrType():
            widget = forms.Textarea({"rows": 6}) if (kind.max_length or 0) > 200 else None
            options |= {"required": bool(kind.min_length), "empty_value": None if optional else ""}
            return forms.CharField(max_length=kind.max_length, widget=widget, **options)
    options["required"] = setting.required
    if not _is_plain_list(kind):
        return TomlField(**options)
    how = "Put commas between them." if _is_plain_list(kind, 1) else "One a line, with commas inside it."
    return ListField(kind, of_cues=setting.name == "order", **options | {"help_text": f"{meaning} {how}"})
