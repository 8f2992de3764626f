"""Asking for a training run."""

from typing import Any

from django.contrib.auth.models import User

from recognition.jobs import control
from recognition.locks import exclusively
from recognition.models import Collection, Job
from recognition.training import drift
from recognition.training.settings import Choices, settings_from

KIND = "train"


def start(
    collection: Collection,
    user: User | None = None,
    automatic: bool = False,
    choices: Choices | None = None,
    gains: list[str] | None = None,
) -> Job:
    """A run reads the collection when it begins, so one that is still waiting will do for this call too.

    `choices` become the collection's own only when the new version becomes active. `gains` are what an
    upgrade is for.
    """
    arguments: dict[str, Any] = {"automatic": automatic}
    if gains:
        arguments["gains"] = gains
    if choices is not None:
        settings_from(choices)
        arguments["choices"] = choices
    with exclusively(f"jobs {collection.pk}"):
        waiting = collection.jobs.filter(kind=KIND, state=Job.State.QUEUED).exclude(queue="").first()
        if waiting is None or (choices is not None and waiting.arguments.get("choices", choices) != choices):
            return control.enqueue(KIND, collection, arguments, user)
        if not automatic:
            waiting.arguments |= arguments
            waiting.user, waiting.is_overtaken = user or waiting.user, False
            waiting.save(update_fields=["arguments", "user", "is_overtaken"])
        return waiting


def after_upload(collection: Collection, user: User | None = None) -> Job | None:
    """Trains at once if there is no model yet, or if the upload has taken the collection far from it."""
    if not collection.images.searchable().exists():
        return None
    moved = drift.measure(collection)
    # A run that is under way may have these images already. The workers look again when it ends.
    if moved and (not moved.is_far or collection.jobs.active().filter(kind=KIND).exists()):
        return None
    return start(collection, user, automatic=True)
