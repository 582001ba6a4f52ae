"""`serve`, `demo` and `export` as real processes."""

import os
import re
import signal
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlencode

import pytest

from kinescore_ml.tasks import all_tasks
from tests.backend.support import PASSWORD, eventually, read_csv

KINESCORE = Path(sys.executable).with_name("kinescore")


class Installation:
    def __init__(self, folder: Path):
        self.folder, self.home, self.log = folder, folder / "data", folder / "serve.log"
        env = {**os.environ, "KINESCORE_HOME": str(self.home)}
        self.options = {"env": env, "cwd": folder, "umask": 0o022, "text": True}

    def run(self, *arguments):
        return subprocess.run([KINESCORE, *arguments], capture_output=True, timeout=300, **self.options)

    def export(self, study="demo", out="scores.csv"):
        return self.run("export", study, "--format", "csv", "--out", out)

    @contextmanager
    def serving(self):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        command = [KINESCORE, "serve", "--port", str(self.port)]
        with self.log.open("w") as log:
            server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, **self.options)
        with server:
            try:
                assert f"127.0.0.1:{self.port}" in server.stdout.readline(), self.log.read_text()
                yield server
            finally:
                server.terminate()

    def status(self, path, form=None):
        token = "t" * 32
        headers = {"Cookie": f"csrftoken={token}", "Content-Type": "application/x-www-form-urlencoded"}
        body = form and urlencode({**form, "csrfmiddlewaretoken": token})
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request("POST" if form else "GET", path, body, headers)
            return connection.getresponse().status

    def workers(self, queue=r"\w+"):
        return [int(pid) for pid in re.findall(rf"{queue} worker as process (\d+)", self.log.read_text())]

    def query(self, sql):
        with closing(sqlite3.connect(self.home / "kinescore.sqlite3")) as database:
            return database.execute(sql).fetchall()


@pytest.fixture
def installation(tmp_path):
    return Installation(tmp_path)


@pytest.fixture(scope="module")
def with_demo(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("demo"))
    with installation.serving():
        done = installation.run("demo")
    assert (done.returncode, done.stderr) == (0, "")
    return installation


def assert_refused(done, cause):
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
    assert len(done.stderr.splitlines()) == 1


def test_the_demo_exports_the_simulations_true_scores(with_demo):
    assert with_demo.export().returncode == 0
    rows = read_csv((with_demo.folder / "scores.csv").read_bytes())
    values = {(row["task"], row["measure"]): row["value"] for row in rows if row["code"] < "SIM-100"}
    assert values["htks-2", "total"] == "12"
    assert float(values["one-foot-left", "hold_s"]) == pytest.approx(6.4, abs=0.4)
    assert {(row["simulated"], row["provisional"]) for row in rows if row["value"]} == {("true", "true")}


def test_the_demo_covers_the_battery_and_has_second_visits(with_demo):
    assert with_demo.export().returncode == 0
    rows = [row for row in read_csv((with_demo.folder / "scores.csv").read_bytes()) if row["value"]]
    assert {row["task"] for row in rows if row["code"] == "SIM-101"} >= set(all_tasks())
    assert sum(row["measure"] == "htks_total" for row in rows if row["code"] == "SIM-104") == 2


def test_a_second_demo_changes_nothing(with_demo):
    before = with_demo.query("SELECT * FROM inference_job")
    assert with_demo.run("demo").returncode == 0
    assert with_demo.query("SELECT * FROM inference_job") == before


def test_the_data_folder_is_private(with_demo):
    assert [
        path for path in [with_demo.home, *with_demo.home.rglob("*")] if path.stat().st_mode & 0o077
    ] == []


def test_export_refuses_an_unwritable_path(with_demo):
    assert_refused(with_demo.export(out="absent/scores.csv"), "can't be written")


def test_export_refuses_an_unknown_study_even_in_a_new_folder(installation):
    assert_refused(installation.export("pilot"), "no study “pilot”")
    assert not (installation.folder / "scores.csv").exists()


def test_a_data_folder_that_cannot_be_made_is_refused(installation):
    installation.home.touch()
    assert_refused(installation.run("demo"), "can't be used as the data folder")


def test_serve_refuses_a_port_in_use_and_a_second_server(with_demo):
    with with_demo.serving():
        assert (with_demo.status("/healthz"), with_demo.status("/api/schema/")) == (200, 200)
        assert_refused(with_demo.run("serve", "--port", str(with_demo.port)), "already in use")
        assert_refused(with_demo.run("serve", "--port", "0"), "already serving")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_the_workers_end_with_the_server(stop, with_demo):
    # Workers inherit the server's standard error, so that pipe ends only when the last of them has.
    command = [KINESCORE, "serve", "--port", "0"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **with_demo.options
    ) as server:
        server.stdout.readline()
        server.send_signal(stop)
        log = server.communicate(timeout=60)[1]
    assert "Started the scoring worker" in log
    assert "Traceback" not in log
    assert server.returncode == (-stop if stop == signal.SIGKILL else 0)


def test_the_demo_shares_its_jobs_with_a_running_server(with_demo):
    assert with_demo.query("SELECT DISTINCT state, attempts FROM inference_job") == [("done", 1)]


def test_a_killed_workers_job_is_finished_by_its_successor(installation):
    installation.options["env"]["KINESCORE_JOB_LEASE_S"] = "4"
    with installation.serving() as server:
        link = re.search(r"/setup/\w+/", server.stdout.readline())[0]
        assert (
            installation.status(link, {"name": "Lead", "email": "lead@example.org", "password": PASSWORD})
            == 302
        )

        running = "SELECT id FROM inference_job WHERE kind = 'survey' AND state = 'running'"
        ((interrupted,),) = eventually(lambda: installation.query(running))
        os.kill(installation.workers("survey")[-1], signal.SIGKILL)
        eventually(lambda: installation.query("SELECT DISTINCT state FROM inference_job") == [("done",)])

    assert dict(installation.query("SELECT id, attempts FROM inference_job"))[interrupted] >= 2
    assert installation.query("SELECT status FROM inference_prediction") == [("scored",)] * 2
    assert len([path for path in (installation.home / "files").rglob("*") if path.is_file()]) == 2 * 5
