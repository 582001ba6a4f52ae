import io
import os
import subprocess
import sys

from django.core.management import call_command


def test_the_api_document_is_valid_and_has_no_warnings():
    call_command("spectacular", "--validate", "--fail-on-warn", stdout=(document := io.StringIO()))
    assert "/api/recordings/{id}/" in document.getvalue()


def test_the_migrations_match_the_models(db):
    call_command("makemigrations", "--check", "--dry-run", verbosity=0)


def test_pages_allow_no_inline_or_foreign_script(lead):
    policy = lead.get("/")["Content-Security-Policy"]
    assert "default-src 'self';" in policy
    assert "script-src" not in policy


def test_a_crash_shows_a_plain_page(client_of, monkeypatch):
    monkeypatch.setattr("kinescore.studies.selectors.list_studies", lambda *_: 1 / 0)
    response = client_of("lead", raise_request_exception=False).get("/")
    assert response.status_code == 500
    assert "Something went wrong" in response.text
    assert "division" not in response.text


def test_another_host_name_is_refused(client, db):
    assert client.get("/healthz", headers={"Host": "example.org"}).status_code == 400


def test_loading_the_web_application_needs_no_network_runtime_and_writes_nothing(tmp_path):
    script = """
import sys, django
django.setup()
import kinescore.config.commands.serve, kinescore.config.asgi, kinescore.config.urls
print(sorted({"openvino", "torch"} & sys.modules.keys()))
"""
    home = tmp_path / "home"
    env = {**os.environ, "DJANGO_SETTINGS_MODULE": "kinescore.config.settings", "KINESCORE_HOME": str(home)}
    assert subprocess.check_output([sys.executable, "-c", script], env=env, text=True) == "[]\n"
    assert not home.exists()
