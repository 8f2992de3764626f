"""Who belongs to a collection. It never loses its last owner, unless an admin, who keeps access, says so."""

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from recognition import access
from recognition.errors import UserError
from recognition.locks import exclusively
from recognition.models import Collection, Membership, Role

DUTIES = {
    Role.VIEWER: "Searches and browses.",
    Role.EDITOR: "Also adds, edits, downloads and trains.",
    Role.OWNER: "Also manages members and settings.",
}


def of(collection: Collection) -> QuerySet[Membership]:
    return collection.memberships.select_related("user").order_by("-role", "user__username")


def add(collection: Collection, username: str, role: Role) -> Membership:
    people = User.objects.filter(is_active=True)
    username = User.normalize_username(username.strip())
    user = people.filter(username=username).first() or people.filter(username__iexact=username).first()
    if user is None:
        raise UserError(f"Nobody has the username “{username}”. Send them an invitation link instead.")
    membership, is_new = collection.memberships.get_or_create(user=user, defaults={"role": role})
    if not is_new:
        raise UserError(f"{user} is a member already.")
    return membership


def set_role(membership: Membership, role: Role, by: User) -> None:
    with exclusively(f"members {membership.collection_id}"):
        if role < Role.OWNER:
            _give_up_ownership(membership, by)
        Membership.objects.filter(pk=membership.pk).update(role=role)
    membership.role = role


def remove(membership: Membership, by: User) -> None:
    with exclusively(f"members {membership.collection_id}"):
        _give_up_ownership(membership, by)
        membership.delete()


def get(by: User, collection_pk: int, user_pk: int, may_be_self: bool = False) -> Membership:
    """A membership that `by` may change. With `may_be_self`, anyone gets their own."""
    needed = Role.VIEWER if may_be_self and user_pk == by.pk else Role.OWNER
    return get_object_or_404(of(access.get_collection(by, collection_pk, needed)), user__pk=user_pk)


def _give_up_ownership(membership: Membership, by: User) -> None:
    collection, user = membership.collection, membership.user
    owners = collection.memberships.filter(role=Role.OWNER, user__is_active=True)
    if not by.is_superuser and list(owners) == [membership]:
        raise UserError(f"{user} is the only owner. Make someone else an owner first.")
    if not user.is_superuser:
        collection.invitations.filter(created_by=user).delete()
