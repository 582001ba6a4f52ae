import datetime
import os
import socket
import threading

import pytest
import uvicorn
from django.conf import settings as django_settings
from django.core.cache import cache
from django.core.files import File
from django.test import Client
from django.urls import reverse

from kinescore.accounts.models import User
from kinescore.assessments.services import open_session
from kinescore.inference.services import submit_recording
from kinescore.studies.models import Participant, Role
from kinescore.studies.services import add_member, create_study, save_participant
from kinescore_ml.tasks import Cue, get_task
from tests.backend.support import assent, finish, permit, run_jobs, write_empty_room


@pytest.fixture(scope="session", autouse=True)
def _data_folder():
    umask = os.umask(0o077)
    django_settings.HOME.create()
    os.umask(umask)


@pytest.fixture(autouse=True)
def _clean_slate(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"
    settings.JOB_SCRATCH_DIR = tmp_path / "jobs"
    for message in settings.HOME.queue.iterdir():
        message.unlink()
    cache.clear()


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """Three seconds with nobody in them."""
    return write_empty_room(tmp_path_factory.mktemp("clips") / "Firstname-Lastname.mp4", seconds=3)


@pytest.fixture
def people(db):
    return {
        name: User.objects.create(name=name, email=f"{name}@example.org")
        for name in [*Role.values, "outsider"]
    }


@pytest.fixture
def study(people):
    create_study(name="Another study", by=people["outsider"])
    study = create_study(name="Pilot", by=people["lead"])
    for role in (Role.EXAMINER, Role.RATER, Role.ANALYST):
        add_member(study=study, user=people[role], role=role)
    return study


@pytest.fixture
def client_of(people):
    """A browser signed in as the named person; a stranger's isn't signed in."""

    def make(name, **options):
        client = Client(**options)
        if name != "stranger":
            client.force_login(people[name])
        return client

    return make


@pytest.fixture
def lead(client_of):
    return client_of("lead")


@pytest.fixture
def newcomer(study):
    """A participant with no consent on record."""
    return save_participant(
        participant=Participant(study=study),
        code="P-001",
        first_name="Firstname",
        last_name="Lastname",
        birth_date=datetime.date(2018, 3, 20),
        sex="female",
    )


@pytest.fixture
def child(newcomer):
    permit(newcomer)
    assent(newcomer)
    return newcomer


@pytest.fixture
def session(child):
    return open_session(participant=child, date=datetime.date(2024, 5, 19), by=None)


@pytest.fixture
def submit(session, clip):
    def submit(task="htks-1", session=session):
        cues = [Cue(0.5, "head"), Cue(1.5, "toes")] if "head" in get_task(task).cues else []
        with clip.open("rb") as video:
            return submit_recording(session=session, task_name=task, cues=cues, video=File(video), by=None)

    return submit


@pytest.fixture
def queued(submit):
    return submit()


@pytest.fixture
def scored(queued):
    """Right, wrong, right: 4 points."""
    return finish(queued, [("head", "toes"), ("toes", "toes"), ("toes", "head")])


@pytest.fixture
def score(session, transactional_db):
    """Takes a clip through the real jobs."""

    def score(clip, **options):
        cues = [Cue(*cue) for cue in clip.truth["cues"]]
        with clip.video.open("rb") as video:
            recording = submit_recording(
                session=session, task_name=clip.task, cues=cues, video=File(video), by=None, **options
            )
        run_jobs()
        return recording

    return score


@pytest.fixture
def read(lead):
    """A recording as the API gives it."""
    return lambda recording: lead.get(reverse("api-recording", args=[recording.pk])).json()


@pytest.fixture
def put(client_of):
    """A rater's change to a view or a recording."""
    rater = client_of("rater")
    return lambda route, subject, **data: rater.put(
        reverse(route, args=[subject.pk]), data, "application/json"
    )


@pytest.fixture
def address(transactional_db):
    """Host and port of the whole ASGI application, served from a thread, with no workers."""
    config = uvicorn.Config("kinescore.config.asgi:application", lifespan="off", log_config=None)
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        address = f"127.0.0.1:{listener.getsockname()[1]}"
        thread.start()
        yield address
        server.should_exit = True
        thread.join()


@pytest.fixture
def headers_of(client_of):
    """What the named person's browser sends with every request."""

    def make(name):
        token = "t" * 32
        cookies = [f"{key}={cookie.value}" for key, cookie in client_of(name).cookies.items()]
        return {"Cookie": "; ".join([*cookies, f"csrftoken={token}"]), "X-CSRFToken": token}

    return make
