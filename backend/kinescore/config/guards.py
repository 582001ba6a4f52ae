"""ASGI middleware for what has to be refused before Django sees it."""

import json
from collections.abc import Awaitable, Callable, Mapping
from http import HTTPStatus
from importlib import import_module
from typing import Any

from channels.auth import get_user
from django.conf import settings
from django.http import parse_cookie
from django.http.request import split_domain_port, validate_host
from django.urls import Resolver404, resolve

from kinescore.assessments.files import room_for_upload_bytes
from kinescore.assessments.uploads import VIDEO_TOO_LARGE, disk_too_full
from kinescore_ml.video import MAX_BYTES

Message = Mapping[str, Any]
Scope = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
App = Callable[..., Awaitable[None]]

MAX_FORM_BYTES = 2 * 10**6
"""For any request but an upload, and for what an upload carries besides its videos."""
VIDEOS_BY_ROUTE = {"api-upload": 2, "api-upload-side": 1, "api-upload-take": 1}


def limit_bodies(app: App) -> App:
    """Django writes a whole body to disk before any view can refuse it, whoever sent it."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        limit, too_large = MAX_FORM_BYTES, f"A request can be {MAX_FORM_BYTES / 10**6:g} MB at most."
        if videos := _videos_allowed(scope):
            if not await _is_signed_in(scope):
                return await _refuse(send, HTTPStatus.FORBIDDEN, "Sign in first.")
            limit, too_large = limit + videos * MAX_BYTES, VIDEO_TOO_LARGE
            if (room_bytes := room_for_upload_bytes()) < videos * MAX_BYTES:
                limit, too_large = MAX_FORM_BYTES + room_bytes, disk_too_full(room_bytes)
        if int(_header(scope, b"content-length") or 0) > limit:
            return await _refuse(send, HTTPStatus.REQUEST_ENTITY_TOO_LARGE, too_large)

        received = 0

        async def counting() -> Message:
            """A chunked body doesn't say how long it is."""
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received <= limit:
                return message
            await _refuse(send, HTTPStatus.REQUEST_ENTITY_TOO_LARGE, too_large)
            return {"type": "http.disconnect"}

        return await app(scope, counting, send)

    return guarded


def same_origin_only(app: App) -> App:
    """Channels' validator can't compare ports, and a page on any other local port is sent our cookie too."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        host = _header(scope, b"host")
        known = validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)
        if known and _header(scope, b"origin") in (f"http://{host}", f"https://{host}"):
            await app(scope, receive, send)
        else:
            await refuse_socket(scope, receive, send)

    return guarded


async def refuse_socket(scope: Scope, receive: Receive, send: Send) -> None:
    await receive()
    await send({"type": "websocket.close"})


def _header(scope: Scope, name: bytes) -> str:
    return bytes(dict(scope["headers"]).get(name, b"")).decode("latin-1")


def _videos_allowed(scope: Scope) -> int:
    try:
        return VIDEOS_BY_ROUTE.get(resolve(scope["path"]).url_name or "", 0)
    except Resolver404:
        return 0


async def _is_signed_in(scope: Scope) -> bool:
    key = parse_cookie(_header(scope, b"cookie")).get(settings.SESSION_COOKIE_NAME)
    user = await get_user({"session": import_module(settings.SESSION_ENGINE).SessionStore(key)})
    return bool(user.is_authenticated)


async def _refuse(send: Send, status: HTTPStatus, detail: str) -> None:
    headers = [(b"content-type", b"application/json")]
    await send({"type": "http.response.start", "status": status.value, "headers": headers})
    await send({"type": "http.response.body", "body": json.dumps({"detail": detail}).encode()})
