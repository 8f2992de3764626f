"""Asking for a training run."""

from django.contrib.auth.models import User

from recognition.jobs import control, kinds
from recognition.locks import collection_lock
from recognition.models import Collection, Job
from recognition.training import drift
from recognition.training.settings import Choices, settings_from


def start(
    collection: Collection,
    user: User | None = None,
    automatic: bool = False,
    choices: Choices | None = None,
    gains: list[str] | None = None,
) -> Job:
    """A training reads the collection when it begins, so one that is still queued serves this call too."""
    arguments = kinds.TrainingArguments(automatic=automatic, choices=choices, gains=gains or None)
    if choices is not None:
        settings_from(choices)
    with collection_lock(collection.pk):
        queued = (
            collection.jobs.filter(kind=kinds.TRAIN.name, state=Job.State.QUEUED).exclude(queue="").first()
        )
        if queued is None or (
            choices is not None and kinds.TRAIN.arguments_of(queued).choices not in (None, choices)
        ):
            return control.enqueue(kinds.TRAIN, collection, arguments, user)
        if not automatic:
            queued.arguments |= arguments.as_json()
            queued.user, queued.is_overtaken = user or queued.user, False
            queued.save(update_fields=["arguments", "user", "is_overtaken"])
        return queued


def after_upload(collection: Collection, user: User | None = None) -> Job | None:
    """Trains at once if there is no model yet, or if the upload has taken the collection far from it."""
    if not collection.images.searchable().exists():
        return None
    moved = drift.measure(collection)
    # A run that is under way may have these images already. The workers look again when it ends.
    if moved and (not moved.is_far or collection.jobs.active().filter(kind=kinds.TRAIN.name).exists()):
        return None
    return start(collection, user, automatic=True)
