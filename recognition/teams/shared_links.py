"""Links that show one search to the other members of its collection, until they are revoked."""

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import Http404
from django.shortcuts import get_object_or_404

from recognition import access
from recognition.models import Query, Role
from recognition.models.sharing import SharedLink
from recognition.teams import keys


def create(query: Query) -> SharedLink:
    """A search has one link at a time. One that is made after a revocation is a new one."""
    return SharedLink.objects.get_or_create(query=query, defaults={"key": keys.new()})[0]


def get(user: User, key: str) -> SharedLink:
    """Works only while both its maker and `user` may open the collection, and the search is kept."""
    link = get_object_or_404(SharedLink.objects.select_related("query__collection", "query__user"), key=key)
    maker = link.query.user
    if maker is None or not access.queries(maker).filter(pk=link.query.pk).exists():
        raise Http404
    access.require(user, link.query.collection)
    return link


def may_revoke(user: User, link: SharedLink) -> bool:
    return link.query.user_id == user.pk or access.may(user, link.query.collection, Role.OWNER)


def revoke(user: User, key: str) -> Query:
    link = get(user, key)
    if not may_revoke(user, link):
        raise PermissionDenied("Only whoever shared it, or an owner, may revoke this link.")
    link.delete()
    return link.query
