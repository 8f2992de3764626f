from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from recognition.admin.base import Listing, links, thumbnail
from recognition.jobs import control
from recognition.jobs.heartbeat import stale_before
from recognition.models import Collection, Job, Step, Worker
from recognition.models.imports import Import, ImportEffects, ImportFile, UploadedFile


@admin.register(Job)
class JobAdmin(Listing):
    heavy = ("log", "result", "arguments")
    list_display = ["__str__", "collection", "state", "done", "user", "created_at", links(log="job")]
    list_filter = ["state", "title", "collection"]
    search_fields = ["title", "error", "collection__name"]
    actions = ["cancel", "retry"]

    def get_queryset(self, request: Any) -> QuerySet:
        return control.jobs_in(Collection.objects.all(), request.user).defer(*self.heavy)

    def has_control_permission(self, request: Any) -> bool:
        return request.user.has_perm("recognition.change_job")

    @admin.display(ordering="progress")
    def done(self, job: Job) -> str:
        return f"{job.percent}%"

    @admin.action(description="Cancel", permissions=["control"])
    def cancel(self, request: HttpRequest, queryset: QuerySet[Job]) -> None:
        for job in queryset.filter(finished_at=None):
            control.cancel(job)

    @admin.action(description="Try again", permissions=["control"])
    def retry(self, request: HttpRequest, queryset: QuerySet[Job]) -> None:
        for job in queryset.filter(state__in=[Job.State.FAILED, Job.State.CANCELLED]):
            control.retry(job)


@admin.register(Step)
class StepAdmin(Listing):
    heavy = ("arguments", "job__log", "job__result")
    exclude = ["arguments"]
    list_display = ["title", "job", "round", "state", "attempts", "heartbeat_at"]
    list_filter = ["state"]
    search_fields = ["title"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).select_related("job")


@admin.register(Worker)
class WorkerAdmin(Listing):
    list_display = ["name", "queue", "seen_at", "alive"]
    list_filter = ["queue"]
    search_fields = ["name"]

    @admin.display(boolean=True, ordering="seen_at")
    def alive(self, worker: Worker) -> bool:
        return worker.seen_at >= stale_before()


@admin.register(Import)
class ImportAdmin(Listing):
    heavy = ("preview",)
    exclude = ["preview"]
    list_display = ["name", "collection", "state", "created_by", "created_at", links(account="import")]
    list_filter = ["collection", "in_place"]
    search_fields = ["name", "source"]


@admin.register(ImportEffects)
class ImportEffectsAdmin(Listing):
    heavy = ("record",)
    list_display = ["pk", "in_import"]
    search_fields = ["in_import__name"]


@admin.register(ImportFile)
class ImportFileAdmin(Listing):
    list_display = [thumbnail("image_id"), "path", "outcome", "reason", "label", "in_import"]
    list_display_links = ["path"]
    list_filter = ["outcome", "in_import__collection"]
    search_fields = ["path", "label"]


@admin.register(UploadedFile)
class UploadedFileAdmin(Listing):
    list_display = ["path", "size", "upload"]
    list_filter = ["upload__collection"]
    search_fields = ["path"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).filter(upload__batchsearch=None)
