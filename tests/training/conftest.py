import io

import pytest

from recognition.jobs import kinds
from recognition.jobs.inline import run_here
from recognition.searching.search import search
from tests.pictures import another_view, encoded, textured


@pytest.fixture
def retrain(collection):
    """Trains with these job arguments, and gives the new version."""

    def run(**arguments):
        job = run_here(kinds.TRAIN, collection, kinds.TrainingArguments(**arguments))
        assert job.state == "done", job.error
        collection.refresh_from_db()
        return collection.versions.get(number=job.result["version"])

    return run


@pytest.fixture
def ask(collection):
    """What a search says of a new photo of `textured(seed)`, and the version that said it."""

    def run(seed):
        result = search(collection, io.BytesIO(encoded(another_view(textured(seed)))))
        return result.match, result.version

    return run
