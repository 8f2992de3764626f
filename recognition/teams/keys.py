"""The secrets in links and tokens. They are 256 random bits, so a plain hash is enough to store them."""

import hashlib
import secrets

from django.utils import timezone

from recognition.models.teams import ApiToken, Invitation, PasswordReset


def new(prefix: str = "") -> str:
    return prefix + secrets.token_urlsafe(32)


def digest(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()


def delete_expired() -> None:
    for model in (ApiToken, Invitation, PasswordReset):
        model.objects.filter(expires_at__lte=timezone.now()).delete()
