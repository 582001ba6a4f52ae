from typing import Any

from rest_framework.request import Request
from rest_framework.serializers import Serializer


def validated(serializer: type[Serializer[Any]], request: Request, **context: Any) -> dict[str, Any]:
    """The request's data, or a 400 that lists what is wrong with it, field by field."""
    bound = serializer(data=request.data, context=context)
    bound.is_valid(raise_exception=True)
    return dict(bound.validated_data)
