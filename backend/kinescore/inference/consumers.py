"""Live progress. It is read from the job rows, since those are all that web and workers share."""

import asyncio
import json
import logging
from collections import defaultdict
from contextlib import suppress
from typing import Any, cast
from uuid import UUID

from channels.db import database_sync_to_async
from channels.generic.websocket import AsyncWebsocketConsumer
from django.db import DatabaseError
from django.db.models import Q

from kinescore.assessments.models import Recording, Take
from kinescore.inference.models import Job
from kinescore.inference.selectors import Work
from kinescore.inference.serializers import SubscriptionSerializer, WorkSerializer
from kinescore.studies.access import visible_to

POLL_EVERY_S = 0.25
MAX_WATCHED = 500

BAD_REQUEST = 4400
SIGNED_OUT = 4403
TRY_AGAIN = 4503

logger = logging.getLogger(__name__)


class ProgressConsumer(AsyncWebsocketConsumer):  # type: ignore[misc]  # Channels has no types.
    """Takes `{"recordings": [ids]}`, of takes too, and sends the state of each at once and as it changes."""

    def __init__(self) -> None:
        super().__init__()
        self._last_sent: dict[UUID, str | None] = {}
        self._subscribed = asyncio.Event()
        self._poller: asyncio.Task[None] | None = None

    async def connect(self) -> None:
        if not self.scope["user"].is_authenticated:
            await self.close()
            return
        await self.accept()
        self._poller = asyncio.create_task(self._poll())

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        ids = _subscribed_ids(text_data or "")
        if ids is None or len(self._last_sent.keys() | ids) > MAX_WATCHED:
            await self.close(BAD_REQUEST)
            return
        self._last_sent.update(dict.fromkeys(ids))
        self._subscribed.set()

    async def disconnect(self, code: int) -> None:
        if self._poller:
            self._poller.cancel()

    async def _poll(self) -> None:
        try:
            while await self._send_changes():
                with suppress(TimeoutError):
                    async with asyncio.timeout(POLL_EVERY_S):
                        await self._subscribed.wait()
                self._subscribed.clear()
        except DatabaseError:
            # A closed socket makes the page connect again; a silent one would look like a stuck job.
            logger.exception("Progress can't be read")
            await self.close(TRY_AGAIN)
        else:
            await self.close(SIGNED_OUT)

    async def _send_changes(self) -> bool:
        """False once the sign-in has ended."""
        states = await database_sync_to_async(self._read)(list(self._last_sent))
        for pk, state in (states or {}).items():
            message = json.dumps({"id": str(pk), **state}, sort_keys=True)
            if message != self._last_sent[pk]:
                self._last_sent[pk] = message
                await self.send(message)
        return states is not None

    def _read(self, ids: list[UUID]) -> dict[UUID, dict[str, Any]] | None:
        """Access is decided anew each time, since a socket can outlive a role or a sign-in."""
        if not self.scope["session"].load():  # Unlike `exists`, this knows of expiry.
            return None
        jobs: dict[UUID, list[Job]] = defaultdict(list)
        recordings = visible_to(self.scope["user"], Recording).filter(pk__in=ids)
        takes = visible_to(self.scope["user"], Take).filter(pk__in=ids)
        for job in Job.objects.filter(Q(recording__in=recordings) | Q(take__in=takes)):
            jobs[cast(UUID, job.recording_id or job.take_id)].append(job)
        return {pk: WorkSerializer(Work.of(its_jobs)).data for pk, its_jobs in jobs.items()}


def _subscribed_ids(text: str) -> list[UUID] | None:
    try:
        subscription = SubscriptionSerializer(data=json.loads(text))
    except (ValueError, RecursionError):
        return None
    return subscription.validated_data["recordings"] if subscription.is_valid() else None
