from collections.abc import Callable
from itertools import groupby
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest

from recognition import overview
from recognition.admin.base import Editable, Listing, links, thumbnail
from recognition.curation import classes, images, naming
from recognition.curation.editing import checked_name, editing
from recognition.errors import UserError
from recognition.models import Box, Collection, Image, ImageClass, Query
from recognition.models.curation import Change

COLLECTION_PAGES = links(
    search="search",
    training="versions",
    jobs="collection_jobs",
    accuracy="report",
    settings="collection_settings",
)


class Curated(Editable):
    """Edits go the site's own way, so that they can be undone, and search and training follow."""

    def edit(
        self, request: HttpRequest, change: Callable[..., Change], *arguments: Any, **values: Any
    ) -> None:
        try:
            self.message_user(request, change(*arguments, user=request.user, **values).summary)
        except UserError as error:
            self.message_user(request, str(error), messages.WARNING)


class OwnClassesForm(forms.ModelForm):
    """Offers only the classes of the row's own collection."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        collection = getattr(self.instance, "collection", self.instance)
        for field in self.fields.values():
            if isinstance(field, forms.ModelChoiceField):
                field.queryset = collection.classes.all()


class CollectionForm(OwnClassesForm):
    threshold = forms.FloatField(
        required=False, min_value=0, max_value=1, help_text="From 0 to 1. Empty: the default."
    )


@admin.register(Collection)
class CollectionAdmin(Curated):
    form = CollectionForm
    list_display = ["name", "image_count", "class_count", "active_version", "public_search", COLLECTION_PAGES]
    list_filter = ["public_search", "pinned"]
    search_fields = ["name", "description"]
    readonly_fields = ["active_version", "pinned", "training_settings", "created_at", COLLECTION_PAGES]

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).annotate(**overview.sizes())

    def save_model(self, request: HttpRequest, obj: Collection, form: Any, change: bool) -> None:
        obj.save(update_fields=set(form.changed_data) - {"background_class"})
        if "background_class" in form.changed_data:
            marked = obj.background_class or obj.classes.get(pk=form.initial["background_class"])
            self.edit(request, classes.update, marked, background=bool(obj.background_class))

    @admin.display(description="Images", ordering="image_count")
    def image_count(self, collection: Any) -> str:
        return f"{collection.image_count:,}"

    @admin.display(description="Classes", ordering="class_count")
    def class_count(self, collection: Any) -> str:
        return f"{collection.class_count:,}"


class ClassForm(forms.ModelForm):
    def clean_name(self) -> str:
        try:
            name = checked_name(self.cleaned_data["name"])
        except UserError as error:
            raise forms.ValidationError(str(error)) from error
        if naming.find(self.instance.collection, name) not in (None, self.instance):
            raise forms.ValidationError("The collection has that class already. Merge the two on the site.")
        return name


@admin.register(ImageClass)
class ClassAdmin(Curated):
    form = ClassForm
    list_display = ["name", "collection", "link", links("collection_id", images="images")]
    list_filter = ["collection"]
    search_fields = ["name", "notes"]
    readonly_fields = ["collection"]

    def save_model(self, request: HttpRequest, obj: ImageClass, form: Any, change: bool) -> None:
        if edited := {name: form.cleaned_data[name] for name in form.changed_data}:
            self.edit(request, classes.update, obj, **edited)


@admin.register(Image)
class ImageAdmin(Curated):
    form = OwnClassesForm
    heavy = ("fingerprint",)
    list_display = [thumbnail(), "name", "image_class", "collection", "role", "trashed_at"]
    list_display_links = ["name"]
    list_filter = ["collection", "role", ("trashed_at", admin.EmptyFieldListFilter)]
    search_fields = ["name", "image_class__name", "=content_hash"]
    actions = ["trash", "restore"]
    readonly_fields = [
        *(thumbnail(), "collection", "name", "path", "content_hash", "file_size", "width", "height"),
        *("source_path", "created_at", "trashed_at"),
    ]
    fields = ["image_class", "role", "group", *readonly_fields]

    def get_readonly_fields(self, request: HttpRequest, obj: Image | None = None) -> list[Any]:
        return list(self.fields if obj and obj.trashed_at else self.readonly_fields)

    def save_model(self, request: Any, obj: Image, form: Any, change: bool) -> None:
        row = Image.objects.filter(pk=obj.pk)
        if "group" in form.changed_data:
            self._edit(request, row, _set_group, obj.group)
        if "image_class" in form.changed_data:
            self._edit(request, row, images.relabel, obj.image_class.name if obj.image_class else None)
        if "role" in form.changed_data:
            self._edit(request, row, images.set_role, obj.role)

    @admin.action(description="Move to the trash", permissions=["change"])
    def trash(self, request: HttpRequest, queryset: QuerySet[Image]) -> None:
        self._edit(request, queryset, images.trash)

    @admin.action(description="Restore from the trash", permissions=["change"])
    def restore(self, request: HttpRequest, queryset: QuerySet[Image]) -> None:
        self._edit(request, queryset, images.restore)

    def _edit(
        self, request: HttpRequest, rows: QuerySet[Image], edit: Callable[..., Change], *to: Any
    ) -> None:
        pairs = list(rows.order_by("collection_id").values_list("collection", "pk"))
        for collection_id, own in groupby(pairs, lambda pair: pair[0]):
            self.edit(request, edit, Collection.objects.get(pk=collection_id), [pk for _, pk in own], *to)


def _set_group(collection: Collection, image_ids: list[int], group: str, user: User) -> Change:
    with editing(collection, user) as editor:
        editor.set(collection.images.all(), "group", group, image_ids)
        return editor.done(f"Put an image in the group “{group}”." if group else "Took an image's group off.")


@admin.register(Box)
class BoxAdmin(Listing):
    list_display = [thumbnail("image_id"), "image", "image_class", "x1", "y1", "x2", "y2"]
    list_display_links = ["image"]
    list_filter = ["image__collection"]
    search_fields = ["image__name", "image_class__name"]


@admin.register(Query)
class QueryAdmin(Listing):
    """Searches are private even from admins, who see only that they were made."""

    heavy = ("answer",)
    may_delete = True  # or no user who had searched could be deleted
    actions = None
    list_display = ["created_at", "collection", "user", "expires_at"]
    list_display_links = None
    list_filter = ["collection", "created_at"]
    search_fields = ["user__username"]

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> None:
        return None
