"""Asking for a training run."""

from django.contrib.auth.models import User

from recognition.jobs import control
from recognition.locks import exclusively
from recognition.models import Collection, Job

KIND = "train"


def start(collection: Collection, user: User | None = None, automatic: bool = False) -> Job:
    """A run reads the collection when it begins, so one that is still waiting will do for this call too."""
    with exclusively(f"jobs {collection.pk}"):
        waiting = collection.jobs.filter(kind=KIND, state=Job.State.QUEUED).exclude(queue="").first()
        if waiting is None:
            return control.enqueue(KIND, collection, {"automatic": automatic}, user)
        if not automatic:
            waiting.arguments["automatic"] = False
            waiting.save(update_fields=["arguments"])
        return waiting


def after_upload(collection: Collection, user: User | None = None) -> Job | None:
    if not collection.images.searchable().exists():
        return None
    return start(collection, user, automatic=True)
