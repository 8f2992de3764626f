import pytest
from django.test import Client

from recognition.teams import tokens
from tests.servers import Site

NEW_TOKEN = "from recognition.teams import tokens; print(tokens.create(User.objects.create_user('ada'), 'x'))"


class Api(Client):
    def __init__(self, token):
        super().__init__(headers={"Authorization": f"Bearer {token}"})

    def generic(self, method, path, *args, **kwargs):
        return super().generic(method, path if "/api/" in path else f"/api/v1{path}", *args, **kwargs)

    def send(self, method, path, body=None):
        return getattr(self, method)(path, body or {}, "application/json")


@pytest.fixture
def api_of(db):
    return lambda user, **options: Api(tokens.create(user, "test", **options))


@pytest.fixture
def api(api_of, owner):
    return api_of(owner)


@pytest.fixture
def serve(tmp_path):
    """Starts a real site that has one user, who is no admin, and gives it with their token."""
    sites = []

    def start(**environment):
        sites.append(site := Site(tmp_path, **environment))
        site.start()
        token = site.python(NEW_TOKEN)
        return site, token

    yield start
    for site in sites:
        site.__exit__()
