"""Links that set a new password. Only admins make them: a link opens all of its user's collections."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.utils import timezone

from recognition import ratelimit
from recognition.errors import UserError
from recognition.locks import exclusively
from recognition.models.teams import PasswordReset
from recognition.teams import keys

LIFETIME = timedelta(days=1)


def create(user: User, by: User | None) -> str:
    """The link's key. Any earlier link of the user's stops working. `by` is None on the command line."""
    if not user.is_active:
        raise UserError(f"The account of {user} is switched off.")
    key = keys.new()
    fields = {
        "digest": keys.digest(key),
        "created_by": by,
        "password_mark": user.get_session_auth_hash(),
        "expires_at": timezone.now() + LIFETIME,
    }
    PasswordReset.objects.update_or_create(user=user, defaults=fields)
    return key


def revoke(user: User) -> None:
    PasswordReset.objects.filter(user=user).delete()


def find(key: str) -> User | None:
    """A link also ends when the password changes in another way, or its maker is no longer an admin."""
    reset = PasswordReset.objects.unexpired().filter(digest=keys.digest(key), user__is_active=True).first()
    if reset is None or reset.password_mark != reset.user.get_session_auth_hash():
        return None
    maker = reset.created_by
    return reset.user if maker is None or (maker.is_active and maker.is_superuser) else None


def use(key: str, password: str, revoke_tokens: bool = True) -> User:
    """A new password signs the user out everywhere."""
    with exclusively("password resets"):
        user = find(key)
        if user is None:
            raise UserError("This link has been used, was revoked or has expired.")
        user.set_password(password)
        user.save(update_fields=["password"])
        revoke(user)
        if revoke_tokens:
            user.api_tokens.all().delete()
        ratelimit.account_limit(user.username).clear()
    return user
