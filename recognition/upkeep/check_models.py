"""Checks every kept model against its checksums, and that the active ones know every image."""

from collections.abc import Iterator
from functools import partial

from recognition.errors import UserError
from recognition.indexing import index_new_images, segments
from recognition.jobs import kinds
from recognition.jobs.inline import run_here
from recognition.models import Collection, IndexSegment, Job, ModelVersion
from recognition.storage import folders
from recognition.system import machine
from recognition.text import counted
from recognition.training import pruning
from recognition.upkeep.findings import Finding
from recognition.vision import Model, ModelError, Segment


def findings() -> Iterator[Finding]:
    for version in ModelVersion.objects.select_related("collection").order_by("pk"):
        yield from _of_version(version)


def _of_version(version: ModelVersion) -> Iterator[Finding]:
    collection = version.collection
    title, is_active = f"{version} of “{collection}”", collection.active_version_id == version.pk
    try:
        model = Model.load(folders.fetch(version.folder))
    except ModelError as error:
        if is_active:
            yield Finding(f"{title}: {error}", "Trains it again.", partial(_rebuild, version, str(error)))
        else:
            yield Finding(f"{title}: {error}", "Deletes that version.", partial(pruning.delete, version))
        return
    added, are_intact = list(version.segments.order_by("pk")), True
    for segment in added:
        try:
            Segment.load(folders.fetch(segment.folder))
        except ModelError as error:
            are_intact = False
            text = f"{title}, in the images added since training: {error}"
            yield Finding(text, "Indexes them again.", partial(_drop, segment, collection))
    # A job may be about to index them.
    is_settled = is_active and not collection.jobs.active().exists()
    if are_intact and is_settled and (unknown := segments.unindexed(collection, model, added)):
        text = f"Searches of “{collection}” cannot find {counted(len(unknown), 'image')}."
        yield Finding(text, "Indexes those that can be read.", partial(index_new_images, collection))


def _rebuild(version: ModelVersion, damage: str) -> None:
    """As an automatic run, which keeps a pin. Marked as damaged, the old version is not compared with it."""
    ModelVersion.objects.filter(pk=version.pk).update(damage=damage)
    job = run_here(
        kinds.TRAIN, version.collection, kinds.TrainingArguments(automatic=True), threads=machine.cores()
    )
    if job.state != Job.State.DONE:
        raise UserError(job.error or "The training was cancelled.")
    pruning.delete(version)


def _drop(segment: IndexSegment, collection: Collection) -> None:
    IndexSegment.objects.filter(pk=segment.pk).delete()
    ModelVersion.objects.filter(pk=segment.version_id).update(damage="")
    index_new_images(collection)
