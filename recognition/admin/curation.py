from django.contrib import admin

from recognition.admin.base import Listing, links
from recognition.models import FieldValue, RecordField
from recognition.models.curation import Change, CopyScan, Dismissal, MergedClass, Offer, ReleasedFile
from recognition.models.labelling import Rejection, TypedName
from recognition.models.teams import SentForm


@admin.register(Change)
class ChangeAdmin(Listing):
    heavy = ("record",)
    exclude = ["record"]
    list_display = ["summary", "collection", "user", "created_at", "undone_at"]
    list_filter = ["collection", "created_at"]
    search_fields = ["summary", "user__username"]


@admin.register(Offer)
class OfferAdmin(Listing):
    may_delete = True
    list_display = [
        *("__str__", "query__collection", "was_right", "answered", "label", "state"),
        links("query.collection_id", review="review"),
    ]
    list_filter = ["state", "was_right", "query__collection"]
    search_fields = ["label", "answered"]


@admin.register(CopyScan, Dismissal)
class CopiesAdmin(Listing):
    may_delete = True
    list_display = ["__str__", "collection", links("collection_id", duplicates="duplicates")]
    list_filter = ["collection"]


@admin.register(MergedClass)
class MergedClassAdmin(Listing):
    list_display = ["__str__", "into"]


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


@admin.register(TypedName)
class TypedNameAdmin(Listing):
    heavy = ("embedding",)
    list_display = ["text", "collection", links("collection_id", label="labelling")]
    search_fields = ["text"]


@admin.register(RecordField)
class RecordFieldAdmin(Listing):
    list_display = [
        "name",
        "collection",
        "type",
        "public",
        "is_title",
        links("collection_id", records="records"),
    ]
    list_filter = ["collection", "public"]
    search_fields = ["name"]


@admin.register(FieldValue)
class FieldValueAdmin(Listing):
    list_display = ["text", "field", "image_class", "image"]
    list_filter = ["field__collection"]
    search_fields = ["text"]
