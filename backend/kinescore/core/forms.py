"""What all forms share: Tabler's markup, for django-allauth's too, and the way they show a refusal."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest, QueryDict
from django.views.decorators.http import require_http_methods

require_form_methods = require_http_methods(["GET", "HEAD", "POST"])


class TablerField(forms.BoundField):
    def build_widget_attrs(self, attrs: Any, widget: forms.Widget | None = None) -> Any:
        match widget or self.field.widget:
            case forms.CheckboxInput() | forms.RadioSelect():
                css = "form-check-input"
            case forms.Select():
                css = "form-select"
            case _:
                css = "form-control"
        if self.errors:
            css += " is-invalid"
        return {**super().build_widget_attrs(attrs, widget), "class": css}


class TablerRenderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"
    bound_field_class = TablerField


class DateInput(forms.DateInput):
    """The browser's own picker, which sends ISO dates in every locale."""

    input_type = "date"

    def __init__(self) -> None:
        super().__init__(format="%Y-%m-%d")


def posted(request: HttpRequest) -> QueryDict | None:
    """What to bind a form to: nothing, unless it was submitted."""
    return request.POST if request.method == "POST" else None


@contextmanager
def refusals_shown_on(form: forms.BaseForm) -> Iterator[None]:
    """Put a service's refusal on the form, so that the page shows it beside what was typed."""
    try:
        yield
    except ValidationError as error:
        form.add_error(None, error)
