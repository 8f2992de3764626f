"""Accounts, roles, links and tokens. Secrets are made on the site; deleting one here revokes it."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.html import format_html

from recognition import access
from recognition.admin.base import Listing, links
from recognition.models import Membership
from recognition.models.sharing import SharedLink, Website
from recognition.models.teams import ApiToken, Attempt, Invitation, PasswordReset
from recognition.teams import members


class Revocable(Listing):
    may_delete = True


@admin.register(Membership)
class MembershipAdmin(Revocable):
    list_display = ["user", "role", "collection", links("collection_id", members="collection_settings")]
    list_filter = ["role", "collection"]
    search_fields = ["user__username", "collection__name"]

    def has_delete_permission(self, request: Any, obj: Any = None) -> bool:
        return request.user.is_superuser

    def delete_model(self, request: Any, obj: Membership) -> None:
        members.remove(obj, request.user)

    def delete_queryset(self, request: Any, queryset: QuerySet[Membership]) -> None:
        for membership in queryset:
            self.delete_model(request, membership)


@admin.register(Invitation)
class InvitationAdmin(Revocable):
    list_display = ["__str__", "collection", "role", "created_by", "expires_at"]
    list_filter = ["collection"]
    search_fields = ["note", "created_by__username"]


@admin.register(SharedLink)
class SharedLinkAdmin(Revocable):
    """Without its key: a search is shown only to those who were given the link."""

    list_display = ["__str__", "query__collection", "query__user", "created_at"]
    fields = ["created_at"]
    readonly_fields = ["created_at"]


@admin.register(Website)
class WebsiteAdmin(Revocable):
    list_display = ["origin", "collection", links("collection_id", settings="collection_settings")]
    search_fields = ["origin"]


@admin.register(PasswordReset)
class PasswordResetAdmin(Revocable):
    list_display = ["user", "created_by", "expires_at"]
    search_fields = ["user__username"]


@admin.register(ApiToken)
class ApiTokenAdmin(Revocable):
    list_display = ["name", "user", "read_only", "last_used_at", "expires_at"]
    list_filter = ["read_only"]
    search_fields = ["name", "user__username"]


@admin.register(Attempt)
class AttemptAdmin(Revocable):
    list_display = ["key", "expires_at"]


admin.site.unregister(User)


@admin.register(User)
class AccountAdmin(UserAdmin):
    """Who is an admin, and who is active, is set under People, which always leaves an admin."""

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
