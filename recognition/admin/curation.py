from django.contrib import admin

from recognition.admin.base import Listing, links
from recognition.models.curation import Change, CopyScan, Dismissal, MergedClass, Offer, ReleasedFile
from recognition.models.forms import SentForm
from recognition.models.labelling import Rejection, TypedName


@admin.register(Change)
class ChangeAdmin(Listing):
    heavy = ("record",)
    exclude = ["record"]
    list_display = ["summary", "collection", "user", "created_at", "undone_at"]
    list_select_related = ["collection", "user"]
    list_filter = ["collection", "created_at"]
    search_fields = ["summary", "user__username"]


@admin.register(Offer)
class OfferAdmin(Listing):
    may_delete = True
    list_display = [
        *("__str__", "query__collection", "was_right", "answered", "label", "state"),
        links("query.collection_id", review="review"),
    ]
    list_select_related = ["query__collection"]
    list_filter = ["state", "was_right", "query__collection"]
    search_fields = ["label", "answered"]


@admin.register(CopyScan, Dismissal)
class CopiesAdmin(Listing):
    may_delete = True
    list_display = ["__str__", "collection", links("collection_id", duplicates="duplicates")]
    list_select_related = ["collection"]
    list_filter = ["collection"]


@admin.register(MergedClass)
class MergedClassAdmin(Listing):
    list_display = ["__str__", "into"]
    list_select_related = ["into"]


@admin.register(SentForm)
class SentFormAdmin(Listing):
    list_display = ["key", "expires_at"]
    exclude = ["answer"]


@admin.register(ReleasedFile)
class ReleasedFileAdmin(Listing):
    search_fields = ["content_hash"]


@admin.register(Rejection)
class RejectionAdmin(Listing):
    list_display = ["__str__", "image"]
    list_select_related = ["image"]


@admin.register(TypedName)
class TypedNameAdmin(Listing):
    heavy = ("embedding",)
    list_display = ["text", "collection", links("collection_id", label="labelling")]
    list_select_related = ["collection"]
    search_fields = ["text"]
