"""Streamed responses under ASGI, where Django buffers a synchronous stream and has no byte ranges."""

import re
from collections.abc import AsyncIterator, Iterable, Iterator
from http import HTTPStatus

from asgiref.sync import sync_to_async
from django.core.files.storage import default_storage
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse

CHUNK_BYTES = 512 * 1024
_ONE_RANGE = re.compile(r"bytes=([0-9]{0,20})-([0-9]{0,20})", re.IGNORECASE)


async def one_at_a_time(chunks: Iterable[bytes]) -> AsyncIterator[bytes]:
    """Make each chunk in the request's own thread, and only once the client has taken the last."""
    iterator = iter(chunks)
    advance = sync_to_async(lambda: next(iterator, None))
    while (chunk := await advance()) is not None:
        yield chunk


def requested_range(header: str, size: int) -> range | None:
    """The bytes that a Range header asks for, which are none if they lie beyond the file.

    None means the whole file: RFC 9110 lets a server ignore a header that is invalid or has several ranges.
    """
    match = _ONE_RANGE.fullmatch(header)
    if not match or not any(match.groups()):
        return None
    first, last = match.groups()
    if not first:
        return range(max(size - int(last), 0), size)
    if not last:
        return range(int(first), size)
    return range(int(first), min(int(last) + 1, size)) if int(first) <= int(last) else None


def stored_file_response(request: HttpRequest, name: str | None, content_type: str) -> HttpResponseBase:
    if not name or not default_storage.exists(name):
        raise Http404
    size = default_storage.size(name)
    part = requested_range(request.headers.get("Range", ""), size)
    if part is not None and not part:
        status = HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE
        return HttpResponse(status=status, headers={"Content-Range": f"bytes */{size}"})

    span = part or range(size)
    response = StreamingHttpResponse(
        one_at_a_time(() if request.method == "HEAD" else _read(name, span)),
        content_type=content_type,
        headers={"Accept-Ranges": "bytes", "Content-Length": len(span)},
    )
    if part:
        response.status_code = HTTPStatus.PARTIAL_CONTENT
        response["Content-Range"] = f"bytes {part[0]}-{part[-1]}/{size}"
    return response


def _read(name: str, span: range) -> Iterator[bytes]:
    with default_storage.open(name) as file:
        file.seek(span.start)
        for start in span[::CHUNK_BYTES]:
            yield file.read(min(CHUNK_BYTES, span.stop - start))
