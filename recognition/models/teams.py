from typing import Self

from django.conf import settings
from django.db import models
from django.utils import timezone

from recognition.models.collections import Collection, Role


class SecretQuerySet(models.QuerySet):
    def unexpired(self) -> Self:
        return self.exclude(expires_at__lte=timezone.now())


class Secret(models.Model):
    """Something that lets its holder in. Only its hash is kept, and deleting the row revokes it."""

    digest = models.CharField(max_length=64, unique=True, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField(null=True, blank=True)

    objects = SecretQuerySet.as_manager()

    class Meta:
        abstract = True
        ordering = ["-pk"]


class Invitation(Secret):
    """With no collection, it gives an account and nothing more."""

    collection = models.ForeignKey(
        Collection, models.CASCADE, null=True, blank=True, related_name="invitations"
    )
    role = models.PositiveSmallIntegerField(choices=Role, default=Role.VIEWER)
    note = models.CharField(max_length=100, blank=True, help_text="Whom it is meant for.")
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="invitations")

    def __str__(self) -> str:
        return self.note or f"Invitation {self.pk}"


class PasswordReset(Secret):
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="password_reset")
    created_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True, related_name="+"
    )
    password_mark = models.CharField(max_length=64, editable=False, help_text="Changes with the password.")

    def __str__(self) -> str:
        return f"Password reset for {self.user}"


class ApiToken(Secret):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=100)
    ending = models.CharField(max_length=4, editable=False, help_text="Tells it from the user's others.")
    read_only = models.BooleanField(default=False)
    last_used_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.name


class Attempt(models.Model):
    """Counts against a rate limit until it expires. The key is a keyed hash, never a name or address."""

    key = models.CharField(max_length=64)
    expires_at = models.DateTimeField()

    class Meta:
        indexes = [models.Index(fields=["key", "expires_at"])]

    def __str__(self) -> str:
        return self.key


class SentForm(models.Model):
    """A form that is being handled, or just was. Both keys are keyed hashes."""

    key = models.CharField(max_length=64, primary_key=True)
    browser = models.CharField(max_length=64)
    answer = models.JSONField(null=True, blank=True, help_text="Its redirect and cookies, once it has one.")
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.key
