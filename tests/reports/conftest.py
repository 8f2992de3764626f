import pytest
from django.urls import reverse

from recognition.jobs import kinds
from recognition.jobs.inline import run_here
from recognition.models import Job
from recognition.reports import export
from tests.pictures import another_view, textured


@pytest.fixture
def add_views(add_image):
    def add(seed, label, count=3, **fields):
        views = (another_view(textured(seed), 5 - 9 * view) for view in range(count))
        return [add_image(view, label, f"{seed}-{n}.jpg", **fields) for n, view in enumerate(views)]

    return add


@pytest.fixture
def train(collection):
    """With few descriptors, which is quicker."""

    def run():
        collection.training_settings = {"descriptors": ["sift", "surf"]}
        collection.save(update_fields=["training_settings"])
        job = run_here(kinds.TRAIN, collection)
        assert job.state == Job.State.DONE, job.error
        collection.refresh_from_db()
        return collection.active_version

    return run


@pytest.fixture
def measure(collection, train, client, owner):
    """Trains if that has not been done, and gives the report's JSON with its page's text as "page"."""

    def run(**arguments):
        version = collection.active_version or train()
        job = run_here(kinds.REPORT, collection, kinds.ReportArguments(version=version.pk, **arguments))
        assert job.state == Job.State.DONE, job.error
        client.force_login(owner)
        page = client.get(reverse("report", args=[collection.pk])).text
        return export.as_json(collection.reports.get(pk=job.result["report"])) | {"page": page}

    return run
