import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from recognition.models import Membership, Role
from recognition.searching import queries
from tests.pictures import another_view, encoded, textured


@pytest.fixture
def editor(django_user_model, collection):
    user = django_user_model.objects.create_user("editor")
    Membership.objects.create(collection=collection, user=user, role=Role.EDITOR)
    return user


@pytest.fixture
def as_owner(client, owner):
    """A client that is signed in as the owner."""
    client.force_login(owner)
    return client


@pytest.fixture
def query(trained, owner):
    return queries.create(trained, owner, io.BytesIO(encoded(another_view(textured(0)))), "photo.jpg")


@pytest.fixture
def announce(as_owner, collection):
    def post(files, **options):
        listing = [{"path": path, "size": len(content)} for path, content in files.items()]
        url = reverse("upload_start", args=[collection.pk])
        return as_owner.post(url, {"files": listing, "options": options}, "application/json")

    return post


@pytest.fixture
def upload(as_owner, announce, run_jobs):
    """Does what the page's script does with {path: bytes}, and gives the address of the import."""

    def send(files, **options):
        started, contents = announce(files, **options).json(), list(files.values())
        pieces = {
            f"{gap['index']}:0": SimpleUploadedFile("piece", contents[gap["index"]])
            for gap in started["missing"]
        }
        assert as_owner.post(started["pieces"], pieces).status_code == 200
        url = as_owner.post(started["finish"]).json()["url"]
        run_jobs()
        return url

    return send
