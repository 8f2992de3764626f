"""Accounts: the first admin's one-time link, and what admins may do to others."""

import secrets
from datetime import timedelta

from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.core import signing
from django.core.exceptions import PermissionDenied
from django.db.models import Count, F, QuerySet

from recognition import access
from recognition.errors import UserError
from recognition.locks import exclusively
from recognition.teams import resets

SETUP_LIFETIME = timedelta(days=1)
SALT = "first-admin"


def needs_admin() -> bool:
    return not User.objects.filter(is_superuser=True).exists()


def new_setup_token() -> str:
    return signing.dumps(secrets.token_hex(4), salt=SALT)


def accepts_setup_token(token: str) -> bool:
    try:
        signing.loads(token, salt=SALT, max_age=SETUP_LIFETIME)
    except signing.BadSignature:
        return False
    return needs_admin()


def create_first_admin(token: str, username: str, password: str) -> User:
    with exclusively("first-admin"):
        if not accepts_setup_token(token):
            raise PermissionDenied("This link has been used or has expired.")
        return User.objects.create_superuser(username, password=password)


def everyone() -> QuerySet[User]:
    return User.objects.annotate(
        collection_count=Count("memberships"), reset_expires_at=F("password_reset__expires_at")
    ).order_by("-is_active", "username")


def set_admin(user: User, is_admin: bool, by: User) -> None:
    _change(user, by, is_superuser=is_admin, is_staff=is_admin)


def set_active(user: User, is_active: bool, by: User) -> None:
    """Switching an account off ends its sessions, tokens and links. Its roles and what it added stay."""
    _change(user, by, is_active=is_active)
    if not is_active:
        resets.revoke(user)
        user.api_tokens.all().delete()
        user.invitations.all().delete()


def _change(user: User, by: User, **fields: bool) -> None:
    """Nobody changes their own account, so a site always keeps an admin."""
    if user == by:
        raise UserError("Ask another admin to change your own account.")
    with exclusively("people"):
        # Two admins might demote each other at the same moment.
        access.require_admin(User.objects.get(pk=by.pk))
        _update(user, **fields)


def rescue(user: User) -> None:
    """For whoever has the server's command line."""
    with exclusively("people"):
        _update(user, is_active=True, is_staff=True, is_superuser=True)


def _update(user: User, **fields: bool) -> None:
    row = User.objects.filter(pk=user.pk)
    # Also when it is switched on: sessions may have outlived an earlier release's switching off.
    if "is_active" in fields and row.exclude(is_active=fields["is_active"]).exists():
        _sign_out_everywhere(user)
    row.update(**fields)
    user.refresh_from_db()


def _sign_out_everywhere(user: User) -> None:
    own = [each.pk for each in Session.objects.all() if each.get_decoded().get(SESSION_KEY) == str(user.pk)]
    Session.objects.filter(pk__in=own).delete()
