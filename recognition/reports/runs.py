"""Asking for a report or a study, and acting on one."""

import hashlib

from django.contrib.auth.models import User
from django.db.models import QuerySet

from recognition.errors import UserError
from recognition.jobs import control, kinds
from recognition.jobs.kinds import JobKind, ReportArguments, StudyArguments
from recognition.locks import collection_lock
from recognition.models import Collection, Image, Job, ModelVersion
from recognition.models.reports import Study
from recognition.reports import headlines


def after_training(version: ModelVersion) -> Job:
    """Queues the short report, which gives way if a newer version takes this one's place first."""
    return control.enqueue(
        kinds.REPORT, version.collection, ReportArguments(version=version.pk, thorough=False)
    )


def after_edit(collection: Collection) -> None:
    """Queues a short report if the test set is not the one that the active version was measured with."""
    pk = Collection.objects.filter(pk=collection.pk).values_list("active_version", flat=True).first()
    if pk and _test_set(collection).exists() and not has_current_report(pk, collection):
        _queue_once(kinds.REPORT, collection, ReportArguments(version=pk, thorough=False), None)


def has_current_report(version_id: int, collection: Collection) -> bool:
    reports = headlines.standing_reports().filter(version=version_id)
    latest = reports.values_list("findings__test_set").first()
    return latest is not None and (latest[0] or "") == digest_of_test_set(collection)


def digest_of_test_set(collection: Collection) -> str:
    """Changes with its images, their labels and their boxes. Empty if there is no test set."""
    rows = list(_test_set(collection).order_by("pk", "boxes").values_list("pk", "image_class", "boxes"))
    return f"sha256:{hashlib.sha256(repr(rows).encode()).hexdigest()}" if rows else ""


def _test_set(collection: Collection) -> QuerySet[Image]:
    return collection.images.live().ground_truth().filter(role=Image.Role.TEST)


def start_comparison(first: ModelVersion, second: ModelVersion, user: User | None = None) -> list[Job]:
    """Measures both with today's labels and test set, so that their reports pair up photo by photo."""
    return [
        _queue_once(kinds.REPORT, first.collection, each, user)
        for each in comparison_arguments(first, second)
    ]


def comparison_arguments(first: ModelVersion, second: ModelVersion) -> list[ReportArguments]:
    if first.collection_id != second.collection_id or first == second:
        raise UserError("Choose two versions of one collection.")
    return [ReportArguments(version=each.pk, thorough=False, again=True) for each in (first, second)]


def start(version: ModelVersion, user: User | None = None, held_out: bool = False) -> Job:
    """The thorough report. With `held_out`, it cross-validates even if there is a test set."""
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
    """None goes back to the default."""
    if threshold is not None and not 0 <= threshold <= 1:
        raise UserError("A threshold lies between 0 and 1.")
    collection.threshold = threshold
    collection.save(update_fields=["threshold"])


def _queue_once(kind: JobKind, collection: Collection, arguments: ReportArguments, user: User | None) -> Job:
    with collection_lock(collection.pk):
        waiting = collection.jobs.filter(kind=kind.name, state=Job.State.QUEUED).exclude(queue="")
        same = next((job for job in waiting if kind.arguments_of(job) == arguments), None)
        return same or control.enqueue(kind, collection, arguments, user)
