from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.utils.cache import add_never_cache_headers
from whitenoise.middleware import WhiteNoiseMiddleware

from kinescore.core.streaming import CHUNK_BYTES, one_at_a_time

Handler = Callable[[HttpRequest], HttpResponseBase]


def private_responses(get_response: Handler) -> Handler:
    """No cache may keep a response, and a page may load nothing from elsewhere and run no inline script."""
    policy = "; ".join(f"{name} {sources}" for name, sources in settings.CONTENT_SECURITY_POLICY.items())

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        add_never_cache_headers(response)
        response["Content-Security-Policy"] = policy
        return response

    return middleware


class StaticFiles(WhiteNoiseMiddleware):
    """WhiteNoise streams synchronously, which Django under ASGI answers with a warning and a buffer."""

    @staticmethod
    def serve(static_file: Any, request: HttpRequest) -> Any:  # type: ignore[override]
        response = WhiteNoiseMiddleware.serve(static_file, request)
        response.block_size = CHUNK_BYTES
        response.streaming_content = one_at_a_time(response.streaming_content)
        return response
