"""Retrains, once, a collection whose newest version lacks a network or has an older format."""

from django.db.models import Exists, OuterRef

from recognition import networks
from recognition.jobs.work import log
from recognition.locks import collection_lock
from recognition.models import Collection, Job, ModelVersion
from recognition.models.versions import TrainingState
from recognition.networks import fetching
from recognition.training import runs
from recognition.training.settings import networks_chosen
from recognition.vision import MODEL_FORMAT


def gains(collection: Collection) -> set[str]:
    """What a retrain would add to the newest version: networks by name, and the model format."""
    newest = collection.versions.values_list("settings__descriptors", "summary__format").first()
    return _gains(collection, networks.usable(), *newest) if newest else set()


def is_due(collection: Collection, gained: set[str]) -> bool:
    state = TrainingState.objects.filter(collection=collection).first()
    return not collection.pinned and bool(state and gained.difference(state.gains_tried))


def described(gained: set[str]) -> str:
    parts = [networks.titles(gained), "this release’s improvements" if _format() in gained else ""]
    return ", with ".join(filter(None, parts))


def start_next(busy_kinds: tuple[str, ...]) -> None:
    """One collection at a time, so that people's own trainings are not held up."""
    # Waiting for the whole download makes one retrain do for all.
    if fetching.is_under_way() or Job.objects.active().filter(arguments__has_key="gains").exists():
        return
    usable = networks.usable()
    later = ModelVersion.objects.filter(collection=OuterRef("collection"), number__gt=OuterRef("number"))
    newest = ModelVersion.objects.filter(~Exists(later), collection__pinned=False)
    facts = {
        pk: rest for pk, *rest in newest.values_list("collection", "settings__descriptors", "summary__format")
    }
    for state in TrainingState.objects.select_related("collection").order_by("pk"):
        collection = state.collection
        gained = _gains(collection, usable, *facts[collection.pk]) if collection.pk in facts else set()
        if gained.difference(state.gains_tried) and _start(collection, busy_kinds):
            return


def note_planned(collection: Collection, descriptors: tuple[str, ...]) -> None:
    """A network that an ordinary run goes without is worth another retrain once it is back."""
    with collection_lock(collection.pk):
        for state in TrainingState.objects.filter(collection=collection):
            state.gains_tried = [gain for gain in state.gains_tried if gain in (*descriptors, _format())]
            state.save(update_fields=["gains_tried"])


def _start(collection: Collection, busy_kinds: tuple[str, ...]) -> bool:
    # Of several workers, the first to get here starts the run.
    with collection_lock(collection.pk):
        is_busy = collection.jobs.active().filter(kind__in=busy_kinds).exists()
        state = TrainingState.objects.filter(collection=collection).select_related("collection").first()
        if is_busy or not state or not collection.images.searchable().exists():
            return False
        gained = gains(state.collection)
        if not is_due(state.collection, gained):
            return False
        state.gains_tried = sorted(gained.union(state.gains_tried))
        state.save(update_fields=["gains_tried"])
        job = runs.start(collection, automatic=True, gains=sorted(gained))
        log(job, f"Retraining to add {described(gained)}.")
        return True


def _gains(
    collection: Collection, usable: frozenset[str], descriptors: list[str] | None, model_format: int | None
) -> set[str]:
    gained = set(usable & networks_chosen(collection.training_settings)).difference(descriptors or ())
    return gained | {_format()} if (model_format or 1) < MODEL_FORMAT else gained


def _format() -> str:
    return f"format {MODEL_FORMAT}"
