"""`kinescore serve`: the web server and its workers, on this computer only."""

import os
import shutil
import signal
import socket
import tempfile
from contextlib import ExitStack, suppress

import uvicorn
from django.conf import settings
from django.urls import reverse

from kinescore.accounts.selectors import any_account_exists
from kinescore.config.startup import prepare_data
from kinescore.config.supervisor import workers_for
from kinescore.inference.models import Job
from kinescore.onboarding.services import setup_token
from kinescore_ml.errors import BadInputError

LOOPBACK = "127.0.0.1"


def run(*, port: int) -> None:
    # uvicorn raises a signal again after its own shutdown. As an exception, it lets the workers be stopped.
    for stop in (signal.SIGINT, signal.SIGTERM):  # A shell starts a background job with SIGINT ignored.
        signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        listener = stack.enter_context(_listen(port))
        prepare_data()
        try:
            stack.enter_context(settings.HOME.lock("serve", wait=False))
        except BlockingIOError:
            raise BadInputError(f"kinescore is already serving the data in {settings.HOME.root}.") from None
        _take_over_upload_folder()
        stack.enter_context(workers_for(Job.Kind.values))
        config = uvicorn.Config(
            "kinescore.config.asgi:application",
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            ws_max_size=64 * 1024,
            timeout_graceful_shutdown=3,
        )
        config.load()
        _print_address(f"http://{LOOPBACK}:{listener.getsockname()[1]}")
        uvicorn.Server(config).run(sockets=[listener])


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except (OSError, OverflowError) as error:
        cause = (
            os.strerror(error.errno).lower() if isinstance(error, OSError) and error.errno else "no such port"
        )
        raise BadInputError(f"Port {port} can't be used: {cause}. Choose another with --port.") from error


def _take_over_upload_folder() -> None:
    """Drop what a crash left of uploads, and spool new ones here, not in the shared temporary folder."""
    folder = settings.HOME.uploads
    shutil.rmtree(folder)
    folder.mkdir()
    tempfile.tempdir = str(folder)


def _print_address(address: str) -> None:
    print(f"kinescore is running at {address}/ with its data in {settings.HOME.root}", flush=True)
    if not any_account_exists():
        print(f"Create the first account at {address}{reverse('setup', args=[setup_token()])}", flush=True)
