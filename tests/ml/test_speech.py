"""Real sound through the real speech model, which is fetched on the first run."""

import io
import os
import subprocess
import sys
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from benchmarks.accuracy.heard import OTHER_VOICES, WORD_WITHIN_S, Sitting, example_in
from benchmarks.accuracy.voices import CLICKS, click, filmed, in_room, mixed, said
from kinescore_ml.errors import BadInputError
from kinescore_ml.speech import Hearing, cues_heard
from kinescore_ml.speech.listening import hear
from kinescore_ml.speech.model import CONFIG, FILES, model_files
from kinescore_ml.tasks import Cue, all_tasks, get_task
from tests.ml.clips import HTKS, ONE_FOOT, truth

TASK = get_task("htks-2")
CUES = [Cue(*cue) for cue in truth(HTKS)["cues"]]


def assert_cues(heard, expected):
    assert [cue for _, cue in heard.cues] == [cue for _, cue in expected]
    assert [at for at, _ in heard.cues] == pytest.approx([at for at, _ in expected], abs=WORD_WITHIN_S)


def test_the_example_gives_its_cues_and_the_same_once_stored():
    shares = []
    hearing = hear(HTKS, shares.append)
    heard = cues_heard(hearing, TASK)
    assert_cues(heard, CUES)
    assert (heard.left_out, heard.doubt) == ((), None)
    assert shares == sorted(shares)
    assert 0 < shares[0] < shares[-1] == 1
    hearing.save(file := io.BytesIO())
    file.seek(0)
    stored = Hearing.load(file)
    assert (stored.words, cues_heard(stored, TASK)) == (hearing.words, heard)


@pytest.mark.parametrize("voice", OTHER_VOICES)
def test_so_do_other_voices_in_a_noisy_room(voice):
    assert_cues(cues_heard(example_in(voice, 0, TASK, CUES).heard(), TASK), CUES)


def test_a_sitting_gives_only_its_items_also_where_two_blocks_of_sound_meet():
    sitting = Sitting("ljspeech", 0)
    sitting.now_s = 14
    sitting.talk("When I say touch your head, you touch your toes.", "Let's practise.")
    sitting.items(TASK, ["toes"], {}, counts=False)
    sitting.talk("Now let's begin.")
    sitting.now_s = 29.5
    sitting.items(TASK, ["head", "shoulders", "toes"], {0: "echo", 1: "Go ahead."})
    assert_cues(cues_heard(sitting.heard(), TASK), sitting.cues)


def test_nothing_is_invented_in_real_videos(shared_data):
    for file in ("toe_touch_dark.mp4", "bend_to_floor.mp4", "jog_on_spot_front.mp4"):
        hearing = hear(shared_data / "video" / file)
        assert hearing.has_sound
        assert not any(cues_heard(hearing, task).cues for task in all_tasks().values())


@pytest.fixture
def model_folder(tmp_path, monkeypatch):
    """An empty folder in the model's place."""
    (folder := tmp_path / "model").mkdir()
    monkeypatch.setenv("KINESCORE_SPEECH_MODEL", str(folder))
    return folder


@pytest.mark.parametrize("kind", CLICKS)
def test_no_model_is_needed_without_a_voice(model_folder, tmp_path, kind):
    assert not hear(ONE_FOOT).has_sound
    track = in_room(mixed([(1 + 0.6 * n, click(kind)) for n in range(12)], 9), seed=1)
    hearing = hear(filmed(tmp_path / "march.mp4", track))
    assert (hearing.has_sound, len(hearing.beats_s), hearing.words) == (True, 12, ())


def test_a_folder_serves_as_the_model_and_its_faults_are_named(tmp_path, monkeypatch):
    files = model_files()
    video = filmed(tmp_path / "word.mp4", mixed([(0.5, said("Touch your *head.", "ljspeech").samples)], 2))
    monkeypatch.setenv("KINESCORE_SPEECH_MODEL", str(tmp_path))
    with pytest.raises(BadInputError, match=f"has no {CONFIG}"):
        hear(video)
    for name in FILES:
        (tmp_path / name).write_text("{}")
    with pytest.raises(BadInputError, match="is damaged, or is not"):
        hear(video)
    for name in FILES:
        (tmp_path / name).unlink()
        (tmp_path / name).symlink_to(files[name])
    assert [word.text for word in hear(video).words][:2] == ["touch", "your"]
    monkeypatch.setenv("KINESCORE_SPEECH_MODEL", str(tmp_path / "missing"))
    with pytest.raises(BadInputError, match="neither a folder nor"):
        hear(video)


def in_a_new_process(code, **environment):
    """The hub's client reads its settings once."""
    command = [sys.executable, "-c", f"from kinescore_ml.speech.model import *\n{code}"]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, check=False)


def test_offline_without_the_model_names_the_remedy(tmp_path):
    done = in_a_new_process("model_files()", HF_HUB_CACHE=str(tmp_path), HF_HUB_OFFLINE="1")
    assert "BadInputError" in (message := done.stderr.splitlines()[-1])
    assert "set KINESCORE_SPEECH_MODEL to a folder" in message


@pytest.fixture
def hub():
    """A hub on this machine, with one model of three small files. Gives its address and its requests."""
    requests, content = [], bytes(3000)

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append(self.headers["User-Agent"])
            self.send_response(200)
            tag = sha256(self.path.encode()).hexdigest()
            headers = {"X-Repo-Commit": "1" * 40, "ETag": tag, "Content-Length": len(content)}
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(content)

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()


def test_the_model_is_fetched_once_with_progress(hub, tmp_path):
    address, requests = hub
    settings = {"HF_ENDPOINT": address, "HF_HOME": str(tmp_path), "HF_HUB_CACHE": str(tmp_path)}
    code = "print(model_files(print)[WEIGHTS].stat().st_size)"
    first = in_a_new_process(code, **settings)
    assert first.stdout.split() == ["1.0", "3000"], first.stderr
    assert not any("torch" in agent for agent in requests)  # Telemetry lists the libraries installed.
    requests.clear()
    assert (in_a_new_process(code, **settings).stdout, requests) == ("3000\n", [])
