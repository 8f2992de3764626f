"""Who may see, edit and own what. Superusers own every collection."""

from typing import Any

from django.contrib.auth.models import AnonymousUser, User
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Model, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils import timezone

from recognition.models import Collection, Image, Import, Job, Membership, Query, Role

Visitor = User | AnonymousUser


def collections(user: Visitor, role: Role = Role.VIEWER) -> QuerySet[Collection]:
    """The collections in which `user` has at least `role`."""
    if not isinstance(user, User) or not user.is_active:
        return Collection.objects.none()
    if user.is_superuser:
        return Collection.objects.all()
    return Collection.objects.filter(memberships__user=user, memberships__role__gte=role)


def role_of(user: Visitor, collection: Collection) -> Role | None:
    if not isinstance(user, User) or not user.is_active:
        return None
    if user.is_superuser:
        return Role.OWNER
    membership = collection.memberships.filter(user=user).first()
    return Role(membership.role) if membership else None


def may(user: Visitor, collection: Collection, role: Role) -> bool:
    return (role_of(user, collection) or 0) >= role


def require(user: Visitor, collection: Collection, role: Role = Role.VIEWER) -> None:
    """Outsiders get "not found", so that they do not learn what exists."""
    held = role_of(user, collection)
    if held is None:
        raise Http404
    if held < role:
        raise PermissionDenied(f"Only an {role.label.lower()} of this collection may do that.")


def is_admin(user: Visitor) -> bool:
    return user.is_active and user.is_superuser


def require_admin(user: Visitor) -> None:
    if not is_admin(user):
        raise PermissionDenied("Only an admin may do that.")


def get_collection(user: Visitor, pk: int, role: Role = Role.VIEWER) -> Collection:
    collection = get_object_or_404(Collection.objects.select_related("active_version"), pk=pk)
    require(user, collection, role)
    return collection


def get[Row: Model](user: Visitor, rows: QuerySet[Row], pk: int, role: Role = Role.EDITOR) -> Row:
    """Any row that has a `collection`."""
    row: Any = get_object_or_404(rows.select_related("collection"), pk=pk)
    require(user, row.collection, role)
    return row


def get_image(user: Visitor, pk: int, role: Role = Role.VIEWER) -> Image:
    """Only editors see into the trash."""
    image = get_object_or_404(Image.objects.select_related("collection", "image_class"), pk=pk)
    require(user, image.collection, max(role, Role.EDITOR) if image.trashed_at else role)
    return image


def get_job(user: Visitor, pk: int, role: Role = Role.VIEWER) -> Job:
    return get(user, Job.objects.all(), pk, role)


def get_import(user: Visitor, pk: int, own: bool = False) -> Import:
    """With `own`, only for whoever started it: nobody else may add to its files."""
    import_ = get(user, Import.objects.select_related("job"), pk)
    if own and import_.created_by_id != user.pk:
        raise PermissionDenied("Only whoever started an upload may send its files.")
    return import_


def queries(user: Visitor) -> QuerySet[Query]:
    """A query is private to whoever made it, even from superusers."""
    return Query.objects.filter(
        user__pk=user.pk or 0, collection__in=collections(user), expires_at__gt=timezone.now()
    )


def history(user: Visitor, collection: Collection) -> QuerySet[Query]:
    """Without the searches of a batch, which has a list of its own."""
    return queries(user).filter(collection=collection, batch=None)


def get_query(user: Visitor, pk: object) -> Query:
    return get_object_or_404(queries(user).select_related("collection"), pk=pk)


@transaction.atomic
def create_collection(name: str, owner: User | None, description: str = "") -> Collection:
    """With no `owner`, it belongs to the admins alone."""
    collection = Collection.objects.create(name=name, description=description)
    if owner:
        Membership.objects.create(collection=collection, user=owner, role=Role.OWNER)
    return collection
