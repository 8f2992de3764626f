from django.contrib import admin
from django.template.defaultfilters import filesizeformat

from recognition.admin.base import Listing, links
from recognition.models import IndexSegment, ModelVersion
from recognition.models.versions import TrainingSet, TrainingState

VERSION_PAGE = links(details="version")


@admin.register(ModelVersion)
class VersionAdmin(Listing):
    list_display = ["__str__", "collection", "in_use", "image_count", "on_disk", "created_at", VERSION_PAGE]
    list_filter = ["collection", "automatic"]
    search_fields = ["collection__name", "folder"]
    readonly_fields = ["folder", VERSION_PAGE]
    ordering = ["-pk"]

    @admin.display(boolean=True)
    def in_use(self, version: ModelVersion) -> bool:
        return version.collection.active_version_id == version.pk

    @admin.display(ordering="size")
    def on_disk(self, version: ModelVersion) -> str:
        return filesizeformat(version.size)


@admin.register(IndexSegment)
class SegmentAdmin(Listing):
    list_display = ["__str__", "version__collection", "folder"]
    list_filter = ["version__collection"]
    search_fields = ["folder"]


@admin.register(TrainingSet)
class TrainingSetAdmin(Listing):
    heavy = ("images",)
    exclude = ["images"]
    list_display = ["__str__", "version__collection", "version__image_count"]
    list_filter = ["version__collection"]


@admin.register(TrainingState)
class TrainingStateAdmin(Listing):
    list_display = ["collection", "versions_made", "changed_at", "waiting_since"]
    search_fields = ["collection__name"]
