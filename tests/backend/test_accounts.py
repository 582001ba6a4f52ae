import pytest
from django.urls import reverse

from kinescore.accounts.models import User
from kinescore.accounts.services import create_user
from kinescore.assessments.models import Recording
from kinescore.onboarding.demo import ensure_demo_study
from kinescore.onboarding.services import setup_token
from kinescore.studies.models import Study
from kinescore_ml.simulation import examples
from tests.backend.support import PASSWORD

pytestmark = pytest.mark.django_db


def set_up(client, token=None, **changes):
    data = {"name": "Lead", "email": "Lead@Example.org", "password": PASSWORD, **changes}
    return client.post(reverse("setup", args=[token or setup_token()]), data, follow=True)


def sign_in(client, password):
    return client.post(reverse("account_login"), {"login": "LEAD@example.org", "password": password})


def test_the_first_account_is_signed_in_and_finds_the_demo(client):
    page = set_up(client).text
    assert "Demo study" in page
    assert "Simulated" in page
    assert Recording.objects.count() == len(examples())
    assert User.objects.get().password.startswith("argon2")


def test_the_first_account_joins_a_demo_that_exists(client):
    demo = ensure_demo_study()
    assert demo.get_absolute_url() in set_up(client).text
    assert Recording.objects.count() == len(examples())


def test_the_link_works_once(client):
    set_up(client)
    assert set_up(client, email="second@example.org").status_code == 404


def test_a_wrong_link_makes_no_account(client):
    assert set_up(client, token="0" * 32).status_code == 404


@pytest.mark.parametrize("password", ["short", "password123", "lead@example.org"])
def test_a_weak_password_is_refused_and_the_rest_is_kept(password, client):
    assert 'value="Lead@Example.org"' in set_up(client, password=password).text
    assert not User.objects.exists()
    assert not Study.objects.exists()


def test_sign_in_ignores_the_case_of_the_address(client):
    create_user(name="Lead", email="Lead@Example.org", password=PASSWORD)
    assert sign_in(client, PASSWORD).url == "/"


def test_repeated_wrong_passwords_lock_the_sign_in(client):
    create_user(name="Lead", email="lead@example.org", password=PASSWORD)
    for _ in range(5):
        assert "not correct" in sign_in(client, "wrong").text
    assert "Too many failed login attempts" in sign_in(client, PASSWORD).text
