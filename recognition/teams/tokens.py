"""API tokens. Each acts as its user, with whatever roles they hold at the time."""

from contextlib import suppress
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import OperationalError
from django.utils import timezone

from recognition.models.teams import ApiToken
from recognition.teams import keys

PREFIX = "tsk_"
# Recording every use would make each read a write.
LAST_USED_PRECISION = timedelta(minutes=1)


def create(user: User, name: str, read_only: bool = False, days: int | None = None) -> str:
    """Gives the token, which cannot be had again."""
    key = keys.new(PREFIX)
    user.api_tokens.create(
        digest=keys.digest(key),
        ending=key[-4:],
        name=name,
        read_only=read_only,
        expires_at=timezone.now() + timedelta(days=days) if days else None,
    )
    return key


def find(key: str) -> ApiToken | None:
    valid = ApiToken.objects.unexpired().filter(digest=keys.digest(key), user__is_active=True)
    token, now = valid.select_related("user").first(), timezone.now()
    if token and (token.last_used_at is None or token.last_used_at < now - LAST_USED_PRECISION):
        # On a full disk, the token must still search.
        with suppress(OperationalError):
            ApiToken.objects.filter(pk=token.pk).update(last_used_at=now)
    return token
