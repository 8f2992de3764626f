"""Links that give one person an account, a role in a collection, or both."""

from collections.abc import Callable
from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from recognition import access
from recognition.errors import UserError
from recognition.locks import exclusively
from recognition.models import Collection, Role
from recognition.models.teams import Invitation
from recognition.teams import keys

DEFAULT_DAYS, MAX_DAYS = 7, 30


def create(
    collection: Collection | None,
    by: User,
    role: Role = Role.VIEWER,
    note: str = "",
    days: int = DEFAULT_DAYS,
) -> tuple[Invitation, str]:
    """Also gives the link's key, which cannot be had again."""
    key = keys.new()
    invitation = Invitation.objects.create(
        digest=keys.digest(key),
        collection=collection,
        role=role,
        note=note,
        created_by=by,
        expires_at=timezone.now() + timedelta(days=days),
    )
    return invitation, key


def pending(collection: Collection | None) -> QuerySet[Invitation]:
    return Invitation.objects.unexpired().filter(collection=collection).select_related("created_by")


def revoke(by: User, pk: int) -> Invitation:
    invitation = get_object_or_404(Invitation, pk=pk)
    if invitation.collection:
        access.require(by, invitation.collection, Role.OWNER)
    else:
        access.require_admin(by)
    invitation.delete()
    return invitation


def find(key: str) -> Invitation | None:
    """A link is good only while whoever made it could make it again."""
    invitation = Invitation.objects.unexpired().filter(digest=keys.digest(key)).first()
    if invitation is None:
        return None
    sender, collection = invitation.created_by, invitation.collection
    is_authorized = access.may(sender, collection, Role.OWNER) if collection else access.is_admin(sender)
    return invitation if is_authorized else None


def accept(key: str, get_user: Callable[[], User]) -> User:
    """`get_user` may create the user: it runs only if the link is valid. No role is lowered."""
    with exclusively("invitations"):
        invitation = find(key)
        if invitation is None:
            raise UserError("This link has been used, was revoked or has expired.")
        user = get_user()
        if collection := invitation.collection:
            collection.memberships.get_or_create(user=user, defaults={"role": invitation.role})
            collection.memberships.filter(user=user, role__lt=invitation.role).update(role=invitation.role)
        invitation.delete()
    return user
