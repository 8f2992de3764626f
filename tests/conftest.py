import gc
import io

import pytest
from django.db import connection
from hypothesis import settings as hypothesis_settings

from recognition import access
from recognition.jobs import kinds
from recognition.jobs.inline import run_here, run_to_end
from recognition.models import Image, Job, Membership, Role
from recognition.storage import originals
from recognition.system import runtime
from tests import servers
from tests.pictures import another_view, encoded, textured
from tests.records import fill
from tests.remembered import Memory

pytest_plugins = ["tests.selection"]

hypothesis_settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("repeatable")


@pytest.fixture(scope="session", autouse=True)
def prepared_like_the_product():
    # Idle threads of OpenCV and BLAS would spin on the other workers' cores.
    runtime.prepare()
    # Modules and collected tests stay to the end, so there is no use in searching them for garbage.
    gc.freeze()
    gc.set_threshold(5000)


@pytest.fixture
def db(db):
    """Ids start at 1, even after a test that committed its rows."""
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM sqlite_sequence")


@pytest.fixture(scope="session")
def memory(tmp_path_factory, worker_id):
    own = tmp_path_factory.getbasetemp()
    folder = (own if worker_id == "master" else own.parent) / "remembered"
    folder.mkdir(exist_ok=True)
    return Memory(folder)


@pytest.fixture
def data_dir(settings, tmp_path_factory, memory, monkeypatch, request):
    """Gives the test a data folder of its own. What an earlier test trained is copied, not trained again."""
    if not any(map(request.node.get_closest_marker, ("trains", "networks"))):
        memory.stand_in(monkeypatch)
    folder = tmp_path_factory.mktemp("data")
    storages = dict(settings.STORAGES)
    for alias, name in {"default": "files", "derived": "cache", "models": "models"}.items():
        storages[alias] = {**storages[alias], "OPTIONS": {"location": folder / name}}
    settings.STORAGES = storages
    settings.DATA_DIR = folder
    settings.MODEL_CACHE_DIR = folder / "models"
    return folder


@pytest.fixture
def owner(django_user_model, data_dir):
    return django_user_model.objects.create_user("owner", password="password")


@pytest.fixture
def collection(owner):
    return access.create_collection("Shop", owner)


@pytest.fixture
def teammate(django_user_model, collection):
    """A viewer of `collection`."""
    user = django_user_model.objects.create_user("teammate", password="password")
    Membership.objects.create(collection=collection, user=user, role=Role.VIEWER)
    return user


@pytest.fixture
def outsider(django_user_model):
    return django_user_model.objects.create_user("outsider", password="password")


@pytest.fixture
def add_image(collection):
    """Stores a PIL picture as an image of `collection`, and neither indexes nor trains."""

    def add(picture, label=None, name="photo.jpg", extra=None, **fields):
        image = Image.objects.create(
            collection=collection,
            image_class=collection.classes.get_or_create(name=label)[0] if label else None,
            name=name,
            content_hash=originals.save(io.BytesIO(encoded(picture))),
            width=picture.width,
            height=picture.height,
            **{"path": name} | fields,
        )
        fill(image, extra or {})
        return image

    return add


@pytest.fixture
def filled(collection, add_image):
    """`collection` with two views each of a mug, a book and a lamp: `textured(0)`, `(1)` and `(2)`."""
    for seed, label in enumerate(["mug", "book", "lamp"]):
        for view in range(2):
            add_image(another_view(textured(seed), -8 * view), label, f"{label}-{view}.jpg")
    return collection


@pytest.fixture
def trained(filled):
    job = run_here(kinds.TRAIN, filled)
    assert job.state == Job.State.DONE, job.error
    filled.refresh_from_db()
    return filled


@pytest.fixture
def run_jobs(db):
    """Stands in for the workers: runs every queued job, and any that those queue, in the test's thread."""

    def run():
        while job := Job.objects.active().order_by("pk").first():
            run_to_end(job)

    return run


@pytest.fixture
def site(tmp_path_factory):
    """A real `serve`, with its workers, on a free port and a new data folder."""
    with servers.Site(tmp_path_factory.mktemp("site")) as site:
        yield site.start()


@pytest.fixture(scope="session")
def postgres():
    with servers.postgres_server() as url:
        yield url


@pytest.fixture(params=["embedded", "production"])
def backend(request):
    """The environment for a `Site`: none at all, and then Redis with a new PostgreSQL database."""
    if request.param == "embedded":
        yield {}
        return
    database = servers.new_database(request.getfixturevalue("postgres"))
    with servers.redis_server() as redis:
        yield {"REDIS_URL": redis, "DATABASE_URL": database}
