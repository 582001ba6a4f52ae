"""Services refuse with Django's `ValidationError`. It comes in from the library, and goes out to the API."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from rest_framework import exceptions
from rest_framework.response import Response
from rest_framework.serializers import as_serializer_error
from rest_framework.views import exception_handler

from kinescore_ml.errors import BadInputError


@contextmanager
def bad_input_in(field: str = NON_FIELD_ERRORS) -> Iterator[None]:
    try:
        yield
    except BadInputError as error:
        raise ValidationError({field: str(error)}) from error


def api_exception_handler(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, ValidationError):
        messages = as_serializer_error(error)
        if NON_FIELD_ERRORS in messages:
            messages["non_field_errors"] = messages.pop(NON_FIELD_ERRORS)
        error = exceptions.ValidationError(messages)
    return exception_handler(error, context)
