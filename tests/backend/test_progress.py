import json

import pytest
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone
from websockets.exceptions import ConnectionClosed, InvalidStatus

from tests.backend.support import open_socket, subscribe


@pytest.fixture
def socket(address, headers_of):
    with open_socket(address, headers_of("rater")) as socket:
        yield socket


def receive(socket):
    return json.loads(socket.recv(timeout=30))


def test_a_late_subscriber_is_told_that_the_work_is_done(socket, scored):
    subscribe(socket, scored)
    done = {"state": "done", "stage": "Done", "progress": 1, "error": None}
    assert receive(socket) == {"id": str(scored.pk), "job": done, "video_job": done}


def test_a_change_in_the_job_row_is_sent(socket, queued):
    subscribe(socket, queued)
    assert receive(socket)["job"]["state"] == "queued"
    queued.jobs.filter(kind="survey").update(state="running", step="Scoring", progress=0.5)
    assert receive(socket)["job"] == {"state": "running", "stage": "Scoring", "progress": 0.5, "error": None}


def test_a_second_subscription_adds_to_the_first(socket, submit):
    first, second = submit(), submit()
    for recording in (first, second):
        subscribe(socket, recording)
        assert receive(socket)["id"] == str(recording.pk)
    first.jobs.update(state="running")
    assert receive(socket)["id"] == str(first.pk)


@pytest.mark.parametrize(
    "end", [QuerySet.delete, lambda sign_ins: sign_ins.update(expire_date=timezone.now())]
)
def test_the_socket_ends_with_the_sign_in(end, socket, queued):
    subscribe(socket, queued)
    receive(socket)
    end(Session.objects.all())
    with pytest.raises(ConnectionClosed, match="4403"):
        receive(socket)


@pytest.mark.parametrize("message", ["{", "[]", '{"recordings": ["x"]}', b"\0"])
def test_a_malformed_message_ends_the_socket(socket, message):
    socket.send(message)
    with pytest.raises(ConnectionClosed, match="4400"):
        receive(socket)


@pytest.mark.parametrize("origin", ["https://example.org", "http://127.0.0.1:1"])
def test_a_page_from_elsewhere_is_refused(address, headers_of, origin):
    with pytest.raises(InvalidStatus, match="403"), open_socket(address, headers_of("lead"), origin):
        pass
