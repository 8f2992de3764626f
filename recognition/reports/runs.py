"""Asking for a report or a study, and acting on one."""

from django.contrib.auth.models import User

from recognition.errors import UserError
from recognition.jobs import control, kinds
from recognition.jobs.kinds import JobKind, ReportArguments, StudyArguments
from recognition.locks import collection_lock
from recognition.models import Collection, Image, Job, ModelVersion
from recognition.models.reports import ConfirmedLabel, Study


def after_training(version: ModelVersion) -> Job:
    """Queues the short report, which gives way if a newer version takes this one's place first."""
    return control.enqueue(
        kinds.REPORT, version.collection, ReportArguments(version=version.pk, thorough=False)
    )


def start(version: ModelVersion, user: User | None = None, held_out: bool = False) -> Job:
    """The thorough report. With `held_out`, images are set aside even if there is a test set."""
    arguments = ReportArguments(version=version.pk, held_out=held_out)
    return _queue_once(kinds.REPORT, version.collection, arguments, user)


def start_study(collection: Collection, kind: str, user: User | None = None) -> Job:
    if kind not in Study.Kind.values:
        raise UserError(f"Choose one of the studies: {', '.join(Study.Kind.values)}.")
    arguments = StudyArguments(version=active_version(collection).pk, kind=Study.Kind(kind))
    return _queue_once(kinds.STUDY, collection, arguments, user)


def active_version(collection: Collection) -> ModelVersion:
    if collection.active_version is None:
        raise UserError(f"“{collection}” has not been trained yet.")
    return collection.active_version


def set_threshold(collection: Collection, threshold: float | None) -> None:
    """None goes back to the trained one."""
    if threshold is not None and not 0 <= threshold <= 1:
        raise UserError("A threshold lies between 0 and 1.")
    collection.threshold = threshold
    collection.save(update_fields=["threshold"])


def confirm_label(image: Image) -> None:
    if image.image_class_id is None:
        raise UserError(f"“{image}” has no label.")
    ConfirmedLabel.objects.update_or_create(image=image, defaults={"image_class_id": image.image_class_id})


def _queue_once(kind: JobKind, collection: Collection, arguments: ReportArguments, user: User | None) -> Job:
    with collection_lock(collection.pk):
        waiting = collection.jobs.filter(kind=kind.name, state=Job.State.QUEUED).exclude(queue="")
        same = next((job for job in waiting if kind.arguments_of(job) == arguments), None)
        return same or control.enqueue(kind, collection, arguments, user)
