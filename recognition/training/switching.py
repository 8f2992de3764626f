"""Going back to an earlier version, or on to one that was held back."""

from django.contrib.auth.models import User
from django.utils import timezone

from recognition.errors import UserError
from recognition.indexing import segments
from recognition.jobs import control, kinds
from recognition.jobs.work import Work
from recognition.locks import collection_lock
from recognition.models import Collection, Job, ModelVersion
from recognition.storage import loaded
from recognition.training import damage

GONE = "That version has been deleted."


def activate(version: ModelVersion, user: User | None = None) -> Job | None:
    """Any version but the newest is pinned. Images that it lacks are indexed first, by the job returned."""
    collection = version.collection
    if problem := damage.inspect(version):
        raise UserError(f"{version} cannot be used. {problem}")
    lacking = _lacking(version)
    with collection_lock(collection.pk):
        # The last request stands.
        for earlier in collection.jobs.active().filter(kind=kinds.SWITCH.name):
            control.cancel(earlier)
        _overtake_trainings(collection)
        if lacking:
            return control.enqueue(kinds.SWITCH, collection, kinds.VersionArguments(version=version.pk), user)
        _choose(version)
    # An import may have indexed an image for the old version just now.
    return control.enqueue(kinds.INDEX, collection, user=user) if _lacking(version) else None


def run(work: Work[kinds.VersionArguments]) -> None:
    version = work.job.collection.versions.filter(pk=work.arguments.version).first()
    if version is None:
        raise UserError(GONE)
    work.progress(0, f"Adding the newer images to version {version.number}")
    segments.complete(version, work.progress)
    with work.committing():
        _choose(version)
        work.take_effect()
    work.log(f"{version} is active.")
    segments.catch_up(version.collection)


def set_pinned(collection: Collection, pinned: bool) -> None:
    with collection_lock(collection.pk):
        Collection.objects.filter(pk=collection.pk, active_version__isnull=False).update(pinned=pinned)
        _overtake_trainings(collection)


def has_overtaken(training: Job) -> bool:
    """Whether someone has chosen or pinned a version since this training was asked for."""
    return Job.objects.filter(pk=training.pk, is_overtaken=True).exists()


def put_in_use(version: ModelVersion, pinned: bool) -> None:
    """Later runs take this version's settings, so a rollback also undoes a poor choice of them."""
    ModelVersion.objects.filter(pk=version.pk).update(held_back="", activated_at=timezone.now())
    Collection.objects.filter(pk=version.collection_id).update(
        active_version=version, pinned=pinned, training_settings=version.choices
    )
    version.collection.mark_changed()


def _overtake_trainings(collection: Collection) -> None:
    collection.jobs.active().filter(kind=kinds.TRAIN.name).update(is_overtaken=True)


def _choose(version: ModelVersion) -> None:
    versions = version.collection.versions
    if not versions.filter(pk=version.pk).exists():
        raise UserError(GONE)
    put_in_use(version, pinned=versions.filter(number__gt=version.number).exists())


def _lacking(version: ModelVersion) -> set[int]:
    return segments.unindexed(version.collection, loaded.model(version.folder), list(version.segments.all()))
