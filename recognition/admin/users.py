"""Accounts. Who is an admin, and who is switched on, is set under People, which always leaves an admin."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import User
from django.urls import reverse
from django.utils.html import format_html

from recognition import access

admin.site.unregister(User)


@admin.register(User)
class AccountAdmin(UserAdmin):
    readonly_fields = ["is_active", "is_staff", "is_superuser", "on_the_site"]

    def get_fieldsets(self, request: Any, obj: User | None = None) -> Any:
        return [*super().get_fieldsets(request, obj), *([(None, {"fields": ["on_the_site"]})] if obj else [])]

    def on_the_site(self, user: User) -> str:
        return format_html('<a href="{}">Make an admin, or switch off, under People</a>', reverse("people"))

    def has_delete_permission(self, request: Any, obj: User | None = None) -> bool:
        return access.is_admin(request.user) and obj != request.user

    def get_deleted_objects(self, objs: Any, request: Any) -> Any:
        """Counts what goes with the accounts and names none of it, since searches are private."""
        _, counts, lacking_permission, protected = super().get_deleted_objects(objs, request)
        return [str(user) for user in objs], counts, lacking_permission, protected
