"""Notices model files that are damaged or missing, and has the model rebuilt."""

import logging

from django.db.models import F

from recognition.jobs import kinds
from recognition.jobs.work import log
from recognition.locks import collection_lock
from recognition.models import Collection, ModelVersion
from recognition.storage import folders
from recognition.training import runs
from recognition.vision import Model, ModelError, Segment

logger = logging.getLogger(__name__)


def inspect(version: ModelVersion) -> str:
    """Reads every file against its checksum. Returns what is wrong, if anything."""
    try:
        Model.load(folders.fetch(version.folder))
        for name in version.segment_folders():
            Segment.load(folders.fetch(name))
    except ModelError as error:
        report(version.folder, error)
        return str(error)
    ModelVersion.objects.filter(pk=version.pk).exclude(damage="").update(damage="")
    return ""


def report(folder: str, error: ModelError) -> None:
    """Only the first report of a version does anything, so every search may make one."""
    sound = ModelVersion.objects.filter(folder=folder, damage="")
    if version := sound.first():
        with collection_lock(version.collection_id):
            if sound.update(damage=str(error)):
                logger.error("%s of “%s” cannot be used. %s", version, version.collection, error)
                _rebuild_if_active(version, str(error))


def inspect_active() -> None:
    """Also tries again where a rebuilding has failed."""
    for version in ModelVersion.objects.filter(collection__active_version=F("pk")):
        if (problem := inspect(version)) and version.damage:
            _rebuild_if_active(version, problem)


def _rebuild_if_active(version: ModelVersion, problem: str) -> None:
    """A run that is already under way replaces a damaged version, whatever it was started for."""
    collection = Collection.objects.filter(active_version=version).first()
    if collection and not collection.jobs.active().filter(kind=kinds.TRAIN.name).exists():
        log(runs.start(collection, automatic=True), f"Rebuilding version {version.number}. {problem}")
