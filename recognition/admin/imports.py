from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from recognition.admin.base import Listing, links, thumbnail
from recognition.models.imports import Import, ImportFile, UploadedFile


@admin.register(Import)
class ImportAdmin(Listing):
    list_display = ["name", "collection", "state", "created_by", "created_at", links(account="import")]
    list_select_related = ["collection", "created_by", "job"]
    list_filter = ["collection", "in_place"]
    search_fields = ["name", "source"]


@admin.register(ImportFile)
class ImportFileAdmin(Listing):
    list_display = [thumbnail("image_id"), "path", "outcome", "reason", "label", "in_import"]
    list_display_links = ["path"]
    list_select_related = ["in_import"]
    list_filter = ["outcome", "in_import__collection"]
    search_fields = ["path", "label"]


@admin.register(UploadedFile)
class UploadedFileAdmin(Listing):
    list_display = ["path", "size", "upload"]
    list_select_related = ["upload"]
    list_filter = ["upload__collection"]
    search_fields = ["path"]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).filter(upload__batchsearch=None)
