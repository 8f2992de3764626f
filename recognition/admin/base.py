from operator import attrgetter
from typing import Any

from django.contrib import admin
from django.db.models import FETCH_PEERS, Model, QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html, format_html_join

# Django takes a function wherever it takes a field's name, though its type stubs do not say so.
Column = Any


class Listing(admin.ModelAdmin):
    """Rows that the site makes and deletes. `heavy` names the large fields, which are left unread."""

    heavy: tuple[str, ...] = ()
    may_change = may_delete = False
    list_per_page = 50

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).defer(*self.heavy).fetch_mode(FETCH_PEERS)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return self.may_change and super().has_change_permission(request, obj)

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return self.may_delete and super().has_delete_permission(request, obj)


class Editable(Listing):
    may_change = True

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        """Only what was edited is written: a worker may have changed the rest of the row meanwhile."""
        obj.save(update_fields=form.changed_data)


def links(pk_field: str = "pk", **pages: str) -> Column:
    """A column of links to the site's pages, given as label=URL name."""

    @admin.display(description="On the site")
    def on_the_site(row: Model) -> str:
        pk = attrgetter(pk_field)(row)
        targets = ((reverse(name, args=[pk]), label.capitalize()) for label, name in pages.items())
        return format_html_join(" · ", '<a href="{}">{}</a>', targets)

    return on_the_site


def thumbnail(pk_field: str = "pk") -> Column:
    @admin.display(description="Picture")
    def picture(row: Model) -> str:
        if (pk := attrgetter(pk_field)(row)) is None:
            return ""
        page, source = reverse("image_page", args=[pk]), reverse("thumbnail", args=[pk])
        return format_html(
            '<a href="{}"><img class="thumb" src="{}" alt="Open" loading="lazy"></a>', page, source
        )

    return picture
