"""Runs `kinescore serve` as a user would, on a free port and with a data folder of its own."""

import os
import re
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

START_TIMEOUT_S = 120
STOP_TIMEOUT_S = 30


@dataclass(frozen=True)
class Server:
    url: str
    """With no slash at the end."""
    setup_url: str
    """The one-time link that creates the first account."""
    home: Path
    log: Path
    """Standard output and standard error."""


@contextmanager
def serve(executable: Path | str, env: Mapping[str, str] | None = None) -> Iterator[Server]:
    """Yield a server once it answers. `env` is added to the environment, less its own kinescore settings."""
    inherited = {
        name: value for name, value in os.environ.items() if not name.startswith(("KINESCORE_", "DJANGO_"))
    }
    port = _free_port()
    with tempfile.TemporaryDirectory(prefix="kinescore-") as scratch:
        home, log = Path(scratch, "home"), Path(scratch, "serve.log")
        with log.open("wb") as output:
            process = subprocess.Popen(
                [executable, "serve", "--port", str(port)],
                cwd=scratch,
                env={**inherited, "KINESCORE_HOME": str(home), **(env or {})},
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        try:
            yield Server(f"http://127.0.0.1:{port}", _wait_for_link(process, port, log), home, log)
        finally:
            _stop(process)


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _wait_for_link(process: subprocess.Popen, port: int, log: Path) -> str:
    deadline = time.monotonic() + START_TIMEOUT_S
    while process.poll() is None and time.monotonic() < deadline:
        link = re.search(rf"http://127\.0\.0\.1:{port}/setup/\S+/", log.read_text())
        if link and _is_healthy(port):
            return link[0]
        time.sleep(0.1)
    raise RuntimeError(f"kinescore serve didn't start:\n{log.read_text()}")


def _is_healthy(port: int) -> bool:
    connection = HTTPConnection("127.0.0.1", port, timeout=5)
    try:
        connection.request("GET", "/healthz")
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()


def _stop(process: subprocess.Popen) -> None:
    process.terminate()
    try:
        process.wait(STOP_TIMEOUT_S)
    except subprocess.TimeoutExpired:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        raise
