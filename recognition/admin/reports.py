from django.contrib import admin
from django.urls import reverse
from django.utils.html import format_html

from recognition.admin.base import Listing, links, thumbnail
from recognition.models.reports import ConfirmedLabel, DistinctClasses, Report, Study
from recognition.web import percent


@admin.register(Report)
class ReportAdmin(Listing):
    heavy = ("findings",)
    may_delete = True
    list_display = [
        "__str__",
        "collection",
        "version",
        "source",
        "right",
        "queries",
        "created_at",
        "on_the_site",
    ]
    list_filter = ["collection", "source"]
    search_fields = ["collection__name"]

    @admin.display(ordering="top1")
    def right(self, report: Report) -> str | None:
        return None if report.top1 is None else percent(report.top1)

    def on_the_site(self, report: Report) -> str:
        page = reverse("report", args=[report.collection_id])
        return format_html('<a href="{}?version={}">Accuracy</a>', page, report.version_id)


@admin.register(Study)
class StudyAdmin(Listing):
    heavy = ("figures",)
    may_delete = True
    list_display = [
        "__str__",
        "collection",
        "version",
        "created_at",
        links("collection_id", accuracy="report"),
    ]
    list_filter = ["collection", "kind"]


@admin.register(ConfirmedLabel)
class ConfirmedLabelAdmin(Listing):
    may_delete = True
    list_display = [thumbnail("image_id"), "image", "image_class"]
    list_display_links = ["image"]
    list_filter = ["image__collection"]
    search_fields = ["image__name", "image_class__name"]


@admin.register(DistinctClasses)
class DistinctClassesAdmin(Listing):
    may_delete = True
    list_display = ["first", "second"]
    list_filter = ["first__collection"]
    search_fields = ["first__name", "second__name"]
