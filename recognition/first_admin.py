"""The one-time link with which a new site's first admin is made."""

import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.core import signing
from django.core.exceptions import PermissionDenied

from recognition.locks import exclusively

LIFETIME = timedelta(days=1)
SALT = "first-admin"


def is_needed() -> bool:
    return not User.objects.filter(is_superuser=True).exists()


def new_token() -> str:
    return signing.dumps(secrets.token_hex(4), salt=SALT)


def accepts(token: str) -> bool:
    try:
        signing.loads(token, salt=SALT, max_age=LIFETIME)
    except signing.BadSignature:
        return False
    return is_needed()


def create(token: str, username: str, password: str) -> User:
    with exclusively("first-admin"):
        if not accepts(token):
            raise PermissionDenied("This link has been used or has expired.")
        return User.objects.create_superuser(username, password=password)
